"""The record of names agrees with the installed releases, and each row of the tables with the record."""

import functools
import importlib
import re

import pytest

from tfdebugkit.engine.project.cases import target_stack
from tfdebugkit.options import Options
from tfdebugkit.targets.names import keywords, moves
from tfdebugkit.targets.names.pages import recorded_members
from tfdebugkit.targets.names.record import entries, signatures, signatures_in, stacks_with
from tfdebugkit.targets.names.stacks import every_stack, legacy_stack, newest_stack
from tfdebugkit.targets.names.successors import exists, successor


def resolves(name):
    root, *rest = name.split(".")
    try:
        functools.reduce(getattr, rest, importlib.import_module(root))
    except (AttributeError, ImportError):
        return False
    return True


def members_of(module):
    return [f"{module}.{name}" for name in recorded_members(module)]


@pytest.mark.parametrize(
    "module",
    [
        "tensorflow",
        "tensorflow.compat.v1",
        "tensorflow.compat.v1.layers",
        "tensorflow.keras.backend",
        "keras.layers",
    ],
)
def test_the_record_agrees_with_the_installed_release(module):
    stack = target_stack(Options())
    names = [
        name
        for name in members_of(module)
        if not any(each.is_module for each in entries(name, every_stack()))
    ]
    assert len(names) > 20
    assert [
        name
        for name in names
        if not name.rpartition(".")[2].startswith("_") and exists(name, stack) != resolves(name)
    ] == []


def test_each_renamed_name_of_keras_is_there_today():
    for section, names in moves.KERAS_RENAMED.items():
        for old, new in names.items():
            found = successor(f"keras.{section}.{old}", newest_stack()) or f"keras.{section}.{old}"
            assert found.endswith((old, new.lstrip("/"))) and exists(found, newest_stack()), old


def test_each_new_home_in_tensorflow_is_there_today():
    for old, homes in moves.TENSORFLOW_MOVES.items():
        assert not exists(f"tensorflow.{old}", newest_stack()) or old.startswith("python"), old
        for home in homes:
            assert stacks_with(re.sub("^v1", "tensorflow.compat.v1", home)) & legacy_stack(), home


@pytest.mark.newest
def test_each_move_in_numpy_is_real():
    for old, (new, _) in moves.OTHER_MOVES.items():
        if old.startswith("numpy"):
            assert not resolves(old) and (
                resolves(new) if "." in new or new == "math" else resolves(f"builtins.{new}")
            )


def test_each_new_keyword_of_tensorflow_is_taken_today_and_no_old_one():
    for function, renamed in keywords.RENAMED_IN_TENSORFLOW.items():
        (taken,) = signatures_in(f"tensorflow.compat.v1.{function}", newest_stack())
        assert set(renamed.values()) <= set(taken.defaults) and set(renamed).isdisjoint(taken.defaults)


def test_each_new_keyword_is_taken_today():
    names = [
        name
        for part in "layers regularizers constraints callbacks utils".split()
        for name in members_of(f"keras.{part}")
    ]
    names += [*members_of("keras.models.Sequential"), "tensorflow.keras.preprocessing.text.Tokenizer"]
    taken = {
        each
        for name in names
        for where, found in signatures(name)
        if where & newest_stack()
        for each in found.defaults
    }
    assert {new for each in keywords.RENAMED.values() for new in each} - taken == set()
