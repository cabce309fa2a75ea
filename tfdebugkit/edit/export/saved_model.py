"""Make a SavedModel of a frozen graph, or of a checkpoint with its .meta."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from tfdebugkit.files.sniff import GraphForm
from tfdebugkit.formats.graphdef.graph_file import GraphFile
from tfdebugkit.formats.location import Location
from tfdebugkit.formats.model import Model
from tfdebugkit.formats.saved_model.format import FORMAT as SAVED_MODEL
from tfdebugkit.formats.saved_model.layout import BINARY
from tfdebugkit.graph import roles
from tfdebugkit.graph.tensors import set_shape
from tfdebugkit.graph.view import Graph, node_of
from tfdebugkit.report import TensorRow
from tfdebugkit.targets.schemas import Proto, dtype_number, message


def to_saved_model(
    model: Model, inputs: Sequence[TensorRow], outputs: Sequence[TensorRow], assets: Mapping[str, Path]
) -> Model:
    """`assets` is keyed by the tensor that holds each path."""
    graph, folder = model.main_graph, model.location.folder
    assert graph is not None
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
        meta.asset_file_def.add(filename=file.name, tensor_info={"name": tensor})
    return Model(
        Location(SAVED_MODEL, folder, graph=BINARY),
        GraphFile(folder / BINARY, GraphForm.SAVED_MODEL, saved),
        model.weights,
        attachments={f"assets/{file.name}": file for file in assets.values()},
    )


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
