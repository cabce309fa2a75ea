"""Copy a model's files."""

import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path

from tfdebugkit.files.paths import is_inside


def tree(source: Path) -> Iterator[Path]:
    """A file, or a folder and then all that is in it. Links are followed, unless they form a loop."""
    if source.is_file():
        yield source
    elif source.is_dir() and not (source.is_symlink() and is_inside(source.parent, source)):
        yield source
        for child in sorted(source.iterdir()):
            yield from tree(child)


def copy_files(sources: Mapping[str, Path], folder: Path) -> None:
    """Each file or folder, under its new name. Permissions are not copied, so the copy can be changed."""
    for name, source in sources.items():
        for path in tree(source):
            target = folder / name / path.relative_to(source)
            if path.is_dir():
                target.mkdir(parents=True, exist_ok=True)
            else:
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, target)
