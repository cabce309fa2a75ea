"""A layer, a metric, a loss, a schedule or an initializer of the program's own is written for Keras 2.

| Written | Now |
|---|---|
| `input_shape.as_list()`, `input_shape.rank` in `build` | `list(input_shape)`, `len(input_shape)` |
| `def call(self, x, training)` | `training=None`, since Keras 3 does not always pass it |
| a metric's `def reset_states`, which is no longer called | `def reset_state` |
| a schedule's `step`, which was a float | a cast, since it is now an integer |
| an initializer `def init(shape)` | `def init(shape, dtype=None)` |
| `Reduction.AUTO` | `'sum_over_batch_size'`, which it meant |
| `layer._name = ...`, which no longer renames it | `layer.name = ...` |
"""

import ast
from collections.abc import Iterator

from tfdebugkit.programs.keras_tensors import KerasTensors
from tfdebugkit.programs.own_classes import LAYER, classes_of, has_method, own_methods
from tfdebugkit.programs.source import source_of
from tfdebugkit.programs.tree import FUNCTIONS, Node, argument, call_of, chunk_of, first_statement, last_name
from tfdebugkit.rules.problem import Problem
from tfdebugkit.rules.program_case import DIFFERS, ProgramCase

FILLED_IN = ("training", "mask")
OF_SHAPES = {"as_list": "list", "rank": "len", "ndims": "len"}


def check(case: ProgramCase) -> Iterator[Problem]:
    if not case.has_keras_3 or not case.group.keras_root:
        return
    yield from _shapes(case)
    yield from _reductions(case)
    for method in own_methods(case.group, LAYER, "call"):
        yield from _required_flags(case, method)
    if not case.date.is_old:
        return
    yield from _renamed_layers(case)
    yield from _initializers(case)
    for method in own_methods(case.group, r"metrics\..*", "reset_states"):
        yield from _reset(case, method)
    for method in own_methods(case.group, r"optimizers\..*LearningRateSchedule", "__call__"):
        yield from _step(case, method)


def _shapes(case: ProgramCase) -> Iterator[Problem]:
    shapes = {each for method in own_methods(case.group, LAYER, "build") for each in method.args.args[1:2]}
    for node in case.group.attributes(*OF_SHAPES) if shapes else ():
        owner = node.value.value if type(node.value) is ast.Subscript else node.value
        whole = call_of(node) if node.attr == "as_list" else node
        if whole and shapes.issuperset(case.group.names.origins(owner)):
            patch = case.patch(node)
            patch.replace(whole, new := f"{patch.name(OF_SHAPES[node.attr])}({source_of(node.value)})")
            headline = f"the shape that build is given has no {node.attr}"
            yield case.problem("error", headline, node, "it is a tuple", f"write {new}", patch)


def _required_flags(case: ProgramCase, method: Node) -> Iterator[Problem]:
    required = method.args.args[2 : len(method.args.args) - len(method.args.defaults)]
    flags = [each for each in required if each.arg in FILLED_IN]
    calls = _calls_without(case, method, flags[0]) if flags else []
    if calls and (case.date.is_old or any(map(KerasTensors(case.group).operands, calls))):
        patch = case.patch(method)
        for each in required[required.index(flags[0]) :]:
            patch.wrap(each, "", " = None" if each.annotation else "=None")
        headline, cure = (
            f"call needs {flags[0].arg}, which Keras 3 may not pass",
            f"write {flags[0].arg}=None",
        )
        yield case.problem("error", headline, flags[0], "it raises TypeError", cure, patch)


def _calls_without(case: ProgramCase, method: Node, flag: Node) -> list[Node]:
    """The calls of a class's instances that leave a parameter to Keras, as a Sequential or `fit` does."""
    group, place = case.group, method.args.args.index(flag) - 1
    made = [call for call in group.nodes(ast.Call) if last_name(call.func) == method.parent.name]
    calls = [call for call in group.nodes(ast.Call) if method.parent in classes_of(group, call.func)]
    return [call for call in calls if not argument(call, place, flag.arg)] if calls else made


def _reset(case: ProgramCase, method: Node) -> Iterator[Problem]:
    if not has_method(method.parent, "reset_state"):
        patch, chunk = case.patch(method), chunk_of(method)
        start = chunk.text.index(method.name, chunk.start(method))
        patch.splice(chunk, start, start + len(method.name), "reset_state")
        headline = "Keras no longer calls a metric's reset_states"
        yield case.problem("warning", headline, method.args.args[0], DIFFERS, "name it reset_state", patch)


def _step(case: ProgramCase, method: Node) -> Iterator[Problem]:
    was_float = case.date.verdict(lambda stack: stack.tensorflow < (2, 11)) is not False
    for step in method.args.args[1:2] if was_float else ():
        if f"cast({step.arg}" not in source_of(method):
            patch = case.patch(first := first_statement(method))
            patch.before(first, f"{step.arg} = {patch.keras('ops.cast')}({step.arg}, 'float32')")
            headline, so = "a schedule's step was a float", "it is an integer, which ops such as rsqrt refuse"
            yield case.problem("warning", headline, step, so, "cast it to float32", patch, is_dated=True)


def _reductions(case: ProgramCase) -> Iterator[Problem]:
    for node in case.group.attributes("AUTO"):
        if case.group.names.dotted(node).endswith(".Reduction.AUTO"):
            patch = case.patch(node)
            patch.replace(node, "'sum_over_batch_size'")
            headline, cure = "a loss no longer takes Reduction.AUTO", "write 'sum_over_batch_size'"
            yield case.problem("error", headline, node, "it raises ValueError", cure, patch)


def _initializers(case: ProgramCase) -> Iterator[Problem]:
    given = (
        each.value
        for _, use in case.group.keras_calls(r"layers\..*")
        for each in use.call.keywords
        if (each.arg or "").endswith("initializer")
    )
    for function in dict.fromkeys(source for each in given for source in case.group.values.sources(each)):
        parameters = function.args if type(function) in FUNCTIONS else None
        if (
            parameters
            and parameters.args
            and not parameters.kwarg
            and "dtype" not in (e.arg for e in parameters.args)
        ):
            patch = case.patch(function)
            patch.wrap((parameters.defaults or parameters.args)[-1], "", ", dtype=None")
            headline = "Keras 3 gives an initializer a dtype"
            yield case.problem(
                "error", headline, parameters.args[0], "it raises TypeError", "add dtype=None", patch
            )


def _renamed_layers(case: ProgramCase) -> Iterator[Problem]:
    for node in case.group.attributes("_name"):
        if type(node.ctx) is ast.Store and (
            case.group.is_layer_of_model(node.value) or case.group.is_model(node.value)
        ):
            patch = case.patch(node)
            patch.rename(node, "name")
            headline = "setting _name no longer renames a layer"
            yield case.problem(
                "warning", headline, node, "it keeps its name", "set name", patch, is_dated=True
            )
