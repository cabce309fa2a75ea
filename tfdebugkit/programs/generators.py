"""The generators and iterators that programs write to feed a model."""

import ast
from typing import NamedTuple

from tfdebugkit.programs.groups import Group
from tfdebugkit.programs.names import is_none
from tfdebugkit.programs.own_classes import classes_of, has_method
from tfdebugkit.programs.scopes import scope_of
from tfdebugkit.programs.tree import Node, last_name

# The short helpers that the kit puts around batches.
HELPERS = ("as_batches", "repeating")


class Batches(NamedTuple):
    yielded: list[Node]  # the expressions that give a batch, as far as they are known
    is_object: bool  # it has `__next__`, and is no generator


def batches_of(group: Group, value: Node) -> Batches | None:
    """None unless every source of the value is a generator or an iterator of the programs' own."""
    if last_name(getattr(value, "func", None)).startswith(HELPERS):
        return None
    found = [_of_source(group, each) for each in group.values.sources(value) if not is_none(each)]
    known = [each for each in found if each]
    if not found or len(known) < len(found):
        return None
    return Batches([node for each in known for node in each.yielded], any(each.is_object for each in known))


def _of_source(group: Group, source: Node) -> Batches | None:
    if type(source) is ast.GeneratorExp:
        return Batches([], False)
    if type(source) is not ast.Call:
        return None
    if last_name(source.func) == "zip":
        return Batches([], False)
    if owners := classes_of(group, source):
        is_iterator = all(has_method(e, "__next__") and not has_method(e, "__getitem__") for e in owners)
        return Batches([], True) if is_iterator else None
    functions = group.values.functions_called(source)
    yields = [each for each in group.nodes(ast.Yield) if each.value and scope_of(each) in functions]
    # A decorator such as `threadsafe_generator` makes an object of it.
    is_decorated = any(
        last_name(e) not in ("staticmethod", "classmethod") for f in functions for e in f.decorator_list
    )
    yielded = [source for each in yields for source in group.values.sources(each.value)]
    return Batches(yielded, is_decorated) if yields else None
