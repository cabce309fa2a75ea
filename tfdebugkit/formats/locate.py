"""From whatever path the user has to the models that it means."""

import os
from dataclasses import dataclass, field, replace
from pathlib import Path

from tfdebugkit.files.paths import local
from tfdebugkit.files.sniff import ARCHIVES, OTHER_FORMATS
from tfdebugkit.formats.listing import kind_or_unknown, models_in, saved_model_in
from tfdebugkit.formats.location import Location
from tfdebugkit.report import Skipped, UsageError

MOST_ENTRIES = 1_000_000
MOST_DEPTH = 64
SKIPPED_FOLDERS = ("site-packages", "node_modules", "__pycache__", "__MACOSX")
SAVED_MODEL_FOLDERS = ("variables", "assets", "assets.extra")


@dataclass
class Found:
    models: list[Location] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)


def entries_of(folder: Path) -> tuple[list[str], list[str]]:
    """The names of its files, and of its folders. Raises OSError."""
    files: list[str] = []
    folders: list[str] = []
    with os.scandir(folder) as entries:
        for entry in entries:
            if not entry.name.startswith("._"):  # macOS keeps attributes in such files.
                is_folder = os.path.isdir(entry.path) if entry.is_symlink() else entry.is_dir()
                (folders if is_folder else files).append(entry.name)
            if len(files) + len(folders) > MOST_ENTRIES:
                raise _too_large(folder)
    return files, sorted(folders)


def beside(folder: Path) -> list[Location]:
    """The models directly in a folder; none if it cannot be read."""
    try:
        return models_in(folder, *entries_of(folder))
    except OSError:
        return []


def locate(path: str | os.PathLike[str]) -> Found:
    given = local(path)
    target = Path(given)
    siblings = [] if os.path.isdir(given) and not os.path.exists(f"{given}.index") else _named(target)
    if siblings:
        found = Found(siblings)
    elif os.path.isdir(given):
        parent = _owning_saved_model(target)
        found = Found([replace(parent, reached="by file")]) if parent else _walk(target)
    elif os.path.lexists(given):
        found = Found([_lone_file(target)])
    else:
        found = Found()
    models = found.models or [Location("absent", target)]
    return Found([replace(each, given=given) for each in models], found.skipped)


def locate_one(path: str | os.PathLike[str]) -> Location:
    """The one model that a path stands for: in a folder, the one that TensorFlow would take."""
    models = locate(path).models
    ours = [each for each in models if each.kind != "other"] or models
    here = [each for each in ours if each.folder == Path(each.given)]
    for choice in (
        ours,
        [each for each in here if each.kind == "SavedModel"],
        [each for each in here if each.state],
        here,
    ):
        if len(choice) == 1:
            return choice[0]
    versions = all(each.kind == "SavedModel" and each.folder.name.isdecimal() for each in ours)
    if versions and len({each.folder.parent for each in ours}) == 1:
        return max(ours, key=lambda each: int(each.folder.name))
    if len(checkpoints := [each for each in here if each.kind == "checkpoint"]) == 1:
        return checkpoints[0]
    names = ", ".join(each.path for each in ours[:5]) + (", ..." if len(ours) > 5 else "")
    raise UsageError(f"{os.fspath(path)} holds {len(ours)} models. Name one of them: {names}")


def _owning_saved_model(folder: Path) -> Location | None:
    if folder.name not in SAVED_MODEL_FOLDERS:
        return None
    try:
        found = saved_model_in(folder.parent, *entries_of(folder.parent))
    except OSError:
        return None
    return found if found and found.graph in found.files else None


def _named(target: Path) -> list[Location]:
    """The model beside `target` that has it as its prefix, or as one of its files."""
    if owner := _owning_saved_model(target.parent):
        is_prefix = target.name == "variables"
        return [replace(owner, reached="by file")] if is_prefix or os.path.lexists(target) else []
    models = beside(target.parent)
    for model in models:
        if model.kind == "checkpoint" and model.prefix == target.name:
            return [model]
    for model in models:
        if model.state == target:
            return [replace(model, reached="by folder")]
        extra = model.kind == "SavedModel" and target.name in ("fingerprint.pb", "keras_metadata.pb")
        if target in model.files.values() or (extra and target.exists()):
            return [model if model.kind in ("graph", "other") else replace(model, reached="by file")]
    return []


def _lone_file(target: Path) -> Location:
    name, kind = target.name, kind_or_unknown(target)
    if kind in ("index", "table"):
        return Location(
            "checkpoint", target.parent, prefix=target.stem, files={f"{target.stem}.index": target}
        )
    if kind == "V1":
        return Location("checkpoint", target.parent, prefix=name, files={name: target})
    foreign = kind in (*OTHER_FORMATS, *ARCHIVES.values(), "tar")
    return Location("other" if foreign else "graph", target.parent, graph=name, files={name: target})


def _too_large(folder: Path) -> UsageError:
    return UsageError(f"{folder} is past the limit of {MOST_ENTRIES:,} files and folders. Name a part of it.")


def _walk(root: Path) -> Found:
    found, pending, seen = Found(), [(root, 0)], 0
    while pending:
        folder, depth = pending.pop()
        if depth > MOST_DEPTH:
            raise UsageError(f"{root} is past the limit of {MOST_DEPTH} nested folders")
        try:
            files, folders = entries_of(folder)
            models = models_in(folder, files, folders)
        except OSError as error:
            found.skipped.append(Skipped(str(folder), f"it cannot be read: {error.strerror}"))
            continue
        seen += len(files) + len(folders)
        if seen > MOST_ENTRIES:
            raise _too_large(root)
        own = {path.name for each in models for path in each.unfinished}
        for saved in (each for each in models if each.kind == "SavedModel"):
            own.update(
                SAVED_MODEL_FOLDERS,
                (path.parent.name for path in saved.files.values() if path.parent != folder),
            )
        for name in reversed(folders):
            if name in own or name.startswith(".") or name in SKIPPED_FOLDERS:
                continue
            if (folder / name).is_symlink():
                found.skipped.append(Skipped(str(folder / name), "links to folders are not followed"))
            else:
                pending.append((folder / name, depth + 1))
        for model in models:
            is_root = model.kind == "SavedModel" and folder == root
            found.models.append(model if is_root else replace(model, reached="by folder"))
    if any(each.kind != "other" for each in found.models):
        foreign = [each for each in found.models if each.kind == "other"]
        found.skipped += [
            Skipped(each.path, f"it is {kind_or_unknown(Path(each.path))}, no TensorFlow graph")
            for each in foreign
        ]
        found.models = [each for each in found.models if each.kind != "other"]
    return found
