"""A program trains or measures differently, though its calls still work.

- A metric or a `Loss` of the program's own was given labels of shape (n, 1) where the data has (n,). It now
  gets (n,), which broadcasts against the predictions. They were also floats. `fix` gives the function three
  lines that restore both.
- Standalone Keras summed an `activity_regularizer` over the batch, and Keras 3 takes the mean.
- `l1_l2()` had both factors at 0.01, and now has them at 0.
- Before TensorFlow 2.2, `'accuracy'` beside binary cross-entropy counted each output on its own. It now asks
  whether the largest of several outputs is right.
- `evaluate` and `train_on_batch` list the metrics of several outputs by the alphabet, and not by output.
- `fit` ran 10 epochs by default in Keras 1, and so did a Sequential's in 2.0.
- A `class_weight` that is no dictionary was ignored, and now raises.
- Before TensorFlow 2, a frozen `BatchNormalization` used each batch's own statistics in training. The
  program gets a short helper that does so again. Without it, such a model often learns better.
- The batches of an `ImageDataGenerator` began again in time. Now they run out if `steps_per_epoch` is not
  their number: with `samples // batch_size`, every second epoch has one batch.
- With arrays and `steps_per_epoch`, each step of standalone Keras took all the data. This has no repair.
- `to_categorical` gave float32, which a training step of the program's own may need.
- The rate is logged as `learning_rate`, and no longer as `lr`.
"""

import ast
from collections.abc import Iterator

from tfdebugkit.programs.last_layers import last_above
from tfdebugkit.programs.metric_keys import keys_read, metrics_asked_for, renamed_metrics
from tfdebugkit.programs.source import source_of
from tfdebugkit.programs.training_habits import is_rounded_down
from tfdebugkit.programs.tree import (
    Node,
    argument,
    enclosing,
    has_unpacking,
    keyword,
    last_name,
    text_in,
)
from tfdebugkit.rules.code._label_axes import label_axes
from tfdebugkit.rules.code.changed_batches import as_batches
from tfdebugkit.rules.problem import Problem
from tfdebugkit.rules.program_case import DIFFERS, ProgramCase
from tfdebugkit.rules.shared.keras_calls import keras_calls

WITH_BATCH_NORM = r"layers\.BatchNormalization|applications\.(.*\.)?(?!VGG)[A-Z]\w+"


def check(case: ProgramCase) -> Iterator[Problem]:
    if not case.date.is_old or not case.group.keras_root:
        return
    yield from _binary_accuracy(case)
    yield from _fitting(case)
    if not case.has_keras_3:
        return
    yield from _frozen_batch_norm(case)
    yield from _order_of_scores(case)
    yield from label_axes(case)
    for found in case.once(keras_calls):
        if found.key.startswith("layers."):
            yield from _activity(case, found.call)
        elif found.key == "regularizers.l1_l2":
            yield from _factors(case, found.call)
    for _, use in (
        case.group.keras_calls(r"utils\.to_categorical") if case.group.mentions("GradientTape") else ()
    ):
        if last_name(use.call.parent) != "astype" and not keyword(use.call, "dtype"):
            patch, headline = case.patch(use.call), "to_categorical gave float32"
            patch.wrap(use.call, "", ".astype('float32')")
            so = "it gives float64, which TensorFlow's ops do not mix with a model's outputs"
            yield case.problem("warning", headline, use.call, so, "convert it", patch, is_dated=True)
    for key, node in keys_read(case.group):
        if key == "lr" and text_in(node):
            patch = case.patch(node)
            patch.retext(node, "lr", "learning_rate")
            yield case.problem(
                "error", "the rate is no longer logged as 'lr'", node, "", "write 'learning_rate'", patch
            )


def _binary_accuracy(case: ProgramCase) -> Iterator[Problem]:
    group = case.group
    was_binary = case.meant(lambda stack: True, lambda stack: stack.tensorflow < (2, 2))
    if was_binary is False or case.target_stack.tensorflow < (2, 2):
        return
    asked = [each for each in metrics_asked_for(group) if each.value in ("acc", "accuracy")]
    compiles = [call for call in group.method_calls("compile") if argument(call, 2, "metrics")]
    for node in asked:
        call = compiles[0] if len(compiles) == 1 else enclosing(node, ast.Call)
        loss = call and argument(call, 1, "loss")
        name = loss and (group.values.constant(loss), group.keras_key(loss))
        if not name or not {"binary_crossentropy", "losses.binary_crossentropy"} & set(map(str, name)):
            continue
        if _ends_in_one_unit(case, call):
            continue
        headline = "'accuracy' beside binary cross-entropy counted each output"
        if was_binary:
            patch, key = case.patch(node), "acc" if node in dict(renamed_metrics(group)) else node.value
            patch.replace(node, f"{patch.keras('metrics.BinaryAccuracy')}(name={key!r})")
            so = "with several outputs, it now compares only the largest"
            yield case.problem("warning", headline, node, so, "ask for BinaryAccuracy", patch, is_dated=True)
        else:
            yield case.undated(headline, node, "before TensorFlow 2.2 it did", "it compares only the largest")


def _ends_in_one_unit(case: ProgramCase, compiling: Node) -> bool:
    last = last_above([use.call for _, use in case.group.keras_calls(r"layers\.(Dense|Conv\w+)")], compiling)
    units = last and argument(last, 0, "units", "output_dim", "filters")
    return bool(units) and case.group.values.constant(units) == 1


def _fitting(case: ProgramCase) -> Iterator[Problem]:
    group = case.group
    for call in group.method_calls("fit", "fit_generator"):
        if not group.is_model(call.func.value):
            continue
        yield from _steps_over_arrays(case, call)
        weights = keyword(call, "class_weight")
        if case.has_keras_3:
            yield from _long_epochs(case, call)
        sources = group.values.sources(weights.value) if weights else []
        if sources and all(_is_no_dictionary(case, each) for each in sources):
            patch, headline = case.patch(call), "class_weight is no dictionary"
            patch.drop(weights)
            cure = "leave it out: it had no effect where this ran"
            yield case.problem("error", headline, weights, "fit raises", cure, patch, is_dated=True)
        if (
            call.func.attr == "fit"
            and not argument(call, 3, "epochs", "nb_epoch")
            and not has_unpacking(call)
        ):
            is_sequential = all(name.endswith(".Sequential") for name in group.makers(call.func.value))
            yield from _epochs(case, call, (2, 1) if is_sequential else (2,))
    for _, use in group.keras_calls(r"wrappers\.scikit_learn\.Keras\w+"):
        if old := keyword(use.call, "nb_epoch"):
            if case.meant(lambda stack: stack.keras < (2,), lambda stack: False):
                patch, headline = case.patch(old), "the wrapper of Keras 1 heeded nb_epoch"
                patch.rename(old, "epochs")
                yield case.problem("warning", headline, old, DIFFERS, "write epochs=", patch, is_dated=True)
            elif case.meant(lambda stack: stack.keras < (2,), lambda stack: False) is None:
                then, now = "in Keras 1 it sets the epochs", "it is ignored, and the model trains for 1 epoch"
                yield case.undated("the wrapper's nb_epoch may have counted", old, then, now)


def _steps_over_arrays(case: ProgramCase, call: Node) -> Iterator[Problem]:
    steps = argument(call, None, "steps_per_epoch")
    has_labels = call.func.attr == "fit" and argument(call, 1, "y")
    are_several = steps and case.group.values.constant(steps) not in (None, 1)
    if are_several and has_labels and case.meant(lambda stack: True, lambda stack: False):
        headline, so = "each of these steps took all the data", "each now takes one batch"
        cure = "multiply epochs by steps_per_epoch, leave that out, and give the data's length as batch_size"
        yield case.problem("warning", headline, steps, so, cure, is_dated=True)


def _long_epochs(case: ProgramCase, call: Node) -> Iterator[Problem]:
    batches, steps = argument(call, 0, "x", "generator"), argument(call, None, "steps_per_epoch")
    if not (steps and batches and case.group.is_image_flow(batches)):
        return
    if is_rounded_down(case.group, steps) or type(case.group.values.constant(steps)) is int:
        patch = case.patch(call)
        began_with_each_epoch = case.meant(lambda stack: False, lambda stack: stack.tensorflow >= (2, 2))
        most = f", {source_of(steps)}" if began_with_each_epoch else ""
        start, end = f"{patch.helper('repeating')}(", f"{most})"
        if keyword(call, "class_weight"):  # Keras 3 takes none beside a generator.
            start, end = as_batches(call, patch) + start, f"{end})"
        patch.wrap(batches, start, end)
        headline, so = (
            "the batches began again before they ran out",
            "an epoch now ends with the last of them",
        )
        yield case.problem("warning", headline, steps, so, "repeat them", patch, is_dated=True)


def _is_no_dictionary(case: ProgramCase, node: Node) -> bool:
    if type(node) is ast.Call:
        return case.group.names.dotted(node.func).endswith((".compute_class_weight", "numpy.array"))
    return bool(text_in(node)) or type(node) is ast.List and all(type(e) is ast.Constant for e in node.elts)


def _epochs(case: ProgramCase, call: Node, first_with_one: tuple[int, ...]) -> Iterator[Problem]:
    if case.meant(lambda stack: stack.keras < first_with_one, lambda stack: False):
        patch = case.patch(call)
        patch.add(call, "epochs=10")
        yield case.problem(
            "warning", "fit ran 10 epochs", call, "it runs 1", "write epochs=10", patch, is_dated=True
        )


def _order_of_scores(case: ProgramCase) -> Iterator[Problem]:
    group = case.group
    if not any(argument(call, 2, "metrics") for call in group.method_calls("compile")):
        return
    for call in group.method_calls("evaluate", "train_on_batch", "test_on_batch"):
        model, is_used = call.func.value, type(call.parent) is not ast.Expr
        is_plain = (
            type(model) is not ast.Call and not keyword(call, "return_dict") and not has_unpacking(call)
        )
        if is_used and is_plain and group.number_of_outputs(model) != 1:
            patch, names = case.patch(call), f"({source_of(model)}))"
            patch.wrap(call, f"{patch.helper('in_old_order')}(", f", {patch.helper('metrics_names')}{names}")
            patch.add(call, "return_dict=True")
            headline, so = f"{call.func.attr} listed the metrics by output", "it lists them by the alphabet"
            yield case.problem(
                "warning", headline, call, so, "put them in the old order", patch, is_dated=True
            )


def _frozen_batch_norm(case: ProgramCase) -> Iterator[Problem]:
    group = case.group
    switches = (each for each in group.attributes("trainable") if type(each.parent) is ast.Assign)
    frozen = next((each for each in switches if source_of(each.parent.value) == "False"), None)
    if (
        not frozen
        or not any(group.keras_calls(WITH_BATCH_NORM))
        or group.mentions("frozen_batch_norm_of_old")
    ):
        return
    if not group.method_calls("fit", "fit_generator", "train_on_batch"):
        return
    headline = "a frozen BatchNormalization used each batch's statistics in training"
    if was_so := case.meant(lambda stack: True, lambda stack: stack.tensorflow < (2,)):
        patch = case.patch(frozen)
        patch.run_helper("frozen_batch_norm_of_old")
        so = "it now uses its moving averages"
        yield case.problem("warning", headline, frozen, so, "use a short helper", patch, is_dated=True)
    elif was_so is None:
        yield case.undated(headline, frozen, "before TensorFlow 2 it did", "it uses its moving averages")


def _activity(case: ProgramCase, call: Node) -> Iterator[Problem]:
    given = argument(call, None, "activity_regularizer")
    if not given or source_of(given).startswith(("None", "SummedOverBatch")):
        return
    from tfdebugkit.network.history.training import sums_activity_over_batch
    from tfdebugkit.network.model import Writer

    was_summed = case.meant(lambda stack: True, lambda stack: False)
    if sums_activity_over_batch(Writer(case.options.target.keras.version)) or was_summed is False:
        return
    headline = "an activity's penalty was summed over the batch"
    if was_summed and all(type(each) is ast.Call for each in case.group.values.sources(given)):
        patch = case.patch(call)
        patch.wrap(given, f"{patch.helper('SummedOverBatch')}(", ")")
        yield case.problem(
            "warning", headline, given, DIFFERS, "multiply it by the batch's size", patch, is_dated=True
        )
    else:
        yield case.undated(headline, given, "up to Keras 2.3, it was the sum", "it is the mean")


def _factors(case: ProgramCase, call: Node) -> Iterator[Problem]:
    patch = case.patch(call)
    lacking = [name for place, name in enumerate(("l1", "l2")) if not argument(call, place, name)]
    for name in lacking:
        patch.add(call, f"{name}=0.01")
    if lacking:
        yield case.problem(
            "warning",
            "l1_l2's factors were 0.01",
            call,
            "they are now 0",
            "write them out",
            patch,
            is_dated=True,
        )
