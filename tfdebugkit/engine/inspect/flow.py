"""The shapes that given inputs take on their way through a graph."""

from dataclasses import replace
from typing import Any

from tfdebugkit.engine.reading import load
from tfdebugkit.options import Options
from tfdebugkit.report import UsageError
from tfdebugkit.rows import FlowStep
from tfdebugkit.rules.shared.flow import follow


def shape_flow(source: Any, options: Options) -> list[FlowStep]:
    model = load(source, replace(options, quick=True))
    if model.main_graph is None:
        raise UsageError(f"{model.location.given} has no graph that can be read")
    flow = follow(model.main_graph, options.inputs, options.target)
    if not flow.steps and flow.gaps:
        raise UsageError(flow.gaps[-1])
    return flow.steps
