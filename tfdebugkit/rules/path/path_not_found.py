"""The path names no model.

A checkpoint is named by its prefix, such as `logs/model.ckpt-14999`: the name of its `.index` file without
the extension. TensorFlow finds nothing when the step is left out, when the path is relative to another
folder, or when it holds backslashes, quotes or a trailing space. The finding lists the nearest real models.
"""

import os
from collections.abc import Iterator
from pathlib import Path

from tfdebugkit.formats.listing import step_of
from tfdebugkit.formats.locate import beside, entries_of
from tfdebugkit.formats.paths import is_absolute_anywhere, is_network_share
from tfdebugkit.rules.case import Case
from tfdebugkit.rules.problem import Problem
from tfdebugkit.rules.wording import literal, some

LESSON = "01_checkpoint_path"
EATEN_ESCAPES = {ord(char): f"/{letter}" for char, letter in zip("\a\b\f\n\r\t\v", "abfnrtv", strict=True)}
MOST_CANDIDATES = 5


def check(case: Case) -> Iterator[Problem]:
    location = case.model.location
    if location.kind != "absent":
        return
    given = location.given
    if os.path.isdir(given):
        headline, cause = f"the folder {given} holds no checkpoint, graph or SavedModel", _contents(Path(given))
        candidates = []
    else:
        headline = f"there is no model at {given}"
        cause, candidates = _nearest(given)
    yield Problem(
        "error",
        headline,
        [*([cause] if cause else []), *([f"nearest: {some(candidates)}"] if candidates else [])],
        f"use {literal(candidates[0])}" if candidates else "check the path, and the folder that you run from",
        given,
        {"path": given, "candidates": candidates},
    )


def _contents(folder: Path) -> str:
    try:
        files, folders = entries_of(folder)
    except OSError as error:
        return f"it cannot be read: {error.strerror}"
    return f"it holds {some(sorted(files) + folders)}" if files or folders else "it is empty"


def _nearest(given: str) -> tuple[str, list[str]]:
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
        return "; ".join(causes), []
    target = Path(path)
    if not os.path.isdir(target.parent):
        foreign = is_absolute_anywhere(path) and not target.is_absolute()
        causes.append("it is a path of another system" if foreign else f"there is no folder {target.parent}")
    models = beside(target) if os.path.isdir(target) else beside(target.parent)
    names = [each.path for each in models if each.files or each.unfinished]
    if exact := [name for name in names if Path(name) == target]:
        return "; ".join(causes), exact
    stepped = [name for name in names if Path(name).name.startswith(f"{target.name}-")]
    if stepped:
        causes.append("the step is part of a checkpoint's name, and it was left out")
        return "; ".join(causes), sorted(stepped, key=lambda name: -(step_of(name) or 0))[:MOST_CANDIDATES]
    return "; ".join(causes), _most_alike(target, names)


def _most_alike(target: Path, names: list[str]) -> list[str]:
    from rapidfuzz import fuzz

    if not names and (existing := next(filter(os.path.isdir, target.parents), None)):
        try:
            folders = entries_of(existing)[1]
        except OSError:
            folders = []
        wanted = target.relative_to(existing).parts[0]
        close = [name for name in folders if fuzz.ratio(name.lower(), wanted.lower()) > 60]
        names = [each.path for name in close[:20] for each in beside(existing / name) if each.files]
    return sorted(reversed(names), key=lambda name: -fuzz.ratio(name, str(target)))[:MOST_CANDIDATES]
