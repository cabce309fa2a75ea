"""A step of `doctor`'s trial fails, and none of the known causes fits.

The finding quotes the error and names the package in which it was raised. If TensorFlow's own requirements
are not met, the cure has pip meet them. Otherwise a new environment is the surest way out.

`explain` reports this rule for any other error that is raised while TensorFlow or Keras is being imported,
and for a failure of pip itself while it installs them.
"""

import re
from typing import TYPE_CHECKING

from tfdebugkit.advice import advise
from tfdebugkit.rules.environment import _pip_errors
from tfdebugkit.rules.environment._cures import cure, fault
from tfdebugkit.rules.frames import packages_passed
from tfdebugkit.rules.keras_traceback import rest_of_traceback
from tfdebugkit.rules.problem import Problem
from tfdebugkit.rules.symptom import MatchedError, Symptom, answer
from tfdebugkit.targets.installs.limits import limits_for

if TYPE_CHECKING:
    from tfdebugkit.targets.installs.installation import Failure, Installation


def unexplained(found: "Installation", failure: "Failure") -> Problem:
    where = [f"it involves {each}" for each in found.packages_in(failure)[:1]]
    unmet = [need for each in found.stack.values() for need in found.unmet(each)]
    if found.tensorflow and unmet and failure in found.core_failures:
        limits = [
            each.requirement for name, each in limits_for(found.release).items() if name in found.packages
        ]
        return fault(
            found,
            failure.evidence,
            *where,
            *(f"{need.needer} needs {need.package}{need.allowed}" for need in unmet[:6]),
            pip=[["install", found.tensorflow.pinned, *limits]],
        )
    advice = advise("make a new environment; for the packages of a project, run: {tfdebugkit pin .}")
    return fault(found, failure.evidence, *where, help=advice)


def _while_importing(error: MatchedError) -> Problem | None:
    stack = rest_of_traceback(error)
    if not stack or not re.match(r"[^\n]{0,20}in <module>", stack):
        return None
    end = error.end + len(stack)
    packages = packages_passed(MatchedError(error.text, end, end, {}))
    inner = packages[-1] if packages else ""
    if not inner:
        return None
    is_of_protobuf = inner == "google" or "_pb2.py" in stack[-400:]
    return error.problem(
        f"importing {'Keras' if 'keras' in error.sentence[:6] else 'TensorFlow'} fails inside "
        + inner.replace("google", "protobuf"),
        "its protobuf is of another release than it needs"
        if is_of_protobuf
        else "the installed packages do not fit each other, or this Python; your code is not at fault",
        help=cure(),
    )


SYMPTOMS = [
    *_pip_errors.SYMPTOMS,
    Symptom(
        _while_importing, ["<tensorflow|keras></|\\>__init__.py", "framework</|\\>graph_pb2.py"], "aftermath"
    ),
    Symptom(
        answer(
            "TensorFlow's own modules do not import",
            "Python was started in a folder that holds TensorFlow's source, "
            "or its protobuf is missing or too old",
            help=cure("start Python in another folder"),
        ),
        ["Error importing tensorflow. Unless you are using bazel"],
        "aftermath",
    ),
]
