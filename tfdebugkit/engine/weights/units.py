"""The weights of one layer, as a file stores them or as a live model holds them."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

DIRECTIONS = {"fw": "forward", "forward": "forward", "bw": "backward", "backward": "backward"}
PROJECTIONS = ("query", "key", "value")


class Array(NamedTuple):
    name: str
    shape: tuple[int, ...]
    read: Callable[[], Any]
    change: str = ""  # what was done to the stored values


@dataclass(eq=False)
class Unit:
    """`arrays` is keyed by role, such as "kernel". Where a file gives no roles, they are positions."""

    scope: str
    arrays: dict[str, Array]
    # Its place in the forward pass, or in Keras's list of layers, where the file tells.
    position: int | None = None
    # Another spelling of its scope, which may be numbered.
    key: str = ""
    # Of a live layer: the layers around it and itself, and its variables by role.
    lineage: list[Any] = field(default_factory=list)
    variables: dict[str, Any] = field(default_factory=dict)

    @property
    def side(self) -> str:
        """Which of some twins it is: a direction of a recurrent layer, or a projection of attention."""
        words = re.split(r"[/_]", f"{self.scope}/{self.key}".lower())
        if "bidirectional" in words or "recurrent_kernel" in self.arrays or "cell" in words:
            return next((DIRECTIONS[word] for word in words if word in DIRECTIONS), "")
        last = self.scope.lower().rpartition("/")[2].removesuffix("_dense").lstrip("_")
        return last if last in PROJECTIONS else ""


def canonical(roles: dict[str, Any]) -> dict[str, Any]:
    """A lone matrix is a kernel, whatever its layer calls it."""
    lone = ("embeddings",) if "pointwise_kernel" in roles else ("embeddings", "depthwise_kernel")
    return {"kernel" if role in lone else role: value for role, value in roles.items()}


def numbered_alike(names: list[str]) -> bool:
    return len({without_numbers(name) for name in names}) == 1 and len(set(names)) == len(names)


def without_numbers(name: str) -> str:
    return re.sub(r"_?\d+(?!d)", "", name)


def by_number(name: str) -> list[str]:
    """A sort key. A name with no number comes before its numbered fellows."""
    return [re.sub(r"\d+", lambda found: found[0].zfill(9), part) for part in name.split("/")]
