"""The places where programs save or restore in a way that only Keras 2 has."""

import ast
from collections.abc import Iterable, Iterator

from tfdebugkit.programs.groups import Group
from tfdebugkit.programs.opened_files import HDF5, accesses
from tfdebugkit.programs.own_classes import (
    LAYER,
    own_methods,
)
from tfdebugkit.programs.tree import (
    Node,
    argument,
    last_name,
)
from tfdebugkit.programs.values import GAP

RESTORERS = ("restore", "read", "restore_or_initialize")


def weights_in_checkpoints(group: Group) -> Iterator[Node]:
    """Each `load_weights` of the latest checkpoint, or of one that the project holds."""
    for access in accesses(group) if "load_weights" in group.values.attributes else ():
        if access.action == "load_weights" and (
            any(each.endswith(".latest_checkpoint") for each in group.makers(access.path))
            or any(group.project.has_file(f"{each}.index") for each in group.values.paths(access.path))
        ):
            yield access.call


def restored_objects(group: Group) -> Iterator[Node]:
    """Each call that fills the objects of a `tf.train.Checkpoint`."""
    for call in group.method_calls(*RESTORERS):
        if group.is_made_by(call.func.value, "train.Checkpoint"):
            yield call


def restored_layers(group: Group) -> Iterable[Node]:
    has_layers = any(key.startswith(("layers.", "models.", "applications.")) for key in group.keras_uses)
    return restored_objects(group) if has_layers else ()


def saved_as_trackable(group: Group) -> Iterator[Node]:
    for use in group.tensorflow_uses(r"saved_model\.save"):
        if use.call and group.is_model(argument(use.call, 0, "obj") or use.node):
            yield use.call


def saved_with_own_layers(group: Group) -> Iterator[Node]:
    for access in accesses(group) if any(own_methods(group, LAYER, "call")) else ():
        texts = group.values.texts(access.path) if access.action == "save" else []
        is_folder = any(not text.endswith((*HDF5, ".keras", GAP)) for text in texts)
        if is_folder and group.keras_root == "tensorflow.keras":
            yield access.call


def saved_by_version(group: Group) -> Iterator[Node]:
    for access in accesses(group) if group.mentions("version") and group.keras_root != "keras" else ():
        texts = group.values.texts(access.path) if access.action == "save" else []
        parts = (
            part
            for each in group.values.sources(access.path)
            if isinstance(each, ast.AST)
            for part in ast.walk(each)
        )
        if any(e.endswith(f"/{GAP}") for e in texts) and any(
            "version" in last_name(e).lower() for e in parts
        ):
            yield access.call
