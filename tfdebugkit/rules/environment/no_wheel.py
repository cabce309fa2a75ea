"""No TensorFlow of this release is built for this Python.

Each release has wheels for three to five versions of 64-bit Python. pip says only "No matching
distribution", and conda that the specifications conflict. A package that was copied from another Python
fails as it is imported.

Make an environment with a Python that the release supports. `tfdebugkit pin` writes one for a project.
"""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from tfdebugkit.advice import advise
from tfdebugkit.rules.case import InstallationCase
from tfdebugkit.rules.environment._cures import cure, fault, reinstalling
from tfdebugkit.rules.problem import Problem
from tfdebugkit.rules.symptom import MatchedError, Symptom, answer
from tfdebugkit.targets.installs.known_good import pythons_for
from tfdebugkit.targets.installs.limits import LAST
from tfdebugkit.targets.releases.catalogue import releases
from tfdebugkit.targets.snapshot import release

if TYPE_CHECKING:
    from tfdebugkit.targets.installs.installation import Installation


def releases_for(found: "Installation") -> list[str]:
    return [each.name for each in releases() if found.python_release in each.pythons and found.bits == 64]


def _pythons_of(version: str) -> tuple[str, ...]:
    return pythons_for(release(version) or LAST)


def _new_environment(version: str) -> str:
    return f"make an environment with another Python: conda create -n tf python={_pythons_of(version)[-1]}"


def check(case: InstallationCase) -> Iterator[Problem]:
    found = case.installation
    if not found.tensorflow and not releases_for(found):
        yield fault(
            found,
            f"no tensorflow is installed, and none has a wheel for {found.bits}-bit "
            f"Python {found.python_release}",
            f"TensorFlow {releases()[-1].name} is built for 64-bit Python "
            f"{', '.join(releases()[-1].pythons)}",
            help=_new_environment(""),
        )
    own = "cp" + found.python_release.replace(".", "")
    for package in found.stack.values() if found.core_failures else ():
        built_for = {tag.split("-")[0] for tag in package.tags if re.match(r"cp\d+-cp", tag)}
        if built_for and own not in built_for:
            has_wheel = package not in found.builds or found.python_release in _pythons_of(package.version)
            yield fault(
                found,
                f"{package} was built for {min(built_for)}, and this is Python {found.python_release}",
                found.core_failures[0].evidence,
                pip=[reinstalling(package.pinned)] if has_wheel else [],
                help="" if has_wheel else _new_environment(package.version),
            )


def _no_distribution(error: MatchedError) -> Problem | None:
    asked = re.search(
        r"(?:requirement|for) (tensorflow[\w-]*|tf-nightly\S*)(?:[=~<>]=?(\d[\d.]*))?", error.sentence
    )
    if not asked:
        return None
    package, version = asked[1], asked[2] or ""
    if re.search("estimator|hub|probability|datasets", package):  # These are plain Python.
        return error.problem(
            f"pip's index offers no {package} of the version that is asked for",
            "it runs on any Python, so the version is wrong, a mirror lacks it, or pip is too old to see it",
            help="run: python -m pip install --upgrade pip\nthen ask for a version that the message lists",
        )
    if re.search("addons|text|io|forests", package):
        return error.problem(
            f"{package} has no wheel for this Python or this system",
            "Addons ended at Python 3.11; Text has had no wheel for Windows since 2.10",
            help="use Python 3.11 or earlier, and on Windows use WSL2",
        )
    return error.problem(
        f"{package} {version or 'as asked'} has no wheel for this Python",
        f"it is built for 64-bit Python {', '.join(_pythons_of(version))}; on Apple silicon, from 2.13 on",
        help=advise(
            "{}\nfor all that a project needs, run: {tfdebugkit pin .}",
            _new_environment(version),
        ),
    )


SYMPTOMS = [
    Symptom(
        _no_distribution,
        [
            "Could not find a version that satisfies the requirement tensorflow",
            "No matching distribution found for tensorflow",
        ],
    ),
    Symptom(
        answer(
            "this TensorFlow was built for another Python or another system",
            "a wheel's name says which: cp36 is Python 3.6, and amd64 or x86_64 a 64-bit Intel system",
            help=cure("uninstall it, and let pip choose the wheel: python -m pip install tensorflow"),
        ),
        [
            "whl is not a supported wheel on this platform",
            "No module named _pywrap_tensorflow",
            "No module named tensorflow.python._pywrap_tensorflow",
            "invalid syntax (pywrap_tensorflow_internal.py",
            "pywrap_tensorflow_internal.py ... async ... SyntaxError: invalid syntax",
            "mach-o<, but wrong| file, but is an incompatible> architecture",
        ],
        "vague",
        needs="tensorflow",
    ),
    Symptom(
        answer(
            "the package tensorflow-gpu has ended: from 2.1 on, tensorflow itself supports GPUs",
            help='on Linux or WSL2, run: python -m pip install "tensorflow[and-cuda]"\n'
            "on native Windows the last release with GPU support is tensorflow 2.10",
        ),
        ["The tensorflow-gpu package has been removed"],
    ),
    Symptom(
        answer(
            "Colab no longer has TensorFlow 1",
            help=advise(
                "remove %tensorflow_version, and use tf.compat.v1; to port it, run: "
                "{tfdebugkit fix . -o fixed}"
            ),
        ),
        ["Tensorflow 1 is unsupported in Colab"],
    ),
]
