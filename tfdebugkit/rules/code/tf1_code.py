"""Code written for TensorFlow 1 runs on TensorFlow 2.

Sessions, placeholders and Savers live on under `tf.compat.v1`, with their old meanings. In a program that
builds a graph, `fix` writes

    import tensorflow.compat.v1 as tf
    tf.disable_v2_behavior()

and variables keep their names, so that old checkpoints restore. In any other program only the calls that have
changed are taken from `tf.compat.v1`: `tf.nn.dropout(x, p)`, for one, kept a share p and now drops it. The
argument order and keywords of TensorFlow 0.12 are put right too. See `removed-name` for `tf.contrib`.
"""

import ast
import re
from collections.abc import Iterator

from tfdebugkit.edit.source.destination import has_switch
from tfdebugkit.programs.names import Use
from tfdebugkit.programs.scopes import bound_name
from tfdebugkit.programs.source import program_of, span_of
from tfdebugkit.programs.tree import keyword
from tfdebugkit.rules.code._early_arguments import early_arguments
from tfdebugkit.rules.problem import Problem, Repair
from tfdebugkit.rules.program_case import ProgramCase
from tfdebugkit.rules.shared import code_errors
from tfdebugkit.rules.shared.missing_names import shown
from tfdebugkit.targets.names.keywords import RENAMED_IN_TENSORFLOW
from tfdebugkit.targets.names.record import signatures_in
from tfdebugkit.targets.names.successors import V1, exists, keras_name

STAGE = "stack"
# These have the same name in both, and another meaning.
CHANGED = re.compile(
    r"tensorflow\.(nn\.dropout|image\.resize|(losses|metrics|summary)\.\w+|saved_model\.load)"
)
_COMPAT = "write `import tensorflow.compat.v1 as tf`, and then call tf.disable_v2_behavior()"


def check(case: ProgramCase) -> Iterator[Problem]:
    if case.destination.is_graph:
        yield from _graph_program(case)
    for name, uses in case.group.uses.items():
        if name.startswith("tensorflow.") and not keras_name(name):
            for use in filter(lambda use: use.call, uses):
                yield from early_arguments(case, use)
                yield from _lost_keywords(case, use)
                if not case.destination.is_graph or use.base != "tensorflow":
                    yield from _changed_call(case, use)


def _graph_program(case: ProgramCase) -> Iterator[Problem]:
    group = case.group
    old = [u for name, uses in group.uses.items() if not exists(name, case.target) for u in uses]
    old = [use for use in old if use.base == "tensorflow" and case.renaming.is_left_to_compat(use.name)]
    is_eager = any(group.tensorflow_uses("enable_eager_execution"))
    if not is_eager:
        yield from _switch_without_import(case)
    for imported in group.imports:
        alias, statement = imported.alias, imported.alias.parent
        if imported.name != "tensorflow" or type(statement) is not ast.Import:
            continue
        patch, local = case.patch(statement), bound_name(alias)
        switch = "" if is_eager else f"{patch.separator(statement)}{local}.disable_v2_behavior()"
        patch.replace(alias, f"{V1} as {local}")
        patch.after(statement, switch)
        found = case.problem("error", "this is graph code of TensorFlow 1", alias, "", _COMPAT, patch)
        names = sorted({shown(use.name) for use in old})
        yield Problem(
            "error",
            found.headline,
            ["TensorFlow 2 has these names only under tf.compat.v1, and builds no graph by default"],
            found.help,
            facts={"names": names},
            repair=Repair("import tensorflow.compat.v1", edits=patch.edits),
            places=[span_of(use.node) for use in old if use.program is patch.program] or found.places,
        )


def _switch_without_import(case: ProgramCase) -> Iterator[Problem]:
    """Code that imports only Keras, or compat.v1 already, has no line to turn into the switch."""
    group = case.group
    if has_switch(group):
        return
    if any(each.name == "tensorflow" and type(each.alias.parent) is ast.Import for each in group.imports):
        return
    for alias in (e.alias for e in group.imports if e.name == V1 and e.alias.asname):
        patch = case.patch(alias.parent)
        patch.after(alias.parent, f"{patch.separator(alias.parent)}{alias.asname}.disable_v2_behavior()")
        so, cure = "TensorFlow 2 builds no graph by default", f"call {alias.asname}.disable_v2_behavior()"
        yield case.problem(
            "error", "this is graph code of TensorFlow 1", alias, so, cure, patch, is_dated=True
        )
    has_compat = any(each.name == V1 and each.alias.asname for each in group.imports)
    of_keras = [] if has_compat or not case.destination.needs_keras_2 else group.imports
    for node in {program_of(e.alias): e.alias for e in of_keras if keras_name(e.name)}.values():
        patch = case.patch(node)
        patch.at_top("import tensorflow.compat.v1 as tf_v1\ntf_v1.disable_v2_behavior()")
        so = "it uses Keras's tensors outside of any layer, as only a graph allows"
        yield case.problem("error", "this is graph code of TensorFlow 1", node, so, _COMPAT, patch)


def _changed_call(case: ProgramCase, use: Use) -> Iterator[Problem]:
    old_name = use.name.replace("tensorflow", V1, 1)
    today, old = (signatures_in(name, case.destination.stacks) for name in (use.name, old_name))
    if use.name.startswith(V1) or not today or not old or case.target_stack.tensorflow < (2,):
        return
    given = [each.arg for each in use.call.keywords if each.arg and not today[0].takes_any_keyword]
    lost = [name for name in given if name not in today[0].defaults and name in old[0].defaults]
    is_new = any(name not in old[0].defaults for name in given) or keyword(use.call, "rate")
    is_old = (
        False
        if is_new or not CHANGED.fullmatch(use.name)
        else case.date.verdict(lambda e: e.tensorflow < (2,))
    )
    if not lost and is_old is False:
        return
    patch, cure = case.patch(use.node), f"write {shown(old_name)}"
    patch.replace(use.node, patch.name(old_name))
    if lost:
        headline = f"{shown(use.name)} no longer takes {lost[0]}"
        yield case.problem(
            "error", headline, use.node, "the call raises TypeError", cure, patch, argument=lost[0]
        )
    elif is_old:
        headline = f"{shown(use.name)} meant something else in TensorFlow 1"
        yield case.problem("warning", headline, use.node, "its results differ", cure, patch, is_dated=True)
    elif is_old is None and not case.may_be_current and use.name.endswith("dropout"):
        headline = "tf.nn.dropout's second argument may have changed"
        yield case.undated(
            headline, use.node, "in TensorFlow 1 it is the share to keep", "it is the share to drop"
        )


def _lost_keywords(case: ProgramCase, use: Use) -> Iterator[Problem]:
    """Each keyword that neither the function nor its twin under compat.v1 takes."""
    # A class may take more than its signature shows, as tf.Variable does through its metaclass.
    if not use.call.keywords or use.is_guarded or not use.name.islower():
        return
    key = use.name.removeprefix(f"{V1}.").removeprefix("tensorflow.")
    both = [
        each for name in (f"{V1}.{key}", use.name) for each in signatures_in(name, case.destination.stacks)
    ]
    if not both or any(each.takes_any_keyword for each in both):
        return
    renamed = RENAMED_IN_TENSORFLOW.get(key, {})
    names = {renamed.get(each.arg, each.arg) for each in use.call.keywords}
    is_taken_twice = not names.isdisjoint(both[0].positional[: len(use.call.args)])
    for given in use.call.keywords:
        if given.arg and all(given.arg not in each.defaults for each in both):
            new, patch = None if is_taken_twice else renamed.get(given.arg), case.patch(use.call)
            if new:
                patch.rename(given, new)
            headline, so = f"{shown(use.name)} does not take {given.arg}", "the call raises TypeError"
            cure = f"write {new}=" if new else case.pin_advice
            yield case.problem("error", headline, given, so, cure, patch if new else None, argument=given.arg)


SYMPTOMS = code_errors.TF1_CODE
