"""Programs that import each other. They run in one process, so they are dated and ported together."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

from tfdebugkit.programs.guards import is_guarded
from tfdebugkit.programs.names import Names, Use
from tfdebugkit.programs.project import Project
from tfdebugkit.programs.source import Program
from tfdebugkit.programs.tree import Node, argument, call_of, last_name, parent_of
from tfdebugkit.programs.values import Values
from tfdebugkit.targets.names.record import ROOTS
from tfdebugkit.targets.names.successors import keras_name

LIBRARIES = {*ROOTS, "keras_preprocessing", "keras_applications", "tensorflow_addons", "theano"}
LIBRARIES |= {"numpy", "scipy", "sklearn", "pandas", "PIL"}
FLOWS = ("flow", "flow_from_directory", "flow_from_dataframe")
MODEL_MAKER = re.compile(
    r"(models|saving)\.(Sequential|Model|load_model|model_from_\w+|clone_model)|applications\..*"
)


class Import(NamedTuple):
    """One name in an import statement of a library."""

    alias: Node
    module: str
    name: str  # the module again, or what is taken from it


class Group:
    def __init__(self, project: Project, files: list[str], names: Names | None = None) -> None:
        self.project, self.files = project, files
        self.programs = [project.programs[name] for name in files]
        self.names = names or Names(project)
        self.values = Values(self.names, self.programs)
        self._method_calls: dict[tuple[str, ...], list[Node]] = {}

    @cached_property
    def all_uses(self) -> list[Use]:
        return (
            [use for each in self.programs for use in self.names.uses(each, LIBRARIES)]
            if self._imports
            else []
        )

    @cached_property
    def uses(self) -> dict[str, list[Use]]:
        """By name, less those behind a guard and those that the programs assign themselves."""
        found = defaultdict(list)
        for use in self.all_uses:
            if not self.is_assigned(use.name) and not use.is_guarded:
                found[use.name].append(use)
        return found

    def is_assigned(self, name: str) -> bool:
        return f"{name}.".startswith(self._assigned)

    @cached_property
    def _assigned(self) -> tuple[str, ...]:
        return tuple(f"{use.name}." for use in self.all_uses if type(use.node.ctx) is ast.Store)

    @cached_property
    def _imports(self) -> list[Import]:
        found = []
        for program in self.programs:
            for alias in program.nodes(ast.alias):
                is_from = type(alias.parent) is ast.ImportFrom
                module = (alias.parent.module if not alias.parent.level else "") if is_from else alias.name
                if module.partition(".")[0] in LIBRARIES and not self.project.module_path(program, module):
                    name = f"{module}.{alias.name}" if is_from and alias.name != "*" else module
                    found.append(Import(alias, module, name))
        return found

    @cached_property
    def imports(self) -> list[Import]:
        return [each for each in self._imports if not is_guarded(each.alias)]

    @cached_property
    def keras_uses(self) -> dict[str, list[Use]]:
        """By key, such as "layers.Conv2D"."""
        found: dict[str, list[Use]] = defaultdict(list)
        for name, uses in self.uses.items():
            if in_keras := keras_name(name):
                found[in_keras.key] += uses
        return found

    @cached_property
    def keras_root(self) -> str:
        """ "keras" or "tensorflow.keras", whichever builds its models, or "" if it uses no Keras."""
        names = [
            *(use.name for key, uses in self.keras_uses.items() if key.startswith("models") for use in uses)
        ]
        names += [*self.uses, *(each.name for each in self._imports)]
        return next((found.root for found in map(keras_name, names) if found), "")

    @cached_property
    def is_channels_first(self) -> bool:
        """True if the programs make that Keras's default order of an image's axes."""
        calls = self.keras_calls(r"backend\.set_image_(dim_ordering|data_format)")
        orders = (self.values.constant(use.call.args[0]) for _, use in calls if use.call.args)
        return any(order in ("th", "channels_first") for order in orders)

    @cached_property
    def has_masks(self) -> bool:
        """True if some layer marks the padded steps of a sequence."""
        settings = (
            argument(use.call, None, "mask_zero") for _, use in self.keras_calls(r"layers\.Embedding")
        )
        return any(self.keras_calls(r"layers\.Masking")) or any(
            map(self.values.constant, filter(None, settings))
        )

    def keras_calls(self, pattern: str) -> Iterator[tuple[str, Use]]:
        """Each call of a class or function whose key matches, with that key."""
        for key in _matching(pattern, self._keras_keys):
            yield from ((key, use) for use in self.keras_uses[key] if use.call)

    @cached_property
    def _keras_keys(self) -> tuple[str, ...]:
        return tuple(self.keras_uses)

    def tensorflow_uses(self, pattern: str) -> Iterator[Use]:
        """The pattern is matched against what follows `tensorflow` or `tensorflow.compat.v1`."""
        names = self._tensorflow_names
        for name in _matching(rf"tensorflow(\.compat\.v1)?\.({pattern})", names) if names else ():
            yield from self.uses[name]

    @cached_property
    def _tensorflow_names(self) -> tuple[str, ...]:
        return tuple(name for name in self.uses if name.startswith("tensorflow."))

    def attributes(self, *names: str) -> list[Node]:
        """Each `x.name` that is not behind a guard."""
        known = self.values.attributes
        if known.keys().isdisjoint(names):
            return []
        return [node for name in names if name in known for node in known[name] if not is_guarded(node)]

    def method_calls(self, *names: str) -> list[Node]:
        if names not in self._method_calls:
            self._method_calls[names] = list(filter(None, map(call_of, self.attributes(*names))))
        return list(self._method_calls[names])

    def given_to_compile(self, place: int, name: str) -> list[Node]:
        """This argument of each call of `compile` that has it."""
        return list(filter(None, (argument(call, place, name) for call in self.method_calls("compile"))))

    def nodes(self, *kinds: type) -> Iterator[Node]:
        for program in self.programs:
            yield from program.nodes(*kinds)

    @cached_property
    def _text(self) -> str:
        return "\n".join(program.text for program in self.programs)

    def mentions(self, text: str) -> bool:
        return text in self._text

    def keras_key(self, node: Node) -> str:
        """The key of the Keras name that an expression stands for, or ""."""
        found = keras_name(self.names.dotted(node))
        return found.key if found else ""

    def makers(self, node: Node) -> list[str]:
        """For each source of a value, the library's name that was called to make it, or ""."""
        calls = (each.func if type(each) is ast.Call else None for each in self.values.sources(node))
        return [self.library_class(each) if each else "" for each in calls]

    def is_made_by(self, value: Node, *names: str) -> bool:
        """True if each maker of the value has one of these texts in its name."""
        return all(any(name in maker for name in names) for maker in self.makers(value) or [""])

    def library_class(self, node: Node, depth: int = 0) -> str:
        """The library's name that an expression stands for, or that the project's class derives from."""
        for origin in self.names.origins(node):
            if type(origin) is ast.ClassDef and depth < 8:
                return next(filter(None, (self.library_class(base, depth + 1) for base in origin.bases)), "")
        return self.names.dotted(node)

    def builtin_calls(self, *names: str) -> list[Node]:
        scopes = map(self.names.scopes, self.programs)
        reads = (node for each in scopes for name in names for node in each.reads.get(name, ()))
        return list(filter(None, map(call_of, reads)))

    def is_model(self, node: Node) -> bool:
        """True if the value is known to be a Keras model."""
        made = [found for found in map(keras_name, self.makers(node)) if found]
        return any(MODEL_MAKER.fullmatch(each.key) for each in made)

    def is_layer_of_model(self, node: Node) -> bool:
        """True for a value that is taken from a model's `layers`, or by `get_layer`."""
        for source in self.values.sources(node):
            if type(source) is ast.Name and type(loop := parent_of(source)) in (ast.For, ast.comprehension):
                return last_name(loop.iter) == "layers"
            if type(source) in (ast.Subscript, ast.Call):
                return last_name(getattr(source, "func", None) or source.value) in ("layers", "get_layer")
        return False

    def is_image_flow(self, node: Node) -> bool:
        """True for the batches that an `ImageDataGenerator` gives."""
        makers = [last_name(getattr(each, "func", None)) for each in self.values.sources(node)]
        return self.mentions("ImageDataGenerator") and all(each in FLOWS for each in makers or [""])

    def number_of_outputs(self, model: Node) -> int | None:
        """1 unless the value is one `Model` that is given a list of outputs. None for a computed list."""
        calls = [each for each in self.values.sources(model) if type(each) is ast.Call]
        if len(calls) != 1 or self.keras_key(calls[0].func) != "models.Model":
            return 1
        given = argument(calls[0], 1, "outputs", "output")
        outputs, *others = (given and self.values.sources(given)) or [None]
        if others or type(outputs) not in (ast.List, ast.ListComp):
            return 1
        is_whole = type(outputs) is ast.List and (outputs is given or not self.method_calls("append"))
        return len(outputs.elts) if is_whole else None

    def may_be_model(self, attribute: Node) -> bool:
        """For a method of Keras's models: false if it is the project's own, or a library's function."""
        if self.is_model(attribute.value):
            return True
        is_own = attribute.attr in self.values.methods or last_name(attribute.value) == "self"
        return bool(self.keras_root) and not is_own and self.names.origins(attribute) == [attribute]


@lru_cache(4096)
def _matching(pattern: str, keys: tuple[str, ...]) -> list[str]:
    return list(filter(re.compile(pattern).fullmatch, keys))


def groups_of(project: Project) -> list[Group]:
    leader = {name: name for name in project.programs}

    def leader_of(name: str) -> str:
        while leader[name] != name:
            leader[name] = leader[leader[name]]
            name = leader[name]
        return name

    for name, program in project.programs.items():
        imported: Iterator[Program | None] = map(project.program_at, set(project.imported_by(program)))
        for other in imported:
            if other and other.text.strip():
                leader[leader_of(other.name)] = leader_of(name)
    members = defaultdict(list)
    for name in project.programs:
        members[leader_of(name)].append(name)
    names = Names(project)
    return [Group(project, files, names) for files in members.values()]
