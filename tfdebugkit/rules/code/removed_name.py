"""A program imports or uses a name that the target no longer has.

The record of each release says which names it has, and a table says what replaced each: see
[programs.md](programs.md). `fix` changes the import where that is enough, and else each use. An import that
nothing uses is dropped. What has no faithful port, such as Estimators, `contrib.seq2seq` or Theano, is one
error with what replaced it, and stays as it is.
"""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from tfdebugkit.edit.source.helper_code import helper_for
from tfdebugkit.edit.source.patch import Patch
from tfdebugkit.programs.groups import Import
from tfdebugkit.programs.names import Use
from tfdebugkit.programs.source import source_of
from tfdebugkit.programs.tree import Node, chunk_of
from tfdebugkit.rules.code.removed_function import calls_rewritten
from tfdebugkit.rules.problem import Problem
from tfdebugkit.rules.program_case import ProgramCase
from tfdebugkit.rules.shared import name_errors
from tfdebugkit.rules.shared.missing_names import (
    last_release,
    shown,
)
from tfdebugkit.targets.names.moves import OLD_MENDS
from tfdebugkit.targets.names.record import stacks_with
from tfdebugkit.targets.names.successors import V1, exists, keras_name, missing_part, no_port

LESSON = "08_tutorial_from_2018"
STAGE = "names"
# `removed-function` reports the calls of these that it rewrites.
LEFT_TO_OTHERS = (
    "layers.merge",
    "layers.Merge",
    "models.model_from_yaml",
    "backend.set_session",
    "backend.function",
    "backend.learning_phase",
)
# `changed-library` reports its calls.
IMPUTER = "sklearn.preprocessing.Imputer"


def check(case: ProgramCase) -> Iterator[Problem]:
    renaming = case.renaming
    statements: dict[Node, list[Import]] = defaultdict(list)
    for imported in case.group.imports:
        statements[imported.alias.parent].append(imported)
    for statement, imports in statements.items():
        failing = [each for each in imports if renaming.fails(each)]
        if failing or any(renaming.wanted_import(each.name) != each.name for each in imports):
            patch = renaming.import_patch(statement, imports)
            for each in failing or imports[:1]:
                is_of_module = patch and not renaming.is_importable(each.module) and not no_port(each.name)
                name = each.module if is_of_module else each.name
                if patch is None and _is_left_to_its_uses(case, each):
                    continue
                found = _problem(case, name, each.alias, patch, renaming.wanted_import(name))
                yield found if name == each.name and each.alias.name != "*" else _at_module(found, statement)
    failing_names = {each.name for each in case.group.imports if renaming.fails(each)}
    for use in case.group.all_uses:
        # A guard around the use does not protect the import.
        if use.is_guarded and use.base in failing_names and helper_for(use.name):
            yield from _use(case, use)
        if type(use.node.ctx) is ast.Store and use.node is not use.head and not use.is_guarded:
            yield from _assignment(case, use)
    for name, uses in case.group.uses.items():
        is_missing = not exists(name, case.destination.stacks)
        for use in uses:
            if is_missing or use.by_star and renaming.is_unbound(use):
                yield from _use(case, use)


def _assignment(case: ProgramCase, use: Use) -> Iterator[Problem]:
    """A program may give a module any attribute, but the module must be there."""
    owner = replace(use, node=use.node.value, name=use.name.rpartition(".")[0])
    mended = next((what for pattern, what in OLD_MENDS.items() if re.fullmatch(pattern, use.name)), "")
    if mended and type(use.node.parent) is ast.Assign and case.target_stack.tensorflow >= (2, 4):
        patch, headline = case.patch(use.node), f"{shown(owner.name)} is gone"
        patch.remove(use.node.parent)
        yield case.problem("error", headline, use.node, f"this line {mended}", "remove the line", patch)
    elif not exists(owner.name, case.destination.stacks) and not case.group.is_assigned(owner.name):
        yield from _use(case, owner)


def _is_left_to_its_uses(case: ProgramCase, imported: Import) -> bool:
    """True if each use of the name is reported, or rewritten, where it stands. The import then goes."""
    uses = [use for use in case.group.all_uses if use.base == imported.name]
    return bool(uses) and all(helper_for(use.name) or use.call in case.once(calls_rewritten) for use in uses)


def _at_module(problem: Problem, statement: Node) -> Problem:
    """Points at the module of a `from` statement."""
    if match := re.match(r"from\s+([\w.]+)", source_of(statement)):
        chunk = chunk_of(statement)
        start = chunk.start(statement)
        return replace(problem, places=[chunk.span(start + match.start(1), start + match.end(1))])
    return problem


def _use(case: ProgramCase, use: Use) -> Iterator[Problem]:
    renaming = case.renaming
    if use.base == "tensorflow" and renaming.is_left_to_compat(use.name):
        return
    name = missing_part(use.name, case.destination.stacks)
    if type(use.node.parent) is ast.Expr and use.name.startswith(("tensorflow.contrib", f"{V1}.contrib")):
        patch = case.patch(use.node)
        patch.remove(use.node.parent)
        so = "this line loaded contrib's ops, and a repaired model needs none of them"
        yield case.problem("error", f"{shown(name)} is gone", use.node, so, "remove the line", patch)
    elif (found := renaming.use_patch(use)) is None:
        in_keras = keras_name(use.name)
        is_left = in_keras and in_keras.key in LEFT_TO_OTHERS and use.call in case.once(calls_rewritten)
        if not is_left and not (use.name == IMPUTER and use.call):
            yield _problem(case, use.name if no_port(use.name) else name, use.node, None, None)
    elif found.edits and renaming.is_unbound(use):
        so = "the star import passed on its module's own imports, and no longer does"
        yield case.problem("error", f"{use.head.id} is never imported", use.head, so, "import it", found)
    elif found.edits:
        yield _problem(case, name, use.node, found, renaming.wanted(name) or renaming.wanted(use.name))


def _problem(case: ProgramCase, name: str, node: Node, patch: Patch | None, new: str | None) -> Problem:
    if name.startswith(V1) and not stacks_with(name):  # The program says tf, which is now compat.v1.
        name = name.replace(V1, "tensorflow")
    if patch is None:
        part, replacement = no_port(name) or (name, last_release(name, case.target))
        is_known = no_port(name) or stacks_with(name)
        headline = (
            f"{shown(part)} is gone, and has no faithful port"
            if is_known
            else f"{shown(part)} does not exist"
        )
        return case.problem("error", headline, node, replacement, case.pin_advice, names=[name])
    if case.destination.needs_keras_2 and exists(name, case.target) and keras_name(name):
        so, cure = (
            "the program is to run on tf-keras, and two Keras packages do not mix",
            "take it from tf_keras",
        )
        return case.problem("error", "this name is of Keras 3", node, so, cure, patch)
    if new == name:
        cure = f"take it as an attribute of {shown(name.partition('.')[0])}"
        return case.problem("error", f"{shown(name)} cannot be imported", node, "", cure, patch, names=[name])
    cure = (
        f"write {shown(new)}"
        if new
        else "drop the import"
        if type(node) is ast.alias
        else "use a short helper"
    )
    what = "has lost functions that the program uses" if exists(name, case.target) else "is gone"
    so = "" if exists(name, case.target) else last_release(name, case.target)
    return case.problem("error", f"{shown(name)} {what}", node, so, cure, patch, names=[name])


SYMPTOMS = [name_errors.OF_OTHER_NAMES]
