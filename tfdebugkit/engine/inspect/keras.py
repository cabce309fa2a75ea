"""The layers, inputs and outputs of a Keras model."""

import math

from tfdebugkit.network.model import Call, Layer, Network, Tensor
from tfdebugkit.report import Inspection
from tfdebugkit.rows import LayerRow, TensorRow


def describe_network(network: Network, result: Inspection) -> None:
    describe_layers(network, result)
    if not network.subclassed:
        result.inputs = [_row(tensor) for tensor in network.input_tensors]
        result.outputs = [_row(tensor) for tensor in network.output_tensors]


def describe_layers(network: Network, result: Inspection) -> None:
    result.layers = layer_rows(network)
    # A layer that two nested models share is described once for each, with the same weights.
    shared = {_identity(layer): layer for layer in network.all_layers()}
    result.parameters = sum(math.prod(weight.shape) for layer in shared.values() for weight in layer.weights)
    result.keras = str(network.origin.writer) if network.origin else None


def _identity(layer: Layer) -> object:
    return id(layer.weights[0]) if layer.weights else layer


def layer_rows(network: Network, prefix: str = "", trainable: bool = True, depth: int = 0) -> list[LayerRow]:
    calls: dict[Layer, list[Call]] = {}
    for call in network.calls:
        calls.setdefault(call.layer, []).append(call)
    rows = []
    for layer, own in calls.items():
        is_trainable = trainable and network.trainable and layer.config.get("trainable") is not False
        parameters = sum(math.prod(weight.shape) for inner in set(layer.walk()) for weight in inner.weights)
        sources = dict.fromkeys(prefix + tensor.call.layer.name for call in own for tensor in call.inputs)
        kind = (layer.written or {}).get("class_name", layer.kind)
        wrapped = layer.config.get("layer") or layer.config.get("cell")
        kind += f"({wrapped.kind})" if isinstance(wrapped, Layer) else ""
        shown = is_trainable and (layer.network is None or layer.network.trainable)
        rows.append(
            LayerRow(
                prefix + layer.name, kind, own[0].shapes or [None], parameters, shown, list(sources), depth
            )
        )
        if layer.network:
            rows += layer_rows(layer.network, f"{prefix}{layer.name}/", is_trainable, depth + 1)
    return rows


def _row(tensor: Tensor) -> TensorRow:
    layer = tensor.call.layer
    dtype = layer.config.get("dtype")
    dtype = dtype.removeprefix("mixed_") if isinstance(dtype, str) else "float32"
    return TensorRow(layer.name + (f":{tensor.index}" if tensor.index else ""), dtype, tensor.shape)
