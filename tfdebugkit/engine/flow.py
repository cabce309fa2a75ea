"""The shapes that given inputs take on their way through a graph."""

from collections.abc import Mapping
from typing import Any

from tfdebugkit.engine.check import load
from tfdebugkit.report import FlowStep, Shape, UsageError
from tfdebugkit.rules.case import Options
from tfdebugkit.rules.shape._flow import follow


def shape_flow(source: Any, inputs: Mapping[str, Shape]) -> list[FlowStep]:
    model = load(source, Options(quick=True))
    if model.main_graph is None:
        raise UsageError(f"{model.location.given} has no graph that can be read")
    flow = follow(
        model.main_graph, {name: None if shape is None else tuple(shape) for name, shape in inputs.items()}
    )
    if not flow.steps and flow.gaps:
        raise UsageError(flow.gaps[-1])
    return flow.steps
