"""A model's weights, whichever their format. Values are read on demand, one tensor at a time."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from tfdebugkit.files.damage import Damage
from tfdebugkit.formats.checkpoint.slices import Extents

if TYPE_CHECKING:
    import numpy as np

OBJECT_GRAPH_KEY = "_CHECKPOINTABLE_OBJECT_GRAPH"
VALUE_SUFFIX = "/.ATTRIBUTES/VARIABLE_VALUE"
OPAQUE_TYPES = ("variant", "resource")


class Piece(NamedTuple):
    """A tensor in a checkpoint's files: a whole variable, or with `extents` one part of it."""

    shard: int
    offset: int
    size: int
    crc: int
    extents: Extents | None = None


class Variable(NamedTuple):
    name: str
    dtype: str
    shape: tuple[int, ...]
    pieces: tuple[Piece, ...] = ()

    @property
    def size(self) -> int:
        return math.prod(self.shape)


@dataclass
class Weights:
    variables: dict[str, Variable] = field(default_factory=dict)
    damage: list[Damage] = field(default_factory=list)
    # False where damage may hide some variables, so that their absence proves nothing.
    complete: bool = True

    @property
    def by_object(self) -> bool:
        return OBJECT_GRAPH_KEY in self.variables

    def value(self, name: str) -> "np.ndarray[Any, Any]":
        raise NotImplementedError

    def origins(self, name: str) -> list[tuple["Weights", Variable]]:
        """Where a variable is really stored, which lets a writer copy its bytes."""
        return [(self, self.variables[name])]


@dataclass
class Arrays(Weights):
    """Weights that are held in memory."""

    arrays: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for name, array in self.arrays.items():
            dtype = "string" if array.dtype == object else array.dtype.name
            self.variables[name] = Variable(name, dtype, array.shape)

    def value(self, name: str) -> "np.ndarray[Any, Any]":
        return self.arrays[name]


@dataclass
class Gathered(Weights):
    """Variables of other weights, under new names. Nothing is read or copied until they are saved."""

    sources: dict[str, list[tuple[Weights, Variable]]] = field(default_factory=dict)

    def add(self, name: str, weights: Weights, old_name: str) -> None:
        """A name that is added twice joins the slices of one variable."""
        self.sources.setdefault(name, []).extend(weights.origins(old_name))
        self.variables[name] = weights.variables[old_name]._replace(name=name)

    def value(self, name: str) -> "np.ndarray[Any, Any]":
        first, *others = (weights.value(variable.name) for weights, variable in self.sources[name])
        return sum(others, first)  # Each has zeros where the others have their slices.

    def origins(self, name: str) -> list[tuple[Weights, Variable]]:
        return self.sources[name]


def gather(contents: Iterator[tuple[str, Weights, str]]) -> Gathered:
    """Each new name, with the weights that hold it and its name there."""
    gathered = Gathered()
    for name, weights, old_name in contents:
        gathered.add(name, weights, old_name)
    return gathered
