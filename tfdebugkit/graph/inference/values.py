"""The values of tensors that do not depend on the data, worked out with NumPy."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from tfdebugkit.graph.op_defs import output_index
from tfdebugkit.graph.tensors import shape_of, stored_elements
from tfdebugkit.graph.view import Scope, attribute, data_inputs, dtype_of, node_of, tensor_of
from tfdebugkit.report import Shape
from tfdebugkit.targets.schemas import Proto

Array = Any
MOST_DEPTH = 100
COPYING_OPS = ("Identity", "StopGradient", "Snapshot", "Enter", "PlaceholderWithDefault")
FUNCTIONS: dict[str, Callable[..., Array]] = {
    "Add": np.add,
    "AddV2": np.add,
    "Sub": np.subtract,
    "Mul": np.multiply,
    "RealDiv": np.divide,
    "Div": lambda x, y: x / y if x.dtype.kind == "f" else x // y,
    "FloorDiv": np.floor_divide,
    "FloorMod": np.mod,
    "Mod": np.fmod,
    "Maximum": np.maximum,
    "Minimum": np.minimum,
    "Pow": np.power,
    "Neg": np.negative,
    "Abs": np.abs,
    "Exp": np.exp,
    "Log": np.log,
    "Square": np.square,
    "Sqrt": np.sqrt,
    "Rsqrt": lambda x: 1 / np.sqrt(x),
    "Reciprocal": lambda x: 1 / x,
    "Inv": lambda x: 1 / x,
    "Equal": np.equal,
    "NotEqual": np.not_equal,
    "Less": np.less,
    "Greater": np.greater,
    "GreaterEqual": np.greater_equal,
    "LogicalNot": np.logical_not,
    "LogicalAnd": np.logical_and,
    "LogicalOr": np.logical_or,
    "ZerosLike": np.zeros_like,
    "OnesLike": np.ones_like,
    "Reshape": lambda x, shape: x.reshape(shape),
    "ExpandDims": lambda x, axis: np.expand_dims(x, axis.item()),
    "Transpose": np.transpose,
    "Tile": np.tile,
    "Fill": lambda shape, value: np.broadcast_to(value, tuple(shape)),
    "Range": np.arange,
    "ConcatV2": lambda *parts: np.concatenate(parts[:-1], parts[-1].item()),
    "Concat": lambda axis, *parts: np.concatenate(parts, axis.item()),
    "Gather": lambda x, indices: np.take(x, indices, 0),
    "GatherV2": lambda x, indices, axis: np.take(x, indices, axis.item()),
    "Slice": lambda x, begin, size: x[slice_key(begin, size)],
}
REDUCTIONS = {"Sum": np.sum, "Mean": np.mean, "Prod": np.prod, "Max": np.max, "Min": np.min}
MEASURES: dict[str, Callable[[Any], Any]] = {"Shape": list, "Rank": len, "Size": math.prod}
WITH_ATTRIBUTES = ("Cast", "Pack", "Squeeze", "StridedSlice", *REDUCTIONS)


def constant_value(node: Proto) -> Array:
    tensor, dtype = node.attr["value"].tensor, dtype_of(node)
    shape = tuple(size or 0 for size in shape_of(tensor.tensor_shape) or ())
    stored = stored_elements(tensor, dtype)
    if stored.size <= 1:
        return np.broadcast_to(stored[0] if stored.size else np.zeros((), stored.dtype), shape)
    # The last value stands for those that are left out.
    missing = math.prod(shape) - stored.size
    return (np.pad(stored, (0, missing), "edge") if missing > 0 else stored).reshape(shape)


def slice_key(begin: Array, size: Array) -> tuple[slice, ...]:
    pairs = zip(begin.tolist(), size.tolist(), strict=True)
    return tuple(slice(start, None if length < 0 else start + length) for start, length in pairs)


def strided_key(node: Proto, begin: Array, end: Array, strides: Array) -> tuple[Any, ...]:
    """A StridedSlice as Python's own index."""

    def masked(name: str, axis: int) -> bool:
        return bool(attribute(node, f"{name}_mask", 0) >> axis & 1)

    key: list[Any] = []
    for axis, (start, stop, step) in enumerate(np.stack([begin, end, strides], 1).tolist()):
        if masked("ellipsis", axis):
            key.append(Ellipsis)
        elif masked("new_axis", axis):
            key.append(None)
        elif masked("shrink_axis", axis):
            key.append(start)
        else:
            key.append(
                slice(None if masked("begin", axis) else start, None if masked("end", axis) else stop, step)
            )
    return tuple(key)


class Values:
    """`given` is keyed by tensor. `stored` reads a variable, and `shape` knows the shapes of tensors."""

    def __init__(
        self,
        scope: Scope,
        given: Mapping[str, Array] | None = None,
        stored: Callable[[str], Array] = lambda name: None,
        shape: Callable[[str], Shape] = lambda reference: None,
    ) -> None:
        self._scope, self._stored, self._shape = scope, stored, shape
        self._known: dict[str, Array] = {name: np.asarray(value) for name, value in (given or {}).items()}

    def of(self, reference: str, depth: int = 0) -> Array:
        """None where the value is not known."""
        tensor = tensor_of(reference)
        if tensor in self._known or depth > MOST_DEPTH:
            return self._known.get(tensor)
        node = self._scope.by_name.get(node_of(reference))
        try:
            with np.errstate(all="ignore"):
                value = None if node is None else self._compute(node, reference, depth)
        except (ValueError, TypeError, IndexError):  # TensorFlow will refuse the same operands.
            value = None
        value = None if value is None else np.asarray(value)
        if value is None or value.size <= 1024:  # Weights are not held.
            self._known[tensor] = value
        return value

    def _compute(self, node: Proto, reference: str, depth: int) -> Array:
        op, inputs = node.op, data_inputs(node)
        if op == "Const":
            return constant_value(node)
        if not inputs:
            return self._stored(node.name)
        if op in COPYING_OPS or op == "Switch":
            return self.of(inputs[0], depth + 1)
        if op in ("IdentityN", "Unpack"):
            index = output_index(reference, None, None)
            value = self.of(inputs[index if op == "IdentityN" else 0], depth + 1)
            whole = op == "IdentityN" or value is None
            return value if whole else np.take(value, index, attribute(node, "axis", 0))
        if op in MEASURES:
            shape = self._shape(inputs[0])
            return None if shape is None or None in shape else np.array(MEASURES[op](shape), np.int32)
        if op not in FUNCTIONS and op not in WITH_ATTRIBUTES:
            return None
        operands = []
        for each in inputs:
            if (value := self.of(each, depth + 1)) is None:
                return None
            operands.append(value)
        return FUNCTIONS[op](*operands) if op in FUNCTIONS else _with_attributes(node, operands)


def _with_attributes(node: Proto, operands: list[Array]) -> Array:
    first = operands[0]
    if node.op == "Cast":
        return first.astype(dtype_of(node, "DstT"))
    if node.op == "Pack":
        return np.stack(operands, attribute(node, "axis", 0))
    if node.op == "Squeeze":
        return np.squeeze(first, tuple(attribute(node, "squeeze_dims") or ()) or None)
    if node.op == "StridedSlice":
        return first[strided_key(node, *operands[1:])]
    axes, keep = tuple(operands[1].reshape(-1).tolist()), attribute(node, "keep_dims", False)
    return np.asarray(REDUCTIONS[node.op](first, axes, keepdims=keep), first.dtype)  # type: ignore[operator]
