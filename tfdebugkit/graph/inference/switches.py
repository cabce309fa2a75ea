"""The tensors that choose between training and inference, and their values at inference."""

import re
from typing import NamedTuple

from tfdebugkit.graph.inference.branches import SWITCH_OPS, Branches
from tfdebugkit.graph.inference.training_mode import dropouts, moving_averages, uses_batch_statistics
from tfdebugkit.graph.inference.values import Values
from tfdebugkit.graph.view import PLACEHOLDER_OPS, VARIABLE_OPS, Graph, Scope, closure, dtype_of, node_of

SETTABLE_OPS = (*PLACEHOLDER_OPS, "PlaceholderWithDefault", *VARIABLE_OPS)
LOGIC_OPS = (
    *("Identity", "ReadVariableOp", "Enter", "Switch", "Squeeze", "Reshape", "Cast", "Sub"),
    *("Equal", "NotEqual", "Less", "Greater", "LogicalNot", "LogicalAnd", "LogicalOr"),
)
MEANS_TRAINING = re.compile("train|learning_phase", re.IGNORECASE)
MEANS_INFERENCE = re.compile("test|infer|eval", re.IGNORECASE)


class Switch(NamedTuple):
    name: str  # of the tensor
    dtype: str
    value: bool | float
    why: str


def find_switches(graph: Graph, forward: set[str]) -> list[Switch]:
    found = _dropout_settings(graph, forward)
    top = graph.top
    conditions = [node.input[1] for node in top.with_op(*SWITCH_OPS)]
    conditions += [node.input[0] for node in top.with_op("If", "StatelessIf", "Select", "SelectV2")]
    for name in _scalars_behind(graph, conditions):
        dtype = dtype_of(top.by_name[name])
        if name not in found and (dtype == "bool" or "int" in dtype) and (flag := _flag(top, name, forward)):
            found[name] = Switch(f"{name}:0", dtype, *flag)
    return list(found.values())


def _scalars_behind(graph: Graph, references: list[str]) -> list[str]:
    top = graph.top

    def operands(name: str) -> list[str]:
        return top.sources[name] if top.by_name[name].op in LOGIC_OPS else []

    reached = closure(map(node_of, references), operands)
    nodes = [node for node in top.with_op(*SETTABLE_OPS) if node.name in reached]
    return [node.name for node in nodes if graph.declared_shape(node) in (None, (), (1,))]


def _dropout_settings(graph: Graph, forward: set[str]) -> dict[str, Switch]:
    top, found = graph.top, {}
    for dropout in dropouts(top, forward):
        for name in _scalars_behind(graph, [dropout.setting]):
            for value, why in ((1.0, "the share that dropout keeps"), (0.0, "the rate of dropout")):
                setting = Values(top, {f"{name}:0": value}).of(dropout.setting)
                dtype = dtype_of(top.by_name[name])
                if setting is not None and (setting == dropout.off).all() and "float" in dtype:
                    found[name] = Switch(f"{name}:0", dtype, value, why)
    return found


def _flag(top: Scope, name: str, forward: set[str]) -> tuple[bool, str] | None:
    """What the branches do counts for more than the flag's name."""
    training = {each.result for each in dropouts(top, forward)}
    training.update(node.name for node in top.nodes if uses_batch_statistics(node))
    training.update(map(node_of, moving_averages(top)))
    training.update(node.name for node in top.with_op("AssignSub", "AssignSubVariableOp"))
    dead = {flag: Branches(top, Values(top, {f"{name}:0": flag})).dead for flag in (False, True)}
    turned_off = {flag: len(training & dead[flag] - dead[not flag]) for flag in dead}
    if turned_off[False] != turned_off[True]:
        return turned_off[True] > turned_off[False], "it turns off dropout or the statistics of the batch"
    last = name.rpartition("/")[2]
    says_training, says_inference = bool(MEANS_TRAINING.search(last)), bool(MEANS_INFERENCE.search(last))
    if says_training != says_inference and (dtype_of(top.by_name[name]) == "bool" or "phase" in last):
        return says_inference, "by its name"
    return None
