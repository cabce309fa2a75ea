"""The classes that programs derive from Keras's: their own layers, models, metrics and the like."""

import ast
import re
from collections.abc import Iterator

from tfdebugkit.programs.groups import Group
from tfdebugkit.programs.tree import Node, enclosing
from tfdebugkit.targets.names.successors import keras_name

LAYER = r"layers\..*|models\.(Model|Sequential)"
LATER_STEPS = ("_resource_apply_dense", "update_step")


def derives_from(group: Group, owner: Node, pattern: str) -> bool:
    """The pattern is matched against the key of the Keras class, such as "layers.Layer"."""
    bases = (keras_name(group.library_class(base)) for base in owner.bases) if owner else ()
    return any(base and re.fullmatch(pattern, base.key) for base in bases)


def is_inside(group: Group, node: Node, pattern: str) -> bool:
    return derives_from(group, enclosing(node, ast.ClassDef), pattern)


def own_methods(group: Group, pattern: str, *names: str) -> Iterator[Node]:
    for name in names:
        yield from (each for each in group.values.methods.get(name, ()) if is_inside(group, each, pattern))


def has_method(owner: Node, name: str) -> bool:
    return any(getattr(each, "name", "") == name for each in owner.body)


def graph_steps(group: Group) -> Iterator[Node]:
    """Each `get_updates` that is an optimizer's only way to take a step."""
    for method in group.values.methods.get("get_updates", ()):
        owner = enclosing(method, ast.ClassDef)
        is_optimizer = any("keras.optimizers." in group.library_class(base) for base in owner.bases)
        if is_optimizer and not any(has_method(owner, name) for name in LATER_STEPS):
            yield method


def classes_of(group: Group, value: Node) -> list[Node]:
    """The programs' own classes of which a value may be an instance."""
    calls = (each for each in group.values.sources(value) if type(each) is ast.Call)
    return [each for call in calls for each in group.names.origins(call.func) if type(each) is ast.ClassDef]
