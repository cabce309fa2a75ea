"""The values in TensorProtos, shapes and attributes."""

from typing import TYPE_CHECKING, Any

from tfdebugkit.report import Shape
from tfdebugkit.targets.protos import (
    AttrValue,
    TensorProto,
    TensorShapeProto,
)
from tfdebugkit.targets.schemas import dtype_name, dtype_number

if TYPE_CHECKING:
    import numpy as np

# Every other type is held in int_val.
FIELDS = {
    "float32": "float_val",
    "float64": "double_val",
    "int64": "int64_val",
    "uint32": "uint32_val",
    "uint64": "uint64_val",
    "bool": "bool_val",
    "string": "string_val",
    "float16": "half_val",
    "bfloat16": "half_val",
    "complex64": "scomplex_val",
    "complex128": "dcomplex_val",
}
STORED_AS = {"half_val": "uint16", "scomplex_val": "float32", "dcomplex_val": "float64"}


def name_of(key: bytes) -> str:
    return key.decode("utf-8", "surrogateescape")


def key_of(name: str) -> bytes:
    return name.encode("utf-8", "surrogateescape")


def numpy_type(dtype: str) -> "np.dtype[Any]":
    import numpy as np

    if dtype == "string":
        return np.dtype(object)
    if dtype in np.sctypeDict:  # Importing ml_dtypes takes longer than all else in a short command.
        return np.dtype(dtype)

    import ml_dtypes

    return np.dtype(getattr(ml_dtypes, dtype, None) or dtype.removeprefix("q"))


def stored_elements(tensor: TensorProto, dtype: str) -> Any:
    import numpy as np

    if tensor.tensor_content:
        return np.frombuffer(tensor.tensor_content, numpy_type(dtype))
    field = FIELDS.get(dtype, "int_val")
    values = np.array(getattr(tensor, field)[:], STORED_AS.get(field) or numpy_type(dtype))
    return values.view(numpy_type(dtype)) if field in STORED_AS else values


def shape_of(shape: TensorShapeProto) -> Shape:
    return None if shape.unknown_rank else tuple([d.size if d.size >= 0 else None for d in shape.dim])


def set_shape(proto: TensorShapeProto, shape: Shape) -> None:
    proto.Clear()
    proto.SetInParent()
    proto.unknown_rank = shape is None
    for size in shape or ():
        proto.dim.add(size=-1 if size is None else size)


def set_integers(tensor: TensorProto, values: int | list[int], dtype: str = "int32") -> None:
    tensor.dtype = dtype_number(dtype)
    set_shape(tensor.tensor_shape, (len(values),) if isinstance(values, list) else ())
    getattr(tensor, FIELDS.get(dtype, "int_val")).extend(values if isinstance(values, list) else [values])


def attr_value(attr: AttrValue) -> Any:
    """An attribute as plain data: types by name, shapes as lists, text as `str`."""
    kind = attr.WhichOneof("value")
    if kind == "list":
        return [_plain(field.name, item) for field, items in attr.list.ListFields() for item in items]
    return _plain(kind, getattr(attr, kind)) if kind else None


def _plain(kind: str, value: Any) -> Any:
    if kind == "shape":
        shape = shape_of(value)
        return None if shape is None else list(shape)
    if kind == "func":
        return value.name
    if kind == "tensor":
        return f"a tensor of {dtype_name(value.dtype)}"
    return dtype_name(value) if kind == "type" else value.decode(errors="replace") if kind == "s" else value
