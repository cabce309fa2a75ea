"""A program uses `tf.flags` as it was up to TensorFlow 1.4, before Abseil's flags took its place.

| Written | Now |
|---|---|
| `FLAGS._parse_flags()` | `FLAGS(sys.argv, known_only=True)` |
| `FLAGS.__flags`, which held the values | `FLAGS.flag_values_dict()` |
| `DEFINE_integer` with a default such as `np.inf` or `0.01` | `DEFINE_float` |
| a flag with the name of one of Abseil's own, such as `log_dir` | `allow_override=True` |
| `FLAGS.name = value` for a name that is no flag | it is defined first |
"""

import ast
from collections.abc import Iterator

from tfdebugkit.edit.source.patch import Patch
from tfdebugkit.programs.names import Use
from tfdebugkit.programs.source import source_of
from tfdebugkit.programs.tree import Node, argument, keyword, text_in
from tfdebugkit.rules.problem import Problem
from tfdebugkit.rules.program_case import ProgramCase

FLAGS = r"(app\.)?flags\."
OF_ABSEIL = ("log_dir", "verbosity", "v", "logtostderr")
Found = tuple[Node, str, str, Patch]


def check(case: ProgramCase) -> Iterator[Problem]:
    if case.group.mentions("flags") and case.target_stack.tensorflow >= (1, 8):
        for node, headline, cure, patch in (*_definitions(case), *_values(case)):
            yield case.problem("error", headline, node, "", cure, patch)


def _defining(case: ProgramCase) -> list[Use]:
    return [use for use in case.group.tensorflow_uses(rf"{FLAGS}DEFINE_\w+") if use.call]


def _definitions(case: ProgramCase) -> Iterator[Found]:
    for use in _defining(case):
        call, default = use.call, argument(use.call, 1, "default_value", "default")
        value = case.group.values.constant(default)
        is_fraction = (
            isinstance(value, float) or default and case.group.names.dotted(default).endswith(".inf")
        )
        if use.name.endswith("_integer") and is_fraction and type(use.node) is ast.Attribute:
            patch = case.patch(call)
            patch.rename(use.node, "DEFINE_float")
            yield default, "an integer flag no longer takes a float", "write DEFINE_float", patch
        if (name := text_in(argument(call, 0))) in OF_ABSEIL and not keyword(call, "allow_override"):
            patch = case.patch(call)
            patch.add(call, "allow_override=True")
            yield call, f"Abseil has a flag {name} of its own", "add allow_override=True", patch


def _values(case: ProgramCase) -> Iterator[Found]:
    uses = [use for use in case.group.all_uses if use.name.rpartition(".")[0].endswith(".flags.FLAGS")]
    defined = [text_in(argument(use.call, 0, "flag_name", "name")) for use in _defining(case)]
    held_values = case.date.verdict(lambda stack: stack.tensorflow < (1, 8))
    for use in (each for each in uses if type(each.node) is ast.Attribute):
        node, patch, flags = use.node, case.patch(use.node), source_of(use.node.value)
        if node.attr == "_parse_flags" and use.call:
            patch.replace(use.call, f"{flags}({patch.name('sys.argv')}, known_only=True)")
            yield node, "FLAGS._parse_flags is gone", "call FLAGS(sys.argv, known_only=True)", patch
        elif (
            type(node.ctx) is ast.Store
            and held_values
            and defined
            and all(defined)
            and node.attr not in defined
        ):
            define = patch.name(use.name.replace(f"FLAGS.{node.attr}", "DEFINE_string"))
            patch.before(node, f"{define}({node.attr!r}, None, '', allow_override=True)")
            yield node, f"FLAGS takes no {node.attr} that is not defined", "define it first", patch
    for node in case.group.attributes("__flags") if held_values else ():
        if case.group.names.dotted(node.value).endswith(".flags.FLAGS") and type(node.ctx) is ast.Load:
            patch = case.patch(node)
            patch.rename(node, "flag_values_dict()")
            yield node, "FLAGS.__flags no longer holds the values", "write flag_values_dict()", patch
