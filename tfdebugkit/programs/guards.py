"""Code whose author has seen to it that it runs only where it can."""

import ast
import re

from tfdebugkit.programs.tree import Node, enclosing, last_name

MISSING_NAME_ERRORS = {"ImportError", "ModuleNotFoundError", "AttributeError", "NameError", "TypeError"}
ANY_ERROR = {"Exception", "BaseException"}
# A longer body under a handler for everything is the program's main work, and no test of the installation.
MOST_TRIED_STATEMENTS = 4
VERSION_TEST = re.compile(
    r"hasattr|getattr|.*version.*|type_checking|py[23]|(is|has|use)_?(tf|keras).*", re.I
)
OTHER_BACKENDS = {"theano", "cntk", "jax", "torch", "numpy", "openvino", "mxnet"}


def is_guarded(node: Node) -> bool:
    while type(node) is not ast.Module:
        parent = node.parent
        kind = type(parent)
        if kind is ast.Try:
            if _is_probe(parent) and (type(node) is ast.ExceptHandler or node in parent.body):
                return True
        elif kind in (ast.If, ast.IfExp) and node is not parent.test:
            is_first_branch = node is parent.body or kind is ast.If and node in parent.body
            if _excludes(parent.test, is_first_branch):
                return True
        elif kind is ast.AnnAssign and node is parent.annotation and enclosing(parent, ast.FunctionDef):
            return True  # Python does not evaluate it.
        elif kind is ast.BoolOp and node is not parent.values[0] and _excludes(parent.values[0], True):
            return True
        node = parent
    return False


def _is_probe(attempt: Node) -> bool:
    for handler in attempt.handlers:
        caught = set(map(last_name, ast.walk(handler.type))) if handler.type else ANY_ERROR
        if isinstance(handler.body[-1], ast.Raise):
            continue
        if caught & MISSING_NAME_ERRORS or caught & ANY_ERROR and _is_short_probe(attempt.body):
            return True
    return False


def _is_short_probe(body: list[Node]) -> bool:
    return sum(not isinstance(each, ast.Import | ast.ImportFrom) for each in body) <= MOST_TRIED_STATEMENTS


def _excludes(test: Node, is_first_branch: bool) -> bool:
    """True if the test may keep this branch from running on today's TensorFlow."""
    if not hasattr(test, "words"):
        parts = list(ast.walk(test))
        test.words = {last_name(each) for each in parts}
        test.backends = {each.value for each in parts if type(each) is ast.Constant}
        test.is_negated = any(type(each) in (ast.NotEq, ast.NotIn) for each in parts)
    if any(VERSION_TEST.fullmatch(word) for word in test.words):
        return True
    if not any("backend" in word.lower() for word in test.words):
        return False
    if "tensorflow" in test.backends:
        return is_first_branch == test.is_negated
    return bool(test.backends & OTHER_BACKENDS) and is_first_branch != test.is_negated
