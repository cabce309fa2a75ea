"""The traces that building a model twice leaves in a graph. A bare GraphDef has no collections to ask."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass

from tfdebugkit.graph import roles
from tfdebugkit.graph.expected import saved_variables, variable_behind
from tfdebugkit.graph.view import PLACEHOLDER_OPS, VARIABLE_OPS, Graph, Scope, dtype_of

LAYER_OPS = ("Conv2D", "Conv3D", "DepthwiseConv2dNative", "MatMul")
# Names that Python gives to ops without being asked, beside the op's own.
DEFAULT_NAMES = re.compile(
    r"truediv|stack|unstack|zeros|ones|dropout|xw_plus_b|logistic_loss|one_hot|embedding_lookup"
)


@dataclass
class Optimizer:
    name: str
    updates: set[str]
    reads: set[str]


def collided_names(graph: Graph) -> dict[str, str]:
    """The inputs, and what is computed from them, that got a suffix because their chosen name was taken."""
    top = graph.top

    def taken(name: str) -> str | None:
        stem, _, number = name.rpartition("_")
        if not number.isdecimal() or stem not in top.by_name:
            return None
        chosen, op = stem.rpartition("/")[2], top.by_name[stem].op
        is_default = chosen.replace("_", "").lower() in op.lower() or DEFAULT_NAMES.fullmatch(chosen)
        return None if is_default else stem

    fed = top.descendants(node.name for node in top.with_op(*PLACEHOLDER_OPS)) & roles.forward_nodes(graph)
    return {name: stem for name in top.by_name if name in fed and (stem := taken(name))}


def used_twice(top: Scope) -> list[str]:
    """The weights that two layers of the forward pass apply."""
    layers = [
        node for node in top.with_op(*LAYER_OPS) if len(node.input) > 1 and not roles.is_gradient(node.name)
    ]
    uses = Counter(variable_behind(top, node.input[1]) for node in layers)
    return [name for name, times in uses.items() if name and times > 1]


def optimizers(top: Scope) -> list[Optimizer]:
    steps = defaultdict(list)
    for node in roles.updates(top):
        steps[node.name.partition("/update")[0]].append(node)
    if not steps:
        return []
    writes = top.with_op(*(op for op in top.by_op if re.match(r"Assign|(Resource)?Scatter", op)))
    variables = {node.name for node in top.with_op(*VARIABLE_OPS) if "float" in dtype_of(node)}
    # Slots and learning rates are direct inputs of an update, after the variable itself.
    state = {
        variable_behind(top, each) for nodes in steps.values() for node in nodes for each in node.input[1:]
    }
    found = []
    for name, nodes in steps.items():
        nodes = nodes + [node for node in writes if node.name.startswith(f"{name}/")]
        updates = {
            variable for node in nodes if node.input and (variable := variable_behind(top, node.input[0]))
        }
        reads = top.ancestors(node.name for node in nodes) & variables
        found.append(Optimizer(name, updates - state, reads - updates - state))
    return found


def stranded(graph: Graph) -> list[tuple[Optimizer, list[str]]]:
    """The variables that feed an optimizer's loss and are neither trained by it nor saved with its own."""
    top, found = graph.top, []
    trainers = optimizers(top)
    savers = saved_variables(top) if trainers else []
    assigns = top.with_op("Assign", "AssignVariableOp") if trainers else []
    assignments = [[variable_behind(top, each) for each in node.input[:2]] for node in assigns]
    for optimizer in trainers:
        own_savers = [saver for saver in savers if saver & optimizer.updates]
        # The two halves of a GAN each read what the other trains.
        partners = [other.updates for other in trainers if other.reads & optimizer.updates]
        # A target network is copied from the one that trains.
        copies = {target for target, source in assignments if source in optimizer.updates}
        left = optimizer.reads.difference(copies, *own_savers, *partners)
        # In a graph with no saver at all, a backbone that is frozen on purpose looks the same, but for the
        # second pass.
        if left and (savers or (left.intersection(used_twice(top)) and collided_names(graph))):
            found.append((optimizer, [name for name in top.by_name if name in left]))
    return found
