"""The places where a program reads a metric by its name."""

import ast
import re
from collections.abc import Iterator

from tfdebugkit.programs.groups import Group
from tfdebugkit.programs.tree import Node, argument, call_of, last_name, text_in

# Until Keras 2.3 and TensorFlow 2, a metric that was asked for by the first name was reported by the second.
REPORTED_AS = {
    "accuracy": "acc",
    "mae": "mean_absolute_error",
    "mse": "mean_squared_error",
    "mape": "mean_absolute_percentage_error",
    "msle": "mean_squared_logarithmic_error",
}
PLACE_OF_MONITOR = {
    "callbacks.EarlyStopping": 0,
    "callbacks.ReduceLROnPlateau": 0,
    "callbacks.ModelCheckpoint": 1,
}


def keys_read(group: Group) -> Iterator[tuple[str, Node]]:
    for key, use in group.keras_calls(r"callbacks\.\w+"):
        if monitor := argument(use.call, PLACE_OF_MONITOR.get(key), "monitor"):
            yield from ((text, monitor) for text in group.values.texts(monitor))
    for _, use in group.keras_calls(r"callbacks\.ModelCheckpoint"):
        for part in group.values.sources(path) if (path := argument(use.call, 0, "filepath")) else ():
            texts = filter(None, map(text_in, ast.walk(part))) if isinstance(part, ast.AST) else ()
            yield from ((field, path) for text in texts for field in re.findall(r"\{(\w+)", text))
    lookups = [(each.value, each.slice) for each in group.nodes(ast.Subscript) if type(each.ctx) is ast.Load]
    gets = filter(None, map(call_of, group.attributes("get")))
    for table, key in lookups + [(call.func.value, call.args[0]) for call in gets if call.args]:
        is_passed = type(key) is ast.Name and last_name(table) == "history"
        for text in group.values.texts(key) if is_passed else [text_in(key) or ""]:
            if text.endswith((*REPORTED_AS, *REPORTED_AS.values(), "lr")) and _is_history(group, table):
                yield text, key


def _is_history(group: Group, table: Node) -> bool:
    if last_name(table) == "logs":
        return True
    sources = [each for each in group.values.sources(table) if isinstance(each, ast.AST)]
    if last_name(table) == "history":  # A callback may keep one of its own, under keys of its own.
        return not all(type(each) is ast.Dict for each in sources)
    return any(last_name(part) == "history" for each in sources for part in ast.walk(each))


def metrics_asked_for(group: Group) -> Iterator[Node]:
    """The string literals in each `compile(metrics=...)`."""
    for call in group.method_calls("compile"):
        for source in group.values.sources(metrics) if (metrics := argument(call, 2, "metrics")) else ():
            parts = source.values if type(source) is ast.Dict else [source]
            for part in parts:
                yield from filter(text_in, getattr(part, "elts", [part]))


def renamed_metrics(group: Group) -> Iterator[tuple[Node, Node]]:
    """Each metric that is read only under its old name: where it is asked for, and where it is read."""
    asked = list(metrics_asked_for(group))
    if not any(each.value in REPORTED_AS for each in asked):
        return
    read = list(keys_read(group))

    def reader_of(name: str) -> Node:
        return next(
            (node for key, node in read if re.fullmatch(rf"(\w+_)?(?<!ical_)(?<!binary_){name}", key)), None
        )

    for each in asked:
        old = REPORTED_AS.get(each.value)
        if (
            old
            and old not in map(text_in, asked)
            and not reader_of(each.value)
            and (reader := reader_of(old))
        ):
            yield each, reader


def own_metrics(group: Group) -> list[Node]:
    """The project's functions that are compiled as metrics."""
    sources = group.values.sources
    given = group.given_to_compile(2, "metrics")
    listed = (metric for each in given for source in sources(each) for metric in getattr(source, "elts", ()))
    found = dict.fromkeys(source for metric in listed for source in sources(metric))
    return [each for each in found if type(each) is ast.FunctionDef and len(each.args.args) >= 2]
