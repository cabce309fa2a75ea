"""What a checkpoint holds, whichever its format."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from tfdebugkit.files.damage import Damage
from tfdebugkit.formats.checkpoint.slices import Extents, piece_shape, region
from tfdebugkit.graph.tensors import numpy_type

if TYPE_CHECKING:
    import numpy as np

OBJECT_GRAPH_KEY = "_CHECKPOINTABLE_OBJECT_GRAPH"
VALUE_SUFFIX = "/.ATTRIBUTES/VARIABLE_VALUE"
OPAQUE_TYPES = ("variant", "resource")


class Piece(NamedTuple):
    """A stored tensor: a whole variable, or with `extents` one part of it."""

    shard: int
    offset: int
    size: int
    crc: int
    extents: Extents | None = None


class Variable(NamedTuple):
    name: str
    dtype: str
    shape: tuple[int, ...]
    pieces: tuple[Piece, ...]


@dataclass
class Weights:
    variables: dict[str, Variable] = field(default_factory=dict)
    shards: list[Path] = field(default_factory=list)
    damage: list[Damage] = field(default_factory=list)
    # False where damage may hide some variables, so that their absence proves nothing.
    complete: bool = True

    @property
    def by_object(self) -> bool:
        return OBJECT_GRAPH_KEY in self.variables

    def piece_values(self, variable: Variable, piece: Piece) -> Iterator["np.ndarray[Any, Any]"]:
        """Flat runs of a piece's elements, in order."""
        raise NotImplementedError

    def verify(self, quick: bool) -> None:
        """Add what the data's sizes and checksums show to `damage`."""
        raise NotImplementedError

    def piece(self, variable: Variable, piece: Piece) -> "np.ndarray[Any, Any]":
        import numpy as np

        runs = [np.empty(0, numpy_type(variable.dtype)), *self.piece_values(variable, piece)]
        return np.concatenate(runs).reshape(piece_shape(variable.shape, piece.extents))

    def value(self, name: str) -> "np.ndarray[Any, Any]":
        import numpy as np

        variable = self.variables[name]
        parts = [(piece.extents, self.piece(variable, piece)) for piece in variable.pieces]
        if len(parts) == 1 and parts[0][1].shape == variable.shape:
            return parts[0][1]
        whole = np.zeros(variable.shape, numpy_type(variable.dtype))
        for extents, part in parts:
            whole[region(extents or ())] = part
        return whole
