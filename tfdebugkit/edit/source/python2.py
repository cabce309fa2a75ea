"""Python 2 as Python 3, by fissix."""

import ast
import difflib
import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from tfdebugkit.programs.guards import is_guarded
from tfdebugkit.programs.names import Names
from tfdebugkit.programs.notebooks import IPYTHON_LINE, parse_cell
from tfdebugkit.programs.source import Chunk, Program, parse
from tfdebugkit.programs.tree import Node
from tfdebugkit.report import Edit

OLD_BUILTINS = ("xrange", "raw_input", "unicode", "basestring", "unichr", "execfile")
OLD_MODULES = {"cPickle", "urllib2", "ConfigParser", "Queue", "StringIO", "cStringIO", "Tkinter", "urlparse"}
# These guess, or change code that is right in both versions.
NEVER_FIXED = "buffer idioms set_literal ws_comma import future sorted callable next unicode_literals"
# A file that Python 3 can parse may have been written for it, so only the names that it lacks are replaced.
NAME_FIXERS = "xrange raw_input unicode basestring execfile imports urllib has_key dict"
MOST_CHARACTERS = 500_000


def old_spellings(program: Program, names: Names) -> Iterator[Node]:
    """The names that only Python 2 has, in a program that Python 3 can parse."""
    scopes = names.scopes(program)
    is_compatible = any(re.match("six|past|builtins", star.parent.module or "") for star in scopes.stars)
    found = [
        node for name in OLD_BUILTINS if name not in scopes.binders for node in scopes.reads.get(name, ())
    ]
    found = [node for node in found if not is_compatible and names.origins(node) == [node]]
    for alias in program.nodes(ast.alias):
        module = getattr(alias.parent, "module", alias.name)
        if module in OLD_MODULES and not getattr(alias.parent, "level", 0):
            found += [] if names.project.module_path(program, module) else [alias]
    yield from (node for node in found if not is_guarded(node))


def conversion(chunk: Chunk) -> list[Edit]:
    """The edits that make Python 3 of a chunk, or none if it is not Python 2 either."""
    from fissix.pgen2 import parse as parsing
    from fissix.pgen2 import tokenize

    if len(chunk.text) > MOST_CHARACTERS:
        return []
    old = re.split(r"\r\n?|\n", chunk.text)
    is_cell = chunk.cell is not None
    magics = [line for line in old if is_cell and _is_magic(line)]
    lines = [re.sub(r"\S.*", "_magic_", line) if line in magics else line for line in old]
    try:
        text = str(_tool(bool(chunk.error)).refactor_string("\n".join(lines) + "\n", "program"))[:-1]
        originals = iter(magics)
        text = re.sub(r"(?m)^[ \t]*_magic_$", lambda _: next(originals), text) if magics else text
        text = _with_spaces(text) if _mixes_tabs(text) else text
        parse_cell(text, parse) if is_cell else parse(text)
    except (parsing.ParseError, tokenize.TokenError, SyntaxError, RecursionError, ValueError, StopIteration):
        return []
    return list(_line_edits(chunk, old, text.split("\n")))


def _is_magic(line: str) -> bool:
    match = IPYTHON_LINE.fullmatch(line)
    return bool(match and match["magic"][0] in "!%" and not match["magic"].startswith(("% ", "%(")))


def _mixes_tabs(text: str) -> bool:
    try:
        parse(text)
    except SyntaxError as error:
        return isinstance(error, TabError)
    return False


def _with_spaces(text: str) -> str:
    """Python 2 took a tab for the way to the next multiple of eight. Lines inside strings stay."""
    from fissix.pgen2 import token, tokenize

    lines = text.split("\n")
    tokens = tokenize.generate_tokens(iter(f"{line}\n" for line in lines).__next__)
    inside = {n for kind, _, start, end, _ in tokens if kind == token.STRING for n in range(start[0], end[0])}
    indent = re.compile(r"^[ \t]+")
    return "\n".join(
        line if number in inside else indent.sub(lambda match: match[0].expandtabs(8), line)
        for number, line in enumerate(lines)
    )


def _line_edits(chunk: Chunk, old: list[str], new: list[str]) -> Iterator[Edit]:
    starts = [*chunk.line_starts, len(chunk.text)]
    for kind, first, last, new_first, new_last in difflib.SequenceMatcher(None, old, new).get_opcodes():
        if kind != "equal":
            text = "".join(line + chunk.newline for line in new[new_first:new_last])
            text = text.removesuffix(chunk.newline) if last == len(old) else text
            yield Edit(chunk.span(starts[first], starts[last]), text)


@cache
def _tool(with_syntax: bool) -> Any:
    from fissix import refactor

    names = set(refactor.get_all_fix_names("fissix.fixes")) - set(NEVER_FIXED.split())
    tool = refactor.RefactoringTool(
        [f"fissix.fixes.fix_{name}" for name in sorted(names if with_syntax else NAME_FIXERS.split())],
        {"print_function": not with_syntax},
    )
    tool.logger.setLevel("CRITICAL")
    tool.log_error = _raise
    return tool


def _raise(*details: object) -> None:
    raise SyntaxError("it is not Python 2")
