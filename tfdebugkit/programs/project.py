"""A folder of programs, or one program with the modules that it imports."""

import ast
import os
import posixpath
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from tfdebugkit.garbage import no_collections
from tfdebugkit.programs.files import FileTree, file_tree, is_program
from tfdebugkit.programs.requirements import is_requirements_file
from tfdebugkit.programs.source import Program, read_program
from tfdebugkit.programs.tree import Node
from tfdebugkit.report import Skipped, UsageError

MOST_BYTES = {".py": 5 * 2**20, ".ipynb": 200 * 2**20}
# A module of the project hides one of these only from where Python would find it first.
LIBRARIES = {"tensorflow", "keras", "numpy", "scipy", "pandas", "sklearn", "theano", "os", "pickle"}


@dataclass(eq=False, repr=False)
class Project:
    root: Path
    given: str
    tree: FileTree
    programs: dict[str, Program] = field(default_factory=dict)
    # The programs that were named, if no whole folder was.
    named: list[str] | None = None
    _module_paths: dict[tuple[str, str, int], str | None] = field(default_factory=dict)

    @cached_property
    def files(self) -> set[str]:
        return {*self.tree.files, *self.tree.links}

    @cached_property
    def names_by_shown(self) -> dict[str, str]:
        return {program.shown: name for name, program in self.programs.items()}

    def with_programs(self, changed: list[Program]) -> "Project":
        return replace(self, programs=self.programs | {program.name: program for program in changed})

    def add(self, name: str) -> None:
        path = self.root / name
        try:
            if path.stat().st_size > (most := MOST_BYTES[path.suffix.lower()]):
                why = f"it is past the limit of {most >> 20} MiB for a program"
                if name in (self.named or ()):
                    raise UsageError(f"{path} was not read: {why}")
                self.tree.skipped.append(Skipped(str(path), why))
            else:
                self.programs[name] = read_program(name, str(path), path.read_bytes())
        except OSError as error:
            self.tree.skipped.append(Skipped(str(path), f"it cannot be read: {error.strerror}"))

    def module_path(self, importer: Program, module: str, level: int = 0) -> str | None:
        """Where the project has this module, as a name without ".py" or "/__init__.py"."""
        key = (posixpath.dirname(importer.name), module, level)
        if key not in self._module_paths:
            self._module_paths[key] = self._find_module(*key)
        return self._module_paths[key]

    def _find_module(self, folder: str, module: str, level: int) -> str | None:
        parts = folder.split("/") if folder else []
        bases = ["".join(f"{part}/" for part in parts[:end]) for end in range(len(parts), -1, -1)]
        path, package = module.replace(".", "/"), module.partition(".")[0]
        if package in LIBRARIES and not level:
            bases = [base for base in (bases[0], "") if not self.has_file(f"{base}__init__.py")]
            return next((base + path for base in bases if self._is_module(base + package)), None)
        paths = (
            (base + path).rstrip("/") or "."
            for base in (bases[level - 1 : level] if level else [*bases, "src/"])
        )
        return next((each for each in paths if self._is_module(each) or self.has_folder(each)), None)

    def program_at(self, module_path: str) -> Program | None:
        names = (f"{module_path}/__init__.py".removeprefix("./"), f"{module_path}.py")
        return next((self.programs[name] for name in names if name in self.programs), None)

    def imported_by(self, program: Program) -> Iterator[str]:
        """The paths of the project's modules that a program imports, and of the packages above them."""
        for statement in program.nodes(ast.Import, ast.ImportFrom):
            for module in _modules_of(statement):
                parts = module.split(".")
                for end in range(len(parts)):
                    if path := self.module_path(
                        program, ".".join(parts[: end + 1]), getattr(statement, "level", 0)
                    ):
                        yield path
                    else:
                        break

    def _is_module(self, path: str) -> bool:
        return self.has_file(f"{path}.py") or self.has_file(f"{path}/__init__.py")

    def has_file(self, name: str) -> bool:
        if self.named:
            return os.path.isfile(self.root / name)
        return name.removeprefix("./") in self.files

    def has_folder(self, name: str) -> bool:
        return os.path.isdir(self.root / name) if self.named else name in self._folders

    @cached_property
    def _folders(self) -> set[str]:
        return {".", *self.tree.folders}


def _modules_of(statement: Node) -> list[str]:
    if type(statement) is ast.Import:
        return [alias.name for alias in statement.names]
    return [".".join(filter(None, (statement.module, alias.name))) for alias in statement.names]


def project_at(path: str) -> Project | None:
    """None if the path is neither a program nor a folder."""
    if is_program(path):
        return project_around(path)
    return project_of(path, file_tree(Path(path))) if os.path.isdir(path) else None


def project_of(folder: str, tree: FileTree) -> Project:
    project = Project(Path(folder), folder, tree)
    with no_collections():
        for name in tree.programs:
            project.add(name)
    return project


def project_around(path: str) -> Project:
    """No folder is walked, since a lone script may lie in a home folder."""
    root = Path(path).parent
    while (root / "__init__.py").is_file() and root != root.parent:
        root = root.parent
    first = Path(path).relative_to(root).as_posix()
    project = Project(root, path, FileTree([first]), named=[first])
    for name in project.tree.files:
        project.add(name)
        for module in project.imported_by(project.programs[name]) if name in project.programs else ():
            files = [posixpath.normpath(each) for each in (f"{module}.py", f"{module}/__init__.py")]
            project.tree.files += [f for f in files if (root / f).is_file() and f not in project.tree.files]
    project.tree.files += [each.name for each in sorted(root.iterdir()) if is_requirements_file(each.name)]
    return project
