"""The calls of Keras's classes, functions and model methods, each with what it accepts at the destination."""

from collections.abc import Iterator
from typing import NamedTuple

from tfdebugkit.programs.tree import Node
from tfdebugkit.rules.program_case import ProgramCase
from tfdebugkit.targets.names.record import Signature, signatures_in

GENERATOR_METHODS = ("fit_generator", "evaluate_generator", "predict_generator")
METHODS = ("fit", "evaluate", "predict", "compile", "add_weight", "predict_proba", "train_on_batch")


class KerasCall(NamedTuple):
    key: str  # "layers.Dense", or for a method "models.Sequential.fit_generator"
    call: Node
    signature: Signature

    @property
    def label(self) -> str:
        return self.key.rpartition(".")[2]


def keras_calls(case: ProgramCase) -> list[KerasCall]:
    return list(_calls(case))


def has_method(case: ProgramCase, name: str) -> bool:
    """True if a model's method can stay. The generator methods of tf-keras only warn and call `fit`."""
    if name in GENERATOR_METHODS and case.destination.needs_keras_2:
        return False
    if name == "to_yaml":  # Since 2.6 it is there only to raise.
        return case.target_stack.tensorflow < (2, 6)
    return bool(case.signature(f"tensorflow.keras.models.Sequential.{name}"))


def _calls(case: ProgramCase) -> Iterator[KerasCall]:
    group = case.group
    for key, use in group.keras_calls(r".*"):
        if signature := case.signature(use.name):
            yield KerasCall(key, use.call, signature)
    if not group.keras_root:
        return
    for call in group.method_calls(*METHODS, *GENERATOR_METHODS):
        name = call.func.attr
        is_only_of_keras = name in GENERATOR_METHODS or any(each.arg == "nb_epoch" for each in call.keywords)
        if group.may_be_model(call.func) if is_only_of_keras else group.is_model(call.func.value):
            today = name if has_method(case, name) else name.removesuffix("_generator").removesuffix("_proba")
            found = signatures_in(f"tensorflow.keras.models.Sequential.{today}", case.destination.stacks)
            if found and name not in group.values.methods:
                yield KerasCall(f"models.Sequential.{name}", call, found[0])
