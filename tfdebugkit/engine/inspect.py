"""What a model holds."""

from collections import Counter
from typing import Any

from tfdebugkit.engine.check import diagnose, load, unavailable
from tfdebugkit.formats.model import Model
from tfdebugkit.graph import roles
from tfdebugkit.graph.expected import wants
from tfdebugkit.report import Finding, Inspection, Skipped, TensorRow
from tfdebugkit.rules.case import Options
from tfdebugkit.targets.errors import TensorFlowUnavailable
from tfdebugkit.targets.snapshot import snapshot


def reading_faults(model: Model) -> list[Finding]:
    """Why a model, or a part of it, could not be read."""
    if not model.damage and (model.graphs or model.weights is not None):
        return []
    findings = diagnose(model, Options(quick=True)).findings
    return [each for each in findings if each.family in ("path", "file") and each.severity == "error"]


def inspect(source: Any) -> Inspection:
    try:
        model = load(source, Options(quick=True))
        location, graph = model.location, model.main_graph
        result = Inspection(reading_faults(model), path=location.path, kind=location.kind)
        ops = snapshot().ops
    except TensorFlowUnavailable as error:
        return Inspection([unavailable(error)])
    if model.weights is not None:
        result.variables = [TensorRow(*variable[:3]) for variable in model.weights.variables.values()]
        result.skipped.append(Skipped("checksums", "inspect does not read the data; check does"))
    if graph is not None:
        result.variables = result.variables or [TensorRow(*want) for want in wants(graph, ops)]
        result.written_by, result.producer = graph.written_by, graph.producer or None
        result.inputs, result.outputs = roles.inputs(graph), roles.outputs(graph, ops)
        result.signatures = [each for graph in model.graphs for each in roles.signatures(graph)]
        counts = Counter(node.op for scope in graph.scopes for node in scope.nodes)
        result.ops = dict(sorted(counts.items(), key=lambda item: (-item[1], item[0])))
    return result
