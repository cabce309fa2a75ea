"""The files of a project's folder, less version control, environments and caches."""

import os
import posixpath
from dataclasses import dataclass, field
from pathlib import Path

from tfdebugkit.formats.listing import require_few_entries
from tfdebugkit.report import Skipped, UsageError

SUFFIXES = (".py", ".ipynb")
LEFT_OUT = {
    *(".git", ".hg", ".svn", ".tox", ".nox", ".idea", ".cache", ".ipynb_checkpoints"),
    *("__pycache__", "__MACOSX", "node_modules", "site-packages"),
}
MOST_DEPTH = 64


@dataclass
class FileTree:
    """Names are relative to the root, with forward slashes."""

    files: list[str] = field(default_factory=list)
    folders: list[str] = field(default_factory=list)
    links: list[str] = field(default_factory=list)  # they stay inside the project, and are not followed
    skipped: list[Skipped] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)

    @property
    def programs(self) -> list[str]:
        """macOS keeps a file's attributes under its name with "._" in front."""
        return [
            name
            for name in self.files
            if name.lower().endswith(SUFFIXES) and not posixpath.basename(name).startswith("._")
        ]


def is_program(path: str) -> bool:
    return path.lower().endswith(SUFFIXES) and os.path.isfile(path)


def file_tree(root: Path) -> FileTree:
    tree, pending = FileTree(), [""]
    for prefix in pending:
        if prefix.count("/") > MOST_DEPTH:
            raise UsageError(f"{root} is past the limit of {MOST_DEPTH} nested folders")
        try:
            entries = sorted(os.scandir(root / prefix), key=lambda entry: entry.name)
        except OSError as error:
            tree.skipped.append(Skipped(str(root / prefix), f"it cannot be read: {error.strerror}"))
            continue
        require_few_entries(root, len(tree.files) + len(tree.folders) + len(entries))
        for entry in entries:
            name = prefix + entry.name
            if entry.is_symlink():
                if Path(os.path.realpath(entry)).is_relative_to(os.path.realpath(root)):
                    tree.links.append(name)
                else:
                    tree.skipped.append(Skipped(str(root / name), "it is a link that leaves the project"))
            elif entry.is_file():
                tree.files.append(name)
            elif entry.is_dir() and _is_left_out(entry):
                tree.left_out.append(name)
            elif entry.is_dir():
                tree.folders.append(name)
                pending.append(f"{name}/")
    return tree


def _is_left_out(folder: os.DirEntry[str]) -> bool:
    name = folder.name
    if (
        name in LEFT_OUT
        or name.startswith(".")
        and name.endswith("_cache")
        or name.startswith(".tfdebugkit-")
    ):
        return True
    path = Path(folder)
    # `python -m venv .` makes an environment of the very folder that holds the user's programs.
    is_only_environment = os.path.exists(path / "pyvenv.cfg") and not any(
        map(is_program, map(str, path.glob("*")))
    )
    return is_only_environment or os.path.exists(path / "conda-meta")
