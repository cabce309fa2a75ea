"""Follow names as Python does: through imports, aliases, star imports and the project's own modules."""

import ast
import builtins
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from tfdebugkit.programs.guards import is_guarded
from tfdebugkit.programs.project import Project
from tfdebugkit.programs.scopes import Scopes, bound_name
from tfdebugkit.programs.source import Program, program_of
from tfdebugkit.programs.tree import Node, call_of, position
from tfdebugkit.targets.names.record import is_listed, is_recorded, real_module, stacks_with
from tfdebugkit.targets.names.stacks import keras_3_stacks

SAME_MODULE = {"cPickle": "pickle", "_pickle": "pickle", "six.moves.cPickle": "pickle"}
MOST_STEPS = 24


class OwnModule(NamedTuple):
    path: str


# A library's dotted name, a module of the project, or the node that gives the value.
Origin = Node


@dataclass(eq=False, repr=False)
class Use:
    """One mention of a library's name, such as `tf.nn.relu`."""

    program: Program
    node: Node  # the whole chain of attributes
    name: str
    head: Node  # the start of the chain, which an import has bound
    base: str  # what the head means
    by_star: bool = False  # only a star import of a library binds the head

    @property
    def call(self) -> Node:
        return call_of(self.node)

    @cached_property
    def is_guarded(self) -> bool:
        return is_guarded(self.node, is_library_name=True)


class Names:
    def __init__(self, project: Project) -> None:
        self.project = project
        self._origins: dict[object, list[Origin]] = {}
        self._depth = 0

    def scopes(self, program: Program) -> Scopes:
        if program.scopes is None:
            program.scopes = Scopes(program)
        return program.scopes

    def dotted(self, node: Node) -> str:
        """The library's name that an expression stands for, or "" if it is none or may be several."""
        if type(node) not in (ast.Name, ast.Attribute):
            return ""
        found = {each for each in self.origins(node) if not is_none(each)}
        name = found.pop() if len(found) == 1 else None
        return name if isinstance(name, str) else ""

    def origins(self, node: Node) -> list[Origin]:
        """What a name, an attribute or a binder may stand for. Any other node stands for itself."""
        if node not in self._origins:
            self._origins[node] = [node]  # This ends a cycle.
            if self._depth < MOST_STEPS:
                self._depth += 1
                self._origins[node] = list(dict.fromkeys(self._follow(node)))
                self._depth -= 1
        return self._origins[node]

    def _follow(self, node: Node) -> Iterator[Origin]:
        kind = type(node)
        if kind is ast.Attribute:
            for owner in self.origins(node.value):
                if isinstance(owner, str | OwnModule):
                    yield from self.member(owner, node.attr) or [node]
                elif not is_none(owner):
                    yield node
        elif kind is ast.alias:
            yield from self._imported(node)
        elif kind is not ast.Name:
            yield node
        elif type(node.ctx) is ast.Load:
            yield from self._read(program_of(node), node.id, node) or [node]
        else:
            value = assigned_value(node)
            yield from self.origins(value) if value else [node]

    def member(self, owner: str | OwnModule, name: str) -> list[Origin]:
        if isinstance(owner, str):
            return [SAME_MODULE.get(f"{owner}.{name}", f"{owner}.{name}")]
        key, inner = (owner, name), f"{owner.path}/{name}".removeprefix("./")
        if key not in self._origins:
            self._origins[key] = [OwnModule(inner)] if self.project.program_at(inner) else []
            if (program := self.project.program_at(owner.path)) and (
                found := self._read(program, name, None)
            ):
                self._origins[key] = found
        return self._origins[key]

    def module_of(self, statement: Node) -> str | OwnModule | None:
        """The module of a `from` statement."""
        path = self.project.module_path(program_of(statement), statement.module or "", statement.level)
        if path:
            return OwnModule(path)
        return None if statement.level else statement.module

    def _imported(self, alias: Node) -> list[Origin]:
        if type(alias.parent) is ast.ImportFrom:
            module = self.module_of(alias.parent)
            return (module and self.member(module, alias.name)) or [alias]
        module = alias.name if alias.asname else bound_name(alias)
        path = self.project.module_path(program_of(alias), module)
        return [OwnModule(path) if path else SAME_MODULE.get(module, module)]

    def _read(self, program: Program, name: str, at: Node) -> list[Origin]:
        scopes = self.scopes(program)
        if bindings := scopes.bindings(name, at):
            bound = [origin for binder in bindings for origin in self.origins(binder)]
            return scopes.stars and self._rebound(scopes, bindings, at) or bound
        return [] if hasattr(builtins, name) else self._from_stars(scopes.stars, name)

    def _rebound(self, scopes: Scopes, bindings: list[Node], at: Node) -> list[Origin]:
        """What a later star import made of an imported name, if only that has the attribute read here."""
        if not at or type(at.parent) is not ast.Attribute or type(bindings[0]) is not ast.alias:
            return []

        def has_attribute(origin: Origin) -> bool:
            return isinstance(origin, str) and is_listed(f"{origin}.{at.parent.attr}")

        bound = self.origins(bindings[0])[0]
        if not isinstance(bound, str) or not is_recorded(bound) or has_attribute(bound):
            return []
        later = [star for star in scopes.stars if position(star) > position(bindings[0])]
        return list(filter(has_attribute, self._from_stars(later, at.id)))

    def _from_stars(self, stars: list[Node], name: str) -> list[Origin]:
        found: list[list[Origin]] = []
        for star in reversed(stars):
            module = self.module_of(star.parent)
            if isinstance(module, OwnModule):
                found.append(self.member(module, name))
            elif module and is_recorded(module) and is_listed(f"{module}.{name}"):
                found.append([real_module(f"{module}.{name}")])
        return min(filter(None, found), key=_is_gone, default=[])

    def uses(self, program: Program, roots: set[str]) -> list[Use]:
        """Each mention of a name of these libraries."""
        scopes, found = self.scopes(program), []
        for name, reads in scopes.reads.items():
            binders = scopes.binders.get(name)
            if any(self._may_lead_to(each, roots) for each in binders) if binders else scopes.stars:
                for head in reads:
                    if (use := self._use(program, head, roots)) is not None:
                        found.append(use)
        return found

    def _may_lead_to(self, binder: Node, roots: set[str]) -> bool:
        if type(binder) is ast.Name:
            value = assigned_value(binder)
            while type(value) is ast.Attribute:
                value = value.value
            if type(value) is not ast.Name or value.id == "self":
                return False
        elif type(binder) is not ast.alias:
            return False
        origins = self.origins(binder)
        return any(type(e) is OwnModule or type(e) is str and e.partition(".")[0] in roots for e in origins)

    def _use(self, program: Program, head: Node, roots: set[str]) -> Use | None:
        while not (base := self.dotted(head)):
            is_own_module = any(isinstance(each, OwnModule) for each in self.origins(head))
            if not is_own_module or type(head.parent) is not ast.Attribute:
                return None
            head = head.parent
        if base.partition(".")[0] not in roots:
            return None
        node, name = head, base
        while type(node.parent) is ast.Attribute:
            node = node.parent
            name = f"{name}.{node.attr}"
        by_star = type(head) is ast.Name and self._comes_by_star(program, head.id, head)
        return Use(program, node, name, head, base, by_star)

    def _comes_by_star(self, program: Program, name: str, at: Node) -> bool:
        scopes = self.scopes(program)
        if not scopes.stars:
            return False
        if bindings := scopes.bindings(name, at):
            return bool(self._rebound(scopes, bindings, at))
        modules = (self.module_of(star.parent) for star in scopes.stars)
        own = (self.project.program_at(each.path) for each in modules if isinstance(each, OwnModule))
        return not any(each and self.scopes(each).bindings(name) for each in own)


def assigned_value(target: Node) -> Node:
    """The expression that a plain assignment gives to this target, or None."""
    parent = target.parent
    if type(parent) in (ast.Assign, ast.AnnAssign, ast.NamedExpr):
        return parent.value
    if type(parent) is ast.Tuple and type(values := assigned_value(parent)) is ast.Tuple:
        return values.elts[parent.elts.index(target)] if len(values.elts) == len(parent.elts) else None
    return None


def is_none(origin: Origin) -> bool:
    return type(origin) is ast.Constant and origin.value is None


def _is_gone(origins: list[Origin]) -> bool:
    return any(
        isinstance(e, str) and is_recorded(e) and not stacks_with(e) & keras_3_stacks() for e in origins
    )
