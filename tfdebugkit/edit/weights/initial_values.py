"""Give variables that a checkpoint lacks the values that their initializers would."""

from collections.abc import Mapping
from typing import Any

from tfdebugkit.edit.plans import Refusal
from tfdebugkit.formats.model import Model
from tfdebugkit.formats.weights import Arrays, gather
from tfdebugkit.graph.expected import ExpectedVariable
from tfdebugkit.graph.flatten import origin_of
from tfdebugkit.graph.tensors import numpy_type, stored_elements
from tfdebugkit.graph.view import Scope, dtype_of


def initial_value(top: Scope, variable: ExpectedVariable) -> Any:
    """Only an initializer that gives every element one constant is followed. Raises Refusal."""
    import numpy as np

    assign = top.by_name.get(f"{variable.name}/Assign")
    source = origin_of(top, assign.input[1])[0] if assign is not None and len(assign.input) > 1 else None
    if source is not None and source.op == "Fill" and len(source.input) > 1:
        source = origin_of(top, source.input[1])[0]
    if source is None or source.op != "Const" or variable.shape is None or None in variable.shape:
        raise Refusal(f"{variable.name} does not start as a constant")
    values = np.unique(stored_elements(source.attr["value"].tensor, dtype_of(source)))
    if values.size > 1:
        raise Refusal(f"{variable.name} does not start with one value throughout")
    value = np.array(values[0] if values.size else 0, numpy_type(variable.dtype))
    return np.broadcast_to(value, tuple(size or 0 for size in variable.shape))


def add_variables(draft: Model, arrays: Mapping[str, Any]) -> None:
    assert draft.weights is not None
    sources = (draft.weights, Arrays(arrays=arrays))
    draft.weights = gather((name, weights, name) for weights in sources for name in weights.variables)
