"""The arguments that had another order or form before TensorFlow 1.0."""

import ast
import re
from collections.abc import Iterator

from tfdebugkit.programs.names import Use
from tfdebugkit.programs.source import source_of
from tfdebugkit.programs.tree import Node, argument, has_unpacking
from tfdebugkit.rules.problem import Problem
from tfdebugkit.rules.program_case import ProgramCase

SAMPLED = ["weights", "biases", "inputs", "labels", "num_sampled", "num_classes", "num_true"]
# These orders are valid today too, with the labels and their neighbour the other way round.
LABELS_LATER = {
    "nce_loss": SAMPLED,
    "sampled_softmax_loss": SAMPLED,
    "weighted_cross_entropy_with_logits": ["logits", "labels", "pos_weight", "name"],
}
LABELS = re.compile("label|target")
FILLS = {"zeros_initializer": "zeros", "ones_initializer": "ones"}


def early_arguments(case: ProgramCase, use: Use) -> Iterator[Problem]:
    name, call = use.name.rpartition(".")[2], use.call
    if not call.args or case.target_stack.tensorflow < (1,):
        return
    if names := _old_order(case, use, name):
        patch = case.patch(call)
        for each, word in zip(call.args, names, strict=True):
            patch.name_argument(each, word)
        headline, cure = f"{name} has the argument order of TensorFlow 0.12", f"name them: {', '.join(names)}"
        so = "the labels now come first" if name in LABELS_LATER else "the call raises"
        yield case.problem("error", headline, call, so, cure, patch)
    elif name == "reverse" and (given := argument(call, 1)):
        flags = case.group.values.constant(given)
        if isinstance(flags, list) and flags and all(type(each) is bool for each in flags):
            patch, axes = case.patch(call), [axis for axis, flag in enumerate(flags) if flag]
            patch.replace(given, repr(axes))
            so = "it now reads them as the axes 0 and 1"
            yield case.problem(
                "error", "reverse took a flag for each axis", given, so, f"write {axes}", patch
            )
    elif name in FILLS and type(call.args[0]) in (ast.List, ast.Tuple):
        patch, headline = case.patch(call), f"{name} no longer takes a shape"
        patch.replace(call.func, patch.name(f"{use.name.rpartition('.')[0]}.{FILLS[name]}"))
        yield case.problem("error", headline, call, "the call raises", f"write tf.{FILLS[name]}", patch)


def _old_order(case: ProgramCase, use: Use, name: str) -> list[str]:
    given = use.call.args

    def is_number(node: Node) -> bool:
        return type(case.group.values.constant(node)) is int

    if name == "concat" and len(given) == 2 and is_number(given[0]):
        return ["axis", "values"]
    if name == "split" and len(given) == 3 and is_number(given[0]) and not is_number(given[2]):
        return ["axis", "num_or_size_splits", "value"]
    if not case.destination.is_graph or has_unpacking(use.call):
        return []
    if order := LABELS_LATER.get(name):
        place = order.index("labels")
        if not place < len(given) <= len(order):
            return []
        is_named_so = LABELS.search(source_of(given[place])) and not LABELS.search(
            source_of(given[place - 1])
        )
        return order[: len(given)] if is_named_so or case.date.verdict(lambda e: e.tensorflow < (1,)) else []
    # TensorFlow 1 refused these by position, so graph code that gives them so is older.
    is_entropy = name.endswith("cross_entropy_with_logits") and len(given) == 2
    return ["logits", "labels"] if is_entropy and not LABELS.search(source_of(given[0])) else []
