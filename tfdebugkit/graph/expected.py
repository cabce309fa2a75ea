"""What a graph will ask for when it is loaded: variables, and the files of its tables."""

from typing import NamedTuple

from tfdebugkit.graph.flatten import flatten, origin_of
from tfdebugkit.graph.roles import RESTORE_OPS, SAVE_OPS, assets
from tfdebugkit.graph.tensors import name_of, shape_of
from tfdebugkit.graph.view import (
    VARIABLE_OPS,
    Graph,
    Scope,
    attribute,
    data_inputs,
    dtype_of,
    node_of,
    tensor_of,
)
from tfdebugkit.report import Shape
from tfdebugkit.targets.protos import (
    NodeDef,
    OpDefs,
)


class ExpectedVariable(NamedTuple):
    name: str
    dtype: str
    shape: Shape


def strings(scope: Scope, reference: str) -> list[str]:
    node = origin_of(scope, reference)[0]
    if node is None or node.op != "Const" or "value" not in node.attr:
        return []
    tensor = node.attr["value"].tensor
    return [name_of(each) for each in tensor.string_val]


def table_files(graph: Graph) -> dict[str, str]:
    """The paths that tables are filled from, by the constant that holds each. Assets are left out."""
    top = graph.top
    found: dict[str, str] = {}
    for node in top.with_op("InitializeTableFromTextFile", "InitializeTableFromTextFileV2"):
        constant = origin_of(top, node.input[1])[0] if len(node.input) > 1 else None
        if constant is not None:
            found |= {f"{constant.name}:0": path for path in strings(top, constant.name)}
    fed = {tensor_of(asset.tensor_info.name) for asset in assets(graph)}
    return {tensor: path for tensor, path in found.items() if tensor not in fed}


def restore_op(graph: Graph) -> tuple[str, str] | None:
    """The op that restores, and the tensor that takes the prefix. A bare GraphDef gives its last saver's."""
    if graph.meta is not None and graph.meta.saver_def.restore_op_name:
        return graph.meta.saver_def.restore_op_name, graph.meta.saver_def.filename_tensor_name
    top = graph.top
    for group in reversed(top.with_op("NoOp")):
        if group.name.rpartition("/")[2].startswith("restore_all"):
            ancestors = top.ancestors([group.name])
            for node in top.with_op(*RESTORE_OPS):
                if node.name in ancestors and node.input:
                    return group.name, f"{node_of(node.input[0])}:0"
    return None


def expected_variables(graph: Graph, ops: OpDefs) -> list[ExpectedVariable]:
    restore = restore_op(graph)
    if restore is None:
        variables = graph.top.with_op(*VARIABLE_OPS)
        return [ExpectedVariable(node.name, dtype_of(node), _variable_shape(node)) for node in variables]
    top = flatten(graph, ops, [node_of(restore[0])]).top
    needed = top.ancestors([node_of(restore[0])])
    shapes = {}
    for node in top.with_op("Assign", "AssignVariableOp"):
        inputs = data_inputs(node)
        if (
            node.name in needed
            and len(inputs) == 2
            and (node.op != "Assign" or attribute(node, "validate_shape", True))
        ):
            source, index = origin_of(top, inputs[1])
            if source is not None:
                shapes[source.name, index] = _variable_shape(origin_of(top, inputs[0])[0])
    found = {}
    for node in top.with_op(*RESTORE_OPS):
        inputs = data_inputs(node)
        if node.name not in needed or len(inputs) < 2:
            continue
        dtypes = attribute(node, "dtypes") or [dtype_of(node, "dt")]
        specs = strings(top, inputs[2]) if len(inputs) > 2 else []
        for index, (name, dtype) in enumerate(zip(strings(top, inputs[1]), dtypes, strict=False)):
            sizes = specs[index].split()[:-1] if index < len(specs) else []
            partitioned = sizes and all(size.isdecimal() for size in sizes)
            shape = tuple(map(int, sizes)) if partitioned else shapes.get((node.name, index))
            found[name] = ExpectedVariable(name, dtype, shape)
    return list(found.values())


def saved_variables(scope: Scope) -> list[set[str]]:
    """For each saver, the variable nodes that it stores. The shards of a saver share its file name."""
    savers: dict[str, set[str]] = {}
    for node in scope.with_op(*SAVE_OPS[:3]):
        inputs = data_inputs(node)
        file = scope.by_name.get(node_of(inputs[0])) if inputs else None
        shared = file.input[:1] if file is not None and file.op == "ShardedFilename" else []
        variables = (variable_behind(scope, each) for each in inputs[2:])
        savers.setdefault(shared[0] if shared else node.name, set()).update(filter(None, variables))
    return list(savers.values())


def variable_behind(scope: Scope, reference: str) -> str | None:
    node = origin_of(scope, reference)[0]
    if node is not None and node.op == "ReadVariableOp" and node.input:
        node = origin_of(scope, node.input[0])[0]
    return node.name if node is not None and node.op in VARIABLE_OPS else None


def _variable_shape(node: NodeDef | None) -> Shape:
    if node is None or node.op not in VARIABLE_OPS or "shape" not in node.attr:
        return None
    shape = shape_of(node.attr["shape"].shape)
    # The first Variable op wrote an unknown shape as it wrote a scalar's.
    return None if node.op == "Variable" and shape == () else shape
