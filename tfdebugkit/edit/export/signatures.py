"""The names under which an export takes and gives its tensors."""

import keyword
import re
from collections.abc import Iterable, Mapping

from tfdebugkit.edit.export.inference.excerpt import Excerpt
from tfdebugkit.edit.export.inference.shapes import Shapes
from tfdebugkit.edit.export.inference.states import RecurrentState
from tfdebugkit.edit.export.saved_model import DEFAULT_SIGNATURE, Signature
from tfdebugkit.graph import roles
from tfdebugkit.graph.view import Graph, node_of, tensor_of
from tfdebugkit.rows import TensorRow

STATE_SIGNATURE = "with_state"


def known_keys(graph: Graph, inputs: list[TensorRow]) -> dict[str, str]:
    """Better names than the tensors' own: those of a signature, and of an Estimator's feature columns."""
    top, features = graph.top, {}
    for row in inputs:
        takers = (top.by_name[name] for name in top.consumers.get(node_of(row.name), ()))
        paths = [node.name.split("/") for node in takers if row.name in map(tensor_of, node.input)]
        columns = [
            path[-2]
            for path in paths
            if len(path) > 1 and re.search("input_layer|linear_model", "/".join(path))
        ]
        if columns and not top.by_name[node_of(row.name)].op.startswith("Placeholder"):
            features[row.name] = re.sub("_(indicator|embedding|bucketized)$", "", min(columns, key=len))
    served = sorted(roles.signatures(graph), key=lambda each: each.name == DEFAULT_SIGNATURE)
    return features | {row.name: key for each in served for key, row in (each.inputs | each.outputs).items()}


def keyed(rows: Iterable[TensorRow], known: Mapping[str, str]) -> dict[str, TensorRow]:
    """A key becomes a keyword argument."""
    found: dict[str, TensorRow] = {}
    for row in rows:
        key = re.sub(r"\W", "_", known.get(row.name, row.name.removesuffix(":0")))
        while key in found or keyword.iskeyword(key):
            key += "_"
        found[key] = row
    return found


def signatures_of(
    excerpt: Excerpt, shapes: Shapes, known: Mapping[str, str], states: list[RecurrentState]
) -> dict[str, Signature]:
    def rows(tensors: Iterable[str]) -> list[TensorRow]:
        return [TensorRow(name, excerpt.editor.dtype(name), shapes.of(name)) for name in tensors]

    found = {DEFAULT_SIGNATURE: Signature(keyed(excerpt.inputs, known), keyed(rows(excerpt.outputs), known))}
    if states:
        inputs, outputs = (dict(side) for side in found[DEFAULT_SIGNATURE])
        for number, state in enumerate(states):
            inputs[f"state_{number}"], outputs[f"state_{number}"] = rows(state)
        found[STATE_SIGNATURE] = Signature(inputs, outputs)
    return found
