"""Rename, drop and join the variables of a draft."""

from collections.abc import Collection, Mapping
from dataclasses import replace

from tfdebugkit.formats.model import Model
from tfdebugkit.formats.weights import Weights, gather


def renamed(weights: Weights, renames: Mapping[str, str], drops: Collection[str] = ()) -> Weights:
    return gather((renames.get(name, name), weights, name) for name in weights.variables if name not in drops)


def rename_variables(draft: Model, renames: Mapping[str, str], drops: Collection[str] = ()) -> None:
    assert draft.weights is not None
    draft.weights = renamed(draft.weights, renames, drops)


def join_parts(draft: Model) -> None:
    assert draft.unfinished_save is not None
    parts = draft.unfinished_save.sound_parts
    draft.weights = gather((name, part, name) for part in parts for name in part.variables)
    draft.location, draft.unfinished_save = replace(draft.location, unfinished=()), None
