"""Pair the items of two models by name."""

from collections.abc import Callable, Mapping
from typing import TypeVar

from tfdebugkit.rows import DiffRow

Item = TypeVar("Item")


def paired_rows(
    a: Mapping[str, Item],
    b: Mapping[str, Item],
    describe: Callable[[Item], str],
    compare: Callable[[str, Item, Item], DiffRow],
) -> list[DiffRow]:
    rows = []
    for name in {**a, **b}:
        if name not in b:
            rows.append(DiffRow(name, "removed", before=describe(a[name])))
        elif name not in a:
            rows.append(DiffRow(name, "added", after=describe(b[name])))
        else:
            rows.append(compare(name, a[name], b[name]))
    return rows
