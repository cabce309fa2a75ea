"""One repair of one program, built up from small edits."""

import ast
import builtins
import re
from collections import defaultdict

from tfdebugkit.edit.source.call_layout import CallLayout
from tfdebugkit.edit.source.helper_code import REGISTERED, helper_source
from tfdebugkit.programs.groups import Group
from tfdebugkit.programs.guards import is_guarded
from tfdebugkit.programs.names import is_none
from tfdebugkit.programs.scopes import bound_name, scope_of
from tfdebugkit.programs.source import LINE_END, Chunk, program_of, source_of
from tfdebugkit.programs.tree import (
    IMPORTS,
    Node,
    ancestors,
    block_of,
    chunk_of,
    keyword,
    position,
    statement_of,
)
from tfdebugkit.report import Edit
from tfdebugkit.targets.names.record import is_recorded
from tfdebugkit.targets.names.stacks import Stacks, keras_3_stacks, legacy_stack
from tfdebugkit.targets.names.successors import exists

PRIVATE = "tensorflow.python."  # It can be imported, and is no attribute of tensorflow.
USUAL_ALIASES = {"tensorflow": "tf", "numpy": "np", "pandas": "pd"}
ATOMS = (ast.Name, ast.Attribute, ast.Constant, ast.Call, ast.Subscript, ast.List, ast.Dict)


def operand(node: Node) -> str:
    """An expression's text, in brackets if an operator could split it."""
    return source_of(node) if type(node) in ATOMS else f"({source_of(node)})"


def import_line(name: str, local: str) -> str:
    module, _, leaf = name.rpartition(".")
    statement = f"from {module} import {leaf}" if module else f"import {leaf}"
    return statement if leaf == local else f"{statement} as {local}"


class Patch:
    """`at` is the node where new code will stand, and `stacks` the installation that is to run it."""

    def __init__(self, group: Group, at: Node, stacks: Stacks) -> None:
        self.group, self.at, self.stacks = group, at, stacks
        self.program = program_of(at)
        self._edits: list[Edit] = []
        self._dropped: dict[Node, set[Node]] = defaultdict(set)
        self._added: dict[Node, list[str]] = defaultdict(list)

    @property
    def edits(self) -> list[Edit]:
        edits = list(self._edits)
        for call in dict.fromkeys([*self._dropped, *self._added]):
            chunk, added = chunk_of(call), self._added[call]
            if added and call.args and chunk.end(call.args[0]) == chunk.end(call):
                # A lone generator shares its brackets with the call.
                start, end = chunk.start(call.args[0]), chunk.end(call)
                edits += [_edit(chunk, start, start, "("), _edit(chunk, end, end, f", {', '.join(added)})")]
                continue
            splices = CallLayout(call).splices(self._dropped[call], self._added[call])
            edits += [_edit(chunk, *splice) for splice in splices]
        return edits

    def splice(self, chunk: Chunk, start: int, end: int, text: str) -> None:
        self._edits.append(_edit(chunk, start, end, text))

    def replace(self, node: Node, text: str) -> None:
        chunk = chunk_of(node)
        self.splice(chunk, chunk.start(node), chunk.end(node), text)

    def wrap(self, node: Node, before: str, after: str) -> None:
        chunk = chunk_of(node)
        for at, text in ((chunk.start(node), before), (chunk.end(node), after)):
            if text:
                self.splice(chunk, at, at, text)

    def retext(self, literal: Node, old: str, new: str) -> None:
        """Changes the last occurrence of a text in a string literal, and keeps its quotes."""
        before, found, after = source_of(literal).rpartition(old)
        self.replace(literal, before + new + after if found else repr(literal.value.replace(old, new)))

    def rename(self, node: Node, new: str) -> None:
        """Renames an attribute, or a call's keyword."""
        chunk = chunk_of(node)
        if type(node) is ast.keyword:
            self.splice(chunk, chunk.start(node), chunk.start(node) + len(node.arg or ""), new)
        else:
            self.splice(chunk, chunk.end(node) - len(node.attr), chunk.end(node), new)

    def drop(self, given: Node) -> None:
        """Takes an argument out of its call."""
        given = given.parent if type(given.parent) is ast.keyword else given
        self._dropped[given.parent].add(given)

    def add(self, call: Node, text: str) -> None:
        self._added[call].append(text)

    def set_keyword(self, call: Node, name: str, text: str) -> None:
        if given := keyword(call, name):
            self.replace(given.value, text)
        else:
            self.add(call, f"{name}={text}")

    def name_argument(self, given: Node, name: str) -> None:
        """Turns an argument that is given by position into a keyword."""
        start = CallLayout(given.parent).slot(given).start
        self.splice(chunk_of(given), start, start, f"{name}=")

    def call_instead(self, call: Node, function: str, owner: Node = None) -> None:
        """Turns `owner.method(a)` into `function(owner, a)`. The owner may be given, further left."""
        layout, chunk = CallLayout(call), chunk_of(call)
        dot = chunk.text.index(".", chunk.end(owner or call.func.value))
        self.wrap(call, f"{function}(", "")
        self.splice(chunk, dot, layout.open + 1, ", " if layout.slots else "")

    def remove(self, statement: Node) -> None:
        chunk = chunk_of(statement)
        start, end = chunk.start(statement), chunk.end(statement)
        line_start, rest = (
            chunk.line_starts[statement.lineno - 1],
            re.compile(r"[ \t]*(\r\n?|\n|\Z)").match(chunk.text, end),
        )
        is_last_of_block = len(block_of(statement)) == 1 and type(statement.parent) is not ast.Module
        if rest and not is_last_of_block and not chunk.text[line_start:start].strip():
            self.splice(chunk, line_start, rest.end(), "")
        elif not is_last_of_block and (comment := re.compile(r"[ \t]*(?=#)").match(chunk.text, end)):
            self.splice(chunk, start, comment.end(), "")
        else:
            self.splice(chunk, start, end, "pass")

    def separator(self, statement: Node) -> str:
        """What goes between two statements that stand where this one does."""
        chunk = chunk_of(statement)
        lead = chunk.text[chunk.line_starts[statement.lineno - 1] : chunk.start(statement)]
        return "; " if lead.strip() else f"\n{lead}"

    def before(self, node: Node, text: str) -> None:
        """Puts a statement before the one that holds the node."""
        statement = statement_of(node)
        self.wrap(statement, text + self.separator(statement), "")

    def after(self, statement: Node, text: str) -> None:
        """Adds text at the end of a statement's line, behind its comment."""
        chunk = chunk_of(statement)
        comment = re.compile(r"[ \t]*#[^\r\n]*").match(chunk.text, chunk.end(statement))
        end = comment.end() if comment and text.startswith("\n") else chunk.end(statement)
        self.splice(chunk, end, end, text)

    def name(self, dotted: str) -> str:
        """How this program spells a library's name. An import is added if it needs one."""
        if hasattr(builtins, dotted):
            return dotted if self._is_free(dotted) else f"{self.name('builtins')}.{dotted}"
        if spelled := self._spelled(dotted):
            return spelled
        module = dotted.partition(".")[0]
        if dotted.startswith(("sklearn.", "scipy.", "tensorboard.", PRIVATE)):
            module = dotted.rpartition(".")[0]
        usual = USUAL_ALIASES.get(module, module.rpartition(".")[2])
        local = next(each for each in (usual, module, f"plain_{usual}", f"{usual}_") if self._is_free(each))
        self.at_top(import_line(module, local))
        return local + dotted.removeprefix(module)

    def keras(self, key: str) -> str:
        """How this program spells a name of Keras, such as "layers.add"."""
        roots = dict.fromkeys([self.group.keras_root or "keras", "tensorflow.keras"])
        known = (self._spelled(f"{root}.{key}") for root in roots if root == self.group.keras_root)
        usable = [f"{root}.{key}" for root in (*roots, "keras") if exists(f"{root}.{key}", self.stacks)]
        return next(filter(None, known), None) or self.name(usable[0] if usable else f"keras.{key}")

    def helper(self, name: str) -> str:
        """Defines a helper in this program, once, and gives the name to call."""
        source = helper_source(name)
        if self.stacks == legacy_stack():
            source = source.replace("from keras", "from tf_keras").replace(
                "import keras", "import tf_keras as keras"
            )
        elif name in REGISTERED and self.stacks & ~keras_3_stacks():
            source = source.replace("from keras", "from tensorflow.keras")
        signature = re.findall(r'""".*', source)[0]
        for local in (name, f"{name}_"):
            bindings = self.group.names.scopes(self.program).bindings(local, self.at)
            if bindings and signature in source_of(bindings[0]):
                return local
            if self._is_free(local):
                self.at_top("\n\n" + re.sub(rf"(def|class) {name}\b", rf"\1 {local}", source) + "\n\n")
                return local
        return name

    def run_helper(self, name: str) -> None:
        """Defines a helper and calls it, before the program's own code."""
        self.at_top(f"\n\n{helper_source(name)}\n\n\n{name}()\n")

    def _is_free(self, name: str) -> bool:
        scopes = self.group.names.scopes(self.program)
        is_read = name in scopes.reads and not hasattr(builtins, name)
        return name not in scopes.binders and not is_read and "." not in name

    def _spelled(self, dotted: str) -> str:
        scopes, spellings = self.group.names.scopes(self.program), []
        for alias in self.program.nodes(ast.alias):
            local, meaning = bound_name(alias), self.group.names.origins(alias)[0]
            if not isinstance(meaning, str) or not f"{dotted}.".startswith(f"{meaning}."):
                continue
            is_bound = scope_of(self.at) or position(alias) < position(self.at)
            is_there = not is_recorded(meaning) or exists(dotted, self.stacks)
            is_there &= meaning != "tensorflow" or not dotted.startswith(PRIVATE)
            is_kept = is_bound and is_there and not is_guarded(alias)
            bindings = scopes.bindings(local, self.at)
            origins = {origin for each in bindings for origin in self.group.names.origins(each)}
            if is_kept and alias in bindings and all(each == meaning or is_none(each) for each in origins):
                spellings.append(local + dotted.removeprefix(meaning))
        return min(spellings, key=len, default="")

    def at_top(self, text: str) -> None:
        """Adds lines after the imports of TensorFlow, so that what is set before those still counts."""
        own = next(each for each in (self.at, *ancestors(self.at)) if type(each.parent) is ast.Module)
        earlier = [
            e
            for chunk in self.program.chunks
            if chunk.tree
            for e in chunk.tree.body
            if position(e) <= position(own)
        ]
        imports = [
            each for each in earlier if type(each) in IMPORTS or each is not own and _tries_imports(each)
        ]
        last = next(
            (each for each in imports if re.search("tensorflow|keras", source_of(each))),
            imports and imports[-1],
        )
        if not last:
            body = chunk_of(own).tree.body
            first = body[1] if body[0] is not own and ast.get_docstring(body[0].parent) else body[0]
            line = min(each.lineno for each in (first, *getattr(first, "decorator_list", ())))
            start = chunk_of(own).line_starts[line - 1]
            self.splice(chunk_of(own), start, start, text.lstrip("\n") + "\n")
            return
        for following in earlier[earlier.index(last) + 1 :]:
            if type(following) not in IMPORTS or following.parent is not last.parent:
                break
            last = following
        chunk = chunk_of(last)
        line_end = LINE_END.search(chunk.text, chunk.end(last))
        end = line_end.end() if line_end else len(chunk.text)
        blank_lines = re.compile(r"(?:\r?\n){0,2}").match(chunk.text, end)[0].count("\n")  # type: ignore[index]
        text = text.removesuffix("\n" * blank_lines) if line_end else "\n" + text.rstrip("\n")
        self.splice(chunk, end, end, text + "\n")


def _tries_imports(statement: Node) -> bool:
    return type(statement) is ast.Try and any(type(each) in IMPORTS for each in statement.body)


def _edit(chunk: Chunk, start: int, end: int, text: str) -> Edit:
    is_ready = chunk.newline == "\n"
    return Edit(chunk.span(start, end), text if is_ready else re.sub(r"(?<!\r)\n", chunk.newline, text))
