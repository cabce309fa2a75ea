"""What a dotted name is in each installation: whether it exists, its signature and its defaults.

A recorded entry is a signature (a list), or one of these texts:

    value                anything that cannot be called
    module, attribute    a module that `import` finds, or one that is only an attribute of its parent
    module NAME          the same, and another name of the module NAME
    unlisted             a private module, whose contents were not recorded
"""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from tfdebugkit.targets.names.pages import recorded_members
from tfdebugkit.targets.names.stacks import Stacks, every_stack, stacks_where

ROOTS = ("tensorflow", "keras", "tf_keras", "tf_slim")


class Signature(NamedTuple):
    positional: list[str]
    # The text of each parameter's default: "..." for one that is no literal, and None if it has none.
    defaults: dict[str, str | None]
    takes_any_keyword: bool


class Entry(NamedTuple):
    stacks: Stacks
    home: str  # the name under which its members are recorded
    kind: str  # "module", "attribute", "unlisted", "value", "callable", or "unknown" inside what is unlisted
    parameters: tuple[str, ...] = ()

    @property
    def is_module(self) -> bool:
        return self.kind in ("module", "attribute", "unlisted")


def is_recorded(name: str) -> bool:
    return name.partition(".")[0] in ROOTS


@cache
def stacks_with(name: str) -> Stacks:
    return _union(entries(name, every_stack()))


def stacks_that_import(module: str) -> Stacks:
    """`import a.b` needs more than that `a` has the attribute `b`."""
    found = entries(module, every_stack())
    return _union([each for each in found if each.kind in ("module", "unlisted", "unknown")])


@cache
def is_module(name: str, stacks: Stacks | None = None) -> bool:
    return any(each.is_module for each in entries(name, stacks or every_stack()))


@cache
def real_module(name: str) -> str:
    """Old modules of Keras passed on their own imports: `keras.layers.K` is `keras.backend`."""
    homes = {each.home if each.is_module else name for each in entries(name, every_stack())}
    return name if name in homes or not homes else min(homes, key=len)


@cache
def is_listed(name: str) -> bool:
    """True if some release is known to have the name."""
    return any(each.kind != "unknown" for each in entries(name, every_stack()))


def members(module: str, stacks: Stacks) -> set[str]:
    leaves = {
        leaf for each in entries(module, stacks) if each.is_module for leaf in recorded_members(each.home)
    }
    return {leaf for leaf in leaves if entries(f"{module}.{leaf}", stacks)}


def methods(owner: str, stacks: Stacks | None = None) -> set[str]:
    """Those of a class whose methods were recorded."""
    stacks = stacks or every_stack()
    leaves = {leaf for each in entries(owner, stacks) for leaf in recorded_members(each.home)}
    return {leaf for leaf in leaves if entries(f"{owner}.{leaf}", stacks)}


@cache
def signatures(name: str) -> list[tuple[Stacks, Signature]]:
    found = entries(name, every_stack())
    return [(each.stacks, _signature(each.parameters)) for each in found if each.kind == "callable"]


@cache
def signatures_in(name: str, stacks: Stacks) -> list[Signature]:
    return [signature for where, signature in signatures(name) if where & stacks]


@cache
def entries(name: str, stacks: Stacks) -> list[Entry]:
    parent, _, leaf = name.rpartition(".")
    holders = entries(parent, stacks) if parent else [Entry(stacks, "", "module")]
    merged: dict[tuple[str, str, tuple[str, ...]], Stacks] = {}
    for holder in holders:
        for each in _members(holder, leaf):
            merged[each[1:]] = merged.get(each[1:], 0) | each.stacks
    return [Entry(where, *rest) for rest, where in merged.items()]


def _members(holder: Entry, leaf: str) -> Iterator[Entry]:
    rows, home = recorded_members(holder.home).get(leaf), f"{holder.home}.{leaf}".lstrip(".")
    is_open = holder.kind not in ("module", "attribute") or leaf.startswith("_")
    if is_open and not (rows and holder.kind in ("unlisted", "callable")):
        yield Entry(holder.stacks, home, "unknown")
        return
    for libraries, recorded in rows or ():
        if not (stacks := holder.stacks & _stacks_holding(libraries)):
            continue
        if isinstance(recorded, list):
            yield Entry(stacks, home, "callable", tuple(recorded))
            continue
        kind, _, other = recorded.partition(" ")
        kind = "attribute" if kind == "module" and holder.kind == "attribute" else kind
        if not other:
            yield Entry(stacks, home, kind)
            continue
        linked = [each for each in entries(other, stacks) if each.kind in ("module", "attribute")]
        yield from (each._replace(kind=kind) for each in linked)
        if rest := stacks & ~_union(linked):
            yield Entry(rest, other, "unlisted")


def _union(found: list[Entry]) -> Stacks:
    stacks = 0
    for each in found:
        stacks |= each.stacks
    return stacks


def _signature(parameters: tuple[str, ...]) -> Signature:
    parts = [each.partition("=") for each in parameters]
    defaults = {name: default or None for name, _, default in parts if not name.startswith("*")}
    return Signature([name for name, _, _ in parts[: parameters.index("*")]], defaults, "**" in parameters)


@cache
def _stacks_holding(libraries: int) -> Stacks:
    return stacks_where(lambda stack: stack.libraries & libraries)
