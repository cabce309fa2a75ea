"""The values that Keras 3 refuses where a model is compiled, trained or run."""

import ast
from collections.abc import Iterator

from tfdebugkit.edit.source.patch import operand
from tfdebugkit.programs.scopes import scope_of
from tfdebugkit.programs.source import source_of
from tfdebugkit.programs.tree import (
    Node,
    argument,
    last_name,
    text_in,
)
from tfdebugkit.rules.code._layer_values import Found
from tfdebugkit.rules.program_case import ProgramCase
from tfdebugkit.rules.shared.keras_calls import KerasCall, keras_calls

LOSSES = {"kullback_leibler_divergence": "kl_divergence", "logcosh": "log_cosh", "huber_loss": "huber"}
LOSSES |= {"cosine_proximity": "cosine_similarity"}
LOST_METRICS = {
    **dict.fromkeys(
        ("cosine", "cosine_proximity"), "keras.metrics.CosineSimilarity(), whose sign may be the other"
    ),
    "fmeasure": "keras.metrics.F1Score(), which counts over the whole epoch",
}


def refused_by_models(case: ProgramCase) -> Iterator[Found]:
    yield from _listed_inputs(case)
    for each in case.once(keras_calls):
        if each.key.startswith("models.Sequential."):
            yield from (*_steps(case, each.call), *_lists(case, each), *_zipped(case, each.call))
            yield from (
                _named_labels(case, each.call) if each.label in ("fit", "evaluate", "train_on_batch") else ()
            )
            yield from _compiled(case, each.call) if each.label == "compile" else ()


def _steps(case: ProgramCase, call: Node) -> Iterator[Found]:
    for given in call.keywords:
        if given.arg in ("steps_per_epoch", "validation_steps", "steps"):
            sources = case.group.values.sources(given.value)
            is_quotient = [type(each) is ast.BinOp and type(each.op) is ast.Div for each in sources]
            is_rounded = [name in ("numpy.ceil", "numpy.floor") for name in case.group.makers(given.value)]
            if sources and all(a or b for a, b in zip(is_quotient, is_rounded, strict=True)):
                patch = case.patch(call)
                patch.wrap(given.value, f"{patch.name('math.ceil') if any(is_quotient) else 'int'}(", ")")
                yield given, f"{given.arg} must be an integer", "round it up", patch


def _lists(case: ProgramCase, found: KerasCall) -> Iterator[Found]:
    for given in found.call.args[: {"fit": 2, "evaluate": 2, "predict": 1}.get(found.label, 0)]:
        value = case.group.values.constant(given)
        is_list = isinstance(value, list) and bool(value)
        while isinstance(value, list) and value:
            value = value[0]
        if is_list and isinstance(value, int | float | str):
            patch, is_text = case.patch(given), isinstance(value, str)
            patch.wrap(given, f"{patch.name('tensorflow.constant' if is_text else 'numpy.array')}(", ")")
            what, cure = ("texts", "make it a tensor") if is_text else ("numbers", "make it an array")
            yield given, f"{found.label} takes no list of {what}", cure, patch
        elif found.label == "predict" and (batch := _listed_batch(case, given)):
            patch = case.patch(given)
            patch.replace(given, f"{patch.name('numpy.array')}({source_of(batch)})")
            yield given, "predict takes no list of numbers", "make it an array", patch


def _listed_batch(case: ProgramCase, given: Node) -> Node:
    """The batch in `[[a, b]]`. Standalone Keras took the outer list for that of the inputs."""
    rows = given.elts if type(given) is ast.List and case.date.is_old else []
    if (
        len(rows) != 1
        or type(rows[0]) is not ast.List
        or len(list(case.group.keras_calls(r"layers\.Input"))) > 1
    ):
        return None
    is_inner = len(rows[0].elts) == 1 or case.meant(lambda stack: True, lambda stack: False)
    return rows[0] if is_inner else given


def listed_labels(case: ProgramCase) -> Iterator[Found]:
    """Standalone Keras made an array of a list of labels, which neither of today's does."""
    if case.meant(lambda stack: True, lambda stack: stack.tensorflow < (2,)) is False:
        return
    group = case.group
    for call in group.method_calls("fit", "evaluate", "train_on_batch", "test_on_batch"):
        for labels in _labels_in(call):
            are_listed = all(map(_is_long_list, group.values.sources(labels) or [labels]))
            if are_listed and _has_one_output(case, call.func.value):
                patch = case.patch(labels)
                patch.wrap(labels, f"{patch.name('numpy.array')}(", ")")
                yield labels, f"{call.func.attr} takes no list of labels", "make it an array", patch


def _labels_in(call: Node) -> list[Node]:
    pair = getattr(argument(call, None, "validation_data"), "elts", [])
    return list(filter(None, (argument(call, 1, "y"), *pair[1:2])))


def is_for_one_name(labels: Node) -> bool:
    return type(labels) is ast.Dict and len(labels.keys) == 1 and bool(text_in(labels.keys[0]))


def _named_labels(case: ProgramCase, call: Node) -> Iterator[Found]:
    for labels in filter(is_for_one_name, _labels_in(call)) if case.date.is_old else ():
        built = (each for each in case.group.values.sources(call.func.value) if type(each) is ast.Call)
        has_names = any(type(argument(each, 1, "outputs")) is ast.Dict for each in built)
        if _has_one_output(case, call.func.value) and not has_names:
            patch = case.patch(labels)
            patch.replace(labels, source_of(labels.values[0]))
            yield (
                labels,
                "a model's only output is no longer given by its name",
                "give the labels alone",
                patch,
            )


def _is_long_list(node: Node) -> bool:
    match node:
        case ast.List(elts=[]) | ast.ListComp() | ast.BinOp(op=ast.Mult(), left=ast.List()):
            return True
        case ast.BinOp(op=ast.Add(), left=left):
            return _is_long_list(left)
    return last_name(getattr(node, "func", None)) in ("list", "tolist")


def _has_one_output(case: ProgramCase, model: Node) -> bool:
    makers = case.group.makers(model)
    is_built = (
        all(name.endswith(".Sequential") for name in makers)
        or len(makers) == 1
        and makers[0].endswith(".Model")
    )
    return bool(makers) and is_built and case.group.number_of_outputs(model) == 1


def _zipped(case: ProgramCase, call: Node) -> Iterator[Found]:
    for given in filter(None, (argument(call, 0, "x", "generator"), argument(call, None, "validation_data"))):
        sources = case.group.values.sources(given)
        if sources and all(type(each) is ast.Call and last_name(each.func) == "zip" for each in sources):
            patch = case.patch(given)
            patch.wrap(given, "(batch for batch in ", ")")
            yield given, "Keras 3 takes no zip for its batches", "put it in a generator", patch


def _compiled(case: ProgramCase, call: Node) -> Iterator[Found]:
    patch, metrics, loss = case.patch(call), argument(call, 2, "metrics"), argument(call, 1, "loss")
    outputs = case.group.number_of_outputs(call.func.value)
    names = metrics.elts if type(metrics) is ast.List else []
    is_one_object = type(metrics) is ast.Call and ".metrics." in case.group.library_class(metrics.func)
    if metrics and (text_in(metrics) or is_one_object):
        patch.wrap(metrics, "[", "]")
        yield metrics, "metrics must be a list", "put it in a list", patch
    elif (
        outputs != 1
        and names
        and all(map(text_in, names))
        and (case.date.is_old or outputs and len(names) != outputs)
    ):
        patch.wrap(metrics, "[", f"] * {outputs or f'len({operand(call.func.value)}.outputs)'}")
        yield metrics, "one list of metrics no longer serves every output", "give a list for each", patch
    for each in names:
        if (name := text_in(each)) in LOST_METRICS:
            yield each, f"no metric is named {name}", f"give {LOST_METRICS[name]}", None
    if loss and (old := text_in(loss)) in LOSSES:
        patch = case.patch(call)
        patch.retext(loss, old, LOSSES[old])
        # Up to Keras 2.0 this loss was also divided by the number of outputs.
        is_same = (
            old != "cosine_proximity" or case.meant(lambda e: e.keras < (2, 1), lambda e: False) is False
        )
        yield loss, f"no loss is named {old}", f"write {LOSSES[old]!r}", patch if is_same else None


def _listed_inputs(case: ProgramCase) -> Iterator[Found]:
    if not case.date.is_old or not case.group.method_calls("fit", "fit_generator"):
        return
    returns = (
        each for each in case.group.nodes(ast.Return) if getattr(scope_of(each), "name", "") == "__getitem__"
    )
    for node in (*case.group.nodes(ast.Yield), *returns):
        batch = node.value
        if type(batch) in (ast.Tuple, ast.List) and len(batch.elts) in (2, 3):
            for part in (batch, *batch.elts):
                if (
                    type(part) is ast.List
                    and part.elts
                    and (part is not batch or type(batch.elts[0]) is ast.List)
                ):
                    patch = case.patch(part)
                    patch.replace(part, f"({source_of(part)[1:-1]}{',' if len(part.elts) == 1 else ''})")
                    yield part, "a generator's batch may not hold a list", "give a tuple", patch
