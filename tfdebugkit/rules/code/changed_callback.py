"""A callback acts at other times than it did, or is given other things.

- `EarlyStopping(restore_best_weights=True)` restored only if it stopped early. Keras 3 always does.
- Up to Keras 2.0, `EarlyStopping` and `ReduceLROnPlateau` waited one epoch more than their `patience`.
- `ModelCheckpoint(period=n)` is gone, and its successor counts batches.
- A callback that monitors a metric of the program's own took lower for better, unless the name held "acc".
  Keras 3 raises, so `mode=` is written out.
- Before TensorFlow 2.2, `on_batch_end` was given the batch's own loss. It now gets the epoch's mean so far.
- The function of a `LearningRateScheduler` could return a tensor.
- `self.validation_data` held the arrays that `fit` was given, and `self.model` could be assigned.
- Before TensorFlow 2.2, `self.params` also held `samples`, `batch_size` and `metrics`.

`fix` restores each, most with a short helper, except those keys and the patience of `ReduceLROnPlateau`.
"""

import ast
import re
from collections.abc import Iterator

from tfdebugkit.edit.source.patch import operand
from tfdebugkit.programs.metric_keys import PLACE_OF_MONITOR, own_metrics
from tfdebugkit.programs.own_classes import is_inside
from tfdebugkit.programs.source import source_of
from tfdebugkit.programs.tree import (
    FUNCTIONS,
    Node,
    argument,
    enclosing,
    first_statement,
    keyword,
    last_name,
    text_in,
)
from tfdebugkit.rules.problem import Problem
from tfdebugkit.rules.program_case import DIFFERS, ProgramCase
from tfdebugkit.rules.shared.keras_calls import KerasCall, keras_calls

LOST_PARAMETERS = {
    "samples": "count in batches, with self.params['steps']",
    "batch_size": "count in batches, with self.params['steps']",
    "metrics": "take the keys of logs",
}


def check(case: ProgramCase) -> Iterator[Problem]:
    if not case.group.keras_root:
        return
    for found in case.once(keras_calls):
        if found.key in ("callbacks.EarlyStopping", "callbacks.ReduceLROnPlateau"):
            yield from _patience(case, found)
        if found.key.startswith("callbacks.") and case.has_keras_3:
            yield from _period(case, found)
            yield from _schedule(case, found)
            if case.date.is_old:
                yield from _restoring(case, found.call)
                yield from _mode(case, found)
    if case.has_keras_3:
        yield from _assigned_model(case)
    if case.date.is_old and not case.destination.is_graph and not case.may_be_current:
        yield from _validation_data(case)
        yield from _batch_logs(case)
        yield from _lost_parameters(case)


def _lost_parameters(case: ProgramCase) -> Iterator[Problem]:
    uses = [each for each in case.group.attributes("params") if is_inside(case.group, each, r"callbacks\..*")]
    if case.target_stack.tensorflow < (2, 2) or any(type(each.ctx) is ast.Store for each in uses):
        return
    for lookup in (each.parent for each in uses if last_name(each.value) == "self"):
        key = (
            text_in(lookup.slice) if type(lookup) is ast.Subscript and type(lookup.ctx) is ast.Load else None
        )
        if key in LOST_PARAMETERS:
            headline, so = f"a callback's params no longer hold {key!r}", "it raises KeyError"
            yield case.problem("error", headline, lookup, so, LOST_PARAMETERS[key])


def _is_wrapped(call: Node, helper: str) -> bool:
    return last_name(getattr(call.parent, "func", None)).startswith(helper)


def _patience(case: ProgramCase, found: KerasCall) -> Iterator[Problem]:
    given = argument(found.call, 2, "patience")
    if not given or source_of(given).endswith(" + 1"):
        return
    if case.meant(lambda stack: stack.keras < (2, 1), lambda stack: False):
        patch, headline = case.patch(given), f"{found.label} waited one epoch more than its patience"
        patch.replace(given, f"{operand(given)} + 1")
        if found.label == "EarlyStopping":
            yield case.problem("warning", headline, given, DIFFERS, "add 1", patch, is_dated=True)
        else:
            cure = "add 1 to match its first cut; later cuts then come one epoch later than they did"
            yield case.problem("warning", headline, given, DIFFERS, cure, is_dated=True)


def _period(case: ProgramCase, found: KerasCall) -> Iterator[Problem]:
    if given := keyword(found.call, "period"):
        patch, cure = case.patch(found.call), "leave it out"
        patch.drop(given)
        if case.group.values.constant(given.value) != 1 or type(given.value) is not ast.Constant:
            patch.wrap(found.call, f"{patch.helper('every_few_epochs')}(", f", {source_of(given.value)})")
            cure = "skip the epochs between"
        headline = f"{found.label} no longer takes period"
        yield case.problem("error", headline, given, "the call raises", cure, patch, argument="period")


def _schedule(case: ProgramCase, found: KerasCall) -> Iterator[Problem]:
    given = argument(found.call, 0, "schedule") if found.label == "LearningRateScheduler" else None
    for function in case.group.values.sources(given) if given else ():
        parts = list(ast.walk(function)) if type(function) in FUNCTIONS else []
        results = (
            [function.body]
            if type(function) is ast.Lambda
            else [e.value for e in parts if type(e) is ast.Return]
        )
        for result in filter(None, results):
            called = (case.group.names.dotted(e.func) for e in ast.walk(result) if type(e) is ast.Call)
            if any(name.startswith("tensorflow.") for name in called) and not source_of(result).startswith(
                "float("
            ):
                patch = case.patch(result)
                patch.wrap(result, "float(", ")")
                headline, so = "a schedule may not return a tensor", "fit raises ValueError"
                yield case.problem("error", headline, result, so, "make it a float", patch)


def _restoring(case: ProgramCase, call: Node) -> Iterator[Problem]:
    given = argument(call, None, "restore_best_weights")
    if given and case.group.values.constant(given) and not _is_wrapped(call, "restoring_only_if_stopped"):
        patch, headline = case.patch(call), "EarlyStopping restored the best weights only if it stopped early"
        patch.wrap(call, f"{patch.helper('restoring_only_if_stopped')}(", ")")
        so, cure = "it now restores them after the last epoch too", "restore only after a stop"
        yield case.problem("warning", headline, given, so, cure, patch, is_dated=True)


def _mode(case: ProgramCase, found: KerasCall) -> Iterator[Problem]:
    call = found.call
    monitor, given = (
        case.group.values.constant(argument(call, PLACE_OF_MONITOR.get(found.key), "monitor")),
        keyword(call, "mode"),
    )
    if not isinstance(monitor, str) or given and text_in(given.value) != "auto":
        return
    if monitor.removeprefix("val_") in {each.name for each in own_metrics(case.group)}:
        patch, mode = case.patch(call), "max" if re.search("acc|^fmeasure", monitor) else "min"
        patch.set_keyword(call, "mode", repr(mode))
        headline = f"Keras 3 does not guess which way {monitor} improves"
        so = f"Keras 2 took {mode!r}, and Keras 3 raises"
        yield case.problem("error", headline, call, so, f"write mode={mode!r}", patch)


def _is_in_callback(case: ProgramCase, node: Node) -> bool:
    owner = enclosing(node, ast.ClassDef)
    return bool(owner) and any(".callbacks." in case.group.library_class(base) for base in owner.bases)


def _of_callbacks(case: ProgramCase, name: str) -> list[Node]:
    """Each `self.name` in a callback."""
    own = (each for each in case.group.attributes(name) if last_name(each.value) == "self")
    return [each for each in own if _is_in_callback(case, each)]


def _assigned_model(case: ProgramCase) -> Iterator[Problem]:
    for node in _of_callbacks(case, "model"):
        if type(node.parent) is ast.Assign and node.parent.targets == [node]:
            patch = case.patch(node)
            is_in_setter = enclosing(node, ast.FunctionDef).name == "set_model"
            setter = f"{'super()' if is_in_setter else 'self'}.set_model"
            patch.replace(node.parent, f"{setter}({source_of(node.parent.value)})")
            headline, so = "a callback's model cannot be assigned", "it raises AttributeError"
            yield case.problem("error", headline, node, so, "call set_model", patch)


def _validation_data(case: ProgramCase) -> Iterator[Problem]:
    nodes = _of_callbacks(case, "validation_data")
    assigning = {enclosing(each, ast.ClassDef) for each in nodes if type(each.ctx) is ast.Store}
    if all(enclosing(each, ast.ClassDef) in assigning for each in nodes):
        return
    for call in case.group.method_calls("fit", "fit_generator"):
        callbacks = argument(call, 5 if call.func.attr == "fit" else 4, "callbacks")
        if not callbacks or source_of(callbacks).startswith("with_validation_data"):
            continue
        data = argument(call, None, "validation_data")
        headline, so = "fit no longer gives callbacks its validation_data", "self.validation_data is None"
        if data and not any(type(each) is ast.Call for each in ast.walk(data)):
            patch = case.patch(call)
            patch.wrap(callbacks, f"{patch.helper('with_validation_data')}(", f", {source_of(data)})")
            yield case.problem("error", headline, callbacks, so, "set it before fit", patch)
        elif data or keyword(call, "validation_split"):
            cure = "put the validation arrays in variables, give those as validation_data=, and run fix again"
            yield case.problem("error", headline, callbacks, so, cure)


def _batch_logs(case: ProgramCase) -> Iterator[Problem]:
    methods = case.group.values.methods
    for method in [*methods.get("on_batch_end", ()), *methods.get("on_train_batch_end", ())]:
        names, text = [each.arg for each in method.args.args], source_of(method)
        if len(names) != 3 or "logs_of_batch(" in text or not _is_in_callback(case, method):
            continue
        if not re.search(rf"\b{names[2]}(\[|\.get\(|\.items\()", text):
            continue
        was_own = case.meant(lambda stack: True, lambda stack: stack.tensorflow < (2, 2))
        headline, logs = f"{method.name} was given the figures of one batch", method.args.args[2]
        if was_own:
            first = first_statement(method)
            patch = case.patch(first)
            patch.before(first, f"{logs.arg} = {patch.helper('logs_of_batch')}({', '.join(names)})")
            so, cure = "it now gets the epoch's means so far", "take the differences"
            yield case.problem("warning", headline, logs, so, cure, patch, is_dated=True)
        elif was_own is None:
            yield case.undated(headline, logs, "before TensorFlow 2.2 it was", "it gets the epoch's means")
