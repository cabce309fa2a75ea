"""Bring the imports and dotted names of a group to those of its destination."""

import ast
from functools import cached_property

from tfdebugkit.edit.source.destination import Destination
from tfdebugkit.edit.source.helper_code import helper_for
from tfdebugkit.edit.source.patch import Patch, import_line
from tfdebugkit.programs.groups import Group, Import
from tfdebugkit.programs.names import Use
from tfdebugkit.programs.scopes import bound_name
from tfdebugkit.programs.source import program_of, source_of
from tfdebugkit.programs.tree import Node
from tfdebugkit.targets.names.record import is_recorded, stacks_that_import
from tfdebugkit.targets.names.stacks import keras_3_stacks
from tfdebugkit.targets.names.successors import V1, exists, keras_name, successor

KERAS_UNDER_TENSORFLOW = ("tensorflow.losses.", "tensorflow.metrics.", "tensorflow.initializers.")


class Renaming:
    def __init__(self, group: Group, destination: Destination) -> None:
        self.group, self.stacks, self.is_graph = group, destination.stacks, destination.is_graph
        self.destination = destination

    def wanted(self, name: str) -> str | None:
        """The name itself if the destination has it, and None if nothing there replaces it."""
        if exists(name, self.stacks):
            return name
        is_of_keras = self.destination.is_of_tensorflow_2 and name.startswith(KERAS_UNDER_TENSORFLOW)
        if is_of_keras and (new := self.wanted(name.replace("tensorflow", "tensorflow.keras", 1))):
            return new
        new = successor(name, self.stacks)
        if new and self.destination.has_new_optimizers and ".legacy." not in name:
            new = new.replace(".optimizers.legacy.", ".optimizers.experimental.")
        is_slim = new and new.startswith("tf_slim")
        return None if is_slim and not self.stacks & ~keras_3_stacks() else new

    def wanted_import(self, name: str) -> str | None:
        """`tensorflow.keras` has kept much of the modules that Keras 3 has emptied."""
        fuller = f"tensorflow.{name}"
        return fuller if name in self._emptied_modules and exists(fuller, self.stacks) else self.wanted(name)

    @cached_property
    def _emptied_modules(self) -> set[str]:
        missing = (uses for name, uses in self.group.uses.items() if not exists(name, self.stacks))
        return {
            use.base
            for uses in missing
            for use in uses
            if use.base.startswith(("keras.backend", "keras.preprocessing"))
            and self.wanted(use.name) == f"tensorflow.{use.name}"
        }

    def is_importable(self, module: str) -> bool:
        is_ours = is_recorded(module) and not module.startswith("tf_slim")
        return exists(module, self.stacks) and (not is_ours or bool(stacks_that_import(module) & self.stacks))

    def fails(self, imported: Import) -> bool:
        return not self.is_importable(imported.module) or not exists(imported.name, self.stacks)

    def is_left_to_compat(self, name: str) -> bool:
        """True if importing compat.v1 as tensorflow is all that the name needs."""
        return (
            self.is_graph
            and not name.startswith(V1)
            and exists(name.replace("tensorflow", V1, 1), self.stacks)
        )

    def is_unbound(self, use: Use) -> bool:
        """True if a star import once brought the name in, and no longer does."""
        modules = (self.wanted(each.module) for each in self.group.imports if each.alias.name == "*")
        return use.by_star and not any(
            each and exists(f"{each}.{use.head.id}", self.stacks) for each in modules
        )

    def import_patch(self, statement: Node, imports: list[Import]) -> Patch | None:
        """The whole statement, written again. None if no name in it can be helped."""
        new = {each.alias: self._import_lines(each) for each in imports}
        changed = {alias: lines for alias, lines in new.items() if lines is not None}
        if not changed:
            return None
        opening = f"from {statement.module} import " if type(statement) is ast.ImportFrom else "import "
        by_module: dict[str, list[str]] = {}
        for alias in statement.names:
            for line in changed.get(alias, [opening + source_of(alias)]):
                start, word, name = line.rpartition("import ") if "import " in line else (line, "", "")
                by_module.setdefault(start + word, []).append(name)
        patch = Patch(self.group, statement, self.stacks)
        lines = [start + ", ".join(names) for start, names in by_module.items()]
        comments = [f"#{line.partition('#')[2]}" for line in source_of(statement).splitlines() if "#" in line]
        if lines:
            patch.replace(statement, patch.separator(statement).join([*comments, *lines]))
        else:
            patch.remove(statement)
        return patch

    def _import_lines(self, imported: Import) -> list[str] | None:
        """None for one that stays as it is."""
        alias, new = imported.alias, self.wanted_import(imported.name)
        if new == imported.name and not self.fails(imported):
            return None
        if alias.name == "*":
            return [f"from {new} import *"] if new and self.is_importable(new) else self._dropped(imported)
        if "." in alias.name and not alias.asname:  # It binds only the package, and its uses are renamed.
            root = bound_name(alias)
            return [import_line(package, root)] if (package := self.wanted(root)) else self._dropped(imported)
        is_renamed = new is None or new.rpartition(".")[2] != imported.name.rpartition(".")[2]
        if new is None or is_renamed and self._dropped(imported) == []:
            return self._dropped(imported)
        module = new.rpartition(".")[0]
        if not module or self.is_importable(module):
            return [import_line(new, bound_name(alias))]
        package = new.partition(".")[0]
        return [f"import {package}", f"{bound_name(alias)} = {new}"]

    def _dropped(self, imported: Import) -> list[str] | None:
        """An import that nothing uses can go, whatever became of it."""
        if imported.alias.name == "*":
            is_used = any(use.by_star and use.base.startswith(imported.module) for use in self.group.all_uses)
            return None if is_used or not is_recorded(imported.module) else []
        meaning = self.group.names.origins(imported.alias)[0]
        uses = (use for use in self.group.all_uses if use.base == meaning)
        return None if any(self._may_need(use, imported.alias) for use in uses) else []

    def _may_need(self, use: Use, alias: Node) -> bool:
        """False if the use has the name from an import of the library in another program."""
        if use.program is program_of(alias) or type(use.head) is not ast.Name:
            return True
        binders = self.group.names.scopes(use.program).bindings(use.head.id, use.head)
        return not binders or not self._library_aliases.issuperset(binders)

    @cached_property
    def _library_aliases(self) -> set[Node]:
        return {each.alias for each in self.group.imports}

    def use_patch(self, use: Use) -> Patch | None:
        """No edits if mending its import mends it, and None if nothing replaces it."""
        patch, new = Patch(self.group, use.node, self.stacks), self.wanted(use.name)
        base, rest = self.wanted_import(use.base), use.name.removeprefix(use.base)
        # The program's own import of this name stays, and may stand anywhere.
        is_rebound = use.by_star and self.group.names.scopes(use.program).bindings(use.head.id, use.head)
        if (
            new
            and base
            and not is_rebound
            and exists(base + rest, self.stacks)
            and (new == use.name or _is_same(base + rest, new))
        ):
            if self.is_unbound(use):
                patch.at_top(import_line(base, use.head.id))
        elif new:
            patch.replace(use.node, patch.name(new))
        elif helper := helper_for(use.name):
            patch.replace(use.node, patch.helper(helper[0]) + helper[1])
        else:
            return None
        return patch


def _is_same(one: str, other: str) -> bool:
    keys = [found.key for found in map(keras_name, (one, other)) if found]
    return one == other or len(keys) == 2 and keys[0] == keys[1]
