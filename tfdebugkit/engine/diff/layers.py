"""The layers that differ between two Keras models, once both are put into the same words."""

from typing import Any

from tfdebugkit.engine.diff.rows import paired_rows
from tfdebugkit.formats.keras.read.named_weights import layer_paths
from tfdebugkit.network.history.layers import keras3
from tfdebugkit.network.history.objects import group_of
from tfdebugkit.network.model import Layer, Network
from tfdebugkit.network.nests import found_in
from tfdebugkit.rows import DiffRow

Settings = dict[str, Any]


def layer_rows(a: Network, b: Network, names: dict[str, str]) -> list[DiffRow]:
    """`names` are the paths under which to show the layers of `b`, where they differ from its own."""

    def compare(name: str, old: Settings, new: Settings) -> DiffRow:
        keys = [key for key in {**old, **new} if old.get(key) != new.get(key)]
        if not keys:
            return DiffRow(name, "unchanged", old["class"], new["class"])
        if "class" in keys:
            return DiffRow(name, "changed", old["class"], new["class"])
        before, after = (", ".join(f"{key}={str(each.get(key))[:60]}" for key in keys) for each in (old, new))
        return DiffRow(name, "changed", before, after)

    return paired_rows(_settings(a, {}), _settings(b, names), lambda settings: settings["class"], compare)


def _settings(network: Network, names: dict[str, str]) -> dict[str, Settings]:
    shown = {
        layer: "/".join(names[path].split("/")[-1 - layer.name.count("/") :])
        for path, layer in layer_paths(network)
        if path in names
    }
    sources: dict[Layer, list[str]] = {}
    for each in network.all_networks():
        for call in each.calls:
            feeding = [tensor.call.layer for tensor in call.inputs]
            sources.setdefault(call.layer, []).extend(shown.get(each, each.name) for each in feeding)
    found = {}
    for path, layer in layer_paths(network):
        config = {"trainable": True} | keras3().layers.get(layer.kind, {}) | layer.config
        config["dtype"] = config.get("dtype") or "float32"
        # Initializers have had their effect, and each release spells them in its own way.
        kept = {k: v for k, v in config.items() if group_of(k) != "initializers" and not found_in(v, Layer)}
        found[names.get(path, path)] = {"class": layer.kind, "inputs": sources.get(layer, []), **kept}
    return found
