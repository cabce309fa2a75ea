"""With the given input shapes, a reshape changes the batch size.

`reshape(x, [-1, n])` takes any input whose size divides by n. After the images grow, each one becomes
several rows, with no error. A reshape that is undone later is not reported, and one that only folds axes
into the batch or splits the last one, as sequence and detection models do, is a note.
"""

from collections.abc import Iterator

from tfdebugkit.formatting import shape_text
from tfdebugkit.graph.flatten import origin_of
from tfdebugkit.graph.tensors import stored_elements
from tfdebugkit.graph.view import Scope
from tfdebugkit.report import FlowStep
from tfdebugkit.rules.case import Case
from tfdebugkit.rules.problem import Problem
from tfdebugkit.rules.shape._flow import flow_of
from tfdebugkit.rules.shape._trail import product, trail
from tfdebugkit.targets.schemas import dtype_name

LESSON = "02_graph_drift"


def check(case: Case) -> Iterator[Problem]:
    flow = flow_of(case)
    batches = {shape[0] for shape in case.options.inputs.values() if shape}
    reshapes = [step for step in flow.steps if step.op == "Reshape" and step.shape and step.input_shapes[0]]
    problems = []
    for step in reshapes:
        before, after = step.input_shapes[0], step.shape
        assert before and after and flow.top
        if None in (*before, *after) or before[0] not in batches or after[0] == before[0] or len(after) < 2:
            continue
        if _infers_batch(flow.top, step):
            later = flow.top.descendants([step.node])
            if not any(each.node in later and each.shape and each.shape[0] == before[0] for each in reshapes):
                problems.append(_problem(case, flow.steps, step))
    yield from sorted(problems, key=lambda problem: problem.severity == "note")[:1]


def _infers_batch(top: Scope, step: FlowStep) -> bool:
    """Its first size is -1. Any other was written down on purpose."""
    target = origin_of(top, top.by_name[step.node].input[1])[0]
    if target is not None and target.op == "Pack":
        target = origin_of(top, target.input[0])[0]
    if target is None or target.op != "Const":
        return False
    tensor = target.attr["value"].tensor
    return bool(stored_elements(tensor, dtype_name(tensor.dtype))[:1].tolist() == [-1])


def _problem(case: Case, steps: list[FlowStep], step: FlowStep) -> Problem:
    before, after = step.input_shapes[0], step.shape
    assert before and after
    usual = len(after) == 2 and (before[-1] or 0) % (after[-1] or 1) == 0
    return Problem(
        "note" if usual else "warning",
        f"{step.node} (Reshape) turns a batch of {before[0]} into {after[0]} rows, with no error",
        [
            f"it gets {shape_text(before)} and gives {shape_text(after)}",
            f"each example has {product(before[1:])} values, and a row takes {product(after[1:])}",
            *trail(steps, step),
        ],
        "feed the size that the model was built for; write tf.reshape(x, [tf.shape(x)[0], -1]) to"
        " keep the batch",
        case.graph_path,
        {"op": "Reshape", "nodes": [step.node], "shapes": [before, after]},
    )
