"""Have a SavedModel's loader run some nodes."""

from collections.abc import Sequence

from tfdebugkit.edit.graph.nodes import add_node
from tfdebugkit.graph import roles
from tfdebugkit.graph.view import Graph


def run_on_load(graph: Graph, names: Sequence[str]) -> None:
    """The loader runs one main op, so a new one waits for the old."""
    meta, main = graph.meta, add_node(graph.top, "saved_model_main_op", "NoOp", [])
    main.input.extend(f"^{name}" for name in [*roles.main_ops(graph), *names])
    for key in roles.INIT_COLLECTIONS[:2]:
        if key in meta.collection_def:
            del meta.collection_def[key]
    meta.collection_def[roles.INIT_COLLECTIONS[0]].node_list.value.append(main.name)
    if roles.INIT_SIGNATURES[0] in meta.signature_def:
        for info in meta.signature_def[roles.INIT_SIGNATURES[0]].outputs.values():
            info.name = main.name
