"""An index over a syntax tree, and the ways to move about in it."""

import ast
from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tfdebugkit.programs.source import Chunk

# A node of `ast`, to which indexing has given a `parent`. The root has a `chunk` instead.
Node = Any
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
IMPORTS = (ast.Import, ast.ImportFrom)
_NOT_NODES = {"ctx", "op", "ops", "type_comment", "type_ignores", "id", "attr", "level", "kind", "conversion"}
_CHILD_FIELDS: dict[type, tuple[str, ...]] = {ast.Constant: (), ast.Name: (), ast.alias: ()}


def index(tree: ast.Module) -> dict[type, list[Node]]:
    """The nodes by type. This is the only walk of a whole tree, so it is written for speed."""
    by_type: dict[type, list[Node]] = defaultdict(list)
    nodes: list[Node] = [tree]
    add, fields_of, is_node = nodes.append, _CHILD_FIELDS, ast.AST.__instancecheck__
    for node in nodes:
        kind = type(node)
        by_type[kind].append(node)
        if kind not in fields_of:
            fields_of[kind] = tuple(name for name in node._fields if name not in _NOT_NODES)
        for name in fields_of[kind]:
            value = getattr(node, name)
            if type(value) is list:
                for child in value:
                    if is_node(child):
                        child.parent = node
                        add(child)
            elif value is not None and is_node(value):
                value.parent = node
                add(value)
    return by_type


def parent_of(node: Node) -> Node:
    """`node.parent`, for a node that the type checker knows as one of `ast`."""
    return node.parent


def ancestors(node: Node) -> Iterator[Node]:
    while type(node) is not ast.Module:
        node = node.parent
        yield node


def chunk_of(node: Node) -> "Chunk":
    while type(node) is not ast.Module:
        node = node.parent
    return node.chunk  # type: ignore[attr-defined]


def statement_of(node: Node) -> Node:
    while not isinstance(node, ast.stmt):
        node = node.parent
    return node


def enclosing(node: Node, kinds: type | tuple[type, ...]) -> Node:
    """The nearest ancestor of these kinds, or None."""
    return next((each for each in ancestors(node) if isinstance(each, kinds)), None)


def block_of(statement: Node) -> list[Node]:
    """The list of statements that holds this one."""
    blocks = (getattr(statement.parent, name, []) for name in ("body", "orelse", "finalbody"))
    return next(block for block in blocks if statement in block)


def position(node: Node) -> tuple[int, int, int]:
    return chunk_of(node).cell or 0, node.lineno, node.col_offset


def call_of(node: Node) -> Node:
    """The call whose function this node is, or None."""
    parent = node.parent
    return parent if type(parent) is ast.Call and parent.func is node else None


def keyword(call: Node, *names: str) -> Node:
    """The call's keyword node of one of these names, or None."""
    for each in call.keywords:
        if each.arg in names:
            return each
    return None


def argument(call: Node, place: int | None, *names: str) -> Node:
    """The value that a call gives at this position or under one of these names, or None."""
    if given := keyword(call, *names):
        return given.value
    if place is None or place >= len(call.args):
        return None
    return None if any(type(each) is ast.Starred for each in call.args[: place + 1]) else call.args[place]


def has_unpacking(call: Node) -> bool:
    """True if `*args` or `**kwargs` hides some of the call's arguments."""
    return any(type(each) is ast.Starred for each in call.args) or any(not each.arg for each in call.keywords)


def text_in(node: Node) -> str | None:
    """The value of a string literal."""
    return node.value if type(node) is ast.Constant and isinstance(node.value, str) else None


def written_parts(node: Node) -> list[Node]:
    """The literals whose text is part of a string that is joined or formatted."""
    match node:
        case ast.JoinedStr(values=parts):
            return list(filter(text_in, parts))
        case ast.BinOp(op=ast.Add(), left=left, right=right):
            return written_parts(left) + written_parts(right)
        case ast.BinOp(op=ast.Mod(), left=form) | ast.Call(func=ast.Attribute(attr="format", value=form)):
            return written_parts(form)
    return [node] if text_in(node) else []


def last_name(node: Node) -> str:
    """The `b` of `a.b`, or a plain name."""
    return node.attr if type(node) is ast.Attribute else node.id if type(node) is ast.Name else ""


def first_statement(function: Node) -> Node:
    """The first after the docstring, if there is one."""
    return function.body[1 if ast.get_docstring(function) and len(function.body) > 1 else 0]
