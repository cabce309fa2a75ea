"""A SavedModel holds its model twice: as layers, and as a traced graph. The graph judges a copy."""

from functools import partial

import numpy as np

from tfdebugkit.edit.keras.training.masks import MASKED
from tfdebugkit.engine.run.graphs import graph_runner
from tfdebugkit.engine.run.keras import flat_names
from tfdebugkit.engine.run.runner import Arrays
from tfdebugkit.engine.verify.evidence import Evidence
from tfdebugkit.engine.verify.verifier import NoReference, Reference, outputs_of_original
from tfdebugkit.graph import roles
from tfdebugkit.graph.view import Graph
from tfdebugkit.network.layout import legal_name
from tfdebugkit.network.model import Network
from tfdebugkit.rows import TensorRow
from tfdebugkit.targets.interpreter import Interpreter

IF_UNLIKE_SIGNATURE = (
    "either code of yours differs from the author's, or keras_metadata.pb describes another model, "
    "as after an earlier save. Without that file, fix reads the graph"
)


def signature_reference(evidence: Evidence, network: Network, interpreter: Interpreter) -> Reference:
    outputs_for = partial(_signature_outputs, evidence, network, interpreter)
    name = "the SavedModel's own graph"
    return Reference(name, outputs_for, IF_UNLIKE_SIGNATURE, is_from_user=False, takes_any_inputs=True)


def _signature_outputs(
    evidence: Evidence, network: Network, interpreter: Interpreter, inputs: Arrays
) -> Arrays:
    """What the original's graph gives, by the names of the copy's outputs."""
    ops = evidence.options.target.facts.ops
    runner = graph_runner(evidence.original, interpreter, ops, evidence.request.trust)
    assert runner is not None
    for layer in network.all_layers():
        if layer.config.get("stateful") or "16" in str(layer.config.get("dtype")):
            raise NoReference(f"{layer.name} has a state, or half precision")
    given, wanted = _ends(runner.graph, network)
    feeds = {
        row.name: array if row.dtype == "string" else array.astype(row.dtype)
        for row, array in zip(given, inputs.values(), strict=True)
    }
    if any(np.any(fed != array) for fed, array in zip(feeds.values(), inputs.values(), strict=True)):
        raise NoReference("its signature takes other types than its layers do")
    random = runner.random_outputs(feeds, list(wanted.values()))
    wanted = {key: name for key, name in wanted.items() if name not in random}
    if not wanted:
        raise NoReference("its graph draws random numbers")
    outputs = outputs_of_original(runner, feeds, list(wanted.values()))
    return {key: outputs[name] for key, name in wanted.items()}


def _ends(graph: Graph, network: Network) -> tuple[list[TensorRow], dict[str, str]]:
    """Keras keys its signature by the model's own names. Any other may compute something else."""
    signature = next((each for each in roles.signatures(graph) if each.name == "serving_default"), None)
    inputs, outputs = list(flat_names(network.inputs)), list(flat_names(network.outputs))
    given = {legal_name(key): row for key, row in signature.inputs.items()} if signature else {}
    results = {legal_name(key): row.name for key, row in signature.outputs.items()} if signature else {}
    # A Sequential that was given no input shape has ends of these names.
    if len(inputs) == len(given) == 1 and next(iter(given)).endswith(("_input", "input_1")):
        given = dict.fromkeys(inputs, *given.values())
    if len(outputs) == 1 and list(results) == ["output_1"]:
        results = dict.fromkeys(outputs, results["output_1"])
    is_plain = all(row.dtype not in ("part", "bfloat16") for row in given.values())
    results = {key + MASKED: name for key, name in results.items()} | results
    wanted = {name: results[name] for name in outputs if name in results}
    if given.keys() != set(inputs) or not is_plain or not wanted:
        raise NoReference("its signature does not have the model's inputs and outputs")
    return [given[name] for name in inputs], wanted
