"""What a file of weights leaves unsaid, and where today's reading of that is not its writer's."""

from collections.abc import Iterator
from typing import Any

from tfdebugkit.network.history import BEFORE_KERAS_1, SOME_KERAS_1, SOME_KERAS_3
from tfdebugkit.network.history.layers import NEVER, Release
from tfdebugkit.network.history.old_weights import is_from_cudnn
from tfdebugkit.network.model import CUSTOM, Layer, Writer
from tfdebugkit.network.settings import Difference, line_for

_GATES: list[tuple[Release, Any]] = [((2, 3), "hard_sigmoid"), (NEVER, "sigmoid")]
_CONVOLUTIONAL_GATES: list[tuple[Release, Any]] = [((3,), "hard_sigmoid"), (NEVER, "sigmoid")]
# By class: the argument, and each of its defaults with the first release that no longer had it.
DEFAULTS: dict[str, tuple[str, list[tuple[Release, Any]]]] = {
    **dict.fromkeys(["LSTM", "GRU"], ("recurrent_activation", _GATES)),
    **{f"ConvLSTM{rank}D": ("recurrent_activation", _CONVOLUTIONAL_GATES) for rank in ("1", "2", "3")},
    "BatchNormalization": ("epsilon", [((1, 0, 8), 1e-6), ((1, 2), 1e-5), (NEVER, 1e-3)]),
}


def changed_defaults(layer: Layer, trained_by: Writer, described_by: Writer) -> Iterator[Difference]:
    """For a layer that is left at today's default, with weights from when the default was another."""
    kind = layer.kind.removesuffix("Cell")
    if kind not in DEFAULTS or layer.module == CUSTOM or is_from_cudnn(layer):
        return
    argument, values = DEFAULTS[kind]
    if argument == "epsilon" and trained_by.version == SOME_KERAS_1:
        return  # unknown_history asks for the release.
    then, now = (
        next(x for until, x in values if each.release < until) for each in (trained_by, described_by)
    )
    if then != now and layer.config.get(argument, now) == now:
        reason = f"in {trained_by} the default of {argument} was {then}, and it is now {now}"
        yield Difference(layer.name, argument, f"{reason}. For the old one, {line_for(kind, argument, then)}")


def unknown_history(layer: Layer, trained_by: Writer | None, is_keras: bool = True) -> Iterator[Difference]:
    """For a layer whose weights mean different things in the releases that may have written them."""
    version = trained_by.version if trained_by else None
    reason = ""
    if layer.kind == "BatchNormalization" and version in (SOME_KERAS_1, BEFORE_KERAS_1):
        reason = "early releases of Keras 1 stored a standard deviation, and later ones a variance"
    elif "Conv" in layer.kind and version == BEFORE_KERAS_1:
        reason = "Theano applied its kernel flipped, and TensorFlow did not"
    elif is_keras and trained_by is None:
        if "hard_sigmoid" in (layer.config.get("activation"), layer.config.get("recurrent_activation")):
            reason = "hard_sigmoid has another slope in Keras 3 than in Keras 2"
        elif layer.kind.startswith("ConvLSTM"):
            reason = "its gates have another default in Keras 3 than in Keras 2"
    if reason:
        cure = 'give load_weights the release, as in written_by="2.15.0"'
        cure = cure if version is None else cure.replace("2.15.0", "1.2.2")
        yield Difference(layer.name, "written_by", f"{reason}. The file does not say who wrote it: {cure}")


def release_of_json(text: str) -> str:
    """Keras 3's JSON has no version. Inputs are optional from 3.13, and up to 3.15 calls store a flag."""
    if '"optional":' not in text and '"quantization_config":' not in text:
        return SOME_KERAS_3
    return "3.13" if '"training": false' in text else "3.16"


def possible_writers(writer: Writer | None) -> list[Writer]:
    """For a .weights.h5 file, which has no version: a release of each era that wrote its layout."""
    if writer is None:
        return [Writer("2.14"), Writer("3.0"), Writer("3.5")]
    return [Writer("3.6")] if writer.version == SOME_KERAS_3 else []


def stores_layer_names(writer: Writer) -> bool:
    """True if its .weights.h5 files hold the names of their layers."""
    return writer.release >= (3, 6)


def lists_by_depth(writer: Writer) -> bool:
    """Whether it ordered `model.layers` as today's Keras does. Keras 1 sorted parallel layers by name."""
    return writer.release >= (2,)


def tf_keras_of(tensorflow: str | None, saves_by_object: bool) -> Writer:
    """The Keras that came with a TensorFlow. Without its version, the kind of checkpoint tells the era."""
    is_first = tensorflow.startswith(("0.", "1.")) if tensorflow else not saves_by_object
    return Writer("2.2.4-tf" if is_first else "2.15.0")
