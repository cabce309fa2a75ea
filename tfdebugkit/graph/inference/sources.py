"""The data that some outputs need, with its types and shapes."""

from collections.abc import Collection, Iterable

from tfdebugkit.graph.inference.dataflow import is_source
from tfdebugkit.graph.inference.training_mode import behind, producer, users
from tfdebugkit.graph.inference.values import Values
from tfdebugkit.graph.op_defs import output_index, type_of
from tfdebugkit.graph.roles import is_gradient
from tfdebugkit.graph.tensors import shape_of
from tfdebugkit.graph.view import Graph, Scope, attribute, closure, data_inputs, node_of, tensor_of
from tfdebugkit.report import Shape
from tfdebugkit.rows import TensorRow
from tfdebugkit.targets.protos import OpDefs
from tfdebugkit.targets.schemas import Proto


def needed_sources(
    top: Scope, outputs: Iterable[str], fed: Collection[str], fixed: Collection[str]
) -> list[str]:
    """The tensors to feed, in the graph's order. Those in `fed` are taken for data, and `fixed` are not."""

    def is_end(tensor: str) -> bool:
        return tensor in fed or tensor in fixed or is_source(top, producer(top, tensor))

    def operands(tensor: str) -> Iterable[str]:
        return () if is_end(tensor) else map(tensor_of, data_inputs(producer(top, tensor)))

    ends = [tensor for tensor in closure(outputs, operands) if is_end(tensor) and tensor not in fixed]
    order = {name: index for index, name in enumerate(top.by_name)}
    return sorted(ends, key=lambda tensor: (order[node_of(tensor)], output_index(tensor, None, None)))


def other_views(graph: Graph, outputs: list[str]) -> list[str]:
    """The nodes that only copy, normalise or rank some outputs. Old code may fetch them by name."""
    top = graph.top

    def views(name: str) -> list[str]:
        nodes = users(top, name, "Identity", "Softmax", "Sigmoid", "ArgMax", "TopKV2", "Squeeze")
        rest = {node.name: [producer(top, each).op for each in node.input[1:]] for node in nodes}
        return [name for name, ops in rest.items() if set(ops) <= {"Const"} and not is_gradient(name)]

    return sorted(closure(map(node_of, outputs), views) - set(map(node_of, outputs)))


def describe(graph: Graph, tensor: str, ops: OpDefs) -> TensorRow:
    return TensorRow(tensor, type_of(graph.top, tensor, ops) or "unknown", noted_shape(graph, tensor))


def noted_shape(graph: Graph, tensor: str) -> Shape:
    """The shape that the file gives for a tensor."""
    node, index = producer(graph.top, tensor), output_index(tensor, None, None)
    if node.op.startswith("Placeholder") and (declared := graph.declared_shape(node)) is not None:
        return declared
    if node.op == "Const":
        return stored_shape(node)
    for key in ("_output_shapes", "output_shapes"):
        noted = attribute(node, key) or []
        if index < len(noted) and isinstance(noted[index], list):
            return tuple(noted[index])
    return None


def likely_shape(graph: Graph, tensor: str) -> Shape:
    """The noted shape, with what the first layer says of the sizes that it leaves open."""
    top, noted = graph.top, noted_shape(graph, tensor)
    if noted is not None and (not noted or noted[-1] is not None):
        return noted
    if users(top, node_of(tensor), "DecodeJpeg", "DecodePng", "DecodeImage", "DecodeWav"):
        return ()
    for node in users(top, node_of(tensor), "MatMul", "BatchMatMulV2", "Conv2D", "Reshape"):
        first = tensor_of(node.input[0]) == tensor
        other = node.input[1 if first else 0]
        found: Shape = None
        if node.op == "Reshape":
            target = Values(top).of(other) if first and noted is None else None
            found = None if target is None else tuple(None if size < 0 else size for size in target.tolist())
        elif not attribute(node, "transpose_a") and attribute(node, "data_format", "NHWC") == "NHWC":
            kernel = stored_shape(producer(top, behind(top, other))) or ()
            if len(kernel) == 4 and first:
                found = (None, None, None, kernel[2])
            elif len(kernel) == 2:
                flipped = bool(attribute(node, "transpose_b") or attribute(node, "adj_y"))
                found = (None, kernel[flipped]) if first else (kernel[1], None)
        if found and noted is None:
            return found
        if found and noted and len(found) == len(noted):
            return tuple(size or guess for size, guess in zip(noted, found, strict=True))
    return noted


def stored_shape(node: Proto) -> Shape:
    """Of a constant or a variable."""
    if node.op == "Const":
        return shape_of(node.attr["value"].tensor.tensor_shape)
    return shape_of(node.attr["shape"].shape) if node.op.startswith("Var") and "shape" in node.attr else None
