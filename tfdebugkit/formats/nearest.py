"""The real models that a path which names none may have meant."""

import os
from pathlib import Path
from typing import NamedTuple

from tfdebugkit.files.paths import is_absolute_anywhere, is_network_share
from tfdebugkit.formats.checkpoint.grouping import step_of
from tfdebugkit.formats.listing import list_folder
from tfdebugkit.formats.walk import beside

EATEN_ESCAPES = {ord(char): f"/{letter}" for char, letter in zip("\a\b\f\n\r\t\v", "abfnrtv", strict=True)}
MOST_CANDIDATES = 5


class NearestModels(NamedTuple):
    causes: list[str]  # what is wrong with the path
    paths: list[str]


def nearest_models(given: str) -> NearestModels:
    causes, path = [], given
    for cause, respelled in (
        ("spaces or quotes around it", lambda text: text.strip(" \r\n\"'\u202a\ufeff")),
        ("control characters, which Python makes of backslashes", lambda text: text.translate(EATEN_ESCAPES)),
        ("backslashes, which separate folders only on Windows", lambda text: text.replace("\\", os.sep)),
    ):
        if respelled(path) != path:
            causes.append(f"the path has {cause}")
            path = respelled(path)
    if is_network_share(path):
        return NearestModels(causes, [])
    target = Path(path)
    if not os.path.isdir(target.parent):
        foreign = is_absolute_anywhere(path) and not target.is_absolute()
        causes.append("it is a path of another system" if foreign else f"there is no folder {target.parent}")
    models = beside(target) if os.path.isdir(target) else beside(target.parent)
    names = [each.path for each in models if each.files or each.unfinished]
    if exact := [name for name in names if Path(name) == target]:
        return NearestModels(causes, exact)
    stepped = [name for name in names if Path(name).name.startswith(f"{target.name}-")]
    if stepped:
        left_out = "the pattern of its shards" if f"{target.name}-?????-of-" in stepped[0] else "the step"
        causes.append(f"{left_out} is part of a checkpoint's name, and it was left out")
        return NearestModels(
            causes, sorted(stepped, key=lambda name: -(step_of(name) or 0))[:MOST_CANDIDATES]
        )
    return NearestModels(causes, _most_alike(target, names))


def _most_alike(target: Path, names: list[str]) -> list[str]:
    from rapidfuzz import fuzz

    if not names and (existing := next(filter(os.path.isdir, target.parents), None)):
        try:
            folders = list_folder(existing).folders
        except OSError:
            folders = []
        wanted = target.relative_to(existing).parts[0]
        close = [name for name in folders if fuzz.ratio(name.lower(), wanted.lower()) > 60]
        names = [each.path for name in close[:20] for each in beside(existing / name) if each.files]
    by_likeness = sorted(
        names, key=lambda name: (fuzz.ratio(name, str(target)), step_of(name) or 0), reverse=True
    )
    close_enough = (
        name for name in by_likeness if len(names) == 1 or fuzz.ratio(Path(name).name, target.name) > 40
    )
    return list(close_enough)[:MOST_CANDIDATES]
