"""An edit is planned while a model is checked, and made later. Planning may refuse."""

from collections.abc import Callable, Sequence
from typing import TypeVar

Item = TypeVar("Item")


class Refusal(Exception):
    """Why something cannot be repaired."""


def for_each(edit: Callable[[Item], None], items: Sequence[Item]) -> Callable[[], None]:
    def apply() -> None:
        for item in items:
            edit(item)

    return apply
