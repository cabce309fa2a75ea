"""Turn a repaired draft into the form that `--to` names."""

import os
from pathlib import Path

from tfdebugkit.edit.export.saved_model import to_saved_model
from tfdebugkit.files.paths import is_inside, last_part
from tfdebugkit.formats.model import Model
from tfdebugkit.formatting import some
from tfdebugkit.graph import roles
from tfdebugkit.graph.expected import table_files
from tfdebugkit.graph.op_defs import type_of
from tfdebugkit.graph.view import PLACEHOLDER_OPS, VARIABLE_OPS, Graph, closure, node_of, tensor_of
from tfdebugkit.options import Options, Request
from tfdebugkit.report import Applied, TensorRow, UsageError
from tfdebugkit.targets.snapshot import snapshot

MOST_INFERRED_OUTPUTS = 8


def needs_export(draft: Model, request: Request) -> bool:
    return request.form is not None


def export(draft: Model, options: Options, request: Request) -> tuple[Model, Applied]:
    """A draft of another format, and what was done. Nothing is written."""
    if request.form != "saved-model":
        raise UsageError(f"a {draft.location.kind} cannot be written as {request.form}")
    return _as_saved_model(draft, options)


def _as_saved_model(model: Model, options: Options) -> tuple[Model, Applied]:
    graph = model.main_graph
    if graph is None or model.location.is_folder:
        raise UsageError("--saved-model needs a frozen graph, or a checkpoint with its .meta")
    if graph.top.with_op(*VARIABLE_OPS) and (graph.meta is None or model.weights is None):
        raise UsageError("the graph has variables: --saved-model needs its .meta and its checkpoint")
    ops = snapshot().ops
    names = [tensor_of(name) for name in options.outputs] or _inferred_outputs(graph)
    outputs = [TensorRow(name, type_of(graph.top, name, ops) or "unknown", None) for name in names]
    declared = {node_of(row.name): row for row in roles.inputs(graph)}
    named = {roles.input_node(graph, name): shape for name, shape in options.inputs.items()}
    needed = closure(map(node_of, names), lambda name: () if name in named else graph.top.sources[name])
    inputs = [
        declared.get(name)
        or TensorRow(f"{name}:0", type_of(graph.top, name, ops) or "unknown", named.get(name))
        for name, node in graph.top.by_name.items()
        if name in needed and (name in named or node.op in PLACEHOLDER_OPS)
    ]
    details = [f"input {row.name}" for row in inputs] + [f"output {row.name}" for row in outputs]
    saved = to_saved_model(model, inputs, outputs, _vocabularies(graph, model.location.folder))
    return saved, Applied(
        "saved-model", "Write a SavedModel with the signature serving_default", True, details
    )


def _vocabularies(graph: Graph, folder: Path) -> dict[str, Path]:
    """The files that fill tables. Their paths are the author's, so they are looked for beside the model."""
    found = {}
    for tensor, path in table_files(graph).items():
        found[tensor] = file = folder / last_part(path)
        if not (os.path.isfile(file) and is_inside(file, folder)):
            raise UsageError(
                f"the graph reads {path}. Put that file in {folder}, so that it can become an asset."
            )
    return found


def _inferred_outputs(graph: Graph) -> list[str]:
    names = [row.name for row in roles.outputs(graph, snapshot().ops)]
    if not names or len(names) > MOST_INFERRED_OUTPUTS or roles.updates(graph.top):
        raise UsageError(f"name the outputs with --output. The graph ends in: {some(names, 12) or 'nothing'}")
    return names
