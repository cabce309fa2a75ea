"""With the given input shapes, a node cannot be computed.

`check --input NAME=6,256` follows shapes through the graph with TensorFlow's own inference, and runs nothing.
The finding names the first node that fails, what reaches it, and the way there. Sizes that depend on the data
are not known, so a graph that passes may still fail when it runs.
"""

from collections.abc import Iterator

from tfdebugkit.report import FlowStep
from tfdebugkit.rules.case import Case
from tfdebugkit.rules.problem import Problem
from tfdebugkit.rules.shape._flow import flow_of
from tfdebugkit.rules.shape._trail import product, trail
from tfdebugkit.rules.wording import shape_text, some

LESSON = "02_graph_drift"


def check(case: Case) -> Iterator[Problem]:
    steps = flow_of(case).steps
    failing = [step for step in steps if step.error]
    if not failing:
        return
    first = failing[0]
    evidence = _arithmetic(first) + trail(steps, first)
    if failing[1:]:
        evidence.append(f"also fails: {some(f'{step.node} ({step.error})' for step in failing[1:])}")
    yield Problem(
        "error",
        f"{first.node} ({first.op}) fails: {first.error}",
        evidence,
        "feed the size that the model was built for, or build the layers from here on for the new size",
        case.graph_path,
        {"op": first.op, "nodes": [step.node for step in failing], "shapes": first.input_shapes or [first.shape]},
    )


def _arithmetic(step: FlowStep) -> list[str]:
    if step.op == "Reshape" and (shape := step.input_shapes[0]) and None not in shape:
        return [f"it gets {shape_text(shape)}: {product(shape)} values"]
    return [f"it gets {' and '.join(map(shape_text, step.input_shapes))}"] if step.input_shapes else []
