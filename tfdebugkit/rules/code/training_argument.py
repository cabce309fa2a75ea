"""A layer or a model is given `training`, or a constant, by position.

Keras 3 takes only tensors by position, and raises "Only input tensors may be passed as positional arguments".
`fix` names that argument and those after it, as the class's `call` names them.
"""

import ast
import re
from collections.abc import Iterator

from tfdebugkit.programs.tree import Node, enclosing, last_name
from tfdebugkit.rules.problem import Problem
from tfdebugkit.rules.program_case import ProgramCase

TAKES_TRAINING = re.compile(r"models\.Sequential|layers\.(\w*Dropout\w*|BatchNormalization)")


def check(case: ProgramCase) -> Iterator[Problem]:
    if not case.has_keras_3 or not case.group.keras_root or not _may_pass_flags(case):
        return
    for call in case.group.nodes(ast.Call):
        places = [place for place, each in enumerate(call.args) if place and _is_flag(case, each)]
        if not places or any(type(each) is ast.Starred for each in call.args):
            continue
        signatures = {_parameters(case, each) for each in _objects(case, call.func)}
        names = signatures.pop()[: len(call.args)] if len(signatures) == 1 else ()
        if len(names) == len(call.args):
            patch, first = case.patch(call), places[0]
            for given, name in zip(call.args[first:], names[first:], strict=True):
                patch.name_argument(given, name)
            headline, so = f"{names[first]} is given to a layer by position", "Keras 3 raises ValueError"
            yield case.problem("error", headline, call.args[first], so, f"write {names[first]}=", patch)


def _may_pass_flags(case: ProgramCase) -> bool:
    return "call" in case.group.values.methods or case.date.is_old and case.group.mentions("GradientTape")


def _is_flag(case: ProgramCase, node: Node) -> bool:
    """Keras 3 fills in a mask that is None by its keyword, and so gives it twice."""
    if case.date.is_old and "mask" in last_name(node):
        return True
    return "training" in last_name(node) or type(node) is ast.Constant and node.value is not None


def _objects(case: ProgramCase, function: Node) -> list[Node]:
    """What is called, also if it is taken from a list that a comprehension made."""
    sources = case.group.values.sources
    if type(function) is ast.Subscript:
        return [getattr(each, "elt", each) for each in sources(function.value)]
    return sources(function)


def _parameters(case: ProgramCase, maker: Node) -> tuple[str, ...]:
    """Those of `call` after self, if the expression makes a layer that refuses a flag by position."""
    if type(maker) is ast.Call and TAKES_TRAINING.fullmatch(case.group.keras_key(maker.func)):
        return "inputs", "training"
    if type(maker) is ast.Call and "keras" in case.group.library_class(maker.func):
        classes = case.group.names.origins(maker.func)
        for method in case.group.values.methods.get("call", ()):
            if classes == [enclosing(method, ast.ClassDef)]:
                return tuple(each.arg for each in method.args.args[1:])
    return ()
