"""For each release, a Python and the packages with which it works: see tools/facts/try_known_good.py."""

from collections.abc import Iterator
from typing import NamedTuple

from tfdebugkit.targets.installs.limits import FIRST_WITH_KERAS_3, Release, limits_for
from tfdebugkit.targets.releases.catalogue import releases
from tfdebugkit.targets.snapshot import release

EARLY_TENSORFLOW = ("0.12.1", "1.0.1", "1.4.1", "1.8.0", "1.12.3")
STANDALONE_KERAS = ("1.2.2", "2.0.8", "2.1.6", "2.2.4", "2.3.1", "2.4.3")
# From each release on.
PYTHONS = {(0, 0): "3.6", (1, 13): "3.7", (2, 2): "3.8", (2, 8): "3.10", (2, 12): "3.11"}
# The Keras 3 of each release's day.
KERAS_3: dict[Release, str] = {
    (2, 16): "3.3",
    (2, 17): "3.5",
    (2, 18): "3.8",
    (2, 19): "3.10",
    (2, 20): "3.12",
    (2, 21): "3.13",
}
# Up to TensorFlow 2.4, `import keras` needs a package of its own.
KERAS_BESIDE: dict[Release, tuple[str, ...]] = {
    (0, 12): ("1.2.2",),
    (1, 0): ("2.0.8",),
    (1, 4): ("2.1.6",),
    (1, 8): ("2.1.6",),
    (1, 12): ("2.2.4",),
    (1, 15): STANDALONE_KERAS[:5],
    (2, 1): ("2.3.1",),
    (2, 3): ("2.4.3",),
    (2, 4): ("2.4.3",),
}


class KnownGood(NamedTuple):
    python: str
    requirements: dict[str, str]  # each requirement, with the reason for it


def tensorflow_versions() -> dict[Release, str]:
    return {release(each): each for each in (*EARLY_TENSORFLOW, *(each.version for each in releases()))}


def pythons_for(tensorflow: Release) -> tuple[str, ...]:
    """The Pythons, from 3.6 on, for which this release has a wheel."""
    recorded = [each.pythons for each in releases() if release(each.name) <= tensorflow]
    return recorded[-1] if recorded else ("3.6", "3.7") if tensorflow >= (1, 13) else ("3.6",)


def keras_version(keras: Release) -> str:
    return next((each for each in STANDALONE_KERAS if release(each) == keras), f"{keras[0]}.{keras[1]}.*")


def keras_3_for(tensorflow: Release) -> Release:
    return release(KERAS_3.get(tensorflow, releases()[-1].keras))


def known_good(tensorflow: str, keras: str = "") -> KnownGood:
    """Both are versions. Without `keras`, the set has the Keras that comes with TensorFlow."""
    number = release(tensorflow)
    wanted = {f"tensorflow=={tensorflow}": ""}
    if keras:
        wanted[f"keras=={keras}"] = ""
    elif number >= FIRST_WITH_KERAS_3:
        wanted[f"keras=={keras_version(keras_3_for(number))}"] = "TensorFlow would take the newest Keras"
    elif tensorflow == "2.6.0":
        wanted["keras==2.6.*"] = "TensorFlow 2.6.0 would take a later Keras"
    wanted |= {
        each.requirement: each.why for name, each in sorted(limits_for(number).items()) if name != "keras"
    }
    return KnownGood(PYTHONS[max(first for first in PYTHONS if first <= number)], wanted)


def all_known_good() -> Iterator[KnownGood]:
    for number, version in tensorflow_versions().items():
        if number >= (1, 15):
            yield known_good(version)
        for keras in KERAS_BESIDE.get(number, ()):
            yield known_good(version, keras)
