"""A model's predictions, data inputs and switches, for `inspect` and `fix` alike."""

from tfdebugkit.edit.export.inference.stored import stored_variables
from tfdebugkit.formats.model import Model
from tfdebugkit.graph import roles
from tfdebugkit.graph.inference.interface import Interface, find_interface
from tfdebugkit.graph.inference.values import Array
from tfdebugkit.graph.op_defs import output_index, output_types
from tfdebugkit.graph.view import Graph, node_of, tensor_of
from tfdebugkit.options import Options
from tfdebugkit.report import Shape, UsageError
from tfdebugkit.targets.snapshot import snapshot


def interface_of(model: Model, options: Options) -> Interface:
    graph, ops = model.main_graph, snapshot().ops
    assert graph is not None
    stored = stored_variables(graph, None if model.damage else model.weights, ops)

    def read(name: str) -> Array:
        return stored[name].read() if name in stored else None

    outputs = list(dict.fromkeys(_existing(graph, name) for name in options.outputs))
    return find_interface(graph, ops, read, list(named_inputs(graph, options)), outputs)


def named_inputs(graph: Graph, options: Options) -> dict[str, Shape]:
    """The shapes of --input by tensor. A name may be a signature's key."""
    keys = {key: row.name for each in roles.signatures(graph) for key, row in each.inputs.items()}
    for name in options.inputs:
        roles.input_node(graph, name)
    return {_existing(graph, keys.get(name, name)): shape for name, shape in options.inputs.items()}


def _existing(graph: Graph, name: str) -> str:
    node, index = graph.top.by_name[node_of(name)], output_index(name, None, None)
    definition = snapshot().ops.get(node.op) or graph.writer_ops.get(node.op)
    total = index + 1 if definition is None else len(output_types(node, definition))
    if index >= total or tensor_of(name) != f"{node.name}:{index}":
        raise UsageError(f"there is no tensor {name}: the number of outputs of {node.name} is {total}")
    return tensor_of(name)
