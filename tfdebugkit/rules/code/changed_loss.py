"""A loss of Keras computes something else than it did.

Up to TensorFlow 2.3 and Keras 2.3 a loss took the model's outputs. Since then it reaches behind a last
softmax or sigmoid, and applies its own in place of that. This changes the loss, and what is learned, for

- `binary_crossentropy` after a softmax,
- `categorical_crossentropy` or its sparse form after a sigmoid, and
- `from_logits=True` after either, which applied a second one.

`fix` wraps the loss in a short helper that gives it the outputs.

Up to Keras 2.2, `hinge` and `squared_hinge` did not turn labels of 0 into -1. Each gets a short helper.
"""

import ast
import re
from collections.abc import Iterator

from tfdebugkit.programs.last_layers import last_activation
from tfdebugkit.programs.tree import Node, argument, text_in
from tfdebugkit.rules.problem import Problem
from tfdebugkit.rules.program_case import DIFFERS, ProgramCase

ENTROPY = re.compile(r"(?i)(losses\.)?(?P<kind>binary|categorical|sparse)\w*crossentropy")
OWN_ACTIVATION = {"binary": "sigmoid", "categorical": "softmax", "sparse": "softmax"}
HINGES = ("hinge", "squared_hinge")


def check(case: ProgramCase) -> Iterator[Problem]:
    if not case.group.keras_root or case.target_stack.tensorflow < (2, 4):
        return
    yield from _hinges(case)
    took_outputs = case.meant(lambda stack: True, lambda stack: stack.tensorflow < (2, 4))
    for loss in _losses(case) if took_outputs is not False else ():
        kind, from_logits = _entropy(case, loss)
        activation = kind and last_activation(case.group, loss)
        if (
            activation not in OWN_ACTIVATION.values()
            or activation == OWN_ACTIVATION[kind]
            and not from_logits
        ):
            continue
        headline, now = (
            f"this loss took the outputs of the {activation}",
            f"it takes the {activation}'s inputs",
        )
        if not took_outputs:
            yield case.undated(headline, loss, "before TensorFlow 2.4 it did", now)
            continue
        patch = case.patch(loss)
        patch.wrap(loss, f"{patch.helper('OnProbabilities')}(", ")")
        # In a graph, 'accuracy' learns from the loss's class that the labels are sparse.
        is_faithful = not (case.destination.is_graph and kind == "sparse")
        so, cure = f"{DIFFERS}: {now}", "give it the outputs"
        yield case.problem("warning", headline, loss, so, cure, patch if is_faithful else None, is_dated=True)


def _losses(case: ProgramCase) -> list[Node]:
    """Those given to `compile`, and those that a program makes for a training step of its own."""
    group = case.group
    compiled = group.given_to_compile(1, "loss")
    if not group.mentions("GradientTape"):
        return compiled
    taken = {source for each in compiled for source in group.values.sources(each)}
    made = (use.call for _, use in group.keras_calls(r"losses\.[A-Z]\w+Crossentropy"))
    return compiled + [call for call in made if type(call.parent) is ast.Assign and call not in taken]


def _hinges(case: ProgramCase) -> Iterator[Problem]:
    for loss in case.group.given_to_compile(1, "loss"):
        name = text_in(loss) or case.group.keras_key(loss).removeprefix("losses.")
        if name in HINGES and case.meant(lambda stack: stack.keras < (2, 3), lambda stack: False):
            patch, headline = case.patch(loss), f"{name} took its labels as they were"
            patch.replace(loss, patch.helper(f"old_{name}"))
            so = "it now reads labels of 0 and 1 as -1 and 1"
            yield case.problem("warning", headline, loss, so, "use a short helper", patch, is_dated=True)


def _entropy(case: ProgramCase, loss: Node) -> tuple[str, bool]:
    """Which cross-entropy this is, if any, and whether it is told that it gets logits."""
    group = case.group
    source, *others = group.values.sources(loss) or [loss]
    call = source if type(source) is ast.Call else None
    name = text_in(source) or group.keras_key(call.func if call else loss)
    match = not others and ENTROPY.fullmatch(name)
    from_logits = bool(call) and group.values.constant(argument(call, 0, "from_logits")) is True
    return match["kind"].lower() if match else "", from_logits
