"""A layer is called as it was, and computes something else.

- `Conv2D(8, 3, 3)` was a 3 by 3 kernel up to Keras 2.3. The last 3 is now the stride.
- The gates of `LSTM`, `GRU` and `ConvLSTM2D` were clip(0.2x + 0.5, 0, 1), and so was `'hard_sigmoid'`. Keras
  3 has no such function, so the program gets a short one.
- `GRU` had `reset_after=False`.
- `Flatten` kept the order of channels-first images up to Keras 2.1.
- Bilinear `UpSampling2D` had no half-pixel centres on TensorFlow 1, except in tf.keras 1.15.
- `K.binary_crossentropy` and its siblings took the predictions first in Keras 1.
- `K.batch_dot` took all but the last two axes for batch axes, up to Keras 2.2.4 and TensorFlow 1.15.
- `Embedding`, with or without `input_length`, built a Sequential. Now `get_weights()` is empty until
  the first call.

These lines are valid today, so they are edited only when the project's date shows the old meaning. If the
date is old and does not decide, the warning gives both readings. Code that may have been written for today is
left alone.
"""

import ast
import re
from collections.abc import Iterator

from tfdebugkit.edit.source.patch import Patch
from tfdebugkit.programs.source import source_of
from tfdebugkit.programs.tree import Node, argument, block_of, has_unpacking, keyword, last_name, text_in
from tfdebugkit.rules.problem import Problem
from tfdebugkit.rules.program_case import DIFFERS, ProgramCase
from tfdebugkit.rules.shared.keras_calls import KerasCall, keras_calls

LESSON = "08_tutorial_from_2018"
GATES = ("recurrent_activation", "inner_activation")


def check(case: ProgramCase) -> Iterator[Problem]:
    for found in case.once(keras_calls):
        if re.fullmatch(r"layers\.(Separable)?Conv(LSTM)?[23]D(Transpose)?", found.key):
            yield from _kernel(case, found)
        if "recurrent_activation" in found.signature.defaults and not has_unpacking(found.call):
            yield from _recurrent(case, found)
        if found.key == "layers.Flatten" and case.group.is_channels_first:
            yield from _flatten(case, found.call)
        if re.fullmatch(r"backend\.\w+_crossentropy", found.key) and len(found.call.args) == 2:
            yield from _entropy(case, found)
        if found.key == "layers.UpSampling2D":
            yield from _bilinear(case, found.call)
        if found.key == "layers.Embedding" and case.has_keras_3 and case.date.is_old:
            yield from _input_length(case, found.call)
        if case.has_keras_3 and case.date.is_old and found.key.startswith("layers."):
            yield from _named_hard_sigmoids(case, found.call)
    for use in case.group.keras_uses.get("backend.hard_sigmoid", []) + case.group.keras_uses.get(
        "activations.hard_sigmoid", []
    ):
        if case.has_keras_3 and case.date.is_old:
            yield _hard_sigmoid(case, use.node)
    for use in case.group.keras_uses.get("backend.batch_dot", ()):
        yield from _batch_dot(case, use.node)


def _kernel(case: ProgramCase, found: KerasCall) -> Iterator[Problem]:
    call, rank = found.call, 3 if "3D" in found.label else 2
    named = [each for each in call.keywords if each.arg in ("nb_row", "nb_col")]
    sizes = [*call.args[1:], *(each.value for each in named)]
    if (
        len(sizes) != rank
        or keyword(call, "kernel_size")
        or any(type(each) is ast.Starred for each in call.args)
    ):
        return
    if any(
        type(source) in (ast.Tuple, ast.List) for each in sizes for source in case.group.values.sources(each)
    ):
        return
    if any(text_in(each) for each in sizes) or case.group.keras_root != "keras":
        return
    headline = f"{found.label}'s arguments after the filters were the kernel's sizes"
    was_kernel = bool(named or keyword(call, "strides")) or case.meant(
        lambda stack: True, lambda stack: False
    )
    if was_kernel:
        patch, kernel = case.patch(call), f"({', '.join(map(source_of, sizes))})"
        for each in sizes[1:]:
            patch.drop(each)
        patch.replace(
            named[0] if len(named) == rank else sizes[0],
            f"kernel_size={kernel}" if len(named) == rank else kernel,
        )
        so = "the second is now the stride"
        yield case.problem("warning", headline, call, so, "write them as one tuple", patch, is_dated=True)
    elif (
        was_kernel is None
        or last_name(call.func).startswith("Convolution")
        and case.date.verdict(lambda e: e.is_standalone) is None
    ):
        yield case.undated(
            headline, call, "up to Keras 2.3, all are the kernel's sizes", "the second is the stride"
        )


def _recurrent(case: ProgramCase, found: KerasCall) -> Iterator[Problem]:
    call, patch = found.call, case.patch(found.call)
    is_gru = found.label.startswith("GRU")
    lacks_gates, lacks_reset = (
        not keyword(call, *GATES) and len(call.args) < 3,
        not keyword(call, "reset_after"),
    )
    if ".CuDNN" in case.group.names.dotted(call.func):
        if lacks_gates:  # This is written out, so that the old default is not taken for its own.
            patch.add(call, "recurrent_activation='sigmoid'" + (", reset_after=True" if is_gru else ""))
            headline, cure = f"CuDNN{found.label} had its own defaults", "write them out"
            yield case.problem("warning", headline, call, f"it becomes {found.label}", cure, patch)
        return
    old = case.old_signatures(found.key)
    if case.may_be_current or not old:
        return
    gates = {each.defaults.get(GATES[0]) or each.defaults.get(GATES[1]) for each in old}
    is_same_today = not case.has_keras_3 and found.signature.defaults[GATES[0]] == "'hard_sigmoid'"
    if lacks_gates and gates == {"'hard_sigmoid'"} and not is_same_today:
        patch.add(call, f"{GATES[0]}={_old_gate(case, patch)}")
        headline, cure = f"the gates of {found.label} were clip(0.2x + 0.5, 0, 1)", "give that function"
        yield case.problem("warning", headline, call, DIFFERS, cure, patch, is_dated=True, layer=found.label)
    elif lacks_gates and "'hard_sigmoid'" in gates and not is_same_today:
        then = "up to Keras 2.2 and TensorFlow 1.15, they were clip(0.2x + 0.5, 0, 1)"
        yield case.undated(f"the gates of {found.label} may have changed", call, then, "they are a sigmoid")
    resets = {each.defaults.get("reset_after", "False") for each in old}
    if (
        is_gru
        and lacks_reset
        and resets == {"False"}
        and found.signature.defaults.get("reset_after") == "True"
    ):
        patch = case.patch(call)
        patch.add(call, "reset_after=False")
        so = "its results differ, and its old weights do not fit"
        yield case.problem(
            "warning", "GRU had reset_after=False", call, so, "write that", patch, is_dated=True
        )


def _old_gate(case: ProgramCase, patch: Patch) -> str:
    return patch.helper("old_hard_sigmoid") if case.has_keras_3 else "'hard_sigmoid'"


def _named_hard_sigmoids(case: ProgramCase, call: Node) -> Iterator[Problem]:
    for given in [*call.args, *(each.value for each in call.keywords if each.arg in ("activation", *GATES))]:
        if case.group.mentions("hard_sigmoid") and case.group.values.constant(given) == "hard_sigmoid":
            yield _hard_sigmoid(case, given)


def _hard_sigmoid(case: ProgramCase, node: Node) -> Problem:
    patch = case.patch(node)
    patch.replace(node, _old_gate(case, patch))
    headline, cure = "hard_sigmoid was 0.2x + 0.5, and is now x/6 + 0.5", "give the old function"
    return case.problem("warning", headline, node, DIFFERS, cure, patch, is_dated=True)


def _batch_dot(case: ProgramCase, node: Node) -> Iterator[Problem]:
    # The record has one entry for Keras 2.2, whose last release made the change.
    is_last = any("2.2.5" in reason for reason in case.date.reasons)
    was_old = case.meant(lambda e: e.keras < (2, 3), lambda e: e.tensorflow < (2,))
    if was_old and not is_last and case.target_stack.tensorflow >= (2,):
        patch, headline = case.patch(node), "K.batch_dot had more than one batch axis"
        patch.replace(node, patch.helper("old_batch_dot"))
        so = "its result differs for a tensor of over three axes"
        yield case.problem("warning", headline, node, so, "use a short helper", patch, is_dated=True)


def _entropy(case: ProgramCase, found: KerasCall) -> Iterator[Problem]:
    call = found.call
    if case.meant(lambda stack: stack.keras < (2,), lambda stack: False):
        patch, headline = case.patch(call), f"K.{found.label} took the predictions first"
        patch.name_argument(call.args[0], "output")
        patch.name_argument(call.args[1], "target")
        yield case.problem("warning", headline, call, DIFFERS, "name the arguments", patch, is_dated=True)


def _flatten(case: ProgramCase, call: Node) -> Iterator[Problem]:
    kept_order = {
        each.defaults.get("data_format") != "None" for each in case.old_signatures("layers.Flatten")
    }
    if case.may_be_current or True not in kept_order or keyword(call, "data_format"):
        return
    headline = "Flatten did not move the channels to the end"
    if False in kept_order:
        yield case.undated(headline, call, "up to Keras 2.1 it kept the order", "it puts the channels last")
        return
    patch = case.patch(call)
    patch.add(call, "data_format='channels_last'")
    yield case.problem(
        "warning", headline, call, DIFFERS, "write data_format='channels_last'", patch, is_dated=True
    )


def _bilinear(case: ProgramCase, call: Node) -> Iterator[Problem]:
    if case.group.values.constant(argument(call, 2, "interpolation")) != "bilinear" or not case.has_keras_3:
        return
    headline = "bilinear UpSampling2D had no half-pixel centres"
    was_old = case.meant(lambda stack: stack.tensorflow < (2,), lambda stack: stack.tensorflow < (1, 15))
    if was_old:
        patch = case.patch(call)
        patch.replace(call.func, patch.helper("OldBilinearUpSampling2D"))
        yield case.problem(
            "warning", headline, call, DIFFERS, "resize as TensorFlow 1 did", patch, is_dated=True
        )
    elif was_old is None:
        yield case.undated(headline, call, "on TensorFlow 1 it had none", "on TensorFlow 2 it has them")


def _input_length(case: ProgramCase, call: Node) -> Iterator[Problem]:
    patch, parent = case.patch(call), call.parent
    so = "a Sequential is not built until it is called, and has no weights"
    cure = "give the shape of the input"
    if not (length := keyword(call, "input_length")):
        is_first = parent.elts[0] is call if type(parent) is ast.List else _is_added_first(case, parent)
        is_unshaped = not keyword(call, "input_shape", "batch_input_shape", "batch_size")
        if is_first and is_unshaped and not has_unpacking(call) and _needs_weights_early(case):
            patch.add(call, "input_shape=(None,)")
            yield case.problem(
                "warning", "Embedding built its Sequential", call, so, cure, patch, is_dated=True
            )
        return
    is_applied = type(parent) is ast.Call and parent.func is call
    if is_applied or keyword(call, "input_shape", "batch_input_shape", "batch_size"):
        patch.drop(length)
    else:
        patch.replace(length, f"input_shape=({source_of(length.value)},)")
    yield case.problem("warning", "Embedding ignores input_length", length, so, cure, patch, is_dated=True)


def _is_added_first(case: ProgramCase, call: Node) -> bool:
    if last_name(getattr(call, "func", None)) != "add" or type(call.parent) is not ast.Expr:
        return False
    block = block_of(call.parent)
    return not any(
        f"{source_of(call.func)}(" in source_of(each) for each in block[: block.index(call.parent)][-1:]
    )


def _needs_weights_early(case: ProgramCase) -> bool:
    """True if the programs do more with a model than fit and predict, which build it."""
    return bool(
        case.group.attributes("summary", "get_weights", "set_weights", "load_weights", "layers", "outputs")
    )
