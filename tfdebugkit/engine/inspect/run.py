"""What a model holds. Each part that it has fills in its own keys."""

from typing import Any

from tfdebugkit.engine.check.diagnosis import reading_faults, unavailable
from tfdebugkit.engine.check.release_range import release_range
from tfdebugkit.engine.inspect.graphs import describe_graph
from tfdebugkit.engine.reading import load
from tfdebugkit.formats.model import Model
from tfdebugkit.options import Options
from tfdebugkit.report import Inspection, Skipped, SkippedChecksums
from tfdebugkit.rows import TensorRow
from tfdebugkit.targets.errors import TensorFlowUnavailable


def inspect(source: Any, find: str | None = None, checkpoint: str | None = None) -> Inspection:
    try:
        model = load(source, Options(checkpoint=checkpoint, quick=True))
        result = Inspection(reading_faults(model), path=model.location.path, kind=model.location.kind)
        if model.weights is not None:
            result.variables = [TensorRow(*variable[:3]) for variable in model.weights.variables.values()]
            result.skipped.append(SkippedChecksums("inspect does not read the data; check does"))
        if model.main_graph is not None:
            describe_graph(model, result, find)
        _describe_layers(model, result)
        if find is None:
            result.loads_on = release_range(model, Options(quick=True), result)
    except TensorFlowUnavailable as error:
        return Inspection([unavailable(error)])
    return result


def _describe_layers(model: Model, result: Inspection) -> None:
    from tfdebugkit.engine.inspect.keras import describe_layers, describe_network
    from tfdebugkit.formats.keras.read.named_weights import KerasWeights
    from tfdebugkit.formats.keras.read.reading import saved_network
    from tfdebugkit.network.model import Unsupported

    if model.network:
        describe_network(model.network, result)
    elif isinstance(model.weights, KerasWeights):
        result.keras = str(model.weights.writer) if model.weights.writer else None
    elif not model.damage:
        try:
            network = saved_network(model)
        except Unsupported as why:
            result.skipped.append(Skipped("layers", str(why)))
            return
        if network and network.origin:
            describe_layers(network, result)
