"""Which expressions are certain to be a DataFrame or a Series of pandas."""

import ast
import re

from tfdebugkit.programs.groups import Group
from tfdebugkit.programs.scopes import scope_of
from tfdebugkit.programs.tree import Node, last_name

MAKER = re.compile(r"pandas\.(DataFrame(\.from_\w+)?|Series|concat|merge|read_(csv|table|excel|sql))")
GIVES_A_FRAME = set(
    "append astype bfill copy drop drop_duplicates dropna ffill fillna head join merge reindex rename "
    "replace reset_index sample set_index sort_index sort_values tail".split()
)
MOST_STEPS, MOST_SOURCES = 8, 3


def is_frame(group: Group, node: Node, steps: int = 0) -> bool:
    sources = group.values.sources(node) if node and steps < MOST_STEPS else []
    return 0 < len(sources) <= MOST_SOURCES and all(_makes_frame(group, each, steps + 1) for each in sources)


def _makes_frame(group: Group, node: Node, steps: int) -> bool:
    if type(node) is ast.Subscript:  # Of a Series, anything else may give one of its values.
        return type(node.slice) in (ast.List, ast.Slice, ast.Compare) and is_frame(group, node.value, steps)
    if type(node) is not ast.Call:
        return False
    if getattr(scope_of(node), "name", "") == "appended" or MAKER.fullmatch(group.names.dotted(node.func)):
        return True
    return last_name(node.func) in GIVES_A_FRAME and is_frame(group, getattr(node.func, "value", None), steps)
