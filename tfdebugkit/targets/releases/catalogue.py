"""Which releases are recorded, and how each is installed."""

import json
from collections.abc import Sequence
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from tfdebugkit.targets.snapshot import release

FOLDER = Path(__file__).parent


class Release(NamedTuple):
    position: int  # in the order of release
    name: str  # "2.15"
    version: str  # the patch that was recorded
    graph_version: int
    keras: str
    pythons: tuple[str, ...]  # those that have a wheel for Linux


@cache
def releases() -> tuple[Release, ...]:
    rows = json.loads((FOLDER / "releases.json").read_bytes())
    return tuple(
        Release(position, **row | {"pythons": tuple(row["pythons"])}) for position, row in enumerate(rows)
    )


def find_release(version: str) -> Release | None:
    """A patch number is passed over."""
    name = ".".join(map(str, release(version)))
    return next((each for each in releases() if each.name == name), None)


def requirements(name: str) -> list[str]:
    """Old releases do not rule out the later protobuf, NumPy and h5py that break them."""
    number = release(name)
    wanted = {
        f"tensorflow=={name}.*": True,
        "protobuf<3.21": number <= (2, 8),
        "numpy<2": (2, 7) <= number <= (2, 14),
        "h5py<3": number <= (2, 1),
    }
    return [requirement for requirement, applies in wanted.items() if applies]


def install_line(name: str) -> str:
    return "pip install " + " ".join(f'"{each}"' for each in requirements(name))


def spans(some_releases: Sequence[Release]) -> str:
    """As in "1.15, 2.3 to 2.15"."""
    runs = [
        [each.name for _, each in run]
        for _, run in groupby(enumerate(some_releases), lambda pair: pair[1].position - pair[0])
    ]
    return ", ".join(run[0] if len(run) == 1 else f"{run[0]} to {run[-1]}" for run in runs)
