"""A program masks padded steps, and the mask no longer does what it did.

- Keras 3.16 drops the mask after a recurrent layer or `TimeDistributed`, so a second `LSTM` and the loss
  count the padding. `fix` adds a short helper that passes it on.
- At a masked step, the `Bidirectional` of standalone Keras repeated the last output. It now gives zeros.
- From Keras 2.3 to TensorFlow 2.9, a masked loss was divided by all steps, padding too. This has no repair.

Keras 3 also merges masks by other rules, and ignores one beside an `initial_state`. Such a program is run on
tf-keras: see `needs-tf-keras`.
"""

from collections.abc import Iterator

from tfdebugkit.programs.source import source_of
from tfdebugkit.programs.tree import Node, argument
from tfdebugkit.rules.problem import Problem
from tfdebugkit.rules.program_case import ProgramCase

HELPER = "pass_masks_on"
FIRST_THAT_DROPS = (3, 16)


def check(case: ProgramCase) -> Iterator[Problem]:
    group = case.group
    if not group.keras_root or not case.date.is_old or case.may_be_current:
        return
    drops = case.has_keras_3 and case.target_stack.keras >= FIRST_THAT_DROPS
    if drops and not group.mentions(HELPER) and (call := _first_to_need_the_mask(case)):
        patch, headline = case.patch(call), "recurrent layers and TimeDistributed passed their mask on"
        patch.run_helper(HELPER)
        so = "later layers and the loss now count the padding"
        yield case.problem("warning", headline, call, so, "use a short helper", patch, is_dated=True)
    for _, use in group.keras_calls(r"layers\.Bidirectional") if group.has_masks else ():
        if "return_sequences" in source_of(use.call).replace("return_sequences=False", ""):
            yield from _bidirectional(case, use.call)
    yield from _padded_losses(case)


def _padded_losses(case: ProgramCase) -> Iterator[Problem]:
    group = case.group
    if not group.has_masks or case.target_stack.tensorflow < (2, 10):
        return
    recurrent = [use.call for _, use in group.keras_calls(r"layers\.(LSTM|GRU|SimpleRNN)")]
    keep_steps = [
        group.values.constant(argument(call, None, "return_sequences")) is True for call in recurrent
    ]
    if not all(keep_steps) or any(group.keras_calls(r"layers\.(Global\w+|Flatten|Layer|Lambda)")):
        return
    if case.meant(lambda stack: stack.keras >= (2, 3), lambda stack: stack.tensorflow < (2, 10)):
        calls = (call for call in group.method_calls("compile") if not argument(call, None, "loss_weights"))
        for loss in filter(None, (argument(call, 1, "loss") for call in calls)):
            headline, so = (
                "a masked loss was a mean over all steps",
                "it is now a mean over the unmasked ones",
            )
            cure = "for the old scale of loss and gradients, give the share of unmasked steps as loss_weights"
            yield case.problem("warning", headline, loss, so, cure, is_dated=True)


def _first_to_need_the_mask(case: ProgramCase) -> Node:
    """A program that loads a model needs the helper as much as the one that made the model."""
    group = case.group
    for key, use in group.keras_calls(r"layers\.\w+") if group.has_masks else ():
        given = argument(use.call, None, "return_sequences")
        if key == "layers.TimeDistributed" or given and group.values.constant(given) is not False:
            return use.call
    loads = [use.call for _, use in group.keras_calls(r"(models|saving)\.(load_model|model_from_json)")]
    return loads[0] if loads and case.files.has_masked_sequences else None


def _bidirectional(case: ProgramCase, call: Node) -> Iterator[Problem]:
    headline = "Bidirectional repeated its last output at masked steps"
    if was_so := case.meant(lambda stack: True, lambda stack: False):
        patch = case.patch(call)
        patch.replace(call.func, patch.helper("OldBidirectional"))
        so = "it now gives zeros"
        yield case.problem("warning", headline, call, so, "use a subclass", patch, is_dated=True)
    elif was_so is None:
        yield case.undated(headline, call, "up to Keras 2.3 it did", "it gives zeros")
