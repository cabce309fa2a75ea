"""Lines of Python that call a loaded model, on zeros of the right shapes and types."""

from typing import Any

from tfdebugkit.advice import advise
from tfdebugkit.engine.interface import interface_of
from tfdebugkit.engine.verify.encoded import file_extension
from tfdebugkit.formats.model import Model
from tfdebugkit.formatting import literal
from tfdebugkit.graph import roles
from tfdebugkit.graph.inference.branches import Branches
from tfdebugkit.graph.inference.sources import describe, likely_shape
from tfdebugkit.graph.inference.switches import Switch
from tfdebugkit.graph.inference.training_mode import dropouts, uses_batch_statistics
from tfdebugkit.graph.inference.values import Values
from tfdebugkit.graph.view import Graph, node_of
from tfdebugkit.network.model import Tensor
from tfdebugkit.options import Options
from tfdebugkit.report import Shape
from tfdebugkit.rows import TensorRow
from tfdebugkit.targets.snapshot import snapshot

OPEN_SIZE = 64
COMMENT = "# Put your data in the place of the zeros."
IN_TRAINING = advise(
    "# Its dropout or batch norm has no switch, and acts as in training. {--to saved-model} repairs it."
)


def first_call(model: Model, options: Options, as_object: bool) -> list[str]:
    """Lines that call the model once it is loaded. Empty where the inputs are not known."""
    graph = model.main_graph
    if graph is None:
        lines = _keras_call(model)
    elif model.is_saved_model and as_object:
        lines = _signature_call(graph)
    else:
        lines = _session_call(model, graph, options)
    return ["import numpy as np", COMMENT, *lines] if lines else []


def _zeros(shape: Shape, dtype: str) -> str | None:
    if shape is None or dtype in ("part", "unknown", "resource", "variant", "bfloat16") or dtype[0] == "q":
        return None
    sizes = tuple(size if size is not None else OPEN_SIZE if axis else 1 for axis, size in enumerate(shape))
    if "int" in dtype and not sizes:  # Most often the size of the batch.
        return f"np.ones((), {literal(dtype)})"
    return f'np.full({sizes}, b"")' if dtype == "string" else f"np.zeros({sizes}, {literal(dtype)})"


def _graph_zeros(graph: Graph, row: TensorRow) -> str | None:
    is_known = row.shape is not None and None not in row.shape[1:]
    in_graph = node_of(row.name) in graph.top.by_name
    if in_graph and (extension := file_extension(graph, row.name)):
        return f'open("your_file.{extension}", "rb").read()'
    if row.shape is None and "batch_size" in row.name:
        return _zeros((), row.dtype)
    return _zeros(row.shape if is_known or not in_graph else likely_shape(graph, row.name), row.dtype)


def _keras_call(model: Model) -> list[str]:
    network = model.network
    given = _keras_zeros(network.inputs) if network else None
    if given is None:
        return []
    imports = ["import tensorflow as tf"] if "tf.constant" in given else []
    return [*imports, f"outputs = model.predict({given})"]


def _keras_zeros(inputs: Any) -> str | None:
    """In the structure that the model was built with."""
    if isinstance(inputs, Tensor):
        config = inputs.call.layer.config
        dtype = str(config.get("dtype") or "float32")
        zeros = _zeros(config.get("batch_shape"), dtype)
        return f"tf.constant({zeros})" if zeros and dtype == "string" else zeros
    parts = [_keras_zeros(each) for each in (inputs.values() if isinstance(inputs, dict) else inputs or ())]
    if not parts or None in parts:
        return None
    if isinstance(inputs, dict):
        return "{" + ", ".join(f"{literal(key)}: {e}" for key, e in zip(inputs, parts, strict=True)) + "}"
    return parts[0] if len(parts) == 1 else f"[{', '.join(map(str, parts))}]"


def _signature_call(graph: Graph) -> list[str]:
    signature = min(roles.signatures(graph), key=lambda each: each.name != "serving_default", default=None)
    if signature is None:
        return []
    arrays = {key: _graph_zeros(graph, row) for key, row in signature.inputs.items()}
    if None in arrays.values():
        return []
    entries = [f"    {literal(key)}: tf.constant({array})," for key, array in arrays.items()]
    return ["inputs = {", *entries, "}", "outputs = predict(**inputs)"]


def table_fills(graph: Graph) -> list[str]:
    """The nodes that fill lookup tables, other than by a restore."""
    top = graph.top
    fills = [node.name for node in top.nodes if node.op.startswith(("InitializeTable", "LookupTableImport"))]
    restoring = top.descendants(node.name for node in top.with_op(*roles.RESTORE_OPS))
    return [name for name in fills if name not in restoring]


def _session_call(model: Model, graph: Graph, options: Options) -> list[str]:
    interface, top = interface_of(model, options), graph.top
    if interface.doubt:
        return []
    chosen = interface.candidates[0]
    feeds = {name: _graph_zeros(graph, describe(graph, name, snapshot().ops)) for name in chosen.inputs}
    if None in feeds.values() or not feeds:
        return []
    settable = [e for e in interface.switches if top.by_name[node_of(e.name)].op != "VarHandleOp"]
    feeds |= {each.name: repr(each.value) for each in settable}
    fills = [] if model.is_saved_model else table_fills(graph)
    lines = [f"session.run([{', '.join(map(literal, fills))}])"] if fills else []
    if _stays_in_training(graph, list(chosen.predictions), interface.switches):
        lines.append(IN_TRAINING)
    entries = [f"    {literal(name)}: {value}," for name, value in feeds.items()]
    fetches = ", ".join(map(literal, chosen.predictions | chosen.heads))
    return [*lines, "inputs = {", *entries, "}", f"outputs = session.run([{fetches}], inputs)"]


def _stays_in_training(graph: Graph, outputs: list[str], switches: list[Switch]) -> bool:
    top = graph.top
    values = Values(top, {each.name: each.value for each in switches})
    live = top.ancestors(map(node_of, outputs)) - Branches(top, values).dead
    settings = [(each.off, values.of(each.setting)) for each in dropouts(top, live)]
    drops = any(value is not None and (value != off).any() for off, value in settings)
    return drops or any(uses_batch_statistics(top.by_name[name]) for name in live)
