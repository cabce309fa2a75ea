"""The entries of one folder, as the formats are shown them."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from tfdebugkit.files.sniff import Content, content_of
from tfdebugkit.report import UsageError

MOST_ENTRIES = 1_000_000
# What browsers, file managers and an interrupted save add to a name.
COPY_MARK = re.compile(r" ?\(\d+\)| - (?:Copy|副本)| copy(?: \d+)?(?=\.|$)|\.tempstate\d+$|^Copy of ")
ADDED_SUFFIX = re.compile(r"(\.index|\.meta|-of-\d{5}|^saved_model\.pb)\.(?:txt|bin|dms)$")
NEVER_MODELS = frozenset(
    ".jpg .jpeg .png .gif .bmp .tif .wav .mp3 .mp4 .py .pyc .ipynb .md .json .csv .tsv .xml .yml .yaml .html"
    " .js .css .log .pdf .c .cc .h .so .npy .npz .pkl .tfrecord .tfrecords .record".split()
)


@dataclass
class Listing:
    folder: Path
    files: list[str]
    folders: list[str]
    _contents: dict[str, Content] = field(default_factory=dict)

    def content(self, name: str) -> Content:
        """Each file is looked into once, whichever formats ask."""
        if name not in self._contents:
            self._contents[name] = content_of(self.folder / name)
        return self._contents[name]

    @property
    def candidates(self) -> list[str]:
        """The files that are worth looking into."""
        return [name for name in self.files if may_be_model(name)]

    def without(self, names: set[str]) -> "Listing":
        files = [name for name in self.files if name not in names]
        return Listing(self.folder, files, self.folders, self._contents)


def list_folder(folder: Path) -> Listing:
    """Raises OSError."""
    files: list[str] = []
    folders: list[str] = []
    with os.scandir(folder) as entries:
        for entry in entries:
            if not entry.name.startswith("._"):  # macOS keeps attributes in such files.
                is_folder = os.path.isdir(entry.path) if entry.is_symlink() else entry.is_dir()
                (folders if is_folder else files).append(entry.name)
            require_few_entries(folder, len(files) + len(folders))
    return Listing(folder, sorted(files), sorted(folders))


def require_few_entries(folder: Path, entries: int) -> None:
    if entries > MOST_ENTRIES:
        raise UsageError(
            f"{folder} is past the limit of {MOST_ENTRIES:,} files and folders. Name a part of it."
        )


def may_be_model(name: str) -> bool:
    return os.path.splitext(name)[1].lower() not in NEVER_MODELS


def expected_name(name: str) -> str:
    name = ADDED_SUFFIX.sub(r"\1", COPY_MARK.sub("", name))
    return f"{name}-00000-of-00001" if name.endswith(".data") else name
