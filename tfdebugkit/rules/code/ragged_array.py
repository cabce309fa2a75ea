"""A program makes an array of rows of unequal length.

NumPy made an array of objects of them, and since 1.24 raises "inhomogeneous shape". The kit sees this where
the rows are written out, or come from a tokenizer, and `fix` adds `dtype=object`. In old code, pairs of
inputs and labels and a step of an agent with its reward may be such rows, and get a short helper that tries
both.
"""

import ast
import re
from collections.abc import Iterator

from tfdebugkit.edit.source.helper_code import is_in_helper
from tfdebugkit.programs.tree import Node, keyword, last_name
from tfdebugkit.rules.problem import Problem
from tfdebugkit.rules.program_case import ProgramCase
from tfdebugkit.targets.names.successors import exists


def check(case: ProgramCase) -> Iterator[Problem]:
    if exists("numpy.float", case.target):
        return
    for use in (*case.group.uses.get("numpy.array", ()), *case.group.uses.get("numpy.asarray", ())):
        call = use.call
        if (
            not call
            or len(call.args) != 1
            or keyword(call, "dtype")
            or is_in_helper(call, "array_of_any_rows")
        ):
            continue
        patch = case.patch(call)
        if case.date.is_old and not call.keywords and _may_be_mixed(case, call.args[0]):
            patch.replace(call.func, patch.helper("array_of_any_rows"))
            headline, so = "the parts of these rows may differ in shape", "NumPy then raises ValueError"
            yield case.problem("warning", headline, call, so, "fall back on objects", patch, is_dated=True)
        elif _is_ragged(case, call.args[0]):
            patch.add(call, "dtype=object")
            so = "NumPy raises ValueError"
            yield case.problem("error", "these rows differ in length", call, so, "add dtype=object", patch)


def _may_be_mixed(case: ProgramCase, rows: Node) -> bool:
    sources = case.group.values.sources
    if any(map(_is_mixed, sources(rows))):
        return True
    lists = {each for each in sources(rows) if type(each) is ast.List and not each.elts}
    calls = case.group.method_calls("append") if lists else []
    added = (call.args[0] for call in calls if call.args and not lists.isdisjoint(sources(call.func.value)))
    parts = (part for row in added if len(getattr(row, "elts", ())) > 1 for part in row.elts)
    return any(_is_sequence(source) for part in parts for source in sources(part))


def _is_sequence(node: Node) -> bool:
    makers = ("list", "array", "resize", "imread")
    return type(node) in (ast.List, ast.ListComp) or last_name(getattr(node, "func", None)) in makers


def _is_mixed(rows: Node) -> bool:
    match rows:
        case ast.Call(func=ast.Name(id="list"), args=[ast.Call(func=ast.Name(id="zip"))]):
            return True
        case ast.List(elts=parts) | ast.Tuple(elts=parts):
            return len(parts) > 3 and any(re.fullmatch(r"r|\w*reward", last_name(each)) for each in parts)
    return False


def _is_ragged(case: ProgramCase, node: Node) -> bool:
    if (
        type(node) not in (ast.Name, ast.List, ast.Call)
        or len(origins := case.group.names.origins(node)) != 1
    ):
        return False
    rows = origins[0]
    if type(rows) is ast.Call:
        return last_name(rows.func) == "texts_to_sequences" and case.date.is_old and not _is_one_text(rows)
    if type(rows) is not ast.List or not all(type(each) is ast.List for each in rows.elts):
        return False
    is_unpacked = any(type(item) is ast.Starred for each in rows.elts for item in each.elts)  # type: ignore[attr-defined]
    return len({len(each.elts) for each in rows.elts}) > 1 and not is_unpacked  # type: ignore[attr-defined]


def _is_one_text(call: Node) -> bool:
    return bool(call.args) and type(call.args[0]) is ast.List and len(call.args[0].elts) == 1
