"""The errors of a Keras that meets another version's file or code."""

import re

from tfdebugkit.advice import advise
from tfdebugkit.formatting import literal
from tfdebugkit.rules.keras_traceback import (
    LOADING,
    REBUILDING,
    file_in,
    fix_command,
    is_in_keras_3,
    rest_of_traceback,
)
from tfdebugkit.rules.problem import Problem
from tfdebugkit.rules.shared.usual_advice import WITH_KERAS_2
from tfdebugkit.rules.symptom import MatchedError, Reader, Symptom, answer, causes
from tfdebugkit.rules.version._keras_mismatch import (
    explain_argument,
    explain_name,
    mismatch,
    older,
)


def _explain_format(error: MatchedError) -> Problem:
    is_weights = "legacy SavedModel" not in error.after and error.near("weights")
    if is_weights or re.search(r"ckpt|checkpoint", error["path"]):
        return error.problem(
            "Keras 3 loads weights only from .keras and .h5 files, not from a TensorFlow checkpoint",
            help="call tfdebugkit.load_weights(model, PATH)",
        )
    path = literal(error["path"] or "PATH")
    return error.problem(
        "Keras 3 loads only .keras and .h5 files, and Keras 2 saved a SavedModel folder by default",
        f'to only run it: keras.layers.TFSMLayer({path}, call_endpoint="serving_default")',
        help=advise("for a Keras model that you can train, run: {}", fix_command(error, "--to", "keras")),
    )


def _explain_rebuilding(error: MatchedError) -> Problem | None:
    """Keras 3 checks little of a config, so an old one fails anywhere in its code, with any words."""
    stack = rest_of_traceback(error)
    later = error.text[error.start : error.end + 2 * len(stack) + 20_000]
    is_told_better = re.search("when deserializing class|could not be deserialized", error.before + later)
    is_of_machine = re.search(r"(Memory|Exhausted|Import|NotFound|Internal|OS)Error: \Z", stack)
    if not stack or is_told_better or is_of_machine or not is_in_keras_3(error.before + stack):
        return None
    return error.problem(
        "Keras 3 failed while it rebuilt the model from the file",
        *causes(
            "an older Keras saved it, and Keras 3 misreads its config",
            "a layer of your own was written for Keras 2",
        ),
        help=advise("to see why, and to write it again for this Keras, run: {}", fix_command(error)),
        path=file_in(error),
    )


def _explain_lambda(headline: str, *evidence: str) -> Reader:
    return lambda error: error.problem(
        headline,
        *evidence,
        help=advise("to rebuild it from stock layers without running it, run: {}", fix_command(error)),
        path=file_in(error),
    )


def _explain_archive(error: MatchedError) -> Problem | None:
    path = re.match(r"(.*\.keras)[\\/]\{", error["path"])
    if not path:
        return None
    error.fields["path"] = path[1]
    return error.problem(
        f"{path[1]} is missing, or is an archive, which Keras reads only from 2.12 on",
        help=advise("if it is there, run: {}", fix_command(error, "--target", "X.Y")),
    )


def _explain_optimizer(error: MatchedError) -> Problem:
    return error.problem(
        "the optimizer was built for other weights than those that it is to train",
        *causes(
            "the model was loaded from an .h5 file, for which Keras 3 builds the optimizer with no weights",
            "layers were added or unfrozen, or one optimizer serves two models",
        ),
        help="compile the model with a new optimizer. For a copy of an .h5 file that trains as it is, run: "
        + fix_command(error, "--to", "keras"),
    )


def _explain_optimizer_state(error: MatchedError) -> Problem:
    return error.problem(
        "the stored state of the optimizer does not fit it",
        *causes(
            "another release of Keras 3 saved it: Keras 3.10 changed the order of Nadam's variables",
            "other layers were frozen when the model was compiled than when it was saved",
        ),
        help="load_model(..., compile=False) passes over it. For a copy that is compiled, run: "
        + fix_command(error, "--to", "keras"),
        path=file_in(error),
    )


def _explain_hub_layer(error: MatchedError) -> Problem:
    return error.problem(
        "hub.KerasLayer is a layer of Keras 2, and TensorFlow 2.16 and later bring Keras 3",
        help=WITH_KERAS_2,
        layer="KerasLayer",
    )


SYMPTOMS = [
    Symptom(
        _explain_format,
        [
            "File format not supported: filepath={path}. Keras 3 only supports",
            "File format not supported: filepath={path}",
            "Keras 3 only supports V3",
            "legacy SavedModel format is not supported",
        ],
    ),
    Symptom(
        explain_argument,
        [
            "Unrecognized keyword arguments <passed to {layer}|>",
            "Keyword argument not understood",
            "Argument(s) not recognized",
            "Unexpected keyword argument passed to optimizer",
            "{attr} is not a valid argument, kwargs should be empty",
        ],
    ),
    Symptom(
        explain_argument,
        ["__init__() got an unexpected keyword argument {attr}"],
        needs=r"deserialize_keras_object|when deserializing class|argument '(ragged|batch_shape)'",
    ),
    Symptom(
        explain_name,
        [
            "Unknown <layer|initializer|dtype policy|optimizer>: {layer}",
            "Could not locate <class|function> {layer}",
            "Could not deserialize keras.metrics.{layer}",
        ],
        rank="specific",
    ),
    Symptom(
        mismatch,
        [
            "Could not deserialize class {layer} because its parent module <keras|tf_keras>",
            "No module named keras.src.<engine|models.functional>",
        ],
    ),
    Symptom(
        older("Keras 3 allows no slash in a name"),
        ["Argument name must be a string and cannot contain character"],
    ),
    Symptom(
        older("the file's loss has a reduction that Keras 3 has dropped"),
        ["Invalid value for argument reduction. Expected one of ... Received: reduction=auto"],
    ),
    Symptom(
        older("Keras 3 gives the model its input twice"), ["has already been configured to use input shape"]
    ),
    Symptom(
        older("Keras 3 cannot rebuild a Sequential model that holds another model"),
        ["<expects|expected> 1 input(s) <, but it|.> received 2"],
        rank="specific",
        needs=LOADING,
    ),
    Symptom(
        answer(
            "the checkpoint holds an optimizer of Keras 2.10 or earlier",
            help="to take the model's weights without it, call tfdebugkit.load_weights(model, PATH)",
        ),
        ["You are trying to restore a checkpoint from a legacy Keras optimizer"],
    ),
    Symptom(
        lambda error: mismatch(
            error, *causes("the versions differ", "a layer's get_config and __init__ disagree")
        ),
        ["Error when deserializing class {layer}", "could not be deserialized properly"],
        rank="aftermath",
    ),
    Symptom(
        _explain_lambda(
            "the file holds a Lambda layer, which is stored as Python bytecode",
            "loading runs that code, so pass safe_mode=False only for a file you trust",
        ),
        [
            "Requested the deserialization of a Lambda layer",
            "Requested the deserialization of a <Python|> lambda",
        ],
    ),
    Symptom(
        _explain_lambda("an array among a Lambda layer's arguments was saved as a dict"),
        ["Expected {dtype}, <but|> got ... <type: ndarray|class_name: __numpy__>"],
        "specific",
    ),
    Symptom(
        _explain_lambda("Keras 3 cannot tell the output shape of a Lambda layer that Keras 2 saved"),
        ["could not automatically infer the shape of the Lambda"],
    ),
    Symptom(
        _explain_lambda(
            "the file holds a Lambda layer that another version of Python compiled",
            "or tf.keras saved it on Windows, which damages a function that unpacks: x, y = pair",
        ),
        ["bad marshal data", "SystemError: unknown opcode"],
        needs=r"\A(?![\s\S]*importlib)",
        shared=True,
    ),
    Symptom(
        older("Keras 3 cannot rebuild a Sequential model that holds another model"),
        ["Cannot convert (({given}, ... to a shape"],
        needs=LOADING,
    ),
    Symptom(
        older("up to Keras 2.2, the config of a Sequential was a list"),
        ["Expected config to be a dict for Sequential"],
    ),
    Symptom(
        older("up to Keras 2.2, the config of a Sequential was a list"),
        ["pop expected at most 1 argument, got 2"],
        needs=LOADING,
    ),
    Symptom(_explain_rebuilding, [f"in {REBUILDING}"], rank="aftermath"),
    Symptom(
        _explain_optimizer, ["This optimizer can only be called for the variables it was originally built"]
    ),
    Symptom(
        _explain_optimizer_state,
        ["variable.shape={expected}, Received: value.shape={given}"],
        rank="specific",
        needs=r"message for object <keras\.src\.\S*optimizer",
    ),
    Symptom(_explain_archive, ["SavedModel file does not exist at: {path}"], rank="specific"),
    Symptom(
        _explain_hub_layer,
        ["Only instances of keras.Layer can be added to a Sequential model. Received: ... KerasLayer"],
    ),
    Symptom(
        answer(
            "the converter of this TensorFlow cannot take a model of Keras 3",
            help="upgrade to TensorFlow 2.17 or later, or call model.export(FOLDER) and convert that",
        ),
        ["object has no attribute _get_save_spec"],
    ),
    Symptom(
        answer(
            "this Keras is too old for h5py 3, which returns text where it expects bytes",
            "the file is sound",
            help='upgrade to TensorFlow 2.5 or later, or run: python -m pip install "h5py<3"',
        ),
        ["str object has no attribute decode"],
        needs=r"hdf5_format|keras_version|model_config|keras.{1,20}saving|load_(model|weights)",
    ),
    Symptom(
        answer(
            "Keras 3 loads by name only from an .h5 file of Keras 2",
            help="call tfdebugkit.load_weights(model, PATH), which pairs the layers by name",
        ),
        ["by_name only supports loading legacy"],
    ),
    Symptom(
        older("its initializers have the argument dtype, which Keras 3 has dropped"),
        ["__init__() got an unexpected keyword argument dtype"],
        "vague",
        needs=r"(Glorot\w+|He[NU]\w+|Zeros|Ones|Constant|Orthogonal|VarianceScaling|Random\w+|Truncated\w+)\.__init__",
    ),
    Symptom(
        answer(
            "Keras 2.2.3 or later saved this file, and an earlier Keras is loading it",
            "the newer one made the config of a Sequential a dict, where the older expects a list",
            help="upgrade Keras to 2.2.4 or later; the file is sound",
        ),
        ["KeyError: 0"],
        needs=r"config\[0\]",
    ),
    Symptom(
        answer(
            "Keras 2.2.4 misreads the names of the weights in a file that h5py 3 wrote or reads",
            help='upgrade Keras to 2.2.5 or later, and run: python -m pip install "h5py<3"',
        ),
        ["The truth value of an array with more than one element is ambiguous"],
        needs="if weight_names:",
    ),
    Symptom(
        answer(
            "the config is of Keras 0.x, or is not a model's",
            help="write the model again in code from the layers that the message lists, and load its weights",
        ),
        ["Improper config format"],
    ),
]
