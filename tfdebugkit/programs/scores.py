"""The places where a program takes a model's scores, or a row of them, for a single number."""

import ast
import re
from collections.abc import Iterator

from tfdebugkit.programs.groups import Group
from tfdebugkit.programs.tree import Node, text_in

PREDICTING = ("predict", "predict_classes", "predict_generator", "predict_proba")
FIELD = re.compile(r"%%|%[-+ #0-9.]*([a-zA-Z])")


def scores_taken_as_numbers(group: Group) -> list[Node]:
    if not group.method_calls(*PREDICTING):
        return []
    converted = (call.args[0] for call in group.builtin_calls("float", "int") if len(call.args) == 1)
    return [each for each in (*converted, *_formatted(group)) if _is_array_of_scores(group, each)]


def _formatted(group: Group) -> Iterator[Node]:
    for node in group.nodes(ast.BinOp):
        if type(node.op) is ast.Mod and (form := text_in(node.left)):
            values = node.right.elts if type(node.right) is ast.Tuple else [node.right]
            kinds = filter(None, FIELD.findall(form))
            yield from (value for kind, value in zip(kinds, values, strict=False) if kind in "dieEfFgG")


def _is_array_of_scores(group: Group, value: Node, may_be_row: bool = True, depth: int = 0) -> bool:
    def holds(source: Node) -> bool:
        match source:
            case ast.Subscript(value=whole, slice=index):
                return may_be_row and type(index) is not ast.Tuple and again(whole, False)
            case ast.Name(parent=ast.For(iter=whole) | ast.comprehension(iter=whole)):  # type: ignore[misc]
                return may_be_row and again(whole, False)
            case ast.Compare(left=whole, ops=[ast.Gt() | ast.GtE()]) | ast.BinOp(left=whole, op=ast.Mult()):
                return again(whole, may_be_row)
            case ast.Call(func=ast.Attribute(attr="astype", value=whole)):
                return again(whole, may_be_row)
            case ast.Call(func=ast.Attribute(attr=name, value=model)):
                return name in PREDICTING and group.is_model(model)
        return False

    def again(whole: Node, may_be_row: bool) -> bool:
        return depth < 8 and _is_array_of_scores(group, whole, may_be_row, depth + 1)

    return all(map(holds, group.values.sources(value) or [value]))
