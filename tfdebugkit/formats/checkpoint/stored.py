"""What V1 and V2 checkpoints share: variables that lie in pieces, in shards."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tfdebugkit.formats.checkpoint.slices import piece_shape, region
from tfdebugkit.formats.weights import Piece, Variable, Weights
from tfdebugkit.graph.tensors import numpy_type

if TYPE_CHECKING:
    import numpy as np


@dataclass
class StoredCheckpoint(Weights):
    shards: list[Path] = field(default_factory=list)

    def piece_values(self, variable: Variable, piece: Piece) -> Iterator["np.ndarray[Any, Any]"]:
        """Flat runs of a piece's elements, in order."""
        raise NotImplementedError

    def verify(self, quick: bool) -> None:
        """Add what the data's sizes and checksums show to `damage`."""
        raise NotImplementedError

    def piece(self, variable: Variable, piece: Piece) -> "np.ndarray[Any, Any]":
        """Filled run by run, so that it takes no more memory than the result."""
        import numpy as np

        values = np.empty(piece_shape(variable.shape, piece.extents), numpy_type(variable.dtype))
        flat, filled = values.reshape(-1), 0
        for run in self.piece_values(variable, piece):
            flat[filled : filled + run.size] = run
            filled += run.size
        if filled != values.size:
            raise ValueError(f"{variable.name} has {filled:,} of its {values.size:,} values")
        return values

    def value(self, name: str) -> "np.ndarray[Any, Any]":
        import numpy as np

        variable = self.variables[name]
        pieces = variable.pieces
        if len(pieces) == 1 and piece_shape(variable.shape, pieces[0].extents) == variable.shape:
            return self.piece(variable, pieces[0])
        whole = np.zeros(variable.shape, numpy_type(variable.dtype))
        for piece in pieces:
            whole[region(piece.extents or ())] = self.piece(variable, piece)
        return whole
