"""What each optimizer of a graph trains, read from the names and the reach of its gradients."""

import re
from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

from tfdebugkit.graph import roles
from tfdebugkit.graph.inference.dataflow import Dataflow
from tfdebugkit.graph.inference.training_mode import behind
from tfdebugkit.graph.inference.values import Array
from tfdebugkit.graph.view import node_of

GRADIENT_OF = re.compile(r"((?:.*?/)?gradients(?:_\d+)?)/(.+?)_grad(?:_\d+)?/")
WRITING_OP = re.compile(r"Assign\w*|(?:Resource)?Scatter\w+")


class Objective(NamedTuple):
    losses: set[str]
    variables: set[str]  # with the optimizer's own
    moments: list[str]  # variables that are zero until the optimizer has run


def find_objectives(flow: Dataflow) -> list[Objective]:
    top = flow.top
    gradients, differentiated = defaultdict(list), defaultdict(set)
    for name in top.by_name:
        if "_grad" in name and (match := GRADIENT_OF.match(name)):
            gradients[match[1]].append(name)
            if match[2] in flow.data:
                differentiated[match[1]].add(match[2])
    objectives = []
    for scope, trained in differentiated.items():
        reached = [top.by_name[name] for name in sorted(top.descendants(gradients[scope]))]
        writes = [node for node in reached if roles.UPDATE_OP.match(node.op) or WRITING_OP.fullmatch(node.op)]
        variables = {node_of(behind(top, node.input[0])) for node in writes} & flow.weights
        with_moments = [node for node in writes if node.op.endswith(("ApplyAdam", "ApplyMomentum"))]
        moments = [node_of(behind(top, node.input[1])) for node in with_moments]
        earlier = flow.upstream(each for name in trained for each in flow.before[name])
        if variables:
            objectives.append(Objective(trained - earlier, variables, moments))
    return objectives


def those_that_ran(objectives: list[Objective], stored: Callable[[str], Array]) -> list[Objective]:
    """A notebook cell that was run twice leaves a second model, which was never trained."""
    if len(objectives) < 2:
        return objectives

    def never_ran(objective: Objective) -> bool:
        values = map(stored, objective.moments)
        return bool(objective.moments) and all(value is not None and not value.any() for value in values)

    return [each for each in objectives if not never_ran(each)] or objectives
