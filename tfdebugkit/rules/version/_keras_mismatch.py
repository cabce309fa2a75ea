"""Which way a mismatch between two versions of Keras goes, from the words and the frames of its error."""

import re

from tfdebugkit.advice import advise
from tfdebugkit.rules.keras_traceback import LOADING, file_in, fix_command, loader_is_keras_3
from tfdebugkit.rules.problem import Problem
from tfdebugkit.rules.shared.usual_advice import INSTALL_TF_KERAS, PORT
from tfdebugkit.rules.symptom import MatchedError, Reader
from tfdebugkit.targets.releases.catalogue import releases, spans
from tfdebugkit.targets.releases.keras import recorded_vocabulary, releases_with_layer

_OF_KERAS_3 = r"batch_shape|DTypePolicy|keras\.src\.(models|ops|legacy)|keras_history|quantization_config"
_OF_KERAS_2 = r"batch_input_shape|keras(\.src)?\.engine|tf_keras\.src"
_ARGUMENTS_OF_KERAS_2 = (
    "groups",
    "time_major",
    "input_length",
    "weights",
    "renorm",
    "implementation",
    "lr",
    "decay",
    "fn",
    "dtype",
)
_LATER_ARGUMENTS = ("optional", "ragged", "synchronized", "keepdims", "weight_decay", "learning_rate", "name")
_NAMES_OF_KERAS_2 = r"TFOpLambda|SlicingOpLambda|TensorFlowOpLayer|mse|mae|huber_loss"
_NAMES_OF_KERAS = (
    r"Functional|Sequential|Model|DTypePolicy|GlorotUniform|BatchNormalizationV\d|layers|name|Custom>Adam\w*"
)


def _from_older(error: MatchedError, *evidence: str, layer: str = "") -> Problem:
    return error.problem(
        "Keras 3 is loading a file of Keras 2 or earlier",
        *evidence,
        help=advise(
            "run: {}\nor stay on Keras 2 with: {}\nand load with tf_keras",
            fix_command(error),
            INSTALL_TF_KERAS,
        ),
        path=file_in(error),
        layer=layer or error["layer"],
    )


def _from_newer(error: MatchedError, *evidence: str, layer: str = "") -> Problem:
    is_of_3 = error.near(_OF_KERAS_3) and not loader_is_keras_3(error)
    return error.problem(
        "Keras 2 is loading a file of Keras 3"
        if is_of_3
        else "a newer Keras saved this file than the one that loads it",
        *evidence,
        help=advise("for the release that loads it, run: {}\n", fix_command(error, "--target", "X.Y"))
        + ("or upgrade: Keras 3 comes with TensorFlow 2.16 and later" if is_of_3 else "or upgrade Keras"),
        path=file_in(error),
        layer=layer or error["layer"],
    )


def mismatch(error: MatchedError, *evidence: str, layer: str = "") -> Problem:
    """Goes by the words of the file's config and by the loader's frames."""
    loader = loader_is_keras_3(error)
    config = error.before.rpartition("Error")[2] + error.after
    if re.search(_OF_KERAS_3, config) and not loader:
        return _from_newer(error, *evidence, layer=layer)
    if re.search(_OF_KERAS_2, config) and loader is not False:
        return _from_older(error, *evidence, layer=layer)
    if loader is False:
        return _from_newer(error, *evidence, layer=layer)
    return error.problem(
        "another version of Keras saved this file",
        *evidence,
        help=advise("to see which, and to write it again for this one, run: {}", fix_command(error)),
        path=file_in(error),
        layer=layer or error["layer"],
    )


def older(evidence: str) -> Reader:
    return lambda error: _from_older(error, evidence)


def explain_argument(error: MatchedError) -> Problem | None:
    rebuilt = re.findall(r"deserializing class \W?(\w+)", error.before + error.after)
    rebuilt += re.findall(r"(\w+)\._*\Z", error.before[-100:])  # It may be a layer's initializer.
    layer = error["layer"] or (rebuilt[-1] if rebuilt else "")
    rejected = error.sentence[error.end - error.start :]
    argument = error["attr"] or "".join(re.findall(r"(?a)\w+", rejected)[:1])
    having = releases_with_layer(layer, argument) if layer and argument else []
    history = f"{layer} takes {argument} in TensorFlow {spans(having)}" if having else ""
    if argument == "batch_shape":
        return _from_newer(error, history, layer=layer or "InputLayer")
    is_gone = (
        having[-1] != releases()[-1] if having else argument in (*_ARGUMENTS_OF_KERAS_2, "batch_input_shape")
    )
    # Only Keras 2 and earlier use these words.
    is_of_keras_2 = error.sentence.startswith(("Keyword argument not", "Unexpected keyword argument passed"))
    if is_gone and is_of_keras_2:
        return mismatch(error, history, layer=layer)
    if is_gone and loader_is_keras_3(error) is not False:
        if error.near(LOADING) or not error.before.startswith("Traceback"):
            return _from_older(error, history or f"Keras 3 has no argument {argument} there", layer=layer)
        return error.problem(
            f"this code gives the argument {argument}, which Keras 3 has dropped",
            history,
            help=PORT,
        )
    if having or argument in _LATER_ARGUMENTS:
        return _from_newer(error, history, layer=layer)
    return mismatch(error, layer=layer) if error.near(LOADING) else None


def explain_name(error: MatchedError) -> Problem | None:
    name = error["layer"]
    having = releases_with_layer(name)
    history = f"{name} is in TensorFlow {spans(having)}" if having else ""
    if re.fullmatch(_NAMES_OF_KERAS_2, name) or having and having[-1] != releases()[-1]:
        can_be_keras_3 = loader_is_keras_3(error) is not False
        return _from_older(error, history) if can_be_keras_3 else _from_newer(error, history)
    newest = recorded_vocabulary(releases()[-1].position)
    is_operation = any(name in kinds for kinds in newest.operations.values())
    if is_operation and not having and "Unknown layer" in error.sentence and loader_is_keras_3(error):
        return error.problem(
            f"Keras 3 saved the operation {name} in HDF5, and cannot load it from there",
            "a mask, indexing or arithmetic on a layer's output becomes one; a .keras file can hold it",
            help=advise("unless a layer of your own has that name, run: {}", fix_command(error)),
            path=file_in(error),
        )
    if not (having or re.fullmatch(_NAMES_OF_KERAS, name) or name in newest.classes["schedules"]):
        return None
    if "locate" in error.sentence.lower() and loader_is_keras_3(error) is not False:
        return _from_older(error, f"the file gives {name} without the module that Keras 3 looks for it in")
    return _from_newer(error, history, "or tf.keras saved it, and standalone Keras is loading it")
