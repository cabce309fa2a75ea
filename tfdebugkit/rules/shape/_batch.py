"""Whether a reshape changes the batch size. The finding and the picture both go by this."""

from dataclasses import replace

from tfdebugkit.graph.flatten import origin_of
from tfdebugkit.graph.tensors import stored_elements
from tfdebugkit.graph.view import Scope
from tfdebugkit.rows import FlowStep
from tfdebugkit.targets.schemas import dtype_name


def mark_batch_change(top: Scope, steps: list[FlowStep]) -> list[FlowStep]:
    """Marks the first reshape that changes it for good, and a suspect one before a usual one."""
    batches = {step.shape[0] for step in steps if not step.sources and step.shape}
    reshapes = [step for step in steps if step.op == "Reshape" and step.shape and step.input_shapes[0]]
    changing = []
    for step in reshapes:
        before, after = step.input_shapes[0], step.shape
        assert before and after
        if None in (*before, *after) or before[0] not in batches or after[0] == before[0] or len(after) < 2:
            continue
        later = top.descendants([step.node])
        undone = any(each.node in later and each.shape and each.shape[0] == before[0] for each in reshapes)
        if not undone and _infers_batch(top, step):
            changing.append(step)
    first = min(changing, key=only_folds_axes, default=None)
    return [replace(step, changes_batch=True) if step is first else step for step in steps]


def only_folds_axes(step: FlowStep) -> bool:
    """As sequence and detection models do on purpose."""
    before, after = step.input_shapes[0], step.shape
    assert before and after
    return len(after) == 2 and (before[-1] or 0) % (after[-1] or 1) == 0


def _infers_batch(top: Scope, step: FlowStep) -> bool:
    """True if the reshape's first size is -1. Any other was written down on purpose."""
    target = origin_of(top, top.by_name[step.node].input[1])[0]
    if target is not None and target.op == "Pack":
        target = origin_of(top, target.input[0])[0]
    if target is None or target.op != "Const":
        return False
    tensor = target.attr["value"].tensor
    return bool(stored_elements(tensor, dtype_name(tensor.dtype))[:1].tolist() == [-1])
