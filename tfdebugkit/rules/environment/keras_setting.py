"""A setting asks for a Keras, or a back end, that is not installed.

With `TF_USE_LEGACY_KERAS=1`, `tf.keras` is the package tf-keras, which TensorFlow does not bring. Its
release must be TensorFlow's own. The cure has `--no-deps`, because pip would otherwise put `tensorflow`
over `tensorflow-cpu`.

`KERAS_BACKEND`, or `"backend"` in `~/.keras/keras.json`, names the library on which Keras runs.
"""

import re
from collections.abc import Iterator

from tfdebugkit.rules.case import InstallationCase
from tfdebugkit.rules.environment._cures import cure, fault
from tfdebugkit.rules.problem import Problem
from tfdebugkit.rules.shared.usual_advice import INSTALL_TF_KERAS
from tfdebugkit.rules.symptom import Symptom, answer
from tfdebugkit.targets.installs.limits import companion_for

BACK_ENDS = r"(?:No module named '|Unable to import backend ?: )(jax|torch|theano|cntk|openvino|\w+$)"


def check(case: InstallationCase) -> Iterator[Problem]:
    found = case.installation
    if not found.core_failures:
        return
    failure = found.core_failures[0]
    if found.wants_legacy_keras and "tf-keras" not in found.packages:
        yield fault(
            found,
            "TF_USE_LEGACY_KERAS is set, but tf-keras is not installed",
            failure.evidence,
            pip=[["install", "--no-deps", str(companion_for("tf-keras", found.release))]],
            help="or unset the variable, to use Keras 3",
        )
    elif re.search(r"keras[\\/](src[\\/])?backend", failure.text) and (
        asked := re.search(BACK_ENDS, failure.summary)
    ):
        setting = (
            "KERAS_BACKEND" if "KERAS_BACKEND" in found.variables else '"backend" in ~/.keras/keras.json'
        )
        yield fault(
            found,
            f"{setting} asks for {asked[1]}, which is not installed",
            failure.evidence,
            help=f"set {setting} to tensorflow",
        )


SYMPTOMS = [
    Symptom(
        answer(
            "TF_USE_LEGACY_KERAS is set, but tf-keras is not installed",
            help=cure(f"run: {INSTALL_TF_KERAS}", "or unset the variable, to use Keras 3"),
        ),
        ["has TF_USE_LEGACY_KERAS set to True, but you do not have the tf_keras package installed"],
        "specific",
    ),
    Symptom(
        answer(
            "a library needs Keras 2, which is now the package tf-keras, "
            "and this TensorFlow has only Keras 3",
            help=cure(f"run: {INSTALL_TF_KERAS}"),
        ),
        ["No module named tf_keras", "Keras 3, but this is not yet supported in Transformers"],
    ),
    Symptom(
        answer(
            "TensorFlow finds no Keras that it can use",
            "keras is missing or broken, or TF_USE_LEGACY_KERAS is set and tf-keras is not installed",
            help=cure(f"run: {INSTALL_TF_KERAS}"),
        ),
        ["Keras cannot be imported. Check that it is installed"],
        "aftermath",
    ),
]
