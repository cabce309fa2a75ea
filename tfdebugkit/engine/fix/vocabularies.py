"""The files that fill tables. Their paths are the author's, so they are looked for beside the model."""

import os
import re
from pathlib import Path

from tfdebugkit.files.paths import is_inside
from tfdebugkit.graph import roles
from tfdebugkit.graph.expected import table_files
from tfdebugkit.graph.view import Graph, node_of, tensor_of
from tfdebugkit.report import UsageError


def vocabularies(original: Graph, cut: Graph, folder: Path) -> dict[str, Path]:
    """By the tensor that holds each path."""
    assets = {tensor_of(e.tensor_info.name): folder / "assets" / e.filename for e in roles.assets(original)}
    found = {tensor: file for tensor, file in assets.items() if node_of(tensor) in cut.top.by_name}
    paths: dict[Path, str] = {}
    for tensor, path in table_files(cut).items():
        if tensor not in found:
            found[tensor] = file = _beside(folder, path)
            if _parts(other := paths.setdefault(file, path)) != _parts(path):
                raise UsageError(
                    f"the graph reads both {other} and {path}, and {file} cannot stand for both. "
                    f"Put each in {folder}, inside the folders that tell them apart."
                )
    return found


def _parts(path: str) -> list[str]:
    return [part for part in re.split(r"[/\\:]", path) if part not in ("", ".", "..")]


def _beside(folder: Path, path: str) -> Path:
    """The file that shares the longest end with the path."""
    parts = _parts(path)
    for start in range(len(parts)):
        file = folder.joinpath(*parts[start:])
        if os.path.isfile(file) and is_inside(file, folder):
            return file
    raise UsageError(f"the graph reads {path}. Put that file in {folder}, so that it can become an asset.")
