"""Errors about a missing name in which the installation is at fault, and not the user's code."""

import re

from tfdebugkit.advice import joined
from tfdebugkit.rules.environment._cures import cure
from tfdebugkit.rules.frames import CORE_PACKAGES, packages_passed, raised_in
from tfdebugkit.rules.problem import Problem
from tfdebugkit.rules.shared.missing_names import last_release, shown
from tfdebugkit.rules.shared.name_errors import WORDINGS, is_gone, name_in
from tfdebugkit.rules.shared.usual_advice import INSTALL_TF_KERAS, PIN, WITH_KERAS_2
from tfdebugkit.rules.symptom import MatchedError, Symptom, answer
from tfdebugkit.targets.installs.limits import COMPANIONS
from tfdebugkit.targets.names.record import is_listed, is_recorded, stacks_with
from tfdebugkit.targets.names.stacks import each_of, every_stack, legacy_stack, newest_stack, spelled

# What TensorFlow and Keras import.
OF_THE_STACK = re.compile(
    r"(tensorflow\w*|keras\w*|tf_keras|google|numpy|h5py|ml_dtypes|typing_extensions|typing|absl|gast|wrapt|jax"
    r"|tensorboard|optree|scipy|pandas|six|flatbuffers|collections|enum)(\.|$)"
)
PRIVATE = re.compile(r"tensorflow\.(python|core|tsl|compiler|tools)\b|keras\.src\b")
_FRAMEWORK = 'before its import, write: os.environ["SM_FRAMEWORK"] = "tf.keras"'
OWN_CURES = {
    "tensorflow_addons": "Addons ended with TensorFlow 2.15: Keras has its own AdamW, F1Score and the like",
    "segmentation_models": _FRAMEWORK,
    "efficientnet": f"import efficientnet.tfkeras; if segmentation_models imports it, {_FRAMEWORK}",
}
WHAT_IT_REQUIRES = 'to get what your TensorFlow requires, run: python -m pip install "tensorflow==X.Y.*"'
# TensorFlow 2.5 and earlier require no Keras, so pip would leave it as it is.
KERAS_OF_TENSORFLOW = (
    f"up to TensorFlow 2.5, use its own Keras: from tensorflow import keras\nfrom 2.6 on, {WHAT_IT_REQUIRES}"
)
FOR_KERAS_2 = "a library that was written for Keras 2 was given a model of Keras 3"


def _missing(error: MatchedError) -> str:
    return name_in(error) or error["name"]


def _inside_the_stack(error: MatchedError) -> Problem | None:
    """TensorFlow or Keras misses something that it counts on."""
    name, inner = _missing(error), raised_in(error)
    if not name or "." not in name or not OF_THE_STACK.match(name):
        return None
    is_imported_by_stack = any(map(CORE_PACKAGES.fullmatch, packages_passed(error)[-4:]))
    if not (CORE_PACKAGES.fullmatch(inner) or OF_THE_STACK.match(inner) and is_imported_by_stack):
        return None
    other = name.replace("google.protobuf", "protobuf").partition(".")[0]
    if other == inner.removesuffix("_core"):
        headline = f"the installed {other} is a mix of the files of two releases, or lacks some"
        advice = f"uninstall {other}, with its -cpu, -gpu and -nightly twins, and install one release again"
    else:
        headline = f"the installed {inner} and {other} are of releases that do not fit"
        advice = KERAS_OF_TENSORFLOW if (inner, other) == ("keras", "tensorflow") else WHAT_IT_REQUIRES
    return error.problem(headline, f"{inner} needs {name}", help=cure(advice))


def _too_old(error: MatchedError) -> Problem | None:
    """The user's code asks for what today's release has."""
    name = _missing(error)
    if name == "tensorflow.__internal__":
        headline = "the installed keras is made for a later TensorFlow than the installed one"
        return error.problem(headline, "only Keras asks for tf.__internal__", help=cure(KERAS_OF_TENSORFLOW))
    if name.startswith("tf_keras.") and is_listed(name):
        headline = f"the installed tf-keras lacks {name}: it is of another release, or half removed"
        return error.problem(headline, help=cure(f"run: {INSTALL_TF_KERAS}"))
    if (
        raised_in(error)
        or not name.startswith(("tensorflow.", "keras."))
        or not stacks_with(name) & newest_stack()
    ):
        return None
    if name in ("tensorflow.python", "tensorflow.core") and "no attribute" in error.sentence:
        return error.problem(
            f"{shown(name)} is private, and TensorFlow deletes that attribute as it starts",
            help=joined("\n", ["use the public name, such as tf.keras for tf.python.keras", PIN]),
        )
    if PRIVATE.match(name) and name.count(".") > 2:
        return error.problem(
            f"{shown(name)} is private, and this release does not have it",
            "private names come and go from one release to the next",
            help=cure("use a public name, or upgrade the library whose line this is", PIN),
        )
    package = "keras" if name.startswith("keras") else "tensorflow"
    lacking = [
        getattr(each, package) for each in each_of(every_stack() & ~stacks_with(name) & ~legacy_stack())
    ]
    if not lacking or max(lacking) < (1, 4) or not is_listed(name):
        headline = f"{shown(name)} is missing from this installation"
        return error.problem(
            headline, "it is too old or half removed, or a file of yours hides it", help=cure()
        )
    if max(lacking) >= (2, 15) and package == "tensorflow" and name.startswith("tensorflow.keras"):
        since = "it needs Keras 3, which comes with TensorFlow 2.16 and later"
    elif max(lacking) == (2, 15) and package == "keras":
        since = "it came with Keras 3, which TensorFlow 2.16 and later bring"
    else:
        since = f"the last recorded release without it is {package} {spelled(max(lacking))}"
    module, _, leaf = f"tensorflow.{name}".rpartition(".")
    has_twin = package == "keras" and all(
        stacks_with(f"tensorflow.{name}") & 1 << position
        for position, stack in enumerate(each_of(every_stack()))
        if stack.tensorflow >= (2, 4) and stack.keras in lacking
    )
    twin = [f"write: from {module} import {leaf}"] if has_twin and max(lacking) >= (2, 4) else []
    had = [getattr(each, package) for each in each_of(stacks_with(name))]
    gaps = [each for each in lacking if each > min(had)]
    if gaps and not twin:
        gap = f"{package} {spelled(min(gaps))} to {spelled(max(gaps))}"
        return error.problem(
            f"{shown(name)} is missing from {gap}; earlier releases have it", help=PIN, names=[name]
        )
    return error.problem(
        f"the installed {package} lacks {shown(name)}, which later releases have",
        since,
        help=joined("\n", [*twin, f"{'or ' if twin else ''}run: python -m pip install --upgrade tensorflow"]),
        names=[name],
    )


def _in_a_library(error: MatchedError) -> Problem | None:
    name, library = _missing(error), raised_in(error)
    if not library or CORE_PACKAGES.fullmatch(library) or not is_recorded(name) or "." not in name:
        return None
    is_companion = library.replace("_", "-") in COMPANIONS
    if is_gone(name) or PRIVATE.match(name):
        advice = [OWN_CURES.get(library, f"upgrade {library}, if it has a later version"), PIN]
        return error.problem(
            f"{library} was written for another release of {name.partition('.')[0]}",
            f"it needs {shown(name)}",
            "" if PRIVATE.match(name) else last_release(name, newest_stack()),
            help=cure(*advice) if is_companion else joined("\n", advice),
        )
    return error.problem(
        f"{library} needs {shown(name)}, which this installation lacks",
        help=cure(f"upgrade TensorFlow, or install the version of {library} that was made for yours"),
    )


def _for_keras_2(error: MatchedError) -> Problem | None:
    library = raised_in(error)
    if (
        not library
        or CORE_PACKAGES.fullmatch(library)
        or not re.fullmatch("Sequential|Functional", error["name"])
    ):
        return None
    return error.problem(
        f"{library} was written for another release of Keras than that of this model",
        f"it asks for {error['word']}",
        help=f"upgrade {library}\nor, if you have Keras 3, {WITH_KERAS_2}",
    )


OF_PACKAGES = [Symptom(_inside_the_stack, WORDINGS, "vague"), Symptom(_too_old, WORDINGS, "vague")]
OF_LIBRARIES = [
    Symptom(_in_a_library, WORDINGS, "specific"),
    Symptom(_for_keras_2, ["{name} object has no attribute {word}"], "vague"),
    Symptom(
        answer(
            "TensorFlow.js reads the models of Keras 2, and this one was saved by Keras 3",
            help='call model.export("folder"), convert that, and load it with loadGraphModel',
        ),
        ["An InputLayer should be passed either a batchInputShape or an inputShape"],
    ),
    Symptom(
        answer(FOR_KERAS_2, help=WITH_KERAS_2),
        [
            "to_quantize can only either be a keras Sequential or Functional model",
            "to return a valid Keras Model instance. Received: ... keras.src.models",
            "prune_low_magnitude can only prune an object of the following types",
        ],
    ),
    Symptom(
        answer(
            "this version of TensorFlow Probability is made for a later TensorFlow",
            help=cure(
                "install the version for your release: 0.23 for TensorFlow 2.15, and one less for each before"
            ),
        ),
        ["This version of TensorFlow Probability requires TensorFlow version"],
    ),
    Symptom(
        answer(
            "this library was compiled for another release of TensorFlow",
            help=cure(
                "install the version that was made for yours; Text has TensorFlow's own release number"
            ),
        ),
        ["undefined symbol"],
        "specific",
        needs=r"tensorflow_(text|addons|io|decision_forests)[\\/]\S*\.so: undefined",
    ),
]
