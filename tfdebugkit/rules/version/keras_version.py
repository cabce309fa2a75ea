"""A Keras file, or Keras code, belongs to another version of Keras.

TensorFlow 2.16 and later bring Keras 3, which refuses most files of Keras 1 and 2, and some of its own early
releases. Keras 2 refuses every file of Keras 3. `check` lists all that the target's loader would trip over,
and `fix` writes the model again, in stock layers, for that target:

    tfdebugkit fix model.h5 -o fixed                    # fixed/model.keras, for the Keras installed here
    tfdebugkit fix model.keras -o fixed --python OLD    # fixed/model.h5, for an interpreter with Keras 2

Code that was written for Keras 2 needs Keras 2: `pip install tf-keras`, and set `TF_USE_LEGACY_KERAS=1`
before TensorFlow is imported. docs/keras.md has the details.
"""

import re
from collections.abc import Iterator

from tfdebugkit.formatting import aligned, literal
from tfdebugkit.rules.case import Case
from tfdebugkit.rules.problem import Problem
from tfdebugkit.rules.symptom import MatchedError, Symptom, answer, causes
from tfdebugkit.rules.version._keras import KerasCase, class_of, keras_case, named

BY_RELEASE = True
_KERAS_2 = "pip install tf-keras, and load with tf_keras.models.load_model"
LESSON = "06_it_worked_in_keras_2"
_LEGACY = "pip install tf-keras, and set TF_USE_LEGACY_KERAS=1 before TensorFlow is imported"
_SAME = "load it with the Keras version that saved it, or build the model in code and call load_weights"
_ONLY_KERAS_2 = (
    r"TFOpLambda|SlicingOpLambda|TensorFlowOpLayer|mse|mae|Random(Height|Width)|LocallyConnected\dD"
)
_FROM_NEWER = (
    r"Functional|Sequential|DTypePolicy|GlorotUniform|BatchNormalizationV\d|layers|name"
    r"|Rescaling|Custom>Adam\w*"
)


def check(case: Case) -> Iterator[Problem]:
    keras = keras_case(case)
    if keras and case.verdict_only:
        yield from (Problem("error", reason) for reason in keras.plan.obstacles)
    if keras is None or case.verdict_only or not keras.plan.needs_new_form:
        return
    from tfdebugkit.edit.keras.adapt import Change

    plan, writer = keras.plan, keras.plan.origin.writer
    refused = plan.adaptation.refused.get(Change.RETIRED, {})
    hopeless = [f"{layer.name}: {why}" for layer, why in refused.items()] + plan.adaptation.unwritable
    if not plan.obstacles and not hopeless:
        if plan.unknown_names:
            yield Problem(
                "warning",
                f"{keras.target} loads {keras.file}, and cannot train or evaluate it as it was compiled",
                plan.unknown_names,
                f"compile it again after loading. For a copy without them, {keras.help}",
                keras.file,
                keras.facts([]),
                keras.repair(f"Write the model for {keras.target}"),
            )
        return
    lines = aligned([(reason, named(layers)) for reason, layers in plan.obstacles.items()])
    lines += _releases_with_its_words(keras)
    if plan.fails_only_in_compiling:
        lines.append(
            "only its compile settings are at fault: load_model(..., compile=False) predicts with it"
        )
    yield Problem(
        "error",
        f"{keras.target} cannot load {keras.file}, which {writer} wrote",
        lines + [f"no repair: {why}" for why in hopeless],
        f"use it with {writer}" if hopeless else keras.help,
        keras.file,
        keras.facts(
            [layer for layers in plan.obstacles.values() for layer in layers],
            reasons={reason: [layer.name for layer in layers] for reason, layers in plan.obstacles.items()},
        ),
        keras.repair(
            f"Write the model for {keras.target}", [f"dealt with: {each}" for each in plan.obstacles]
        ),
    )


def _releases_with_its_words(keras: KerasCase) -> list[str]:
    from tfdebugkit.formats.keras.obstacles import lacking
    from tfdebugkit.targets.releases.catalogue import spans
    from tfdebugkit.targets.releases.keras import releases_with_layer

    layers = {layer for each in keras.plan.obstacles.values() for layer in each if not layer.network}
    words = {(class_of(x), argument) for x in layers for argument in lacking(x, keras.plan.target)}
    having = [set(releases_with_layer(*word)) for word in words]
    common = sorted(set.intersection(*having)) if having else []
    return [f"these classes and arguments are those of TensorFlow {spans(common)}"] if common else []


def _explain_format(error: MatchedError) -> Problem:
    path = literal(error["path"] or "PATH")
    if (
        re.search(r"ckpt|checkpoint", error["path"])
        or "legacy SavedModel" not in error.after
        and error.near("weights")
    ):
        return error.problem(
            "Keras 3 loads weights only from .keras and .h5 files, not from a TensorFlow checkpoint",
            help="pip install tf-keras, build the model with tf_keras, and call its load_weights",
        )
    return error.problem(
        "Keras 3 loads only .keras and .h5 files, and Keras 2 saved a SavedModel folder by default",
        f'to only run it: keras.layers.TFSMLayer({path}, call_endpoint="serving_default")',
        help=f"to train it or reach its layers: {_KERAS_2}",
    )


def _explain_argument(error: MatchedError) -> Problem | None:
    rejected = error.sentence
    if re.search(r"batch_shape|quantization_config|optional|'ragged'|synchronized", rejected):
        headline, help = (
            "a newer Keras saved this file",
            "upgrade Keras: Keras 3 comes with TensorFlow 2.16 and later",
        )
    elif re.search(
        r"groups|time_major|batch_input_shape|input_length|'weights'|renorm|implementation", rejected
    ):
        headline, help = "Keras 3 rejects a layer argument of Keras 2", _KERAS_2
    elif error.near(r"load_model|from_config|deserializ|model_from_json"):
        headline, help = "another version of Keras saved this file", _SAME
    else:
        return None
    return error.problem(headline, help=help)


def _explain_name(error: MatchedError) -> Problem | None:
    name = error["layer"]
    if re.fullmatch(_ONLY_KERAS_2, name):
        return error.problem(f"the file uses {name}, which only some releases of Keras 2 know", help=_KERAS_2)
    if re.fullmatch(_FROM_NEWER, name):
        return error.problem(
            f"the file uses {name} in a way that this Keras does not know",
            *causes(
                "a newer Keras saved it",
                "it was saved with tf.keras and is loaded with keras, or the reverse",
            ),
            help=_SAME,
        )
    return None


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
        _explain_argument,
        [
            "Unrecognized keyword arguments <passed to {layer}|>",
            "Keyword argument not understood",
            "Unexpected keyword argument passed to optimizer",
            "is not a valid argument, kwargs should be empty",
        ],
    ),
    Symptom(
        _explain_argument,
        ["__init__() got an unexpected keyword argument"],
        needs=r"deserialize_keras_object|when deserializing class|argument '(ragged|batch_shape)'",
    ),
    Symptom(
        _explain_name,
        [
            "Unknown <layer|initializer|dtype policy|optimizer>: {layer}",
            "Could not locate <class|function> {layer}",
            "Could not deserialize keras.metrics.{layer}",
        ],
        rank="specific",
    ),
    Symptom(
        answer("another version of Keras saved this file", help=f"if Keras 2 saved it: {_KERAS_2}"),
        [
            "Could not deserialize class {layer} because its parent module <keras|tf_keras>",
            "No module named keras.src.<engine|models.functional>",
            "Argument name must be a string and cannot contain character",
            "Invalid value for argument reduction. Expected one of ... Received: reduction=auto",
            "_UserObject object has no attribute add_slot",
            "has already been configured to use input shape",
            "could not automatically infer the shape of the Lambda",
            "You are trying to restore a checkpoint from a legacy Keras optimizer",
        ],
    ),
    Symptom(
        answer(
            "Keras could not rebuild a part of the model from its saved settings",
            *causes(
                "another version of Keras saved the file", "a custom layer's get_config and __init__ disagree"
            ),
            help=f"if Keras 2 saved it: {_KERAS_2}",
        ),
        ["Error when deserializing class {layer}", "could not be deserialized properly"],
        rank="aftermath",
    ),
    Symptom(
        answer(
            "the file holds a Lambda layer, which is stored as Python bytecode",
            "loading runs that code, and it works only on the Python version that saved it",
            help="build the model in code and call load_weights; "
            "pass safe_mode=False only for a file you trust",
        ),
        [
            "Requested the deserialization of a Lambda layer",
            "Requested the deserialization of a <Python|> lambda",
        ],
    ),
    Symptom(
        answer(
            "the file holds a Lambda layer that another version of Python compiled",
            help="load it with the Python version that saved it, "
            "or build the model in code and call load_weights",
        ),
        ["bad marshal data", "SystemError: unknown opcode"],
        needs=r"\A(?![\s\S]*importlib)",
        shared=True,
    ),
    Symptom(
        answer(
            "this Keras is too old for h5py 3, which returns text where it expects bytes",
            help='upgrade to TensorFlow 2.5 or later, or pip install "h5py<3"',
        ),
        ["str object has no attribute decode"],
        needs=r"hdf5_format|keras_version|model_config|keras.{1,20}saving|load_(model|weights)",
    ),
    Symptom(
        answer(
            "this code was written for Keras 2, and TensorFlow 2.16 and later bring Keras 3", help=_LEGACY
        ),
        [
            "is not <supported in|available with> Keras 3",
            "Keras 3, but this is not yet supported",
            "The filename must end in .weights.h5",
            "The filepath provided must end in <.keras|.weights.h5>",
            "Invalid filepath extension for saving",
            "by_name only supports loading legacy",
            "The save_format argument is deprecated in Keras 3",
            "A KerasTensor cannot be used as input to a TensorFlow function",
            "Only instances of keras.Layer can be added to a Sequential model. Received: ... KerasLayer",
            "No module named <keras.engine|tf_keras>",
        ],
    ),
    Symptom(
        answer(
            "Keras 3 cannot rebuild a Sequential model that holds another model",
            "it hands the next layer a list where one tensor is needed",
            help="build the model in code and call load_weights, or save it as a Functional model",
        ),
        ["<expects|expected> 1 input(s) <, but it|.> received 2"],
        rank="specific",
        needs=r"load_model|from_config",
    ),
]
