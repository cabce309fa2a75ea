"""What a model holds. Each part that it has fills in its own keys."""

from typing import Any

from tfdebugkit.engine.diagnosis import reading_faults, unavailable
from tfdebugkit.engine.inspect.graphs import describe_graph
from tfdebugkit.engine.reading import load
from tfdebugkit.options import Options
from tfdebugkit.report import Inspection, Skipped, TensorRow
from tfdebugkit.targets.errors import TensorFlowUnavailable


def inspect(source: Any, find: str | None = None) -> Inspection:
    try:
        model = load(source, Options(quick=True))
        result = Inspection(reading_faults(model), path=model.location.path, kind=model.location.kind)
        if model.weights is not None:
            result.variables = [TensorRow(*variable[:3]) for variable in model.weights.variables.values()]
            result.skipped.append(Skipped("checksums", "inspect does not read the data; check does"))
        if model.main_graph is not None:
            describe_graph(model, result, find)
    except TensorFlowUnavailable as error:
        return Inspection([unavailable(error)])
    return result
