"""What changed between two checkpoints or graphs."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeVar

from tfdebugkit.engine.check import load, unavailable
from tfdebugkit.engine.diff.distance import compare_values
from tfdebugkit.engine.inspect import reading_faults
from tfdebugkit.files.progress import progress
from tfdebugkit.formats.model import Model
from tfdebugkit.formats.weights import OBJECT_GRAPH_KEY, Variable, Weights
from tfdebugkit.formatting import shape_text
from tfdebugkit.graph.tensors import shape_of
from tfdebugkit.graph.view import Graph, Site, attribute
from tfdebugkit.report import Diff, DiffRow, Skipped, UsageError
from tfdebugkit.rules.case import Options
from tfdebugkit.targets.errors import TensorFlowUnavailable
from tfdebugkit.targets.schemas import Proto

Item = TypeVar("Item")


def diff(first: Any, second: Any) -> Diff:
    try:
        a, b = load(first, Options()), load(second, Options())
        result = Diff(reading_faults(a) + reading_faults(b), a=a.location.path, b=b.location.path)
    except TensorFlowUnavailable as error:
        return Diff([unavailable(error)])
    if a.weights is not None and b.weights is not None:
        result.variables = _variables(a.weights, b.weights, _lost(a) | _lost(b))
    elif a.weights is not None or b.weights is not None:
        result.skipped.append(Skipped("variables", "only one of the two has weights"))
    if a.main_graph and b.main_graph:
        result.nodes = list(_rows(_nodes(a.main_graph), _nodes(b.main_graph), _describe_node, _compare_nodes))
    elif a.main_graph or b.main_graph:
        result.skipped.append(Skipped("nodes", "only one of the two has a graph"))
    if result.ok and len(result.skipped) == 2:
        raise UsageError("a graph and a checkpoint cannot be compared; try: check GRAPH --checkpoint PREFIX")
    return result


def _rows(
    a: Mapping[str, Item],
    b: Mapping[str, Item],
    describe: Callable[[Item], str],
    compare: Callable[[str, Item, Item], DiffRow],
) -> Iterator[DiffRow]:
    for name in {**a, **b}:
        if name not in b:
            yield DiffRow(name, "removed", before=describe(a[name]))
        elif name not in a:
            yield DiffRow(name, "added", after=describe(b[name]))
        else:
            yield compare(name, a[name], b[name])


def _lost(model: Model) -> set[str]:
    return {name for damage in model.damage for name in damage.variables}


def _variables(a: Weights, b: Weights, lost: set[str]) -> list[DiffRow]:
    def describe(variable: Variable) -> str:
        return f"{variable.dtype} {shape_text(variable.shape)}"

    def compare(name: str, old: Variable, new: Variable) -> DiffRow:
        sides = describe(old), describe(new)
        advance(sum(piece.size for piece in old.pieces))
        if old.shape != new.shape:
            return DiffRow(name, "reshaped", *sides)
        if old.dtype != new.dtype:
            return DiffRow(name, "retyped", *sides)
        values = None if name in lost else compare_values(a, old, b, new)
        if values is None:
            return DiffRow(name, "unreadable", *sides)
        return DiffRow(
            name, "unchanged" if values.equal else "changed", *sides, values.relative, values.non_finite
        )

    with progress(
        sum(piece.size for each in a.variables.values() for piece in each.pieces), "comparing"
    ) as advance:
        return [
            row for row in _rows(a.variables, b.variables, describe, compare) if row.name != OBJECT_GRAPH_KEY
        ]


def _nodes(graph: Graph) -> dict[str, Proto]:
    return {Site(scope, node).name: node for scope in graph.scopes for node in scope.nodes}


def _declared(node: Proto) -> tuple[str, str]:
    """The type and the shape, as far as the node itself states them."""
    dtype = next((str(attribute(node, key)) for key in ("dtype", "DstT", "T") if key in node.attr), "")
    if "value" in node.attr:
        return dtype, shape_text(shape_of(node.attr["value"].tensor.tensor_shape))
    return dtype, shape_text(shape_of(node.attr["shape"].shape)) if "shape" in node.attr else ""


def _describe_node(node: Proto) -> str:
    return " ".join(filter(None, (node.op, *_declared(node))))


def _compare_nodes(name: str, old: Proto, new: Proto) -> DiffRow:
    before, after = _describe_node(old), _describe_node(new)
    (old_type, old_shape), (new_type, new_shape) = _declared(old), _declared(new)
    if old.op == new.op and (old_shape != new_shape or old_type != new_type):
        return DiffRow(name, "reshaped" if old_shape != new_shape else "retyped", before, after)
    keys = sorted(key for key in {*old.attr, *new.attr} if not key.startswith("_"))
    changed = [
        key for key in keys if key not in old.attr or key not in new.attr or old.attr[key] != new.attr[key]
    ]
    changed += ["inputs"] * (list(old.input) != list(new.input)) + ["device"] * (old.device != new.device)
    if old.op != new.op:
        return DiffRow(name, "changed", before, after)
    return (
        DiffRow(name, "changed", before, f"{after} (other {', '.join(changed)})")
        if changed
        else DiffRow(name, "unchanged", before, after)
    )
