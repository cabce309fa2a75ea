"""What changed between the nodes of two graphs."""

from typing import NamedTuple

from tfdebugkit.engine.diff.rows import paired_rows
from tfdebugkit.formatting import shape_text
from tfdebugkit.graph.tensors import shape_of
from tfdebugkit.graph.view import Graph, Site, attribute
from tfdebugkit.rows import DiffRow
from tfdebugkit.targets.protos import NodeDef


class Declared(NamedTuple):
    """As far as the node itself states them."""

    dtype: str
    shape: str


def node_rows(a: Graph, b: Graph) -> list[DiffRow]:
    return paired_rows(_nodes(a), _nodes(b), _describe, _compare)


def _nodes(graph: Graph) -> dict[str, NodeDef]:
    return {Site(scope, node).name: node for scope in graph.scopes for node in scope.nodes}


def _declared(node: NodeDef) -> Declared:
    dtype = next((str(attribute(node, key)) for key in ("dtype", "DstT", "T") if key in node.attr), "")
    if "value" in node.attr:
        return Declared(dtype, shape_text(shape_of(node.attr["value"].tensor.tensor_shape)))
    if "shape" in node.attr:
        return Declared(dtype, shape_text(shape_of(node.attr["shape"].shape)))
    return Declared(dtype, "")


def _describe(node: NodeDef) -> str:
    return " ".join(filter(None, (node.op, *_declared(node))))


def _compare(name: str, old: NodeDef, new: NodeDef) -> DiffRow:
    before, after = _describe(old), _describe(new)
    if old.op != new.op:
        return DiffRow(name, "changed", before, after)
    if before != after:
        reshaped = _declared(old).shape != _declared(new).shape
        return DiffRow(name, "reshaped" if reshaped else "retyped", before, after)
    if differences := _differences(old, new):
        return DiffRow(name, "changed", before, f"{after} (other {', '.join(differences)})")
    return DiffRow(name, "unchanged", before, after)


def _differences(old: NodeDef, new: NodeDef) -> list[str]:
    keys = sorted(key for key in {*old.attr, *new.attr} if not key.startswith("_"))
    found = [key for key in keys if old.attr.get(key) != new.attr.get(key)]
    if list(old.input) != list(new.input):
        found.append("inputs")
    if old.device != new.device:
        found.append("device")
    return found
