"""Which statements may have bound a name at the place where it is read."""

import ast
from collections import defaultdict
from functools import cached_property
from itertools import filterfalse

from tfdebugkit.programs.guards import is_passed_over
from tfdebugkit.programs.source import Program
from tfdebugkit.programs.tree import FUNCTIONS, Node, ancestors, block_of, chunk_of, position, statement_of

COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
SCOPES = {*FUNCTIONS, *COMPREHENSIONS, ast.ClassDef}
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
MODULE_END = (10**9, 0, 0)
# A notebook may bind one name thousands of times. The nearest bindings decide.
MOST_BINDINGS = 12


def scope_of(node: Node) -> Node:
    """The function, class or comprehension in which a node is evaluated. None stands for the module."""
    is_parameter, is_outside = type(node) is ast.arg, False
    while type(node) is not ast.Module:
        parent = node.parent
        if type(parent) is ast.comprehension and node is parent.iter:
            is_outside = parent is parent.parent.generators[0]  # type: ignore[attr-defined]
        elif type(parent) in SCOPES:
            if type(parent) in COMPREHENSIONS:
                if not is_outside:
                    return parent
                is_outside = False
            elif is_parameter or isinstance(node, ast.stmt) or node is parent.body:
                return parent
        node = parent
    return None


def bound_name(alias: Node) -> str:
    return alias.asname or alias.name.partition(".")[0]


class Scopes:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.reads: dict[str, list[Node]] = defaultdict(list)
        self.binders: dict[str, list[Node]] = defaultdict(list)
        for node in program.nodes(ast.Name):
            (self.reads if type(node.ctx) is ast.Load else self.binders)[node.id].append(node)
        for node in filterfalse(is_passed_over, program.nodes(ast.alias)):
            self.binders[bound_name(node)].append(node)
        for node in program.nodes(ast.arg):
            self.binders[node.arg].append(node)
        for node in program.nodes(*DEFINITIONS, ast.ExceptHandler):
            self.binders[node.name].append(node)
        self.stars: list[Node] = sorted(self.binders.pop("*", []), key=position)
        self._by_scope: dict[str, dict[Node, list[tuple[tuple[int, int, int], Node]]]] = {}

    @cached_property
    def _declared_global(self) -> set[tuple[Node, str]]:
        return {(scope_of(each), name) for each in self.program.nodes(ast.Global) for name in each.names}

    def bindings(self, name: str, at: Node = None) -> list[Node]:
        """The Name, alias, parameter or definition nodes that may reach `at`, or the module's end."""
        by_scope = self._bindings_by_scope(name)
        if not by_scope:
            return []
        if len(self.binders[name]) == 1 and None in by_scope:
            return self.binders[name]
        scope = own = scope_of(at) if at else None
        while scope is not None and (
            scope not in by_scope or scope is not own and type(scope) is ast.ClassDef
        ):
            scope = scope_of(scope)
        found = by_scope.get(scope, [])
        if len(found) < 2 or at is None:
            return _reaching(found, MODULE_END, None)
        here = _reaching(found, position(at), at)
        if scope is own:
            return here or [node for _, node in found[-MOST_BINDINGS:]]
        return list(dict.fromkeys(here + _reaching(found, MODULE_END, None)))

    def _bindings_by_scope(self, name: str) -> dict[Node, list[tuple[tuple[int, int, int], Node]]]:
        if name not in self._by_scope:
            by_scope = defaultdict(list)
            for node in self.binders.get(name, ()):
                scope = scope_of(node)
                by_scope[None if (scope, name) in self._declared_global else scope].append(
                    (_done_at(node), node)
                )
            self._by_scope[name] = {
                key: sorted(rows, key=lambda row: row[0]) for key, rows in by_scope.items()
            }
        return self._by_scope[name]


def _done_at(binder: Node) -> tuple[int, int, int]:
    """An assignment binds its name only after its value has been computed."""
    statement = statement_of(binder)
    if isinstance(statement, ast.Assign | ast.AnnAssign | ast.AugAssign):
        return chunk_of(binder).cell or 0, statement.end_lineno or 0, statement.end_col_offset or 0
    return position(binder)


def _reaching(
    found: list[tuple[tuple[int, int, int], Node]], place: tuple[int, int, int], at: Node
) -> list[Node]:
    around = {at, *ancestors(at)} if at else set()
    reaching = []
    for done, node in reversed(found):
        if done <= place:
            reaching.append(node)
            if len(reaching) == MOST_BINDINGS or _always_runs_before(node, around):
                break
    return reaching


def _always_runs_before(binder: Node, around: set[Node]) -> bool:
    if type(binder) is ast.arg:
        return True
    statement = statement_of(binder)
    while type(statement.parent) is ast.With and statement.parent not in around:
        statement = statement.parent
    return type(statement.parent) is ast.Module or not around.isdisjoint(block_of(statement))
