"""Where a model's files are, before any of them is read."""

import os
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

SAVED_PREFIX = "variables/variables"
Kind = Literal["checkpoint", "SavedModel", "graph", "other", "absent"]


@dataclass(frozen=True)
class Location:
    """Names are relative to `folder`, and are the ones that TensorFlow expects; `files` has the real ones."""

    kind: Kind
    folder: Path
    given: str = ""
    graph: str | None = None
    prefix: str | None = None
    files: dict[str, Path] = field(default_factory=dict)
    # What an interrupted save left: the folders of its parts.
    unfinished: tuple[Path, ...] = ()
    # The state file, on the one checkpoint of a folder that answers for it.
    state: Path | None = None
    reached: Literal["exactly", "by folder", "by file"] = "exactly"
    among_others: bool = False
    # The checkpoint that was given apart from the graph, whose files are among `files`.
    weights_from: "Location | None" = None

    @property
    def path(self) -> str:
        """The string to hand to TensorFlow."""
        if self.kind == "absent":
            return self.given
        if self.weights_from and self.kind == "checkpoint":
            return self.weights_from.path
        name = {"checkpoint": self.prefix, "SavedModel": None}.get(self.kind, self.graph)
        if name and self.folder == Path() and self.kind == "checkpoint":
            return os.path.join(os.curdir, name)  # Early versions do not find a bare prefix.
        return str(self.folder / name if name else self.folder)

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
        return {n: path for n, path in self.files.items() if n != self.graph and not n.endswith(".meta")}

    def with_weights(self, other: "Location") -> "Location":
        """This graph, with another checkpoint in the place of its own."""
        assert other.prefix is not None and self.graph is not None
        stem, graph = Path(other.prefix).name, self.graph
        kind: Kind = self.kind
        if kind == "SavedModel":
            prefix = SAVED_PREFIX
        else:
            prefix, kind = stem, "checkpoint"
            graph = f"{stem.partition('-?????')[0]}.meta" if graph.endswith(".meta") else graph
        old, new = other.prefix.partition("-?????")[0], prefix.partition("-?????")[0]
        files = {new + name.removeprefix(old): path for name, path in other.weight_files.items()}
        files[graph] = self.file(self.graph)
        return replace(
            self, kind=kind, graph=graph, prefix=prefix, files=files, state=None, weights_from=other
        )
