"""The operations of `keras.ops` as the TensorFlow functions that Keras 2 records in op layers."""

from typing import Any

from tfdebugkit.formats.keras.network import Call, Config, Unsupported, snake_case

BINARY = {
    "Add": "__operators__.add",
    "Divide": "math.truediv",
    "TrueDivide": "math.truediv",
    "Power": "math.pow",
    **{
        kind: f"math.{snake_case(kind)}"
        for kind in "Equal Greater GreaterEqual Less LessEqual LogicalAnd LogicalOr Maximum Minimum Multiply "
        "NotEqual Subtract".split()
    },
}
UNARY = {
    "Absolute": "math.abs",
    "Abs": "math.abs",
    "Copy": "identity",
    "Relu": "nn.relu",
    "Relu6": "nn.relu6",
    **{
        kind: f"math.{snake_case(kind)}"
        for kind in "Cos Exp Log LogicalNot Negative Sigmoid Sign Sin Softplus Sqrt Square Tanh".split()
    },
}
REDUCTIONS = {kind: f"math.reduce_{kind.lower()}" for kind in "All Any Max Mean Min Prod Std Sum".split()}
REDUCTIONS["Var"] = "math.reduce_variance"
# Each class, with its function and that function's names for the class's arguments.
CONFIGURED: dict[str, tuple[str, dict[str, str]]] = {
    "Cast": ("cast", {"dtype": "dtype"}),
    "Clip": ("clip_by_value", {"x_min": "clip_value_min", "x_max": "clip_value_max"}),
    "Concatenate": ("concat", {"axis": "axis"}),
    "ExpandDims": ("expand_dims", {"axis": "axis"}),
    "Reshape": ("reshape", {"newshape": "shape"}),
    "Squeeze": ("squeeze", {"axis": "axis"}),
    "Stack": ("stack", {"axis": "axis"}),
    "Transpose": ("transpose", {"axes": "perm"}),
    **{kind: (name, {"axis": "axis", "keepdims": "keepdims"}) for kind, name in REDUCTIONS.items()},
}


def as_op_layer(call: Call, release: tuple[int, ...]) -> tuple[str, str, Any, Config]:
    """The op layer's class and function, the first argument, and the others by keyword."""
    layer, (first, *rest) = call.layer, [_value(each) for each in call.args or [None]]
    kind, config = layer.kind, layer.config
    if release < (2, 4):
        raise Unsupported(f"{layer.name} is an operation, and needs TensorFlow 2.4 or later")
    if not call.kwargs:
        if kind in BINARY and len(rest) == 1:
            return "TFOpLambda", BINARY[kind], first, {"y": rest[0]}
        if kind in UNARY and not rest:
            return "TFOpLambda", UNARY[kind], first, {}
        if kind in CONFIGURED and not rest:
            function, names = CONFIGURED[kind]
            if all(value is None for key, value in config.items() if key not in names):
                return (
                    "TFOpLambda",
                    function,
                    first,
                    {new: config[old] for old, new in names.items() if old in config},
                )
        if kind == "Pad" and config.get("mode") in ("constant", "symmetric", "reflect"):
            padding = {"paddings": config["pad_width"], "mode": config["mode"].upper()}
            return "TFOpLambda", "pad", first, padding | {"constant_values": (rest and rest[0]) or 0}
        if kind == "GetItem" and len(rest) == 1:
            key = rest[0] if isinstance(rest[0], list | tuple) else [rest[0]]
            return "SlicingOpLambda", "__operators__.getitem", first, {"slice_spec": _slices(key)}
    raise Unsupported(f"{layer.name} is the operation {kind}, which cannot be written for Keras 2")


def _value(argument: Any) -> Any:
    if isinstance(argument, dict) and argument.get("class_name") in ("__numpy__", "__tensor__"):
        return argument["config"]["value"]
    return argument.tolist() if hasattr(argument, "tolist") else argument


def _slices(key: Any) -> Config:
    def item(value: Any) -> Any:
        if isinstance(value, slice):
            return {"start": value.start, "stop": value.stop, "step": value.step}
        return {"class_name": "__ellipsis__"} if value is Ellipsis else value

    return {"class_name": "__tuple__", "items": [item(each) for each in key]}
