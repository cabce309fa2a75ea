"""The labels that the program's own metrics and losses are given."""

import ast
import re
from collections.abc import Iterator

from tfdebugkit.programs.metric_keys import own_metrics
from tfdebugkit.programs.opened_files import custom_objects
from tfdebugkit.programs.own_classes import classes_of, own_methods
from tfdebugkit.programs.source import source_of
from tfdebugkit.programs.tree import Node, argument, chunk_of, first_statement
from tfdebugkit.rules.problem import Problem
from tfdebugkit.rules.program_case import ProgramCase

AXIS_COMMENT = "# Keras 2 gave the labels a last axis."
LABELS = re.compile(r".*(true|label|target).*|[ty]")


def label_axes(case: ProgramCase) -> Iterator[Problem]:
    for function in dict.fromkeys([*own_metrics(case.group), *_loaded_functions(case)]):
        yield from _labels(case, function, function.args.args)
    for method in _compiled_methods(case):
        yield from _labels(case, method, method.args.args[1:])


def _loaded_functions(case: ProgramCase) -> Iterator[Node]:
    for _, use in case.group.keras_calls(r"(models|saving)\.load_model"):
        for given in custom_objects(case.group, use.call).values():
            for each in case.group.values.sources(given):
                names = (
                    [parameter.arg for parameter in each.args.args] if type(each) is ast.FunctionDef else []
                )
                if len(names) > 1 and LABELS.fullmatch(names[0]):
                    yield each


def _compiled_methods(case: ProgramCase) -> list[Node]:
    group = case.group
    methods = [
        *own_methods(group, r"metrics\.Metric", "update_state"),
        *own_methods(group, r"losses\.Loss", "call"),
    ]
    calls = group.method_calls("compile") if methods else []
    given = (argument(call, *where) for call in calls for where in ((1, "loss"), (2, "metrics")))
    sources = (source for each in filter(None, given) for source in group.values.sources(each))
    parts = (part for source in sources for part in getattr(source, "elts", [source]))
    compiled = {owner for part in parts if isinstance(part, ast.AST) for owner in classes_of(group, part)}
    # The kit's own wrapper hands the labels on to a loss of Keras.
    return [each for each in methods if each.parent in compiled and each.parent.name != "OnProbabilities"]


def _labels(case: ProgramCase, function: Node, parameters: list[Node]) -> Iterator[Problem]:
    if len(parameters) < 2 or AXIS_COMMENT in source_of(function):
        return
    first, labels, outputs = first_statement(function), parameters[0].arg, parameters[1].arg
    patch, chunk = case.patch(first), chunk_of(first)
    between, start = patch.separator(first), chunk.start(first)
    is_on_one_line = not between.startswith("\n")
    if is_on_one_line and first is not function.body[0]:
        return
    between = patch.separator(function) if is_on_one_line else between
    indent = "\t" if between.endswith("\t") else "    "
    between += indent if is_on_one_line else ""
    lines = [
        f"if len({labels}.shape) == 1 < len({outputs}.shape):  {AXIS_COMMENT}",
        f"{indent}{labels} = {labels}[:, None]",
        f"{labels} = {patch.keras('ops.cast')}({labels}, {outputs}.dtype)",
    ]
    if is_on_one_line:
        colon = chunk.text.rindex(":", 0, start)
        patch.splice(chunk, colon + 1, start, between.join(["", *lines, ""]))
    else:
        patch.before(first, between.join(lines))
    headline, so = "a metric's labels had a last axis", "labels of shape (n,) now broadcast against (n, 1)"
    yield case.problem("warning", headline, parameters[0], so, "give them that axis", patch, is_dated=True)
