"""Make a SavedModel of a frozen graph, or of a checkpoint with its .meta."""

import re
import shutil
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from tfdebugkit.edit.weights.rename import rewrite
from tfdebugkit.files.paths import SHARD_PATTERN
from tfdebugkit.formats.checkpoint.bundle import Bundle
from tfdebugkit.formats.model import Model
from tfdebugkit.graph import roles
from tfdebugkit.graph.tensors import set_shape
from tfdebugkit.graph.view import Graph, node_of
from tfdebugkit.report import TensorRow
from tfdebugkit.targets.schemas import Proto, dtype_number, message


def export(
    model: Model, inputs: Sequence[TensorRow], outputs: Sequence[TensorRow], assets: Mapping[str, Path]
) -> None:
    """Replaces the files in the folder of a copy. `assets` is keyed by the tensor that holds each path."""
    graph, location = model.main_graph, model.location
    assert graph is not None and model.graph_file is not None
    saved = message("SavedModel")(saved_model_schema_version=1)
    meta = saved.meta_graphs.add()
    if graph.meta is None:
        meta.graph_def.CopyFrom(graph.proto)
    else:
        meta.CopyFrom(graph.meta)
    meta.meta_info_def.tags[:] = ["serve"]
    meta.ClearField("signature_def")
    signature = meta.signature_def["serving_default"]
    signature.method_name = "tensorflow/serving/predict"
    _describe(signature.inputs, inputs)
    _describe(signature.outputs, outputs)
    _avoid_case_clashes(meta.graph_def, signature.outputs)
    _initialise_tables(graph, meta)
    for tensor, file in assets.items():
        (location.folder / "assets").mkdir(exist_ok=True)
        shutil.copyfile(file, location.folder / "assets" / file.name)
        meta.asset_file_def.add(filename=file.name, tensor_info={"name": tensor})
    (location.folder / "saved_model.pb").write_bytes(saved.SerializeToString())
    model.graph_file.path.unlink()
    if model.weights is not None:
        if not isinstance(model.weights, Bundle):
            rewrite(location, model.weights, {})
        _move_weights(location.folder, SHARD_PATTERN.sub("", location.prefix or ""))


def _describe(infos: Proto, rows: Sequence[TensorRow]) -> None:
    for row in rows:
        # A key becomes a keyword argument.
        key = re.sub(r"\W", "_", row.name.removesuffix(":0"))
        while key in infos:
            key += "_"
        infos[key].name, infos[key].dtype = row.name, dtype_number(row.dtype)
        set_shape(infos[key].tensor_shape, row.shape)


def _avoid_case_clashes(graph: Proto, outputs: Proto) -> None:
    """TensorFlow 2's loader loses the node "softmax" if there is also a "Softmax"."""
    names = Counter(node.name.lower() for node in graph.node)
    for key, info in sorted(outputs.items()):
        if names[node_of(info.name).lower()] > 1:
            alias = graph.node.add(name=f"serving_default_output/{key}", op="Identity", input=[info.name])
            alias.attr["T"].type, info.name = info.dtype, f"{alias.name}:0"


def _initialise_tables(graph: Graph, meta: Proto) -> None:
    """A SavedModel's loader runs one main op, where a session's user ran `tables_initializer()`."""
    tables = roles.collection(graph, "table_initializer")
    names = (
        tables.node_list.value
        if tables
        else [n.name for n in graph.top.nodes if n.op.startswith("InitializeTable")]
    )
    if names and not any(key in meta.collection_def for key in roles.INIT_COLLECTIONS[:2]):
        main = meta.graph_def.node.add(name="saved_model_main_op", op="NoOp")
        main.input.extend(f"^{node_of(name)}" for name in names)
        meta.collection_def["saved_model_main_op"].node_list.value.append(main.name)


def _move_weights(folder: Path, prefix: str) -> None:
    files = [
        path for path in folder.iterdir() if re.fullmatch(re.escape(prefix) + r"\.(index|data-.*)", path.name)
    ]
    (folder / "variables").mkdir()
    for path in files:
        path.replace(folder / "variables" / f"variables{path.name.removeprefix(prefix)}")
