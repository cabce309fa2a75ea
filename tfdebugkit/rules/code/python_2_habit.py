"""Python 2 code has a line that Python 3 can parse, and cannot run.

- Inside a package, `import sibling` found the module beside it. `fix` writes `from . import sibling`, unless
  the file is also run as a script, where that fails.
- `sys.setdefaultencoding` is gone, and is not needed.
- A pickle must be opened in binary mode.
"""

import ast
import re
from collections.abc import Iterator

from tfdebugkit.programs.guards import is_guarded
from tfdebugkit.programs.opened_files import open_call
from tfdebugkit.programs.source import Program, source_of
from tfdebugkit.programs.tree import Node, argument, chunk_of, text_in
from tfdebugkit.rules.problem import Problem
from tfdebugkit.rules.program_case import ProgramCase


def check(case: ProgramCase) -> Iterator[Problem]:
    for call in case.group.method_calls("setdefaultencoding"):
        if type(call.parent) is ast.Expr:
            patch = case.patch(call)
            patch.remove(call.parent)
            yield case.problem("error", "sys.setdefaultencoding is gone", call, "", "remove the line", patch)
    if case.python_2.isdisjoint(case.group.files):
        return
    yield from _pickles(case)
    for program in _package_members(case):
        if "absolute_import" not in case.group.names.scopes(program).binders:
            for statement in program.nodes(ast.Import, ast.ImportFrom):
                yield from _relative_import(case, program, statement)


def _pickles(case: ProgramCase) -> Iterator[Problem]:
    for call in case.group.method_calls("load", "dump"):
        if not case.group.names.dotted(call.func).startswith("pickle."):
            continue
        stream = argument(call, int(call.func.attr == "dump"), "file")
        opening = stream and open_call(case.group, stream)
        mode = opening and argument(opening, 1, "mode")
        if opening and (not mode or "b" not in (text_in(mode) or "b")):
            patch = case.patch(opening)
            if mode:
                patch.retext(mode, mode.value, f"{mode.value}b")
            else:
                patch.add(opening, "mode='rb'")
            so = "pickle raises TypeError or UnicodeDecodeError"
            yield case.problem("error", "a pickle is opened as text", opening, so, "add b to the mode", patch)


def _package_members(case: ProgramCase) -> list[Program]:
    """The modules that are imported from outside their package, and those beside them that they import."""
    project, found = case.group.project, list[Program]()

    def imported(program: Program) -> list[Program]:
        others = filter(None, map(project.program_at, project.imported_by(program)))
        return [each for each in others if project.has_file(f"{each.folder}/__init__.py")]

    if not case.group.mentions("sys.path"):
        outside = (
            e for own in case.group.programs for e in imported(own) if not own.folder.is_relative_to(e.folder)
        )
        found += dict.fromkeys(outside)
    for member in found:
        found += [each for each in dict.fromkeys(imported(member)) if each not in found]
    return found


def _relative_import(case: ProgramCase, program: Program, statement: Node) -> Iterator[Problem]:
    def is_beside(module: str) -> bool:
        path = f"{program.folder}/{module.partition('.')[0]}"
        return bool(case.group.project.program_at(path)) and f"{path}.py" != program.name

    is_from = type(statement) is ast.ImportFrom
    modules = [statement.module] if is_from else [each.name for each in statement.names]
    if getattr(statement, "level", 0) or not any(map(is_beside, modules)) or is_guarded(statement):
        return
    patch, chunk = case.patch(statement), chunk_of(statement)
    headline, so = "this import looked inside its own package first", "Python 3 does not find the module"
    if "__main__" in program.text or not is_from and any("." in each and is_beside(each) for each in modules):
        yield case.problem("error", headline, statement, so, "import it by its whole name, with its package")
        return
    if is_from:
        start = chunk.start(statement) + re.match(r"from[\s\\]*", source_of(statement)).end()  # type: ignore[union-attr]
        patch.splice(chunk, start, start, ".")
    else:
        lines = [f"{'from . ' if is_beside(e.name) else ''}import {source_of(e)}" for e in statement.names]
        patch.replace(statement, patch.separator(statement).join(lines))
    yield case.problem("error", headline, statement, so, "make it a relative import", patch)
