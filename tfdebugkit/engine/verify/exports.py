"""The runs by which an export is verified: on the same inputs as the graph that it was made from."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tfdebugkit.advice import Flag, advise
from tfdebugkit.edit.export.inference.excerpt import Excerpt
from tfdebugkit.edit.export.saved_model import DEFAULT_SIGNATURE, Signature, to_saved_model
from tfdebugkit.edit.export.signatures import keyed
from tfdebugkit.engine.check.diagnosis import finding
from tfdebugkit.engine.run.graphs import GraphRunner, graph_runner
from tfdebugkit.engine.run.keras import LiftedRunner
from tfdebugkit.engine.run.runner import Arrays, Outcome, Runner, pack, unpack
from tfdebugkit.engine.verify import arrays
from tfdebugkit.engine.verify.evidence import Evidence
from tfdebugkit.engine.verify.graphs import IF_DIFFERENT, original_graph
from tfdebugkit.engine.verify.made_up import one_batch
from tfdebugkit.engine.verify.run import verify_with
from tfdebugkit.engine.verify.verifier import Reference, Run, may_load, recorded
from tfdebugkit.formats.model import Model, read_model
from tfdebugkit.formatting import some
from tfdebugkit.graph import roles
from tfdebugkit.graph.inference.switches import Switch
from tfdebugkit.graph.view import PLACEHOLDER_OPS, Graph, node_of
from tfdebugkit.report import UsageError
from tfdebugkit.rows import TensorRow
from tfdebugkit.rules.problem import Problem
from tfdebugkit.targets.exports import CallSavedModel
from tfdebugkit.targets.interpreter import Interpreter

FEW_ROWS = 3
IF_UNLIKE_GRAPH = advise(
    "the export is not kept; name other tensors with {--input} and {--output}, or try another {--to}"
)


class Baseline(NamedTuple):
    """The graph as it was before it was simplified, and inputs that it takes."""

    excerpt: Excerpt
    assets: dict[str, Path]
    switches: list[Switch]
    inputs: list[TensorRow]
    freed: list[str]  # the inputs whose batch size was fixed, and is open in the export
    source: Model


class Comparison(NamedTuple):
    feeds: Arrays
    reference: Reference
    inner_tensors: tuple[str, ...] = ()  # to fetch beside the outputs
    has_extra_row: bool = False


def verify_export(baseline: Baseline, evidence: Evidence) -> None:
    def load_and_run(interpreter: Interpreter) -> Iterator[Run]:
        evidence.request.on_step("Comparing it with the graph")
        return _export_runs(evidence, baseline, interpreter)

    verify_with(evidence, load_and_run, "TensorFlow cannot load or run the export")


def _export_runs(evidence: Evidence, baseline: Baseline, interpreter: Interpreter) -> Iterator[Run]:
    ops, trust, outputs = evidence.options.target.facts.ops, evidence.request.trust, baseline.excerpt.outputs
    graph = graph_runner(_saved_baseline(baseline), interpreter, ops, trust)
    assert graph is not None
    fed = dict.fromkeys(row.name for row in baseline.inputs)
    if not may_load(evidence, graph.load_risk() or graph.run_risk(fed, outputs)):
        return
    saved_model = graph_runner(evidence.model, interpreter, ops, trust)
    path = os.path.abspath(evidence.model.location.path)
    export: Runner = saved_model or LiftedRunner(path, interpreter, outputs)
    comparisons = _with_the_graph(evidence, baseline, graph, is_lifted=saved_model is None)
    if reference := evidence.request.reference:
        comparisons.append(_with_file(evidence, baseline, reference, graph.graph))
    elif (python := evidence.request.reference_python) and comparisons:
        comparisons += _with_the_original(evidence, baseline, python, comparisons[0].feeds)
    runs = []
    for each in comparisons:
        outcome = export.run(each.feeds, list(dict.fromkeys([*outputs, *each.inner_tensors])))
        advice, references = each.reference.advice, [each.reference]
        runs.append(
            Run(export, each.feeds, outcome, references, advice=advice, has_extra_row=each.has_extra_row)
        )
    yield from runs or [Run(export, {}, export.run({}, []))]
    if saved_model and evidence.options.target.facts.release >= (2,):
        yield _as_object(evidence, saved_model, next((run for run in runs if not run.outcome.error), None))
    elif not saved_model and not runs and not evidence.findings:
        evidence.fail("the layers could not be compared with the graph", evidence.skipped[-1].why)


def _saved_baseline(baseline: Baseline) -> Model:
    excerpt, source = baseline.excerpt, baseline.source
    assert source.scratch is not None
    outputs = [TensorRow(name, excerpt.editor.dtype(name), None) for name in excerpt.outputs]
    signature = Signature(keyed(excerpt.inputs, {}), keyed(outputs, {}))
    draft = to_saved_model(excerpt, {DEFAULT_SIGNATURE: signature}, baseline.assets, source)
    folder = source.scratch / "baseline"
    folder.mkdir()
    return read_model(draft.location.format.save(draft, folder), quick=True)


def _with_the_graph(
    evidence: Evidence, baseline: Baseline, graph: Runner, is_lifted: bool
) -> list[Comparison]:
    feeds, freed = one_batch(baseline.excerpt.editor.graph, baseline.inputs), baseline.freed
    if feeds is None:
        evidence.skip(
            "running", advise("no values can be made for its inputs; give {--input} or {--reference}")
        )
        return []
    expected, error = graph.run(feeds, baseline.excerpt.outputs)
    if error:
        if not error.may_be_bad_input:
            evidence.fail("the model loads, and fails when it runs", error)
        evidence.refused_made_up_inputs(error)
        return []

    def reference(outputs: Arrays, advice: str) -> Reference:
        # A SavedModel holds the same ops as the graph, so only its writer can say that it matches.
        name = "the graph that it was made from"
        return Reference(name, lambda _: outputs, advice, is_from_user=False, counts_as_match=is_lifted)

    whole = Comparison(feeds, reference(expected, IF_UNLIKE_GRAPH))
    if not freed:
        return [whole]
    shape = feeds[freed[0]].shape
    advice = advise("keep the batch size with {}", Flag("--input", f"{freed[0]}={','.join(map(str, shape))}"))
    is_by_row = all(y.shape[:1] == shape[:1] for y in expected.values())
    if is_lifted and shape[0] > FEW_ROWS and is_by_row and not evidence.request.reference_python:
        # Fewer rows show as much as more do, and a large net is slow on a whole batch.
        fewer = {name: x[:FEW_ROWS] if name in freed else x for name, x in feeds.items()}
        return [Comparison(fewer, reference({name: y[:FEW_ROWS] for name, y in expected.items()}, advice))]
    more = {name: np.concatenate([x, x[:1]]) if name in freed else x for name, x in feeds.items()}
    return [whole, Comparison(more, reference(expected, advice), has_extra_row=True)]


def _with_the_original(
    evidence: Evidence, baseline: Baseline, python: str, feeds: Arrays
) -> list[Comparison]:
    graph = evidence.original.main_graph
    if baseline.excerpt.is_altered or graph is None:
        evidence.not_compared("the original only runs as it did in training")
        return []
    nodes = graph.top.by_name
    switches = {
        each.name: np.asarray(each.value, each.dtype)
        for each in baseline.switches
        if node_of(each.name) in nodes and "Var" not in nodes[node_of(each.name)].op
    }
    reference = original_graph(evidence, python, baseline.excerpt.outputs, switches)
    return [Comparison(feeds, reference)]


def _with_file(evidence: Evidence, baseline: Baseline, path: str, graph: Graph) -> Comparison:
    """The file may name tensors of training, such as a switch, which the export no longer has."""
    inputs, outputs = dict.fromkeys(row.name for row in baseline.inputs), baseline.excerpt.outputs
    export = evidence.model.main_graph or graph
    try:
        given, expected = arrays.read_reference(path, export, inputs)
    except UsageError:
        given, expected = arrays.read_reference(path, evidence.original.main_graph or export, inputs)
    if missing := inputs.keys() - given.keys():
        raise UsageError(f"{path} has no values for {some(sorted(missing))}")
    inner = export.top.by_name if evidence.model.main_graph else {}
    others = {node.name for node in export.top.with_op("Const", *PLACEHOLDER_OPS)}
    known = [name for name in expected if name in outputs or node_of(name) in inner]
    wanted = {name: expected[name] for name in known if node_of(name) not in others}
    if not wanted:
        raise UsageError(f"{path} has none of the outputs: {some(outputs)}")
    feeds = {name: given[name] for name in inputs}
    return Comparison(feeds, recorded(path, wanted, IF_DIFFERENT), tuple(wanted))


def _as_object(evidence: Evidence, runner: GraphRunner, run: Run | None) -> Run:
    """Repeats a run by TensorFlow 2's loader, and takes a gradient."""
    signature = next(each for each in roles.signatures(runner.graph) if each.name == DEFAULT_SIGNATURE)
    feeds = {key: run.feeds[row.name] for key, row in signature.inputs.items()} if run else {}
    outputs = {key: row.name for key, row in signature.outputs.items()} if run else {}
    job = CallSavedModel(os.path.abspath(runner.model.location.folder), pack(feeds), list(outputs))
    got, no_gradient = runner.interpreter.run(job)
    if no_gradient:
        lines = [" ".join(no_gradient.split())[:300]]
        problem = Problem("warning", "the export predicts, and TensorFlow takes no gradient of it", lines)
        evidence.findings.append(finding("export-caveat", problem))
    if run is None:
        return Run(runner, {}, Outcome({}))
    return replace(run, outcome=Outcome(dict(zip(outputs.values(), unpack(got), strict=True))))
