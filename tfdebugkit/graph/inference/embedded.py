"""Training data that was written into the graph as constants, so that nothing is fed."""

from tfdebugkit.graph.inference.dataflow import GATHER_OPS, MATRIX_OP, value_inputs
from tfdebugkit.graph.inference.sources import stored_shape
from tfdebugkit.graph.view import VARIABLE_OPS, Graph, closure, dtype_of, node_of

# A shorter vector of int32 is a shape, or a list of axes.
MOST_AXES = 5


def embedded_data(graph: Graph, forward: set[str]) -> list[str]:
    """The longest constant that a first layer takes, and all others with as many rows, such as its labels."""
    top = graph.top
    variables = {node.name for node in top.with_op(*VARIABLE_OPS)}
    weighted = top.descendants(variables)

    def operands(name: str) -> list[str]:
        return [node_of(each) for each in value_inputs(top.by_name[name])]

    rows = {}
    for node in top.with_op("Const"):
        shape = [size or 0 for size in stored_shape(node) or ()]
        is_setting = dtype_of(node) == "int32" and len(shape) == 1 and shape[0] <= MOST_AXES
        if shape and not is_setting:
            rows[node.name] = shape[0]
    layers = [n.name for n in top.nodes if MATRIX_OP.fullmatch(n.op) or n.op in GATHER_OPS]
    taken = closure((name for name in layers if name in forward and name in weighted), operands)
    longest = max((rows[name] for name in taken & rows.keys()), default=None)
    used = closure(forward & weighted - {node.name for node in top.nodes if "Assign" in node.op}, operands)
    starting = top.ancestors(node_of(node.input[1]) for node in top.with_op("Assign", "AssignVariableOp"))
    data = (used - starting) | taken
    return [f"{name}:0" for name, size in rows.items() if size == longest and name in data]
