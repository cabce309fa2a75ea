"""The function of a `Lambda` reads a variable that the program changes afterwards, as in a loop.

In a graph, Keras called the function once, where the layer was made: `Lambda(lambda x: x[:, t])` kept that
round's `t`. It is now called when the model runs, and every such layer sees the last value. `fix` writes
`lambda x, t=t:`.
"""

import ast
from collections.abc import Iterator

from tfdebugkit.edit.source.destination import lambdas_in_layers
from tfdebugkit.programs.scopes import COMPREHENSIONS, scope_of
from tfdebugkit.programs.source import program_of
from tfdebugkit.programs.tree import Node, ancestors, position
from tfdebugkit.rules.problem import Problem
from tfdebugkit.rules.program_case import ProgramCase

LOOPS = (ast.For, ast.While, *COMPREHENSIONS)


def check(case: ProgramCase) -> Iterator[Problem]:
    if case.destination.is_graph or case.target_stack.tensorflow < (2,):
        return
    for function in lambdas_in_layers(case.group):
        was_once = case.meant(lambda stack: True, lambda stack: stack.tensorflow < (2,))
        parameters = function.args
        if was_once is False or not parameters.args or not (names := _changing(case, function)):
            continue
        headline, now = f"this Lambda kept the {names[0]} of its making", f"it sees the last {names[0]}"
        if was_once:
            patch, bound = case.patch(function), ", ".join(f"{name}={name}" for name in names)
            patch.wrap((parameters.defaults or parameters.args)[-1], "", f", {bound}")
            yield case.problem("warning", headline, function, now, f"add {bound}", patch, is_dated=True)
        else:
            yield case.undated(headline, function, "in standalone Keras and TensorFlow 1 it did", now)


def _changing(case: ProgramCase, function: Node) -> list[str]:
    scopes, around = case.group.names.scopes(program_of(function)), list(ancestors(function))
    loops = {each for each in around if isinstance(each, LOOPS)}

    def changes(read: Node) -> bool:
        first = next(iter(scopes.bindings(read.id, read)), None)
        if first is None or function in ancestors(first):
            return False
        scope = scope_of(first)
        binders = [each for each in scopes.binders[read.id] if scope_of(each) is scope]
        if not any(position(each) < position(function) for each in binders) and scope not in loops:
            return False
        is_near = scope in loops or scope is scope_of(function)
        return any(
            type(each) is ast.Name
            and (not loops.isdisjoint(ancestors(each)) or is_near and position(each) > position(function))
            for each in binders
        )

    return sorted({each.id for each in ast.walk(function.body) if type(each) is ast.Name and changes(each)})
