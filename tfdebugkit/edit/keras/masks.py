"""Hand each layer that reads a mask the one that it had where the model was written."""

from functools import reduce
from typing import Any

from tfdebugkit.edit.keras.mask_flow import PASS_IT_ON, UNKNOWN, Flow, Made, Mask, Masks, data_inputs
from tfdebugkit.formats.keras.network import (
    Call,
    Layer,
    Network,
    Tensor,
    Unsupported,
    Writer,
    mapped,
    operation,
)
from tfdebugkit.formats.keras.upgrade import RECURRENT


class MaskRepair:
    def __init__(self, writer: Writer, target: Writer):
        self.then, self.now = Flow(writer), Flow(target)
        self.changed: list[Layer] = []
        self.refused: dict[Layer, Unsupported] = {}
        # Bidirectional layers whose masked steps repeated the step before, and are zeros now.
        self.repeating: list[Layer] = []

    def repair(self, network: Network) -> None:
        layers = network.all_layers()
        if any(layer.kind == "Masking" or layer.config.get("mask_zero") for layer in layers):
            self._network(network)

    def _network(self, network: Network) -> None:
        calls = network.calls
        own = set(calls)
        for call in calls[len(network.input_tensors) :]:
            layer = call.layer
            then, now = self.then.given(call), self.now.given(call)
            if layer.kind == "Bidirectional" and then[0]:
                self._keep_repeating(call, network)
            is_read = any(self.then.read(layer, then)) or any(self.now.read(layer, now))
            wanted = then if layer.network else self.then.read(layer, then)
            seen = now if layer.network else self.now.read(layer, now)
            if is_read and wanted != seen and UNKNOWN not in then + now:
                try:
                    _give(call, wanted, own)
                    self.changed.append(layer)
                    now = wanted
                except Unsupported as why:
                    self.refused[layer] = why
            if layer.network:
                self._nested(call, layer.network, then, now)
            else:
                self.then.step(call, then)
                self.now.step(call, now)

    def _nested(self, call: Call, inner: Network, then: Masks, now: Masks) -> None:
        for flow, masks in ((self.then, then), (self.now, now)):
            flow.masks |= dict(zip(inner.input_tensors, masks, strict=False))
        self._network(inner)
        for flow in (self.then, self.now):
            for index, tensor in enumerate(inner.output_tensors):
                flow.masks[Tensor(call, index)] = flow.masks.get(tensor)

    def _keep_repeating(self, call: Call, network: Network) -> None:
        halves = [call.layer.config[key].config for key in ("layer", "backward_layer")]
        if "zero_output_for_mask" in halves[0] or not halves[0].get("return_sequences"):
            return
        # Bidirectional overrules both True and False, and leaves None alone.
        for config in halves:
            config["zero_output_for_mask"] = None
        if _masked_steps_are_seen(call, network):
            self.repeating.append(call.layer)


def _masked_steps_are_seen(call: Call, network: Network) -> bool:
    """They are not if only recurrent layers read them, since those skip them."""
    carriers = {call}
    for later in network.calls:
        if any(tensor.call in carriers for tensor in data_inputs(later)):
            if later.layer.kind in PASS_IT_ON:
                carriers.add(later)
            elif later.layer.kind not in RECURRENT:
                return True
    return any(tensor.call in carriers for tensor in network.output_tensors)


def _give(call: Call, masks: Masks, own: set[Call]) -> None:
    tensors = [mask and _as_tensor(mask, own) for mask in masks]
    inputs = data_inputs(call)

    def bare(tensor: Tensor) -> Tensor:
        """An operation's result has no mask."""
        if tensor not in inputs or tensors[inputs.index(tensor)]:
            return tensor
        return operation("Multiply", tensor, 1)

    call.args, call.kwargs = mapped([call.args, call.kwargs], Tensor, bare)
    if not any(tensors):
        return
    if call.layer.kind == "MultiHeadAttention":
        named = zip(("query_mask", "value_mask", "key_mask"), tensors, strict=False)
        call.kwargs |= {name: tensor for name, tensor in named if tensor}
    else:
        call.kwargs["mask"] = tensors if isinstance(call.args[0], list) else tensors[0]


def _as_tensor(mask: Mask, own: set[Call]) -> Any:
    if mask.made in (Made.ALL, Made.ANY):
        kind = "LogicalAnd" if mask.made is Made.ALL else "LogicalOr"
        return reduce(lambda a, b: operation(kind, a, b), [_as_tensor(each, own) for each in mask.of])
    if mask.made is Made.OVER_LAST_AXIS:
        return operation("Any", _as_tensor(mask.of, own), axis=-1)
    if mask.made is Made.GIVEN and mask.of.call in own:
        return mask.of
    if mask.made is Made.JOINED and mask.of[0] in own:
        call, masks = mask.of
        pieces = [
            _as_tensor(each, own) if each else operation("All", operation("Equal", x, x), axis=-1)
            for each, x in zip(masks, data_inputs(call), strict=True)
        ]
        return operation("Concatenate", pieces, axis=1)
    if mask.made is not Made.BY_LAYER or mask.of not in own:
        raise Unsupported("its mask is made in another of the nested models")
    x, layer = mask.of.args[0], mask.of.layer
    layer = layer.config["layer"] if layer.kind == "TimeDistributed" else layer
    if layer.kind == "Embedding":
        return operation("NotEqual", x, 0)
    return operation("Any", operation("NotEqual", x, layer.config.get("mask_value", 0.0)), axis=-1)
