"""The places where programs read and write models, weights and pickles."""

import ast
import glob
import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from tfdebugkit.files.paths import is_inside
from tfdebugkit.programs.groups import Group
from tfdebugkit.programs.tree import Node, argument, last_name, text_in
from tfdebugkit.programs.values import GAP

Action = Literal["save", "save_weights", "checkpoint", "load_model", "load_weights", "restore", "read"]
HDF5 = (".h5", ".hdf5")
MODEL_FILES = ("checkpoint", "*.pb", "*.index", "*.meta", "*.data-*")
GRAPH_LOADERS = (
    r"train\.import_meta_graph|saved_model\.(loader\.)?load|(io\.)?gfile\.(Fast)?GFile|gfile\.Open"
)


class Access(NamedTuple):
    action: Action
    call: Node
    path: Node

    @property
    def writes(self) -> bool:
        return self.action in ("save", "save_weights", "checkpoint")


def accesses(group: Group) -> list[Access]:
    return [each for each in _accesses(group) if each.path]


def _accesses(group: Group) -> Iterator[Access]:
    for call in group.method_calls("save_weights", "load_weights"):
        if group.may_be_model(call.func):
            yield Access(call.func.attr, call, argument(call, 0, "filepath"))
    for call in group.method_calls("save"):
        if group.is_model(call.func.value):
            yield Access("save", call, argument(call, 0, "filepath"))
    for _, use in group.keras_calls(r"(models|saving)\.save_model"):
        yield Access("save", use.call, argument(use.call, 1, "filepath"))
    for _, use in group.keras_calls(r"(models|saving)\.load_model"):
        yield Access("load_model", use.call, argument(use.call, 0, "filepath"))
    for _, use in group.keras_calls(r"callbacks\.ModelCheckpoint"):
        yield Access("checkpoint", use.call, argument(use.call, 0, "filepath"))
    for call in group.method_calls("restore"):
        if any(
            re.search(r"train\.(Saver|import_meta_graph)$", each) for each in group.makers(call.func.value)
        ):
            yield Access("restore", call, argument(call, 1, "save_path"))
    for use in group.tensorflow_uses(GRAPH_LOADERS):
        if use.call:
            yield Access("read", use.call, argument(use.call, 2 if "loader" in use.name else 0, "export_dir"))
    for call in group.builtin_calls("open"):
        yield Access("read", call, argument(call, 0, "file"))


def reloaded_models(group: Group) -> Iterator[Access]:
    """Each `load_model` of a file that the programs save themselves, and that the project does not hold."""
    found, values = accesses(group), group.values
    saved = {text for each in found if each.writes for text in values.texts(each.path)}
    for each in found:
        is_saved = each.action == "load_model" and saved.intersection(values.texts(each.path)) - {GAP}
        if is_saved and not any(map(group.project.has_file, values.paths(each.path))):
            yield each


def custom_objects(group: Group, loading: Node) -> dict[str, Node]:
    """Those that a call of `load_model` is given in a dictionary that is written out."""
    given = argument(loading, 1, "custom_objects")
    tables = [each for each in group.values.sources(given) if type(each) is ast.Dict] if given else []
    pairs = (pair for table in tables for pair in zip(map(text_in, table.keys), table.values, strict=True))
    return {key: value for key, value in pairs if key}


def path_opened(group: Group, stream: Node) -> Node:
    """The path of the `open` that gave a stream, or None."""
    call = open_call(group, stream)
    return call and argument(call, 0, "file")


def open_call(group: Group, stream: Node) -> Node:
    for source in group.values.sources(stream):
        if type(getattr(source, "parent", None)) is ast.withitem and source is source.parent.optional_vars:
            source = source.parent.context_expr
        if type(source) is ast.Call and last_name(source.func) == "open":
            return source
    return None


def files_named(group: Group) -> Iterator[str]:
    """The project's files that a constant path in the programs names, with a checkpoint's parts."""
    project = group.project
    paths = [each.path for each in accesses(group)] + [
        each for each in group.nodes(ast.Constant) if text_in(each)
    ]
    for name in dict.fromkeys(name for path in paths for name in group.values.paths(path)):
        if len(name) < 200 and name.isprintable() and name != ".":
            place = project.root / name
            parts = [place, *place.parent.glob(f"{glob.escape(place.name)}.*"), *place.glob("variables/*")]
            parts += [each for pattern in MODEL_FILES for each in place.glob(pattern)]
            inside = (each for each in parts if each.is_file() and is_inside(each, project.root))
            yield from (each.relative_to(project.root).as_posix() for each in inside)
