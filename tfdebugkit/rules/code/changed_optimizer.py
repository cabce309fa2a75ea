"""An optimizer is given `lr` or `decay`, or has other defaults than it had.

- `lr=` becomes `learning_rate=`. TensorFlow 2.11 to 2.15 ignored it, so in code for those it is dropped.
- `decay=d` divided the rate by 1 + d × step, and Keras 3 ignores it. It becomes `InverseTimeDecay`, or a
  short helper if a callback sets the rate too. It is not `weight_decay`. TensorFlow 2.11 to 2.15 refuse
  it, and keep the old class in `optimizers.legacy`.
- Standalone Keras had other rates for Adadelta, Adagrad, Adamax and Nadam, began Adagrad's sums at 0, and
  clipped by the norm of all gradients together. These are written out, also for an optimizer that is named by
  a string.
- Up to Keras 2.2, assigning `model.optimizer.lr` did nothing once the model had trained. This has no repair.
- `'adagrad'` by name also began its sums at 0 in tf.keras up to 2.2.
- RMSprop and Adagrad added `epsilon` outside the square root, and now add it inside. Its square is written,
  which is close and not exact.
"""

import ast
from collections.abc import Iterator

from tfdebugkit.edit.source.patch import operand
from tfdebugkit.programs.keras_2_habits import optimizer_twin
from tfdebugkit.programs.last_layers import last_above
from tfdebugkit.programs.source import source_of
from tfdebugkit.programs.tree import Node, argument, has_unpacking, keyword, last_name, text_in
from tfdebugkit.rules.problem import Problem
from tfdebugkit.rules.program_case import ProgramCase
from tfdebugkit.rules.shared.keras_calls import keras_calls
from tfdebugkit.targets.names.moves import KERAS_RENAMED
from tfdebugkit.targets.names.stacks import keras_3_stacks

LESSON = "08_tutorial_from_2018"


def check(case: ProgramCase) -> Iterator[Problem]:
    if not case.group.keras_root:
        return
    yield from _assigned_rates(case)
    for found in case.once(keras_calls):
        if found.key.startswith("optimizers.") and found.label in KERAS_RENAMED["optimizers"].values():
            yield from _arguments(case, found.label, found.call, "lr" in found.signature.defaults)
    for call in case.group.method_calls("compile"):
        for source in case.group.values.sources(given) if (given := argument(call, 0, "optimizer")) else ():
            name = KERAS_RENAMED["optimizers"].get((text_in(source) or "").lower())
            if name and source is given or name and case.group.values.constant(given) == source.value:
                yield from _defaults(case, name, given, None)
            elif type(source) is ast.Call and case.has_keras_3:
                yield from _of_tensorflow_1(case, source)


def _assigned_rates(case: ProgramCase) -> Iterator[Problem]:
    fits = case.group.method_calls("fit", "fit_generator", "train_on_batch")
    for node in case.group.attributes("lr", "learning_rate"):
        if type(node.ctx) is not ast.Store or last_name(node.value) != "optimizer":
            continue
        if last_above(fits, node) and case.meant(lambda stack: stack.keras < (2, 3), lambda stack: False):
            headline = "assigning lr had no effect on a model that had already trained"
            cure = "for the old numbers, remove the line unless the model is compiled anew after it"
            yield case.problem("warning", headline, node, "it now sets the rate", cure, is_dated=True)


def _arguments(case: ProgramCase, name: str, call: Node, takes_lr: bool) -> Iterator[Problem]:
    patch, values = case.patch(call), case.group.values
    dotted = case.group.names.dotted(call.func)
    is_old_class = "legacy" in source_of(call.func) or "legacy" in dotted
    ignores_lr = bool(case.destination.stacks & keras_3_stacks()) or case.target_stack.tensorflow >= (2, 11)
    if (rate := keyword(call, "lr")) and not takes_lr and ignores_lr:
        so = "Keras 3 raises ValueError; TensorFlow 2.11 to 2.15 ignore it and train at the default rate"
        was_ignored = not is_old_class and case.date.verdict(lambda e: (2, 11) <= e.tensorflow < (2, 16))
        if was_ignored or keyword(call, "learning_rate"):
            patch.drop(rate)
            cure = "drop lr=, which had no effect where this ran"
            yield case.problem("error", f"{name} no longer takes lr", rate, so, cure, patch, is_dated=True)
        else:
            patch.rename(rate, "learning_rate")
            yield case.problem("error", f"{name} no longer takes lr", rate, so, "write learning_rate=", patch)
    refuses_decay = (2, 11) <= case.target_stack.tensorflow < (2, 16) and not (
        is_old_class or ".v1." in dotted
    )
    if refuses_decay and (decay := keyword(call, "decay")):
        patch = case.patch(call)
        patch.replace(call.func, patch.keras(f"optimizers.legacy.{name}"))
        cure = f"write optimizers.legacy.{name}"
        yield case.problem("error", f"{name} no longer takes decay", decay, "the call raises", cure, patch)
    for given in call.keywords if case.has_keras_3 else ():
        patch, value = case.patch(call), values.constant(given.value)
        if (given.arg, value) in (("epsilon", None), ("schedule_decay", 0.004)):
            patch.drop(given)
            headline = f"{name} no longer takes {given.arg}={value}"
            yield case.problem("error", headline, given, "it was the default", "leave it out", patch)
        elif given.arg == "decay" and value == 0 and case.date.is_old:
            patch.drop(given)
            yield case.problem("warning", f"{name} no longer takes decay", given, "", "leave it out", patch)
        elif given.arg == "decay" and value != 0:
            yield _decay(case, name, call, given)
    clips = keyword(call, "clipnorm", "global_clipnorm"), keyword(call, "clipvalue")
    if case.has_keras_3 and all(each and values.constant(each.value) is not None for each in clips):
        headline, cure = f"{name} no longer clips by both norm and value", "keep one of the two"
        yield case.problem("error", headline, clips[1], "the call raises", cure)
    yield from _defaults(case, name, call, call)


def _decay(case: ProgramCase, name: str, call: Node, decay: Node) -> Problem:
    headline, patch = f"{name} ignores decay", case.patch(call)
    if not case.date.is_old:
        return case.undated(
            headline, decay, "up to TensorFlow 2.10, it lowered the rate at each step", "it does nothing"
        )
    patch.drop(decay)
    group, rate = case.group, argument(call, 0, "learning_rate", "lr")
    is_set = any(group.keras_calls(r"callbacks\.(ReduceLROnPlateau|LearningRateScheduler)")) or any(
        "optimizer" in source_of(each.value) for each in group.attributes("lr", "learning_rate")
    )
    if is_set or not rate:
        patch.wrap(call, f"{patch.helper('with_decay')}(", f", {source_of(decay.value)})")
        cure = "divide the rate by 1 + decay * step"
    else:
        schedule = patch.keras("optimizers.schedules.InverseTimeDecay")
        patch.replace(rate, f"{schedule}({source_of(rate)}, 1, {source_of(decay.value)})")
        cure = "give InverseTimeDecay(rate, 1, decay) as the rate"
    return case.problem("warning", headline, decay, "the rate never falls", cure, patch, is_dated=True)


def _defaults(case: ProgramCase, name: str, node: Node, call: Node) -> Iterator[Problem]:
    """`call` is None where a string names the optimizer."""
    today = case.signature(f"tensorflow.keras.optimizers.{name}")
    old = case.old_signatures(f"optimizers.{name}")
    if case.may_be_current or not today or not old or call and has_unpacking(call):
        return

    def lacks(*names: str) -> bool:
        is_positional = call and any(each in old[-1].positional[: len(call.args)] for each in names)
        return not call or not (keyword(call, *names) or is_positional)

    new: dict[str, str] = {}
    is_standalone = case.meant(lambda stack: True, lambda stack: False)
    rates = {each.defaults.get("learning_rate") or each.defaults.get("lr") for each in old} - {None}
    if lacks("learning_rate", "lr") and rates - {today.defaults.get("learning_rate")}:
        if len(rates) > 1:
            then = f"it was {' or '.join(sorted(map(str, rates - {today.defaults['learning_rate']})))}"
            yield case.undated(
                f"{name}'s rate may have changed", node, then, f"it is {today.defaults['learning_rate']}"
            )
            return
        new["learning_rate"] = str(rates.pop())
    began_at_zero = name == "Adagrad" and case.meant(
        lambda stack: True, lambda e: not call and e.tensorflow < (2, 3)
    )
    if began_at_zero and lacks("initial_accumulator_value"):
        new["initial_accumulator_value"] = "0.0"
    has_momentum = not lacks("momentum")
    was_outside = case.meant(
        lambda stack: True, lambda e: name == "RMSprop" and not has_momentum and e.tensorflow < (2, 11)
    )
    if name in ("RMSprop", "Adagrad") and (was_outside or began_at_zero) and case.has_keras_3:
        given = argument(call, None, "epsilon") if call else None
        if lacks("epsilon"):
            new["epsilon"] = (
                f"{'1e-8' if all(e.defaults.get('epsilon') == '1e-08' for e in old) else '1e-7'} ** 2"
            )
        elif given and not source_of(given).endswith("** 2") and source_of(given) != "None":
            new["epsilon"] = f"{operand(given)} ** 2"
    epsilons = {each.defaults.get("epsilon") for each in old}
    if epsilons == {"1e-08"} and "epsilon" not in new and lacks("epsilon") and today.defaults.get("epsilon"):
        new["epsilon"] = "1e-8"
    patch, clips = case.patch(node), call and is_standalone and keyword(call, "clipnorm")
    settings = [f"{key}={value}" for key, value in new.items()]
    if clips and "global_clipnorm" in today.defaults:
        patch.rename(clips, "global_clipnorm")
        settings.append("global_clipnorm=")
    # On tf-keras a string names the class of TensorFlow 2.11, and these take other steps than the old ones.
    names_new_class = not call and name in ("Adagrad", "Nadam", "RMSprop") and _is_eager_on_old_classes(case)
    if not settings and not names_new_class:
        return
    if call:
        for key, value in new.items():
            patch.set_keyword(call, key, value)
    else:
        patch.replace(node, f"{patch.keras(f'optimizers.{name}')}({', '.join(settings)})")
    headline, cure = f"{name} has other defaults than it had", f"write {name}({', '.join(settings)})"
    yield case.problem(
        "warning", headline, node, "it runs, and learns differently", cure, patch, is_dated=True
    )


def _is_eager_on_old_classes(case: ProgramCase) -> bool:
    goal = case.destination
    return bool(goal.needs_keras_2) and not goal.is_graph and not goal.has_new_optimizers


def _of_tensorflow_1(case: ProgramCase, call: Node) -> Iterator[Problem]:
    module, _, old = case.group.names.dotted(call.func).rpartition(".")
    if not module.endswith(".train") or not old.endswith("Optimizer"):
        return
    headline = f"Keras 3 does not take tf.train.{old}"
    if not (twin := optimizer_twin(old, call)):
        yield case.problem("error", headline, call, "compile raises", "give it one of keras.optimizers")
        return
    patch, (new, setting) = case.patch(call), twin
    patch.replace(call.func, patch.keras(f"optimizers.{new}"))
    if setting:
        patch.add(call, setting)
    yield case.problem("error", headline, call, "compile raises", f"write keras.optimizers.{new}", patch)
