"""Code whose author has seen to it that it runs only where it can."""

import ast
import re
from itertools import islice

from tfdebugkit.programs.source import program_of
from tfdebugkit.programs.tree import IMPORTS, Node, enclosing, last_name
from tfdebugkit.targets.names.record import is_recorded, stacks_that_import, stacks_with
from tfdebugkit.targets.names.stacks import legacy_stack, newest_stack

MISSING_NAME_ERRORS = {"ImportError", "ModuleNotFoundError", "AttributeError", "NameError", "TypeError"}
ANY_ERROR = {"Exception", "BaseException"}
# A longer body under a handler for everything is the program's main work, and no test of the installation.
MOST_TRIED_STATEMENTS = 4
VERSION_TEST = re.compile(
    r"__version__|version_info|.*(tf|tensorflow|keras|py).*version.*|type_checking|py[23]|(is|has|use)_?(tf|keras).*",
    re.I,
)
# Without one of these in the program, its `version` is that of its own network or data.
READS_A_VERSION = re.compile(
    r"__version__|\bVERSION\b|version_info|\bversion\(|get_distribution|import .*(?i:version)"
)
ATTRIBUTE_TESTS = ("hasattr", "getattr")
OTHER_BACKENDS = {"theano", "cntk", "jax", "torch", "numpy", "openvino", "mxnet"}


def is_guarded(node: Node, is_library_name: bool = False) -> bool:
    """Any `hasattr` guards an object's attributes, and only one about a module guards a library's names."""
    is_import = type(node) is ast.alias
    while type(node) is not ast.Module:
        parent = node.parent
        kind = type(parent)
        if kind is ast.Try:
            is_tried = type(node) is ast.ExceptHandler or node in parent.body
            if is_tried and _is_probe(parent) and not (is_import and node in _branch_taken(parent)):
                return True
        elif kind in (ast.If, ast.IfExp) and node is not parent.test:
            is_first_branch = node is parent.body or kind is ast.If and node in parent.body
            if _excludes(parent.test, is_first_branch, is_library_name):
                return True
        elif kind is ast.AnnAssign and node is parent.annotation and enclosing(parent, ast.FunctionDef):
            return True  # Python does not evaluate it.
        elif (
            kind is ast.BoolOp
            and node is not parent.values[0]
            and _excludes(parent.values[0], True, is_library_name)
        ):
            return True
        node = parent
    return False


def is_passed_over(alias: Node) -> bool:
    """True for an import in the branch of a `try` that does not run to its end today."""
    statement = alias.parent
    branch: Node = statement.parent if type(statement.parent) is ast.ExceptHandler else statement
    attempt = branch.parent
    if type(attempt) is not ast.Try or branch not in (*attempt.body, *attempt.handlers):
        return False
    taken = _branch_taken(attempt)
    return bool(taken) and branch not in taken and _is_probe(attempt)


def _branch_taken(attempt: Node) -> list[Node]:
    """The body or the first handler, by the record of the body's imports. Empty if that does not decide."""
    imports = [
        (getattr(each, "module", alias.name) or "", alias.name)
        for each in attempt.body
        if type(each) in IMPORTS and not getattr(each, "level", 0)
        for alias in each.names
    ]
    known = [_imports_today(module, name) for module, name in imports if is_recorded(module)]
    if not all(known):
        return attempt.handlers[:1]
    probes = (each for each in attempt.body if type(each) is ast.Expr and type(each.value) is ast.Attribute)
    may_fail = len(known) < len(imports) or any(probes)
    return attempt.body if known and not (may_fail and _has_other_imports(attempt)) else []


def _imports_today(module: str, name: str) -> bool:
    dotted = module if name in (module, "*") else f"{module}.{name}"
    return bool(stacks_that_import(module) & stacks_with(dotted) & (newest_stack() | legacy_stack()))


def _has_other_imports(attempt: Node) -> bool:
    return any(type(each) is ast.alias for handler in attempt.handlers for each in ast.walk(handler))


def _is_probe(attempt: Node) -> bool:
    for handler in attempt.handlers:
        caught = set(map(last_name, ast.walk(handler.type))) if handler.type else ANY_ERROR
        if isinstance(handler.body[-1], ast.Raise):
            continue
        if caught & MISSING_NAME_ERRORS or caught & ANY_ERROR and _is_short_probe(attempt.body):
            return True
    return False


def _is_short_probe(body: list[Node]) -> bool:
    statements = (each for first in body for each in ast.walk(first) if isinstance(each, ast.stmt))
    work = (each for each in statements if type(each) not in IMPORTS)
    return not any(islice(work, MOST_TRIED_STATEMENTS, None))


def _excludes(test: Node, is_first_branch: bool, is_library_name: bool) -> bool:
    """True if the test may keep this branch from running on today's TensorFlow."""
    if not hasattr(test, "words"):
        parts = list(ast.walk(test))
        test.words = {last_name(each) for each in parts}
        test.backends = {each.value for each in parts if type(each) is ast.Constant}
        test.is_negated = any(type(each) in (ast.NotEq, ast.NotIn) for each in parts)
        test.asks_installation = _asks_version(test) or any(map(_asks_a_module, parts))
    if test.asks_installation or not is_library_name and not test.words.isdisjoint(ATTRIBUTE_TESTS):
        return True
    if not any("backend" in word.lower() for word in test.words):
        return False
    if "tensorflow" in test.backends:
        return is_first_branch == test.is_negated
    return bool(test.backends & OTHER_BACKENDS) and is_first_branch != test.is_negated


def _asks_version(test: Node) -> bool:
    if any(map(VERSION_TEST.fullmatch, test.words)):
        return True
    is_named = any("version" in word.lower() for word in test.words)
    return is_named and bool(READS_A_VERSION.search(program_of(test).text))


def _asks_a_module(node: Node) -> bool:
    if type(node) is not ast.Call or last_name(node.func) not in (*ATTRIBUTE_TESTS, "dir") or not node.args:
        return False
    owner = node.args[0]
    while type(owner) is ast.Attribute:
        owner = owner.value
    imported = (each.asname or each.name.partition(".")[0] for each in program_of(node).nodes(ast.alias))
    return not {last_name(owner), "*"}.isdisjoint(imported)
