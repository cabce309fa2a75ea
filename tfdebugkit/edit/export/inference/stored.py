"""Where the values of a graph's variables come from."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tfdebugkit.formats.weights import Variable, Weights
from tfdebugkit.graph import roles
from tfdebugkit.graph.expected import restore_op, strings
from tfdebugkit.graph.flatten import flatten, origin_of
from tfdebugkit.graph.inference.values import Array
from tfdebugkit.graph.view import VARIABLE_OPS, Graph, Scope, attribute, data_inputs, node_of
from tfdebugkit.targets.protos import OpDefs
from tfdebugkit.targets.schemas import Proto, message

STATISTIC = re.compile(r"moving_(mean|variance)|ExponentialMovingAverage|(running|pop)_?(mean|var)")


class Stored(NamedTuple):
    dtype: str
    shape: tuple[int, ...]
    read: Callable[[], Array]
    trainable: bool


@dataclass
class StoredWeights(Weights):
    """Some variables under their nodes' names, each read when it is written."""

    stored: dict[str, Stored] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.variables = {name: Variable(name, each.dtype, each.shape) for name, each in self.stored.items()}

    def value(self, name: str) -> Array:
        return self.stored[name].read()


def variable_records(graph: Graph, collection: str) -> dict[str, Proto]:
    found = roles.collection(graph, collection)
    records = map(message("VariableDef").FromString, found.bytes_list.value if found else ())
    return {node_of(record.variable_name): record for record in records}


def stored_variables(graph: Graph, weights: Weights | None, ops: OpDefs) -> dict[str, Stored]:
    """What the graph's saver restores, by variable node."""
    if weights is None:
        return {}
    if restore := restore_op(graph):
        top = flatten(graph, ops, [node_of(restore[0])]).top
        needed = top.ancestors([node_of(restore[0])])
        assigns = [node for node in top.with_op("Assign", "AssignVariableOp") if node.name in needed]
        entries = [(origin_of(top, node.input[0])[0], restored_entry(top, node.input[1])) for node in assigns]
    else:
        entries = [(node, (node.name, "")) for node in graph.top.with_op(*VARIABLE_OPS)]
    trainable = variable_records(graph, "trainable_variables")
    frozen = {each.variable.name for each in _objects(graph) if not each.variable.trainable}
    found = {}
    for node, entry in entries:
        if node is not None and entry and entry[0] in weights.variables:
            named_frozen = STATISTIC.search(node.name) or attribute(node, "shared_name") in frozen
            is_trainable = node.name in trainable if trainable else not named_frozen
            found[node.name] = _part(weights, *entry, is_trainable)
    return found


def _objects(graph: Graph) -> list[Proto]:
    nodes = graph.meta.object_graph_def.nodes if graph.has_objects else ()
    return [each for each in nodes if each.HasField("variable")]


def restored_entry(top: Scope, reference: str) -> tuple[str, str] | None:
    """The checkpoint's key for a tensor that a saver reads, and the slice of it."""
    source, index = origin_of(top, reference)
    if source is None or source.op not in roles.RESTORE_OPS:
        return None
    keys, slices = ([*(strings(top, each) for each in data_inputs(source)[1:]), [], []])[:2]
    return (keys[index], slices[index] if index < len(slices) else "") if index < len(keys) else None


def _part(weights: Weights, key: str, part: str, trainable: bool) -> Stored:
    """A part is spelled as the whole shape, then "start,length" or "-" for each axis: "10 4 0,5:-"."""
    variable = weights.variables[key]
    region = [slice(0, size) for size in variable.shape]
    for axis, extent in enumerate(part.rpartition(" ")[2].split(":")[: len(region)]):
        if match := re.fullmatch(r"(\d+),(\d+)", extent):
            region[axis] = slice(int(match[1]), int(match[1]) + int(match[2]))
    shape = tuple(each.stop - each.start for each in region)
    is_float = "float" in variable.dtype
    index: Any = (*region, ...)
    return Stored(variable.dtype, shape, lambda: weights.value(key)[index], trainable and is_float)
