"""The shapes that a graph's file shows, with no inference by TensorFlow."""

from tfdebugkit.graph.op_defs import output_index
from tfdebugkit.graph.tensors import shape_of
from tfdebugkit.graph.view import (
    CALL_OPS,
    PLACEHOLDER_OPS,
    VARIABLE_OPS,
    Scope,
    attribute,
    data_inputs,
    node_of,
)
from tfdebugkit.report import Shape
from tfdebugkit.targets.protos import OpDefs

KEEPS_SHAPE = frozenset(
    """Identity ReadVariableOp Cast StopGradient BiasAdd Relu Relu6 LeakyRelu Elu Selu Tanh Sigmoid Neg Abs
    Square FusedBatchNorm FusedBatchNormV2 FusedBatchNormV3""".split()
)
KEEPS_CHANNELS = ("MaxPool3D", "AvgPool3D")
MOST_STEPS = 100


def known_shape(scope: Scope, reference: str, ops: OpDefs, steps: int = MOST_STEPS) -> Shape:
    node = scope.by_name.get(node_of(reference))
    if node is None:
        return _argument_shape(scope, reference, ops, steps)
    noted, inputs = attribute(node, "_output_shapes"), data_inputs(node)
    index = output_index(reference, node, ops.get(node.op))
    if node.op == "Const" and "value" in node.attr:
        return shape_of(node.attr["value"].tensor.tensor_shape)
    if node.op in (*PLACEHOLDER_OPS, *VARIABLE_OPS):
        return scope.graph.declared_shape(node)
    if isinstance(noted, list) and index < len(noted) and isinstance(noted[index], list):
        return tuple(noted[index])
    if not inputs or not steps:
        return None
    if node.op in KEEPS_SHAPE:
        return known_shape(scope, inputs[0], ops, steps - 1)
    if node.op in (*KEEPS_CHANNELS, "Conv3D") and attribute(node, "data_format", "NDHWC") == "NDHWC":
        decisive = known_shape(scope, inputs[-1], ops, steps - 1)
        return (None, None, None, None, decisive[-1]) if decisive else None
    return None


def _argument_shape(scope: Scope, name: str, ops: OpDefs, steps: int) -> Shape:
    """As the function notes it, or else as its first caller gives it."""
    arguments = [] if scope.function is None else [each.name for each in scope.function.signature.input_arg]
    if name not in arguments or not steps:
        return None
    position, noted = arguments.index(name), scope.function_attr("_input_shapes")
    if isinstance(noted, list) and position < len(noted) and noted[position]:
        return tuple(noted[position])
    for site in scope.graph.sites(*CALL_OPS):
        if attribute(site.node, "f") == scope.name and position < len(inputs := data_inputs(site.node)):
            return known_shape(site.scope, inputs[position], ops, steps - 1)
    return None
