"""What a model's graph holds."""

from collections import Counter

from tfdebugkit.engine.inspect.search import matcher
from tfdebugkit.formats.model import Model
from tfdebugkit.graph import roles
from tfdebugkit.graph.expected import expected_variables
from tfdebugkit.graph.view import Graph, Site
from tfdebugkit.options import Options
from tfdebugkit.report import Inspection, Skipped
from tfdebugkit.rows import NodeRow, PredictionRow, SwitchRow, TensorRow
from tfdebugkit.targets.snapshot import snapshot

MOST_CANDIDATES = 20


def describe_graph(model: Model, result: Inspection, find: str | None) -> None:
    graph, ops = model.main_graph, snapshot().ops
    assert graph is not None
    result.variables = result.variables or [TensorRow(*each) for each in expected_variables(graph, ops)]
    result.written_by, result.producer = graph.written_by, graph.producer or None
    result.inputs, result.outputs = roles.inputs(graph), roles.outputs(graph, ops)
    result.signatures = [row for each in model.graphs for row in roles.signatures(each)]
    counts = Counter(node.op for scope in graph.scopes for node in scope.nodes)
    result.ops = dict(sorted(counts.items(), key=lambda item: (-item[1], item[0])))
    if not model.damage:
        _describe_interface(model, graph, result)
    if find is not None:
        result.found = _matching_nodes(graph, find)


def _describe_interface(model: Model, graph: Graph, result: Inspection) -> None:
    """Imported late, because it needs NumPy."""
    from tfdebugkit.engine.interface import interface_of
    from tfdebugkit.graph.inference.sources import describe

    interface, ops = interface_of(model, Options()), snapshot().ops
    for candidate in interface.candidates[:MOST_CANDIDATES]:
        for name, why in (candidate.predictions | candidate.heads).items():
            row = describe(graph, name, ops)
            reason = f"a candidate: {why}" if interface.doubt else why
            result.predictions.append(PredictionRow(name, row.dtype, row.shape, reason))
    inputs = dict.fromkeys(name for each in interface.candidates[:MOST_CANDIDATES] for name in each.inputs)
    result.data_inputs = [describe(graph, name, ops) for name in inputs]
    result.switches = [SwitchRow(each.name, each.value, each.why) for each in interface.switches]
    if interface.doubt:
        result.skipped.append(Skipped("choosing the prediction", interface.doubt))


def _matching_nodes(graph: Graph, pattern: str) -> list[NodeRow]:
    search = matcher(pattern)
    sites = (Site(scope, node) for scope in graph.scopes for node in scope.nodes)
    found = (site for site in sites if search(site.name) or search(site.node.op))
    return [NodeRow(site.name, site.node.op, list(site.node.input)) for site in found]
