"""The string literals in which a path is written."""

import ast
import re

from tfdebugkit.programs.groups import Group
from tfdebugkit.programs.tree import Node, last_name, text_in
from tfdebugkit.programs.values import GAP

FIELD = re.compile(rf"{GAP}|\{{[^{{}}]*\}}|\*")


def last_literals(group: Group, path: Node, depth: int = 0) -> list[Node]:
    """The literals that a path may end with. Empty if one of its endings is known only at run time."""
    found: list[Node] = []
    for source in group.values.sources(path) if depth < 8 else ():
        last: list[Node]
        match source:
            case ast.Constant(value=None):
                continue
            case ast.Constant(value=str()):
                last = [source]
            case ast.JoinedStr(values=[*_, tail]) if text_in(tail):
                last = [source]
            case ast.BinOp(op=ast.Add() | ast.Div(), right=tail) | ast.BinOp(op=ast.Mod(), left=tail):
                last = last_literals(group, tail, depth + 1)
            case ast.Call(func=ast.Attribute(attr="format", value=tail)):
                last = last_literals(group, tail, depth + 1)
            case ast.Call(func=function, args=[*_, tail]) if last_name(function) in (
                "join",
                "Path",
                "str",
                "abspath",
            ):
                last = last_literals(group, tail, depth + 1)
            case _:
                last = []
        if not last:
            return []
        found += last
    return list(dict.fromkeys(found))


def matches(pattern: str, name: str) -> bool:
    """True if a path with gaps and format fields may come out as this name."""
    parts = FIELD.split(pattern)
    if len(parts) == 1 or not name.startswith(parts[0]) or not name.endswith(parts[-1]):
        return pattern == name
    at = len(parts[0])
    for part in parts[1:-1]:
        if (at := name.find(part, at)) < 0:
            return False
    return not re.fullmatch(r"\W*(h5|hdf5)?", "".join(parts))
