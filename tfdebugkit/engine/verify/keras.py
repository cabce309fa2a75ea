"""The runs by which a Keras model is verified."""

import os
from collections.abc import Iterator
from dataclasses import replace

from tfdebugkit.advice import advise
from tfdebugkit.edit.keras.load_errors.object_obstacles import own_functions
from tfdebugkit.engine.run.keras import KerasRunner, flat_names
from tfdebugkit.engine.run.runner import Arrays, needs_trust
from tfdebugkit.engine.run.trust import object_loader_risk
from tfdebugkit.engine.verify.evidence import Evidence
from tfdebugkit.engine.verify.keras_inputs import made_up_inputs, read_reference
from tfdebugkit.engine.verify.keras_signature import signature_reference
from tfdebugkit.engine.verify.keras_training import check_training
from tfdebugkit.engine.verify.verifier import (
    NoReference,
    Reference,
    Run,
    may_load,
    outputs_of_original,
    recorded,
)
from tfdebugkit.formats.keras.read.reading import saved_network
from tfdebugkit.network.custom import loading_names
from tfdebugkit.network.model import Network, Unsupported
from tfdebugkit.targets.interpreter import Interpreter
from tfdebugkit.targets.keras import KerasSource

IF_DIFFERENT = "unless your own code draws random numbers, or the reference is wrong, do not use the copy"
BOTH_RUN = (
    "that interpreter runs {} too: write it with tf.keras and tf functions alone, or give {--reference}"
)


def keras_runs(evidence: Evidence, source: KerasSource, interpreter: Interpreter) -> Iterator[Run]:
    network, request, options = evidence.model.network, evidence.request, evidence.options
    assert network is not None
    outputs, is_copy = list(flat_names(network.outputs)), evidence.is_of_copy
    origin, own = network.origin, options.project_names | options.given_objects
    compiled_with = [] if options.custom_objects or not origin else own_functions(origin, own)
    if compiled_with:
        source = replace(source, compiles=False)
        why = advise("it needs the project's own {}, which only {--run} runs", compiled_with[0])
        evidence.skip("compiling", why)
    runner = KerasRunner(
        network, source, interpreter, outputs, options.custom_objects, request.trust, is_copy
    )
    if options.project_names and not options.custom_objects and (needed := loading_names(network)):
        evidence.skip("loading", advise("it needs the project's own {}, which only {--run} runs", needed[0]))
        return
    if not may_load(evidence, runner.load_risk()):
        return
    references = []
    if request.reference:
        inputs, expected = read_reference(request.reference, network)
        references = [recorded(request.reference, expected, IF_DIFFERENT)]
    else:
        inputs = made_up_inputs(network, options.inputs) or []
    if python := request.reference_python:
        references = [_original_model(evidence, runner, python)]
    elif not references and is_copy and evidence.original.main_graph:
        references = [signature_reference(evidence, network, interpreter)]
    feeds = dict(zip(flat_names(network.inputs), inputs, strict=False))
    outcome = runner.run(feeds, outputs if feeds else [])
    if not feeds:
        evidence.skip(
            "running", advise("the shape of its input is not known; give {--input} or {--reference}")
        )
    are_doubtful = not request.reference and not _shapes_are_certain(evidence, network)
    yield Run(runner, feeds, outcome, references, are_doubtful)
    if is_copy and source.compiles and network.compile_config and outcome.outputs and not evidence.has_error:
        original = _original_runner(evidence, runner, python) if python and evidence.compared_with else None
        check_training(evidence, runner, original, feeds, outcome.outputs)


def _shapes_are_certain(evidence: Evidence, network: Network) -> bool:
    """True if made-up inputs are as good as any: their shapes are known, and no layer looks values up."""
    layers = network.all_layers()
    looks_up = any(
        layer.is_operation or "Lookup" in layer.kind or "Encoding" in layer.kind for layer in layers
    )
    shapes = [tensor.shape for tensor in network.input_tensors]
    is_told = bool(evidence.options.inputs or evidence.options.custom_objects)
    return not looks_up and not is_told and all(shape and None not in shape[1:] for shape in shapes)


def _original_model(evidence: Evidence, copy: KerasRunner, python: str) -> Reference:
    def outputs_for(feeds: Arrays) -> Arrays:
        advice = advise(BOTH_RUN, copy.custom_objects) if copy.custom_objects else ""
        return outputs_of_original(_original_runner(evidence, copy, python), feeds, copy.output_names, advice)

    return Reference(f"the original, run by {python}", outputs_for, IF_DIFFERENT, takes_any_inputs=True)


def _original_runner(evidence: Evidence, copy: KerasRunner, python: str) -> KerasRunner:
    original = evidence.original
    try:
        network = original.network or saved_network(original)
    except Unsupported:
        network = None
    if network is None or network.origin is None:
        raise NoReference(advise("the original is not a Keras model; give {--reference}"))
    graph, ops = original.main_graph, evidence.options.target.facts.ops
    if graph and not copy.trust and (risk := object_loader_risk(graph, ops)):
        raise NoReference(needs_trust(risk))
    source = original.location.format.source(original)
    if not isinstance(source, KerasSource):
        folder = os.path.abspath(original.location.path)
        source = KerasSource(folder, "saved_model", folder, None)
    return replace(copy, network=network, source=source, interpreter=Interpreter(python), as_written=True)
