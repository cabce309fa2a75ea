"""Where a copy is written. It becomes OUT in one step, or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from tfdebugkit.advice import advise
from tfdebugkit.files.copying import tree
from tfdebugkit.files.paths import has_brackets, is_inside
from tfdebugkit.report import UsageError

if TYPE_CHECKING:
    from tfdebugkit.formats.location import Location
    from tfdebugkit.formats.model import Model


def real_place(out: Path) -> Path:
    return Path(os.path.realpath(out))


def refuse_existing(out: Path) -> None:
    if os.path.lexists(out) or os.path.lexists(real_place(out)):
        raise UsageError(f"{out} exists. fix writes over nothing: name a new folder.")
    for at, part in enumerate(out.parts):
        if part == os.pardir and not Path(*out.parts[:at]).is_dir():
            raise UsageError(f"{out} leads through {Path(*out.parts[:at])}, which does not exist")


def refuse_bad_destination(out: Path, location: "Location") -> None:
    refuse_existing(out)
    for each in filter(None, (location, location.weights_from)):
        owned = [Path(each.given)] if each.exists and os.path.isdir(each.given) else []
        owned += [each.folder] if each.is_folder else []
        if any(is_inside(out, folder) for folder in owned):
            raise UsageError(f"{out} lies inside the model. Name a folder outside {owned[0]}.")
    if location.prefix and has_brackets(str(out)):
        raise UsageError(f"TensorFlow could not read a checkpoint in {out}: the path has brackets")


def refuse_links_that_leave(model: "Model") -> None:
    """A stranger's asset could be a link to a private file, which would end up in the copy.

    In a download cache all files are links into one store, so that store is allowed.
    """
    location = model.location
    stores = {real_place(path).parent for path in location.files.values() if path.is_symlink()}
    for source in model.attachments.values():
        for path in tree(source):
            if not is_inside(path, location.folder) and not (
                path.is_file() and real_place(path).parent in stores
            ):
                raise UsageError(
                    advise(
                        "{} is a link that leaves the model's folder; {--follow-links} copies its target",
                        path,
                    )
                )


@contextmanager
def staging_folder(out: Path) -> Iterator[Path]:
    """A hidden folder beside OUT, removed unless it has been renamed."""
    stage = out.with_name(f".tfdebugkit-{os.urandom(4).hex()}")
    try:
        stage.mkdir(parents=True)
        yield stage
    except OSError as error:
        why = error.strerror or error
        raise UsageError(f"{out} could not be written: {why}. Nothing was changed.") from None
    finally:
        shutil.rmtree(stage, ignore_errors=True)
