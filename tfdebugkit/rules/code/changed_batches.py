"""A generator of the program's own is read differently by Keras 3, or refused.

- For validation it gives its first two batches again in each epoch, and skips others.
- It may not stand beside `class_weight`, and may not be an object with `__next__`.
- It may not name the only output of a model, and its length is not given in examples.
- Its batches must be tuples, also for `predict`, and no size may vary that the first two have in common.

Where one of these applies, `fix` wraps the generator in a short helper that makes a `tf.data.Dataset` of it.
"""

import ast
from collections.abc import Iterator

from tfdebugkit.edit.source.patch import Patch
from tfdebugkit.programs.generators import batches_of
from tfdebugkit.programs.source import source_of
from tfdebugkit.programs.tree import Node, argument, keyword, last_name
from tfdebugkit.report import Severity
from tfdebugkit.rules.code._training_values import is_for_one_name
from tfdebugkit.rules.code.removed_argument import batch_size_of
from tfdebugkit.rules.problem import Problem
from tfdebugkit.rules.program_case import ProgramCase
from tfdebugkit.rules.shared.keras_calls import keras_calls

PARTS = {"fit": "training", "evaluate": "validation", "predict": "prediction"}


def check(case: ProgramCase) -> Iterator[Problem]:
    if not case.has_keras_3 or not case.date.is_old:
        return
    for found in case.once(keras_calls):
        call, part = found.call, PARTS.get(found.label.removesuffix("_generator"))
        if not part or not found.key.startswith("models.S"):
            continue
        if found.label.endswith("_generator") and len(call.args) > 1:  # Its counts are named first.
            continue
        yield from _wrapped(case, call, argument(call, 0, "x", "generator"), part, is_repeated=False)
        yield from _wrapped(
            case, call, argument(call, None, "validation_data"), "validation", is_repeated=True
        )


def _wrapped(case: ProgramCase, call: Node, given: Node, part: str, is_repeated: bool) -> Iterator[Problem]:
    batches = given and batches_of(case.group, given)
    if not batches:
        return
    others = [each for each in batches.yielded if type(each) is not ast.Tuple]
    is_refused = any(
        part == "prediction"
        or type(e) in (ast.List, ast.ListComp)
        or last_name(getattr(e, "func", None)) == "shuffle"
        for e in others
    )
    labels = (each.elts[1] for each in batches.yielded if type(each) is ast.Tuple and len(each.elts) > 1)
    has_named_output = any(
        is_for_one_name(source) for each in labels for source in case.group.values.sources(each)
    )
    count = (
        keyword(call, "nb_val_samples") if is_repeated else keyword(call, "samples_per_epoch", "val_samples")
    )
    refusals = {
        "Keras 3 takes no iterator but a generator": batches.is_object,
        "Keras 3 takes no class_weight beside a generator": part == "training"
        and keyword(call, "class_weight"),
        "Keras 3 takes a generator's batch only as a tuple": is_refused,
        "Keras 3 takes no dictionary for a model's only output": has_named_output,
        "Keras 3 takes a number of batches, and not of examples": count,
    }
    faults = refusals | {
        "Keras 3 fixes a generator's sizes by its first two batches": case.once(_has_free_sizes),
        "Keras 3 validates on a generator's first two batches in every epoch": is_repeated,
    }
    if count and batch_size_of(case, given):  # That count is worked out first, from the bare generator.
        return
    if headline := next((text for text, holds in faults.items() if holds), None):
        patch, more = case.patch(call), "" if part == "training" else f", {part!r}"
        patch.wrap(given, as_batches(call, patch), f"{more})")
        severity: Severity = "error" if headline in refusals else "warning"
        yield case.problem(severity, headline, given, "", "make a dataset of it", patch, is_dated=True)


def as_batches(call: Node, patch: Patch) -> str:
    """The text that opens the helper's call. A model that is made in place must not be made twice."""
    model = "None" if type(call.func.value) is ast.Call else source_of(call.func.value)
    return f"{patch.helper('as_batches')}({model}, "


def _has_free_sizes(case: ProgramCase) -> bool:
    for key, use in case.group.keras_calls(r"layers\..*"):
        shape = argument(use.call, 0 if key == "layers.Input" else None, "shape", "input_shape")
        if any(source_of(size) == "None" for size in getattr(shape, "elts", ())):
            return True
        is_first = (
            last_name(getattr(use.call.parent, "func", None)) == "add" or type(use.call.parent) is ast.List
        )
        if key == "layers.Embedding" and is_first and not shape and not keyword(use.call, "input_length"):
            return True
    return False
