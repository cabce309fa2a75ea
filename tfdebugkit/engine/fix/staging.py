"""The copy that `fix` works on. It becomes OUT in one step, or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from tfdebugkit.files.paths import SHARD_PATTERN, has_brackets, is_inside, last_part
from tfdebugkit.formats.checkpoint.state_file import write_state
from tfdebugkit.formats.locate import SAVED_MODEL_FOLDERS, beside
from tfdebugkit.formats.location import Location
from tfdebugkit.formats.model import Model
from tfdebugkit.report import UsageError


def refuse_bad_destination(out: Path, location: Location) -> None:
    if os.path.lexists(out):
        raise UsageError(f"{out} exists. fix writes over nothing: name a new folder.")
    for each in filter(None, (location, location.weights_from)):
        owned = [Path(each.given)] if each.kind != "absent" and os.path.isdir(each.given) else []
        owned += [each.folder] if each.kind == "SavedModel" else []
        if any(is_inside(out, folder) for folder in owned):
            raise UsageError(f"{out} lies inside the model. Name a folder outside {owned[0]}.")
    if location.prefix and has_brackets(str(out)):
        raise UsageError(f"TensorFlow could not read a checkpoint in {out}: the path has brackets")


@contextmanager
def staging_folder(out: Path) -> Iterator[Path]:
    """A hidden folder beside OUT, removed unless it has been renamed."""
    stage = out.with_name(f".tfdebugkit-{secrets.token_hex(4)}")
    try:
        stage.mkdir(parents=True)
        yield stage
    except OSError as error:
        raise UsageError(
            f"{out} could not be written: {error.strerror or error}. Nothing was changed."
        ) from None
    finally:
        shutil.rmtree(stage, ignore_errors=True)


def copy_model(model: Model, stage: Path, trust: bool, with_history: bool) -> None:
    location = model.location
    for name, path in location.files.items():
        _copy(path, stage / name)
    if model.weights is None:
        for folder in location.unfinished[-1:]:
            _copy_tree(folder, stage / folder.relative_to(location.folder), location.folder, trust)
    if location.kind == "SavedModel":
        for path in location.folder.iterdir():
            if path.name in SAVED_MODEL_FOLDERS[1:] or path.name in (
                "keras_metadata.pb",
                "fingerprint.pb",
                "debug",
            ):
                _copy_tree(path, stage / path.name, location.folder, trust)
    if with_history and model.state:
        named = set(map(last_part, model.state.history)) - {location.prefix}
        for other in beside(location.folder):
            for name, path in other.files.items() if other.prefix in named else ():
                _copy(path, stage / name)


def finish_copy(model: Model, original: Model) -> None:
    """Write the state file of a checkpoint."""
    location, state = model.location, original.state
    if location.kind == "checkpoint" and location.prefix:
        present = {each.prefix for each in beside(location.folder)} - {location.prefix}
        earlier = [
            name for name in dict.fromkeys(map(last_part, state.history if state else ())) if name in present
        ]
        write_state(location.folder, location.prefix, [*earlier, location.prefix], state)


def find_copy(folder: Path, like: Location) -> Location:
    """Repairs rename files and change formats, so the copy is looked for afresh."""
    models = beside(folder)
    stem = SHARD_PATTERN.sub("", like.prefix or "")
    same = [each for each in models if SHARD_PATTERN.sub("", each.prefix or "") == stem]
    if like.kind == "graph" and like.graph and (folder / like.graph).exists():
        same = [Location("graph", folder, graph=like.graph, files={like.graph: folder / like.graph})]
    found = [*(each for each in models if each.kind == "SavedModel"), *same, *models][0]
    if found.kind == "checkpoint" and like.graph and (folder / like.graph).exists():
        found = replace(found, graph=like.graph, files=found.files | {like.graph: folder / like.graph})
    return replace(found, given=found.path, state=None)


def _copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, target)


def _copy_tree(source: Path, target: Path, model_folder: Path, trust: bool) -> None:
    if not trust and not is_inside(source, model_folder):
        raise UsageError(
            f"{source} is a link that leaves the model's folder; --trust copies what it points to"
        )
    if source.is_file():
        _copy(source, target)
    elif source.is_dir() and not (source.is_symlink() and is_inside(source.parent, source)):
        target.mkdir(parents=True, exist_ok=True)
        for child in source.iterdir():
            _copy_tree(child, target / child.name, model_folder, trust)
