"""A frozen graph still tries to update what used to be a variable.

Freezing turns variables into constants and leaves batch norm's updates of its moving averages in place. They
need a reference, and TensorFlow says "was passed float ... incompatible with expected float_ref". `fix` turns
RefSwitch into Switch and AssignSub into Sub: the results stay, and the averages, now constants, do not move.
"""

from collections import defaultdict
from collections.abc import Iterator

from tfdebugkit.edit.graph.nodes import drop_attrs
from tfdebugkit.edit.plans import for_each
from tfdebugkit.formatting import count, some
from tfdebugkit.graph.view import Site, closure, node_of
from tfdebugkit.rules.case import Case
from tfdebugkit.rules.problem import Problem, Repair
from tfdebugkit.rules.symptom import MatchedError, Symptom, command_for

CARRIERS = {f"Ref{op}": op for op in ("Switch", "Enter", "Identity")}
UPDATES = {"AssignSub": "Sub", "AssignAdd": "Add", "Assign": "Identity"}


def check(case: Case) -> Iterator[Problem]:
    for graph in case.model.graphs:
        top = graph.top
        takers: dict[str, list[str]] = defaultdict(list)
        for node in top.with_op(*CARRIERS, *UPDATES):
            takers[node_of(node.input[0]) if node.input else ""].append(node.name)
        constants = {name for name in takers if name and top.by_name[name].op == "Const"}
        reached = closure(constants, takers.__getitem__) - constants
        sites = [Site(top, top.by_name[name]) for name in sorted(reached)]
        if not sites:
            continue
        # Only a moving average is known not to matter to the next run.
        averages = all(
            "AssignMovingAvg" in s.name or "moving" in s.name.lower() for s in sites if s.node.op in UPDATES
        )
        yield Problem(
            "error",
            f"{count(len(sites), 'node')} still need a variable (float_ref) where freezing left a constant",
            [f"nodes: {some(site.name for site in sites)}", f"constants: {some(sorted(constants))}"],
            "freeze an inference graph (is_training=False), or run: "
            f"{case.fix_command(*[] if averages else ['--unsafe'])}",
            case.graph_path,
            {"op": sites[0].node.op, "nodes": [site.name for site in sites], "variables": sorted(constants)},
            Repair("Compute the updates without storing them", for_each(_without_reference, sites), averages),
        )


def _without_reference(site: Site) -> None:
    node = site.node
    if node.op == "Assign":
        del node.input[0]
    node.op = (CARRIERS | UPDATES)[node.op]
    drop_attrs(node, "use_locking", "validate_shape")


def _explain(error: MatchedError) -> Problem | None:
    if not error["word"].endswith(("_ref", "resource")):
        return None
    return error.problem(
        "freezing turned a variable into a constant, and left a node that needs the variable",
        f"{error['node']} expects {error['word']}" if error["node"] else "",
        "batch normalisation in training mode does this, as do optimizer ops and Keras's recurrent layers",
        help="freeze a graph built for inference; to see whether fix can repair this one, run: "
        f"{command_for('check', error)}",
    )


SYMPTOMS = [
    Symptom(
        _explain,
        [
            "<Input {number} of node {node} was passed ...|> incompatible with expected {word}",
            "<graph_def is invalid at node {node}: "
            "...|> Cannot convert a tensor of type {name} to an input of type {word}",
        ],
    )
]
