"""With the given input shapes, a reshape changes the batch size.

`reshape(x, [-1, n])` takes any input whose size divides by n. After the images grow, each one becomes
several rows, with no error. A reshape that is undone later is not reported, and one that only folds axes
into the batch or splits the last one, as sequence and detection models do, is a note.
"""

from collections.abc import Iterator

from tfdebugkit.formatting import shape_text
from tfdebugkit.rows import FlowStep
from tfdebugkit.rules.model_case import ModelCase
from tfdebugkit.rules.problem import Problem
from tfdebugkit.rules.shape._batch import only_folds_axes
from tfdebugkit.rules.shape._trail import product, trail
from tfdebugkit.rules.shared.flow import flow_of

LESSON = "02_graph_drift"


def check(case: ModelCase) -> Iterator[Problem]:
    steps = case.once(flow_of).steps
    yield from (_problem(case, steps, step) for step in steps if step.changes_batch)


def _problem(case: ModelCase, steps: list[FlowStep], step: FlowStep) -> Problem:
    before, after = step.input_shapes[0], step.shape
    assert before and after
    return Problem(
        "note" if only_folds_axes(step) else "warning",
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
