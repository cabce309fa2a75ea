"""The parts of a graph that behave otherwise in training: dropout, and statistics of the batch."""

from typing import NamedTuple

from tfdebugkit.graph.view import VARIABLE_OPS, Scope, attribute, closure, data_inputs, node_of, tensor_of
from tfdebugkit.targets.schemas import Proto

ADD_OPS = ("Add", "AddV2")
FUSED_BATCH_NORMS = ("FusedBatchNorm", "FusedBatchNormV2", "FusedBatchNormV3")
READING_OPS = ("Identity", "ReadVariableOp", "Switch", "RefSwitch", "Enter", "RefEnter")


class Dropout(NamedTuple):
    result: str  # the node that applies the mask
    operand: str
    setting: str  # the tensor that holds the probability
    off: float  # the setting that keeps everything


def behind(scope: Scope, reference: str, ops: tuple[str, ...] = READING_OPS) -> str:
    """The tensor that a chain of such ops starts from."""
    for _ in scope.nodes:
        node = scope.by_name[node_of(reference)]
        if node.op not in ops or not data_inputs(node):
            break
        reference = node.input[0]
    return tensor_of(reference)


def producer(scope: Scope, reference: str) -> Proto:
    return scope.by_name[node_of(reference)]


def users(scope: Scope, name: str, *ops: str) -> list[Proto]:
    found = (scope.by_name[each] for each in dict.fromkeys(scope.consumers.get(name, ())))
    return [node for node in found if node.op in ops and name in map(node_of, data_inputs(node))]


def other_input(node: Proto, name: str) -> str:
    return str(node.input[1] if node_of(node.input[0]) == name else node.input[0])


def dropouts(scope: Scope, forward: set[str]) -> list[Dropout]:
    found = []
    for draw in scope.with_op("RandomUniform"):
        scaled = [
            node for each in users(scope, draw.name, "Mul") for node in users(scope, each.name, *ADD_OPS)
        ]
        for noise in (draw, *scaled):
            for mask, setting, off in _masks(scope, noise.name):
                for result in users(scope, mask, "Mul", "SelectV2"):
                    operand = _unscaled(scope, other_input(result, mask), setting)
                    if operand and result.name in forward:
                        found.append(Dropout(result.name, operand, setting, off))
    return found


def _masks(scope: Scope, noise: str) -> list[tuple[str, str, float]]:
    """Up to 1.13 a mask is floor(keep_prob + noise), and later it is noise >= rate."""
    masks = [
        (floor.name, other_input(total, noise), 1.0)
        for total in users(scope, noise, *ADD_OPS)
        for floor in users(scope, total.name, "Floor")
    ]
    for test in users(scope, noise, "GreaterEqual"):
        casts = users(scope, test.name, "Cast")
        masks += [(each.name, other_input(test, noise), 0.0) for each in (test, *casts)]
    return masks


def _unscaled(scope: Scope, reference: str, setting: str) -> str | None:
    """Dropout scales up what it keeps. A mask with no such scaling is some other noise."""
    node = producer(scope, reference)
    if node.op not in ("Mul", "Div", "RealDiv"):
        return None
    factor = producer(scope, node.input[1])
    shares_setting = node_of(setting) in closure([factor.name], lambda name: _arithmetic_inputs(scope, name))
    precomputed = factor.op == "Const" and "dropout" in factor.name.lower()
    return str(node.input[0]) if shares_setting or precomputed else None


def _arithmetic_inputs(scope: Scope, name: str) -> list[str]:
    return scope.sources[name] if scope.by_name[name].op in ("Sub", "RealDiv", "Inv", "Reciprocal") else []


def moving_averages(scope: Scope) -> dict[str, str]:
    """For each tensor of which a moving average is kept, the variable that holds it."""
    found = {}
    for update in scope.with_op("AssignSub", "AssignSubVariableOp"):
        variable, step = behind(scope, update.input[0]), producer(scope, behind(scope, update.input[1]))
        if producer(scope, variable).op not in VARIABLE_OPS or step.op != "Mul":
            continue
        for gap in (producer(scope, each) for each in data_inputs(step)):
            if gap.op == "Sub" and behind(scope, gap.input[0]) == variable:
                found[behind(scope, gap.input[1])] = node_of(variable)
    return found


def uses_batch_statistics(node: Proto) -> bool:
    return node.op in FUSED_BATCH_NORMS and bool(attribute(node, "is_training", True))
