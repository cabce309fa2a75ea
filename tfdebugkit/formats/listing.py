"""Sort the files of one folder into models."""

import re
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from tfdebugkit.files.damage import Damage
from tfdebugkit.files.sniff import ARCHIVES, GRAPH_FORMS, OTHER_FORMATS, sniff
from tfdebugkit.formats.checkpoint import state_file
from tfdebugkit.formats.location import SAVED_PREFIX, Location

MEMBER = re.compile(r"(.+)(\.index|\.meta|\.data-\d{5}-of-\d{5})", re.S)
V1_SHARD = re.compile(r"(.+)-\d{5}-of-(\d{5})", re.S)
UNFINISHED = re.compile(r"(.+)_temp(?:_[0-9a-f]{32})?", re.S)
# What browsers, file managers and an interrupted save add to a name.
COPY_MARK = re.compile(r" ?\(\d+\)| - (?:Copy|副本)| copy(?: \d+)?(?=\.|$)|\.tempstate\d+$|^Copy of ")
ADDED_SUFFIX = re.compile(r"(\.index|\.meta|-of-\d{5}|^saved_model\.pb)\.(?:txt|bin|dms)$")
SAVED_MODEL_FILES = ("saved_model.pb", "saved_model.pbtxt", "saved_model.cpb")
NOT_GRAPHS = ("keras_metadata.pb", "fingerprint.pb", "projector_config.pbtxt", "saved_model_debug_info.pb")
NEVER_MODELS = frozenset(
    ".jpg .jpeg .png .gif .bmp .tif .wav .mp3 .mp4 .py .pyc .ipynb .md .json .csv .tsv .xml .yml .yaml .html"
    " .js .css .log .pdf .c .cc .h .so .npy .npz .pkl .tfrecord .tfrecords .record".split()
)


def expected_name(name: str) -> str:
    name = ADDED_SUFFIX.sub(r"\1", COPY_MARK.sub("", name))
    return f"{name}-00000-of-00001" if name.endswith(".data") else name


def kind_or_unknown(path: Path) -> str:
    try:
        return sniff(path)
    except Damage:
        return "unknown"


def step_of(prefix: str) -> int | None:
    found = re.search(r"(\d{1,18})\D*$", prefix.partition("-?????")[0])
    return int(found[1]) if found else None


def saved_model_in(folder: Path, names: list[str], subfolders: list[str]) -> Location | None:
    files = {expected_name(name): folder / name for name in sorted(names, key=len, reverse=True)}
    graph = next((name for name in SAVED_MODEL_FILES if name in files), None)
    weights = _saved_variables(folder, subfolders)
    if graph is None and weights:
        graph = _misnamed_saved_model(folder, names, files)
        if graph is None and weights.prefix != "variables":
            return None
    elif graph is None:
        return None
    found = {graph: files[graph]} if graph else {}
    if weights and weights.prefix:
        found |= {
            SAVED_PREFIX + name.removeprefix(weights.prefix): path
            for name, path in weights.weight_files.items()
        }
    else:  # An upload that lost its folders.
        found |= {
            f"variables/{n}": path for n, path in files.items() if re.match(r"variables\.(index|data-)", n)
        }
    unfinished = weights.unfinished if weights else ()
    return Location("SavedModel", folder, "", graph or SAVED_MODEL_FILES[0], SAVED_PREFIX, found, unfinished)


def _saved_variables(folder: Path, subfolders: list[str]) -> Location | None:
    """The checkpoint in variables/: the one of that name, or else the only one."""
    name = max(
        (name for name in subfolders if expected_name(name).lower() == "variables"),
        key="variables".__eq__,
        default=None,
    )
    try:
        entries = list((folder / name).iterdir()) if name else []
        inner = [[entry.name for entry in entries if entry.is_dir() == flag] for flag in (False, True)]
    except OSError:
        return None
    found = checkpoints_in(folder / name, *inner) if name else []
    found = [each for each in found if each.prefix == "variables"] or found
    return found[0] if len(found) == 1 else None


def _misnamed_saved_model(folder: Path, names: list[str], files: dict[str, Path]) -> str | None:
    """Adds it to `files` under its right name."""
    for name in sorted(names):
        kind = "" if Path(name).suffix.lower() in NEVER_MODELS else kind_or_unknown(folder / name)
        if kind.endswith("SavedModel"):
            right = SAVED_MODEL_FILES[kind.startswith("text")]
            files[right] = folder / name
            return right
    return None


def checkpoints_in(folder: Path, names: list[str], subfolders: list[str]) -> list[Location]:
    """Oldest first. A lone .meta counts, as a checkpoint whose weights are gone."""
    groups = _bundles(folder, names)
    taken = {path.name for files in groups.values() for path in files.values()}
    for name in sorted(names, key=len):
        shard = V1_SHARD.fullmatch(expected_name(name))
        stem = shard[1] if shard else name
        if name in taken:
            continue
        if f"{stem}.index" in groups.get(stem, ()):
            # Blogs advise giving the data the name of the prefix.
            if stem == name and not any(".data-" in each for each in groups[stem]):
                groups[stem][f"{stem}.data-00000-of-00001"] = folder / name
            continue
        if Path(name).suffix.lower() in NEVER_MODELS:
            continue
        kind = kind_or_unknown(folder / name)
        named_so = (stem in groups or re.search(r"\.ckpt(-\d+)?$", stem)) and name != state_file.NAME
        if kind == "V1" or (named_so and kind.removeprefix("text ") not in (*GRAPH_FORMS, *OTHER_FORMATS)):
            prefix = f"{stem}-?????-of-{shard[2]}" if shard else name
            if shard:
                groups.setdefault(prefix, {}).update(groups.pop(stem, {}))
            groups.setdefault(prefix, {}).setdefault(shard[0] if shard else name, folder / name)
    unfinished = defaultdict(list)
    for name in subfolders:
        if (found := UNFINISHED.fullmatch(name)) and any((folder / name).glob("part-*")):
            unfinished[found[1]].append(folder / name)
            groups.setdefault(found[1], {})
    return [
        Location(
            "checkpoint",
            folder,
            graph=next((name for name in files if name.endswith(".meta")), None),
            prefix=prefix,
            files=files,
            unfinished=tuple(sorted(unfinished.get(prefix, ()))),
        )
        for prefix, files in sorted(groups.items(), key=lambda item: (step_of(item[0]) or 0, item[0]))
    ]


def _bundles(folder: Path, names: list[str]) -> dict[str, dict[str, Path]]:
    def has(files: dict[str, Path], part: str) -> bool:
        return any(part in name.rpartition(".")[2] for name in files)

    groups: dict[str, dict[str, Path]] = defaultdict(dict)
    for name in names:
        if member := MEMBER.fullmatch(name):
            groups[member[1]][name] = folder / name
    whole = {
        name for files in groups.values() if has(files, "index") and has(files, "data") for name in files
    }
    for name in sorted(names, key=len):
        expected = expected_name(name)
        member = MEMBER.fullmatch(expected) if expected != name and name not in whole else None
        if member and (member[1] in groups or not name.endswith(".data")):
            if own := MEMBER.fullmatch(name):
                del groups[own[1]][name]
            groups[member[1]].setdefault(expected, folder / name)
    # Other programs write .index and .meta files too.
    groups = {
        prefix: files
        for prefix, files in groups.items()
        if has(files, "data") or any(_may_be_ours(prefix, path) for path in files.values())
    }
    indexes = [prefix for prefix, files in groups.items() if has(files, "index") and not has(files, "data")]
    data = [prefix for prefix, files in groups.items() if has(files, "data") and not has(files, "index")]
    # One half renamed by hand. Two steps of one run that each lost a half are not a pair.
    if len(indexes) == len(data) == 1 and re.sub(r"\d", "", indexes[0]) != re.sub(r"\d", "", data[0]):
        keep, other = sorted((indexes[0], data[0]), key=lambda prefix: not has(groups[prefix], "meta"))
        groups[keep] = {
            keep + name.removeprefix(other): path for name, path in groups.pop(other).items()
        } | groups[keep]
    return groups


def _may_be_ours(prefix: str, path: Path) -> bool:
    ours = ("index", "table", "lfs", *GRAPH_FORMS)
    return "ckpt" in prefix or kind_or_unknown(path).removeprefix("text ") in ours


def state_in(folder: Path, names: list[str]) -> Path | None:
    if state_file.NAME in names:
        other = kind_or_unknown(folder / state_file.NAME).removeprefix("text ")
        return None if other in ("V1", *GRAPH_FORMS, *OTHER_FORMATS) else folder / state_file.NAME
    alike = (folder / name for name in sorted(names) if name.lower().startswith(state_file.NAME))
    return next((path for path in alike if kind_or_unknown(path) == "state"), None)


def models_in(folder: Path, names: list[str], subfolders: list[str]) -> list[Location]:
    saved = saved_model_in(folder, names, subfolders)
    found = [saved] if saved else []
    taken = {path.name for each in found for path in each.files.values()}
    checkpoints = checkpoints_in(folder, [name for name in names if name not in taken], subfolders)
    if state := state_in(folder, names):
        checkpoints = _with_state(folder, checkpoints, state)
    found += checkpoints
    taken = {path.name for each in found for path in each.files.values()}
    for name in sorted(set(names) - taken - set(NOT_GRAPHS)):
        suffix = Path(name).suffix.lower()
        if suffix in NEVER_MODELS or MEMBER.fullmatch(expected_name(name)):
            continue
        kind = kind_or_unknown(folder / name).removeprefix("text ")
        stand_in = kind in ("lfs", "web_page", "empty", *ARCHIVES.values())
        if (
            kind in GRAPH_FORMS
            or (suffix == ".pb" and (stand_in or kind == "unknown"))
            or (suffix == ".pbtxt" and stand_in)
        ):
            found.append(Location("graph", folder, graph=name, files={name: folder / name}))
        elif kind in (*OTHER_FORMATS, *ARCHIVES.values(), "tar"):
            found.append(Location("other", folder, graph=name, files={name: folder / name}))
    return found


def _with_state(folder: Path, checkpoints: list[Location], state: Path) -> list[Location]:
    if not checkpoints:
        is_state = kind_or_unknown(state) == "state"
        return [Location("checkpoint", folder, state=state)] if is_state else []
    named = state_file.read_state(state).latest_name if len(checkpoints) > 1 else None
    with_weights = [each for each in checkpoints if each.weight_files] or checkpoints
    chosen = next((each for each in with_weights if each.prefix == named), with_weights[-1])
    return [replace(each, state=state) if each is chosen else each for each in checkpoints]
