"""Run a model once on the user's own data: in the worker, and behind the guard of `fix`."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tfdebugkit.advice import advise
from tfdebugkit.engine.fix.first_call import table_fills
from tfdebugkit.engine.interface import interface_of
from tfdebugkit.engine.run.files import Feed, Untold, feed_for
from tfdebugkit.engine.run.graphs import GraphRunner, graph_runner
from tfdebugkit.engine.run.keras import KerasRunner, flat_names
from tfdebugkit.engine.run.preparation import (
    Preparation,
    Told,
    preparation_in_code,
    scaling_in_graph,
    scaling_in_network,
)
from tfdebugkit.engine.run.runner import Arrays, Runner, needs_trust
from tfdebugkit.formats.location import Location
from tfdebugkit.formats.model import Model
from tfdebugkit.formatting import some
from tfdebugkit.graph import roles
from tfdebugkit.graph.inference.sources import describe, likely_shape
from tfdebugkit.graph.view import node_of
from tfdebugkit.options import Options
from tfdebugkit.report import UsageError
from tfdebugkit.rows import TensorRow
from tfdebugkit.targets.errors import WorkerError
from tfdebugkit.targets.keras import KerasSource


class Ends(NamedTuple):
    """What a prediction is given, and what it returns."""

    inputs: list[TensorRow]
    outputs: list[str]
    switches: Arrays
    shown_as: dict[str, str]  # a signature's keys for the tensors


class Trial:
    """Raises UsageError for a model that cannot be tried, with the reason."""

    def __init__(self, model: Model, options: Options, trust: bool = False) -> None:
        source, target = model.location.format.source(model), options.target
        if target.interpreter is None:
            raise UsageError(
                advise("{} is not installed; give {--python} to run the model", target.facts.name)
            )
        self._runner: Runner
        self._model = model
        if runner := graph_runner(model, target.interpreter, target.facts.ops, trust):
            # The loaders of a meta graph fill its tables. A bare graph leaves that to its user.
            fills = table_fills(runner.graph) if runner.graph.meta is None else []
            self._runner, self._ends = replace(runner, run_first=tuple(fills)), _graph_ends(runner, options)
        elif isinstance(source, KerasSource) and (network := model.network):
            outputs = list(flat_names(network.outputs))
            inputs = [
                TensorRow(name, str(tensor.call.layer.config.get("dtype") or "float32"), tensor.shape)
                for name, tensor in flat_names(network.inputs).items()
            ]
            self._runner = KerasRunner(
                network, source, target.interpreter, outputs, options.custom_objects, trust
            )
            self._ends = Ends(inputs, outputs, {}, {})
        else:
            raise UsageError(f"{model.location.path} has no graph or layers to run")
        self.inputs = [replace(row, name=self._shown(row.name)) for row in self._ends.inputs]

    def feeds(self, files: list[tuple[str, bytes]], given: Preparation, origin: Location) -> list[Feed]:
        """From a name and the content for each input. `origin` is the model as its programs know it."""
        feeds, is_keras = [], isinstance(self._runner, KerasRunner)
        for at, (row, file) in enumerate(zip(self.inputs, files, strict=True)):
            try:
                feeds.append(feed_for(row, *file, given, is_keras))
            except Untold:
                told = given.over(Preparation(scaling=self._own_scaling(at)))
                # Code that prepares several inputs does not say which step is for which.
                if len(files) == 1:
                    told = told.over(preparation_in_code(origin, in_colour=3 in (row.shape or (3,))))
                feeds.append(feed_for(row, *file, told, is_keras))
        return feeds

    def _own_scaling(self, at: int) -> Told | None:
        runner, ends, network = self._runner, self._ends, self._model.network
        if isinstance(runner, GraphRunner):
            return scaling_in_graph(runner.graph, runner.ops, ends.inputs[at].name, ends.outputs)
        return (
            scaling_in_network(network, flat_names(network.inputs)[ends.inputs[at].name]) if network else None
        )

    def miscounted(self, feeds: list[Feed], outputs: Arrays) -> list[str]:
        """The outputs whose rows grow with the batch, and are yet not one for each example."""
        if not feeds or not all(feed.has_batch and feed.array.ndim > 1 for feed in feeds):
            return []
        odd = [name for name, x in outputs.items() if x.ndim and len(x) != feeds[0].count]
        if not odd:
            return []
        try:
            twice = self._predict([replace(e, array=np.concatenate([e.array] * 2)) for e in feeds])
        except WorkerError:  # The size of its batch is fixed.
            return [name for name in odd if outputs[name].ndim == 2]
        return [
            name for name in odd if twice[name].shape == (2 * len(outputs[name]), *outputs[name].shape[1:])
        ]

    def run(self, feeds: list[Feed]) -> Arrays:
        """A feed for each of `inputs`, in order. The outputs come by name."""
        try:
            outputs = self._predict(feeds)
        except WorkerError as error:
            why = " ".join(str(error).partition("Original stack trace")[0].split())
            raise UsageError(f"TensorFlow could not run the model on this: {why[:600]}") from None
        counts = {feed.examples for feed in feeds}
        if len(counts) != 1 or (examples := counts.pop()) is None:
            return outputs
        batch = feeds[0].array.shape[:1]
        return {name: x[:examples] if x.shape[:1] == batch else x for name, x in outputs.items()}

    def _predict(self, feeds: list[Feed]) -> Arrays:
        runner, ends = self._runner, self._ends
        given = {row.name: feed.array for row, feed in zip(ends.inputs, feeds, strict=True)} | ends.switches
        if risk := runner.load_risk() or runner.run_risk(given, ends.outputs):
            raise UsageError("the model was not run: " + needs_trust(risk))
        outcome = runner.run(given, ends.outputs)
        if outcome.error:
            raise outcome.error
        return {self._shown(name): array for name, array in outcome.outputs.items()}

    def _shown(self, name: str) -> str:
        return self._ends.shown_as.get(name, name)


def _graph_ends(runner: GraphRunner, options: Options) -> Ends:
    graph, interface = runner.graph, interface_of(runner.model, options)
    if interface.doubt:
        names = some(name for each in interface.candidates for name in each.predictions)
        raise UsageError(advise("{}, so name the outputs with {--output}. {}", interface.doubt, names))
    chosen = interface.candidates[0]
    inputs = [replace(describe(graph, x, runner.ops), shape=likely_shape(graph, x)) for x in chosen.inputs]
    outputs = list(chosen.heads | chosen.predictions)
    needed, switches = graph.top.ancestors(map(node_of, outputs)), {}
    for switch in (each for each in interface.switches if node_of(each.name) in needed):
        if graph.top.by_name[node_of(switch.name)].op == "VarHandleOp":
            raise UsageError(
                advise("{} keeps the graph in training; try a copy made with {--to keras}", switch.name)
            )
        switches[switch.name] = np.asarray(switch.value, switch.dtype)
    signatures = roles.signatures(graph)
    keys = {row.name: key for each in signatures for key, row in (each.inputs | each.outputs).items()}
    return Ends(inputs, outputs, switches, keys)
