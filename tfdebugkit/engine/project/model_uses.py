"""A project's models, and how its programs load each."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from tfdebugkit.formats.location import Location, Reached
from tfdebugkit.options import Options
from tfdebugkit.programs.opened_files import Access, accesses, custom_objects
from tfdebugkit.programs.path_literals import last_literals
from tfdebugkit.programs.project import Project
from tfdebugkit.programs.tree import argument
from tfdebugkit.programs.values import GAP
from tfdebugkit.report import FAMILIES
from tfdebugkit.rules import rules_for
from tfdebugkit.rules.program_case import ProgramCase

LAST_WITH_KERAS_2 = "2.15"
Load = tuple[ProgramCase, Access]


@dataclass
class ModelUse:
    location: Location
    name: str  # in the project
    files: list[str]
    options: Options  # by which it is judged
    loads: list[Load]
    # Some program gives weights to a model that it builds itself, from a path that cannot be told.
    may_be_taken_as_weights: bool

    @property
    def is_keras_file(self) -> bool:
        return self.location.is_file and self.location.graph is None

    @property
    def is_taken_as_weights(self) -> bool:
        return any(_fills_built_model(*load) for load in self.loads)

    @property
    def can_move(self) -> bool:
        """True if Keras 3 is to load it whole, by paths that can be given another ending."""
        whole = [
            (case, each) for case, each in self.loads if case.has_keras_3 and each.action == "load_model"
        ]
        return bool(whole) and all(last_literals(case.group, access.path) for case, access in whole)

    @property
    def name_beside(self) -> str:
        return f"{self.name.removesuffix('.h5').removesuffix('.hdf5')}.keras"


def model_uses(project: Project, cases: list[ProgramCase], options: Options) -> Iterator[ModelUse]:
    of_keras = [case for case in cases if case.group.keras_root]
    defined = (node.name for case in of_keras for node in case.group.nodes(ast.FunctionDef, ast.ClassDef))
    options = replace(options, project_names=frozenset(defined))
    locations = models_in(project)
    reads = [
        (case, each) for case in cases if locations and case.group.imports for each in accesses(case.group)
    ]
    by_path: dict[str, list[Load]] = {}
    for case, access in reads:
        for path in () if access.writes else case.group.values.paths(access.path):
            by_path.setdefault(path, []).append((case, access))
    is_unclear = any(
        GAP in path and _fills_built_model(*load) for path, loads in by_path.items() for load in loads
    )
    for location in locations:
        name, *files = (
            Path(e).relative_to(project.root).as_posix()
            for e in (location.path, *map(str, location.files.values()))
        )
        loads = [load for each in dict.fromkeys([name, *files]) for load in by_path.get(each, ())]
        use = ModelUse(
            location, name, files, replace(options, given_objects=_given(loads)), loads, is_unclear
        )
        is_replaced = not loads and use.name_beside != name and use.name_beside in by_path
        users = [case for case, _ in loads] or of_keras
        if is_replaced or use.is_keras_file and loads and all(_fills_built_model(*load) for load in loads):
            use.options = _judging_only_files(options)
        elif (
            use.is_keras_file
            and users
            and options.target.keras.is_keras_3
            and not any(e.has_keras_3 for e in users)
        ):
            use.options = replace(use.options, target_release=LAST_WITH_KERAS_2, python=None, quick=True)
        yield use


def _given(loads: list[Load]) -> frozenset[str]:
    """The names that every call which loads and compiles the model has among its custom objects."""
    keys = [
        frozenset(custom_objects(case.group, access.call))
        for case, access in loads
        if access.action == "load_model"
        and case.group.values.constant(argument(access.call, 2, "compile")) is not False
    ]
    return frozenset.intersection(*keys) if keys else frozenset()


def _judging_only_files(options: Options) -> Options:
    """For a model whose architecture no program reads, so that only damage matters."""
    others = [rule.name for rule in rules_for("model") if not FAMILIES[rule.family].about_files]
    return replace(options, ignore=(*options.ignore, *others), quick=True)


def models_in(project: Project) -> list[Location]:
    """Among programs, a file of another framework is data, and no fault."""
    if all(name in project.programs for name in project.tree.files) and not project.tree.links:
        return []
    from tfdebugkit.formats.locate import locate

    paths = [project.given]
    if project.named:
        paths = [str(project.root / name) for name in project.tree.files if name not in project.programs]
    left_out = [project.root / name for name in project.tree.left_out]
    found = {model.path: model for path in paths for model in locate(path).models}
    return [
        replace(model, given=path, reached=Reached.EXACTLY, among_others=True)
        for path, model in found.items()
        if model.exists and model.format.supported and not any(map(model.folder.is_relative_to, left_out))
    ]


def _fills_built_model(case: ProgramCase, access: Access) -> bool:
    if access.action != "load_weights":
        return False
    loaders = ("load_model", "model_from_json", "model_from_yaml")
    return not any(each.endswith(loaders) for each in case.group.makers(access.call.func.value))
