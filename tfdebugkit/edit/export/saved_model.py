"""Make a SavedModel of an excerpt."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from tfdebugkit.edit.export.inference.editor import Editor, Type
from tfdebugkit.edit.export.inference.excerpt import Excerpt
from tfdebugkit.edit.export.inference.stored import StoredWeights
from tfdebugkit.edit.export.inference.variables import add_saver
from tfdebugkit.files.sniff import GraphMessage
from tfdebugkit.formats.graphdef.graph_file import GraphFile
from tfdebugkit.formats.location import Location
from tfdebugkit.formats.model import Model
from tfdebugkit.formats.saved_model.format import FORMAT as SAVED_MODEL
from tfdebugkit.formats.saved_model.layout import BINARY
from tfdebugkit.graph.tensors import set_shape
from tfdebugkit.graph.view import node_of
from tfdebugkit.rows import TensorRow
from tfdebugkit.targets.schemas import Proto, dtype_number, message

DEFAULT_SIGNATURE = "serving_default"


class Signature(NamedTuple):
    inputs: dict[str, TensorRow]
    outputs: dict[str, TensorRow]


def to_saved_model(
    excerpt: Excerpt, signatures: Mapping[str, Signature], assets: Mapping[str, Path], source: Model
) -> Model:
    """`assets` is keyed by the tensor that holds each path. The excerpt is used up."""
    saved, editor = message("SavedModel")(saved_model_schema_version=1), excerpt.editor
    meta = saved.meta_graphs.add()
    meta.meta_info_def.tags[:] = ["serve"]
    for name, signature in signatures.items():
        definition = meta.signature_def[name]
        definition.method_name = "tensorflow/serving/predict"
        _describe(definition.inputs, signature.inputs)
        _describe(definition.outputs, signature.outputs)
        _avoid_case_clashes(editor, definition.outputs)
    add_saver(excerpt, meta)
    if excerpt.initializers:
        main = editor.add("saved_model_main_op", "NoOp", (f"^{name}" for name in excerpt.initializers))
        meta.collection_def["saved_model_main_op"].node_list.value.append(main.name)
    names = _asset_names(assets)
    for tensor, file in assets.items():
        meta.asset_file_def.add(filename=names[file], tensor_info={"name": tensor})
    meta.graph_def.CopyFrom(editor.proto)
    folder = source.location.folder
    return Model(
        Location(SAVED_MODEL, folder, graph=BINARY),
        GraphFile(folder / BINARY, GraphMessage.SAVED_MODEL, saved),
        StoredWeights(stored=excerpt.variables) if excerpt.variables else None,
        attachments={f"assets/{name}": file for file, name in names.items()},
    )


def _describe(infos: Proto, rows: Mapping[str, TensorRow]) -> None:
    for key, row in rows.items():
        infos[key].name, infos[key].dtype = row.name, dtype_number(row.dtype)
        set_shape(infos[key].tensor_shape, row.shape)


def _avoid_case_clashes(editor: Editor, outputs: Proto) -> None:
    """TensorFlow 2's loader loses the node "softmax" if there is also a "Softmax"."""
    names = Counter(name.lower() for name in editor.top.by_name)
    for key, info in sorted(outputs.items()):
        if names[node_of(info.name).lower()] > 1:
            dtype = Type(editor.dtype(info.name))
            info.name = (
                f"{editor.add(f'serving_default_output/{key}', 'Identity', [info.name], T=dtype).name}:0"
            )


def _asset_names(assets: Mapping[str, Path]) -> dict[Path, str]:
    """Files of one name, from different folders, stay apart."""
    names: dict[Path, str] = {}
    for file in dict.fromkeys(assets.values()):
        name, number = file.name, 0
        while name.lower() in map(str.lower, names.values()):
            number += 1
            name = f"{file.stem}_{number}{file.suffix}"
        names[file] = name
    return names
