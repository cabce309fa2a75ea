"""A Keras file's weights by name, for the verbs that know nothing of layers."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from tfdebugkit.formats.keras.read.containers import Contents
from tfdebugkit.formats.keras.read.hdf5_pairing import stored_lists
from tfdebugkit.formats.keras.write.archive import PLACED
from tfdebugkit.formats.weights import Variable, Weights
from tfdebugkit.network.history import BEFORE_KERAS_1
from tfdebugkit.network.model import Array, Layer, Network, Weight, Writer
from tfdebugkit.network.slots import slots


@dataclass
class KerasWeights(Weights):
    arrays: dict[str, Weight] = field(default_factory=dict)
    # The Keras that trained them. None where the file does not tell.
    writer: Writer | None = None
    # True if they were paired with the layers of a config, and have their names from those.
    follows_network: bool = False
    # In the layout of Keras 1 and 2: the names of the arrays of each outermost layer.
    lists: dict[str, list[str]] = field(default_factory=dict)
    # In the layout of archives: the names of the layers by their groups, where the file has them.
    layer_names: dict[str, str] = field(default_factory=dict)

    @property
    def is_by_class(self) -> bool:
        """True for the layout of archives, whose groups go by class and count."""
        return not (self.lists or self.follows_network)

    def add(self, name: str, weight: Weight) -> str:
        """Returns the name, which is made unique."""
        while name in self.arrays:
            name += "_"
        self.arrays[name] = weight
        self.variables[name] = Variable(name, weight.dtype, weight.shape)
        return name

    def value(self, name: str) -> Array:
        return self.arrays[name].read()


def weights_of_network(network: Network) -> KerasWeights:
    """Named as layer/kernel and laid out as in Keras 3, whichever release stored them."""
    weights = KerasWeights(writer=network.origin.trained_by if network.origin else None, follows_network=True)
    for path, layer in layer_paths(network):
        expected = slots(layer) or []
        roles = [slot.role for slot in expected]
        if len(roles) != len(layer.weights):
            roles = [_short(weight.name.removeprefix(PLACED), layer.name) for weight in layer.weights]
        for role, weight in zip(roles, layer.weights, strict=True):
            weights.add(f"{path}/{role}", weight)
    return weights


def weights_as_stored(contents: Contents) -> KerasWeights:
    file = contents.arrays
    assert file is not None
    weights = KerasWeights(writer=contents.writer)
    if contents.writer and contents.writer.version == BEFORE_KERAS_1:
        for name in sorted(file.datasets, key=_natural):
            weights.lists.setdefault(name.partition("/")[0], []).append(weights.add(name, file.weight(name)))
    elif contents.root is None:
        for name in sorted(file.datasets, key=_natural):
            if not name.startswith(("optimizer/", "metrics/", "optimizer_weights/")):
                weights.add(name.replace("\\", "/"), file.weight(name))
        named = {group: each["name"] for group, each in file.attributes.items() if "name" in each}
        weights.layer_names = {group.removesuffix("/vars"): str(name) for group, name in named.items()}
    else:
        for layer, stored in stored_lists(file, contents.root).items():
            found = filter(None, stored)
            weights.lists[layer] = [weights.add(f"{layer}/{_short(x.name, layer)}", x) for x in found]
    return weights


def layer_paths(network: Network, prefix: str = "", as_written: bool = False) -> Iterator[tuple[str, Layer]]:
    """Every layer, each with the names of the models and wrappers around it.

    They come after those that feed them, or with `as_written` in the order of `model.layers`.
    """

    def within(layer: Layer, path: str) -> Iterator[tuple[str, Layer]]:
        yield path, layer
        if layer.network:
            yield from layer_paths(layer.network, f"{path}/", as_written)
        elif layer.kind == "Bidirectional":
            yield from within(layer.config["layer"], f"{path}/forward")
            yield from within(layer.config["backward_layer"], f"{path}/backward")
        else:
            for part in layer.parts:
                yield from within(part, f"{path}/{part.name}")

    for layer in as_written and network.written_layers or network.layers:
        yield from within(layer, prefix + layer.name)


def _short(name: str, layer: str) -> str:
    return re.sub(r":\d+$", "", name).removeprefix(f"{layer}/")


def _natural(name: str) -> list[str]:
    return [part.zfill(8) if part.isdigit() else part for part in re.split(r"(\d+)", name)]
