"""Facts that are stored as their changes from one release to the next.

A file maps each key, such as an op's name, to a list of [release's position, new value], where null means
that it is gone. Each list is compressed on its own, so that a model's few ops are read without the others.
"""

import base64
import json
import zlib
from bisect import bisect_right
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any

from tfdebugkit.targets.releases.catalogue import FOLDER

Changes = list[tuple[int, Any]]


def write_history(name: str, facts_of_releases: Iterable[Mapping[str, Any]]) -> None:
    histories: dict[str, Changes] = {}
    for position, facts in enumerate(facts_of_releases):
        for key in histories.keys() | facts.keys():
            history = histories.setdefault(key, [])
            if not history or history[-1][1] != facts.get(key):
                history.append((position, facts.get(key)))
    packed = {
        key: base64.b64encode(zlib.compress(json.dumps(history, sort_keys=True).encode(), 9)).decode()
        for key, history in histories.items()
    }
    (FOLDER / f"{name}.json").write_text(json.dumps(packed, indent=0, sort_keys=True) + "\n", "utf-8")


@cache
def packed_histories(name: str) -> dict[str, str]:
    return json.loads((FOLDER / f"{name}.json").read_bytes())


@cache
def changes(name: str, key: str) -> Changes:
    packed = packed_histories(name).get(key)
    return json.loads(zlib.decompress(base64.b64decode(packed))) if packed else []


def change_in_force(name: str, key: str, position: int) -> tuple[int, Any]:
    """Since when the value has been what it is in this release, and the value."""
    history = changes(name, key)
    index = bisect_right(history, position, key=lambda change: change[0])
    return history[index - 1] if index else (0, None)
