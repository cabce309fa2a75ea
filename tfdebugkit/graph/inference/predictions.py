"""Where a model ends and its loss begins.

All that a loss learns of the last layer passes through a chain of single nodes. The prediction is
the last of them that neither sees a label nor is a step of the loss.
"""

import re
from typing import NamedTuple

from tfdebugkit.graph.inference.dataflow import GATHER_OPS, REDUCING_OPS, Dataflow
from tfdebugkit.graph.inference.training_mode import ADD_OPS, FUSED_BATCH_NORMS, producer
from tfdebugkit.graph.inference.values import Values
from tfdebugkit.graph.view import closure, data_inputs, node_of, tensor_of

CROSS_ENTROPY_OP = re.compile(r"\w*CrossEntropyWithLogits|CTCLoss\w*")
LOGARITHM_OPS = ("Log", "Log1p", "LogSoftmax")
DISTANCE_OPS = ("Square", "Abs", "Pow", "L2Loss")
LOSS_SCOPE = re.compile("loss|entropy|xent|cost|error", re.IGNORECASE)
LAYOUT_OPS = ("Reshape", "Cast", "Identity", "Transpose", "Squeeze", "ExpandDims")
GUARD_OPS = (*ADD_OPS, "Sub", "Maximum", "Minimum", "ClipByValue")
FORKING_OPS = ("Switch", "Split", "SplitV", "Unpack")
# What a model is known to end in. After any other op the prediction is only offered.
ENDING_OPS = {
    *(*ADD_OPS, *LAYOUT_OPS, *FUSED_BATCH_NORMS, "AddN", "BiasAdd", "Mul", "Sub", "RealDiv", "Div", "Merge"),
    *("Relu", "Relu6", "LeakyRelu", "Elu", "Selu", "Sigmoid", "Tanh", "Softmax", "Softplus", "Softsign"),
    *("Maximum", "Minimum", "ClipByValue", "Concat", "ConcatV2", "Pack", "StridedSlice", "Slice", "Mean"),
    *("Sum", "AvgPool", "MaxPool", "DepthToSpace", "ResizeBilinear", "ResizeNearestNeighbor", "Exit"),
    *("Gather", "GatherV2", "BatchToSpaceND", "TensorArrayGatherV3"),
}


class Prediction(NamedTuple):
    tensor: str
    why: str
    sure: bool


def is_loss(flow: Dataflow, name: str) -> bool:
    """Whether a node sums up the whole batch or scores it, as losses and metrics do."""
    op = flow.op(name)
    if op == "L2Loss" or CROSS_ENTROPY_OP.fullmatch(op):
        return True
    if op not in REDUCING_OPS:
        return False
    axes = flow.top.by_name[name].input[1]
    known = Values(flow.top).of(axes)
    return producer(flow.top, axes).op == "Range" if known is None else 0 in known or not known.size


def last_layers(flow: Dataflow, layers: set[str]) -> list[str]:
    earlier = flow.upstream(each for name in layers for each in flow.before[name])
    return [name for name in flow.layers if name in layers and name not in earlier]


def prediction_after(flow: Dataflow, layer: str, needed: set[str], outside: set[str]) -> Prediction:
    """`needed` is all that the loss is computed from, and `outside` what cannot be part of the model."""
    chain, stop = _chain(flow, layer, needed, outside)
    _drop_preparation(flow, chain, stop)
    name, stop_op = chain[-1], flow.op(stop) if stop else ""
    taken = (each for user in flow.after[name] if user in needed for each in flow.top.by_name[user].input)
    tensor = next((tensor_of(each) for each in taken if each.partition(":")[0] == name), f"{name}:0")
    why = "it enters the loss"
    if stop in flow.layers:
        why = "it is the result of the layers that one optimizer trains"
    elif stop_op.endswith("WithLogits"):
        why = "these logits enter the cross-entropy"
    in_loop = "/while/" in f"/{name}" and flow.op(name) != "Exit"
    return Prediction(tensor, why, (name == layer or flow.op(name) in ENDING_OPS) and not in_loop)


def _chain(flow: Dataflow, layer: str, needed: set[str], outside: set[str]) -> tuple[list[str], str | None]:
    """The nodes that every path passes, and the node of the loss at which they end."""

    def onward(name: str) -> list[str]:
        return [each for each in flow.after[name] if each in needed]

    chain, waiting = [layer], set(onward(layer))
    for name in sorted(closure(waiting, onward), key=flow.position.__getitem__):
        op = flow.op(name)
        if name in outside or op in LOGARITHM_OPS or CROSS_ENTROPY_OP.fullmatch(op):
            return chain, name
        waiting.remove(name)
        if not waiting:
            if is_loss(flow, name) or _is_distance(flow, name) or op == "SquaredDifference":
                return chain, name
            chain.append(name)
        waiting.update(onward(name))
    return chain, None


def _is_distance(flow: Dataflow, name: str) -> bool:
    operands = flow.before.get(name, [])
    return flow.op(name) in DISTANCE_OPS or (flow.op(name) == "Mul" and operands[:1] == operands[1:])


def _drop_preparation(flow: Dataflow, chain: list[str], stop: str | None) -> None:
    """Takes off the steps that only make the prediction ready for the loss."""
    stop_op = flow.op(stop) if stop else ""
    if stop and _is_distance(flow, stop):
        steps = [name for name in chain[1:] if flow.op(name) not in (*LAYOUT_OPS, "Mul", "RealDiv")]
        if steps and flow.op(steps[-1]) == "Sub":
            del chain[chain.index(steps[-1]) :]
    in_loss_scope = not LOSS_SCOPE.search(chain[0])
    while len(chain) > 1:
        name, op = chain[-1], flow.op(chain[-1])
        if not (
            op in (*FORKING_OPS, "Neg")
            or (stop_op in LOGARITHM_OPS and op in GUARD_OPS and _has_constant_operand(flow, name))
            or (op in LAYOUT_OPS and in_loss_scope and LOSS_SCOPE.search(name.rpartition("/")[0]))
            or (op == "Reshape" and stop_op in GATHER_OPS)
            or (stop_op == "SoftmaxCrossEntropyWithLogits" and _flattens_for_loss(flow, name))
        ):
            break
        chain.pop()


def _has_constant_operand(flow: Dataflow, name: str) -> bool:
    values = map(Values(flow.top).of, data_inputs(flow.top.by_name[name]))
    return any(value is not None and value.size == 1 for value in values)


def _flattens_for_loss(flow: Dataflow, name: str) -> bool:
    node = flow.top.by_name[name]
    return node.op == "Reshape" and flow.op(node_of(node.input[1])) in ("Concat", "ConcatV2")
