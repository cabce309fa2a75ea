"""Where a model's files are, before any of them is read."""

from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tfdebugkit.formats.protocol import Format


class Address(Enum):
    """What a format's loader must be given."""

    FILE = auto()
    PREFIX = auto()
    FOLDER = auto()
    NOTHING = auto()  # there is no model


class Reached(Enum):
    """How the user's path led to the model."""

    EXACTLY = auto()
    BY_FOLDER = auto()
    BY_FILE = auto()


@dataclass(frozen=True)
class Location:
    """Names are relative to `folder`, and are the ones that the loader expects; `files` has the real ones."""

    format: "Format"
    folder: Path
    given: str = ""
    graph: str | None = None
    prefix: str | None = None
    files: dict[str, Path] = field(default_factory=dict)
    # What an interrupted save left: the folders of its parts.
    unfinished: tuple[Path, ...] = ()
    # The state file, on the one checkpoint of a folder that answers for it.
    state: Path | None = None
    reached: Reached = Reached.EXACTLY
    among_others: bool = False
    # The weights that were given apart from the model, whose files are among `files`.
    weights_from: "Location | None" = None
    # Another model that the same path names.
    rival: "Location | None" = None
    # It is only to be judged, so a reader may leave large values on disk.
    in_outline: bool = False

    @property
    def path(self) -> str:
        """The string to hand to its loader."""
        return self.format.path_of(self)

    @property
    def kind(self) -> str:
        return self.format.kind

    @property
    def exists(self) -> bool:
        return self.format.address is not Address.NOTHING

    @property
    def is_file(self) -> bool:
        return self.format.address is Address.FILE

    @property
    def is_prefix(self) -> bool:
        return self.format.address is Address.PREFIX

    @property
    def is_folder(self) -> bool:
        return self.format.address is Address.FOLDER

    @property
    def by_folder(self) -> bool:
        """The user named a folder above it, or its state file."""
        return self.reached is Reached.BY_FOLDER

    def file(self, name: str) -> Path:
        return self.files.get(name) or self.folder / name

    @property
    def renamed(self) -> dict[str, Path]:
        """The files that are not under their expected names."""
        if self.weights_from:
            return self.weights_from.renamed
        return {name: path for name, path in self.files.items() if path != self.folder / name}

    @property
    def weight_files(self) -> dict[str, Path]:
        """The files of its checkpoint."""
        if self.prefix is None:
            return {}
        return {n: path for n, path in self.files.items() if n != self.graph and not n.endswith(".meta")}

    @property
    def own_folders(self) -> set[str]:
        """The subfolders that are part of it, and hold no models of their own."""
        inner = (path.parent.name for path in self.files.values() if path.parent != self.folder)
        return {*self.format.subfolders, *inner, *(path.name for path in self.unfinished)}
