"""The function of a `Lambda` reads a variable that the program changes afterwards, as in a loop.

In a graph, Keras called the function once, where the layer was made: `Lambda(lambda x: x[:, t])` kept that
round's `t`. It is now called when the model runs, and every such layer sees the last value. `fix` writes
`lambda x, t=t:`. A function that reads the layer's input by its outer name gets its own argument.
"""

import ast
from collections.abc import Iterator

from tfdebugkit.programs.scopes import COMPREHENSIONS, scope_of
from tfdebugkit.programs.source import program_of
from tfdebugkit.programs.tree import Node, ancestors, argument, call_of, parent_of, position
from tfdebugkit.rules.problem import Problem
from tfdebugkit.rules.program_case import ProgramCase

LOOPS = (ast.For, ast.While, *COMPREHENSIONS)


def check(case: ProgramCase) -> Iterator[Problem]:
    if case.destination.is_graph or case.target_stack.tensorflow < (2,):
        return
    given = (argument(use.call, 0, "function") for _, use in case.group.keras_calls(r"layers\.Lambda"))
    sources = (source for each in filter(None, given) for source in case.group.names.origins(each))
    for function in dict.fromkeys(each for each in sources if type(each) in (ast.Lambda, ast.FunctionDef)):
        if reads := _reads_of_input(function):
            patch, parameter = case.patch(function), function.args.args[0].arg
            for each in reads:
                patch.replace(each, parameter)
            headline, so = (
                f"this Lambda reads {reads[0].id}, and not its argument",
                "it fails outside a graph",
            )
            yield case.problem("error", headline, reads[0], so, f"write {parameter}", patch)
            continue
        was_once = case.meant(lambda stack: True, lambda stack: stack.tensorflow < (2,))
        parameters = function.args
        if was_once is False or not parameters.args or not (names := _changing(case, function)):
            continue
        headline, now = f"this Lambda kept the {names[0]} of its making", f"it sees the last {names[0]}"
        if was_once:
            patch, bound = case.patch(function), ", ".join(f"{name}={name}" for name in names)
            patch.wrap((parameters.defaults or parameters.args)[-1], "", f", {bound}")
            yield case.problem(
                "warning", headline, parameters.args[0], now, f"add {bound}", patch, is_dated=True
            )
        else:
            yield case.undated(
                headline, parameters.args[0], "in standalone Keras and TensorFlow 1 it did", now
            )


def _reads_of_input(function: Node) -> list[Node]:
    """Each `X` in `Lambda(lambda x: X[:, 0])(X)`."""
    applied = call_of(parent_of(function)) if type(function) is ast.Lambda and function.args.args else None
    if not applied or len(applied.args) != 1 or type(applied.args[0]) is not ast.Name:
        return []
    names = [each for each in ast.walk(function.body) if type(each) is ast.Name]
    is_own = {each.arg for each in function.args.args} & {applied.args[0].id}
    is_used = any(each.id == function.args.args[0].arg for each in names)
    return [] if is_own or is_used else [each for each in names if each.id == applied.args[0].id]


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

    body = function.body if type(function) is ast.FunctionDef else [function.body]
    parts = (each for statement in body for each in ast.walk(statement))
    return sorted({each.id for each in parts if type(each) is ast.Name and changes(each)})
