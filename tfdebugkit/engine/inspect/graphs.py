"""What a model's graph holds."""

from collections import Counter

from tfdebugkit.formats.model import Model
from tfdebugkit.graph import roles
from tfdebugkit.graph.expected import expected_variables
from tfdebugkit.report import Inspection, TensorRow
from tfdebugkit.targets.snapshot import snapshot


def describe_graph(model: Model, result: Inspection, find: str | None) -> None:
    graph, ops = model.main_graph, snapshot().ops
    assert graph is not None
    result.variables = result.variables or [TensorRow(*each) for each in expected_variables(graph, ops)]
    result.written_by, result.producer = graph.written_by, graph.producer or None
    result.inputs, result.outputs = roles.inputs(graph), roles.outputs(graph, ops)
    result.signatures = [row for each in model.graphs for row in roles.signatures(each)]
    counts = Counter(node.op for scope in graph.scopes for node in scope.nodes)
    result.ops = dict(sorted(counts.items(), key=lambda item: (-item[1], item[0])))
