"""What rules may know of a project's other files. Each is read once, when it is first asked for."""

import json
import posixpath
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from tfdebugkit.files.text import decode
from tfdebugkit.programs.pickles import Pickle, read_pickle
from tfdebugkit.programs.project import Project
from tfdebugkit.programs.requirements import Pin, is_requirements_file, pins_in

PICKLE_ENDINGS = (".pickle", ".pkl", ".p", ".pk", ".pck", ".sav")
# Such as 'dense_1', also at the start of a history's key, unless it is given to a layer.
NUMBERED_NAME = re.compile(
    r"""(?P<given>\bname *= *)?['"](?:val_)?(?P<name>[a-z][a-z\d_]{1,30}?_\d+)(?:_[a-z_]+)?['"]"""
)
MOST_TEXT_BYTES = 2**20


class KerasFileFacts(NamedTuple):
    version: str  # of the Keras that wrote it, or ""
    backend: str = "tensorflow"
    vocabulary: int | None = None  # the rows of its one embedding
    classes: int | None = None  # the size of its one output
    features: int | None = None  # the last size of its one input
    is_sequential: bool = False


@dataclass
class SideFiles:
    project: Project
    # Gives the facts of a Keras file by its name in the project, or None for any other file.
    keras_file: Callable[[str], KerasFileFacts | None] = lambda name: None
    # Gives the first of the project's checkpoints, if one of its keys has a match of the pattern.
    checkpoint_with: Callable[[str], str | None] = lambda pattern: None
    _pickles: dict[str, Pickle] = field(default_factory=dict)

    def is_file(self, name: str) -> bool:
        return self.project.has_file(name)

    def is_checkpoint(self, prefix: str) -> bool:
        return self.is_file(f"{prefix}.index") or self.is_file(prefix)

    def checkpoints_in(self, folder: str) -> list[str]:
        names = (name for name in self.project.tree.files if name.endswith(".index"))
        return [name.removesuffix(".index") for name in names if (posixpath.dirname(name) or ".") == folder]

    def text(self, name: str) -> str:
        try:
            with (self.project.root / name).open("rb") as file:
                decoded = decode(file.read(MOST_TEXT_BYTES))
        except OSError:
            return ""
        return re.sub(r"\r(?!\n)", "\n", decoded.text) if decoded else ""

    @cached_property
    def checkpoint_of_early_cells(self) -> str | None:
        """Up to TensorFlow 1.1. That release refused a repeated cell, so it counts as 1.0."""
        return self.checkpoint_with(r"Cell/.*(Linear/Matrix|W_0)|(lstm|gru|rnn)_cell/(\w+/)?weights")

    @cached_property
    def checkpoint_of_keras_2(self) -> str | None:
        return self.checkpoint_with(r"layer_with_weights-|keras_api/|\.OPTIMIZER_SLOT/")

    @cached_property
    def pins(self) -> dict[str, list[Pin]]:
        names = filter(is_requirements_file, self.project.tree.files)
        return {name: list(pins_in(self.text(name))) for name in names}

    @cached_property
    def numbered_names(self) -> set[str]:
        """The names in the project's programs that Keras may have given to layers."""
        texts = [program.text for program in self.project.programs.values()]
        found = [match for text in texts for match in NUMBERED_NAME.finditer(text)]
        return {each["name"] for each in found} - {each["name"] for each in found if each["given"]}

    @cached_property
    def has_masked_sequences(self) -> bool:
        """True if some program of the project seems to build a model that passes a mask along its steps."""
        texts = (program.text for program in self.project.programs.values())
        return any(re.search(r"mask_zero *= *True|Masking\(", e) and "return_sequences" in e for e in texts)

    @cached_property
    def yaml_architectures(self) -> set[str]:
        names = (name for name in self.project.tree.files if name.endswith((".yaml", ".yml")))
        return {name for name in names if "class_name" in self.text(name)}

    @cached_property
    def saves_an_architecture(self) -> bool:
        return any(re.search(r"\.to_(yaml|json)\(", each.text) for each in self.project.programs.values())

    @cached_property
    def pickle_names(self) -> list[str]:
        return [name for name in self.project.tree.files if name.endswith(PICKLE_ENDINGS)]

    def pickle(self, name: str) -> Pickle:
        if name not in self._pickles:
            try:
                with (self.project.root / name).open("rb") as file:
                    self._pickles[name] = read_pickle(file)
            except OSError:
                self._pickles[name] = Pickle()
        return self._pickles[name]

    def labels(self, name: str) -> int | None:
        """How many labels a file holds, if its name says that it holds labels."""
        if not re.search("label|class", posixpath.basename(name), re.IGNORECASE):
            return None
        if name.endswith(".txt"):
            return sum(bool(line.strip()) for line in self.text(name).splitlines())
        try:
            value = json.loads(self.text(name)) if name.endswith(".json") else self.pickle(name).value
        except (ValueError, RecursionError):
            return None
        return len(value) if isinstance(value, list | dict) else None
