"""How an image is sized and scaled for a model, as far as the model or the code that loads it tells."""

import ast
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from tfdebugkit.formats.location import Location
from tfdebugkit.graph.flatten import flatten
from tfdebugkit.graph.inference.values import Values
from tfdebugkit.graph.view import Graph, data_inputs, node_of
from tfdebugkit.network.model import Network, Tensor
from tfdebugkit.programs.files import SUFFIXES
from tfdebugkit.programs.groups import Group, groups_of
from tfdebugkit.programs.project import project_at
from tfdebugkit.programs.source import span_of
from tfdebugkit.programs.tree import Node, argument, keyword, last_name, text_in
from tfdebugkit.report import UsageError
from tfdebugkit.targets.protos import OpDefs

MOST_PROGRAMS = 200
FOLDERS_ABOVE = 2
PASSING_OPS = ("Identity", "Cast", "Reshape", "ExpandDims", "ResizeBilinear", "ResizeNearestNeighbor")
PASSING_LAYERS = ("Resizing", "CenterCrop", "Reshape", "Flatten")
APPLICATIONS = {
    "-1..1": "mobilenet|mobilenet_v2|inception_v3|inception_resnet_v2|xception|nasnet|resnet_v2",
    "caffe": "vgg16|vgg19|resnet50|resnet",
    "torch": "densenet",
    "0..255": "efficientnet|efficientnet_v2|convnext",
}
# With one of these, a program does more to its pixels than a plain scaling.
FURTHER_STEPS = re.compile(
    r"invert|bitwise_not|threshold|equalize|standardiz|wise_center|wise_std|zca_"
    r"|(?:255|\b1)\.?0? *- *\w|-= |[-/] *\w*(?:mean|std)",
    re.IGNORECASE,
)


class Told(NamedTuple):
    value: Any
    by: str  # who says so: "the model's first layer", "train.py:12"


class Preparation(NamedTuple):
    """None where nothing tells. A size is a width and a height."""

    size: Told | None = None
    scaling: Told | None = None

    def over(self, other: "Preparation") -> "Preparation":
        return Preparation(self.size or other.size, self.scaling or other.scaling)


def _from_bytes(factor: float) -> Told | None:
    """A model that divides by 127.5 or 255 expects pixels as a file has them."""
    return Told("0..255", "the model, which scales them itself") if 1 / 256 <= factor <= 1 / 127 else None


def scaling_in_network(network: Network, tensor: Tensor) -> Told | None:
    users = [c for c in network.calls if any(each.call is tensor.call for each in c.inputs)]
    if len(users) != 1:
        return None
    call, layer = users[0], users[0].layer
    if layer.network and len(layer.network.input_tensors) == 1:
        return scaling_in_network(layer.network, layer.network.input_tensors[0])
    if layer.kind in PASSING_LAYERS or layer.kind.startswith("Random"):
        return scaling_in_network(network, Tensor(call))
    number = layer.config.get("scale") if layer.kind == "Rescaling" else call.args[-1] if call.args else None
    if not isinstance(number, int | float) or not number:
        return None
    if layer.kind in ("Divide", "TrueDivide"):
        return _from_bytes(1 / number)
    return _from_bytes(number) if layer.kind in ("Rescaling", "Multiply") else None


def scaling_in_graph(graph: Graph, ops: OpDefs, tensor: str, outputs: list[str]) -> Told | None:
    top, name = flatten(graph, ops, map(node_of, outputs)).top, node_of(tensor)
    needed = top.ancestors(map(node_of, outputs))
    for _ in needed:
        users = [top.by_name[each] for each in set(top.consumers.get(name, ())) & needed]
        users = [node for node in users if node.op != "Shape"]
        if len(users) != 1:
            break
        node, operands = users[0], data_inputs(users[0])
        if node.op in ("Mul", "RealDiv", "Div"):
            is_first = node_of(operands[0]) == name
            number = Values(top).of(operands[is_first])
            if number is None or number.size != 1 or not number.item() or not (is_first or node.op == "Mul"):
                break
            return _from_bytes(number.item() if node.op == "Mul" else 1 / number.item())
        if node.op not in PASSING_OPS:
            break
        name = node.name
    return None


def preparation_in_code(location: Location, in_colour: bool) -> Preparation:
    """From the programs that name the model, in its folder or just above. They must all agree."""
    sizes: dict[Any, str] = {}
    scalings: dict[Any, str] = {}
    for group in _groups_that_name(location):
        for found, pairs in (sizes, _sizes(group)), (scalings, _scalings(group, in_colour)):
            for value, node in pairs:
                found.setdefault(value, span_of(node).label.rpartition(":")[0] if node else "")

    def agreed(found: dict[Any, str]) -> Told | None:
        return Told(*found.popitem()) if len(found) == 1 and None not in found else None

    return Preparation(agreed(sizes), agreed(scalings))


def _groups_that_name(location: Location) -> Iterator[Group]:
    path = Path(location.path)
    above = list(path.absolute().parents)[: FOLDERS_ABOVE + 1]
    scripts = [each for folder in above for ending in SUFFIXES for each in sorted(folder.glob(f"*{ending}"))]
    for script in scripts[:MOST_PROGRAMS]:
        name = path.absolute().relative_to(script.parent).as_posix()
        # A checkpoint is saved under a name without its step.
        names = {name, re.sub(r"-\d+$", "", name)} if location.is_prefix else {name}
        try:
            if not any(Path(each).name.encode() in script.read_bytes() for each in names):
                continue
            project = project_at(
                str(script.relative_to(Path.cwd()) if script.is_relative_to(Path.cwd()) else script)
            )
        except (OSError, UsageError):
            continue
        for group in groups_of(project) if project else ():
            texts = filter(None, map(text_in, group.nodes(ast.Constant)))
            if any(text.replace("\\", "/").removeprefix("./").rstrip("/") in names for text in texts):
                yield group


def _sizes(group: Group) -> Iterator[tuple[tuple[int, int] | None, Node]]:
    for call in group.nodes(ast.Call):
        owner = group.names.dotted(call.func) or ""
        if given := keyword(call, "target_size", "image_size"):
            pair, is_height_first = given.value, True
        elif last_name(call.func) == "resize" and owner.startswith(("cv2.", "tensorflow.", "skimage.")):
            pair, is_height_first = argument(call, 1, "dsize", "size"), not owner.startswith("cv2.")
        elif last_name(call.func) == "resize" and not owner and group.mentions("PIL"):
            pair, is_height_first = argument(call, 0, "size"), False
        else:
            continue
        parts = getattr(pair, "elts", None)
        sizes = [group.values.constant(each) for each in parts] if parts else group.values.constant(pair)
        if (
            isinstance(sizes, list | tuple)
            and len(sizes) > 1
            and all(type(n) is int and n > 0 for n in sizes)
        ):
            yield ((sizes[1], sizes[0]) if is_height_first else (sizes[0], sizes[1])), call
        else:
            yield None, call


def _scalings(group: Group, in_colour: bool) -> Iterator[tuple[str | None, Node]]:
    """None for a step that is not one of the known scalings."""
    has_blue_first = in_colour and group.mentions("cv2.") and not group.mentions("BGR2RGB")
    if has_blue_first or any(FURTHER_STEPS.search(each.text) for each in group.programs):
        yield None, None
    for node in group.nodes(ast.Name, ast.Attribute):
        if last_name(node) == "preprocess_input":
            name = group.names.dotted(node) or ""
            known = (key for key, e in APPLICATIONS.items() if re.search(rf"applications\.({e})\.", name))
            yield next(known, None), node
    for node in group.nodes(ast.BinOp, ast.AugAssign):
        is_plain = type(node) is ast.BinOp
        divisor = group.values.constant(node.right if is_plain else node.value)
        if type(node.op) is not ast.Div or divisor not in (255, 127.5, 256, 128, 127):
            continue
        outer = node.parent
        if divisor == 127.5 and type(outer) is ast.BinOp and type(outer.op) is ast.Sub:
            yield "-1..1" if group.values.constant(outer.right) == 1 else None, node
        elif is_plain and type(node.left) is ast.Constant:  # 1 / 255 is a factor, for whatever takes it.
            yield "0..1" if divisor == 255 and getattr(outer, "arg", "") == "rescale" else None, node
        else:
            stands_alone = type(outer) is not ast.BinOp and type(getattr(node, "left", None)) is not ast.BinOp
            is_last = stands_alone and not _is_computed_with(group, node)
            yield "0..1" if divisor == 255 and is_last else None, node


def _is_computed_with(group: Group, step: Node) -> bool:
    """True if other arithmetic takes the name that this step assigns."""
    targets = getattr(step.parent, "targets", [getattr(step, "target", None)])
    names = {last_name(each) for each in targets if each} - {""}
    for node in group.nodes(ast.BinOp, ast.AugAssign):
        operands = (node.left, node.right) if type(node) is ast.BinOp else (node.target,)
        if node is not step and names.intersection(map(last_name, operands)):
            return True
    return False
