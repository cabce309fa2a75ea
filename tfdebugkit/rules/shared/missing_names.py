"""How `check` and `explain` speak of a name that a release lacks."""

import re

from tfdebugkit.targets.names.record import is_listed, is_recorded, stacks_with
from tfdebugkit.targets.names.stacks import Stacks, each_of, legacy_stack, spelled
from tfdebugkit.targets.names.successors import BROKEN_ON_KERAS_3

LABELS = {"keras": "Keras", "tensorflow": "TensorFlow"}


def shown(name: str) -> str:
    """As programs usually write it."""
    return re.sub(r"^numpy\.", "np.", re.sub(r"^tensorflow\.(compat\.v1\.(?=contrib))?", "tf.", name))


def last_release(name: str, target: Stacks) -> str:
    """A sentence on which releases have the name, or "" for one of another library."""
    if not is_recorded(name):
        return ""
    if BROKEN_ON_KERAS_3.match(name):
        return "it still imports, and does not work with Keras 3"
    if stacks_with(name) & target and not is_listed(name):
        return "it was a private name"
    package = "keras" if name.startswith("keras") else "tensorflow"
    releases = [getattr(stack, package) for stack in each_of(stacks_with(name) & ~legacy_stack())]
    if not releases:
        return "no recorded release has this name"
    wanted = next(each_of(target))
    if name.startswith("tensorflow.keras") and all(
        e.has_keras_3 for e in each_of(stacks_with(name) & ~legacy_stack())
    ):
        package = "keras"
        releases = [stack.keras for stack in each_of(stacks_with(name) & ~legacy_stack())]
    if min(releases) > getattr(wanted, package):
        return f"the first release with it is {LABELS[package]} {spelled(min(releases))}"
    return f"the last recorded release with it is {LABELS[package]} {spelled(max(releases))}"
