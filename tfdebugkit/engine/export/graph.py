"""What the exports of a graph share: find the model in it, cut it out, and settle its sizes."""

from abc import ABC, abstractmethod
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from tfdebugkit.advice import Flag, advise, joined
from tfdebugkit.edit.export.inference import simplify
from tfdebugkit.edit.export.inference.excerpt import Excerpt, take_excerpt
from tfdebugkit.edit.export.inference.sizes import Sized, settle_sizes
from tfdebugkit.edit.export.inference.stored import stored_variables
from tfdebugkit.edit.export.signatures import keyed, known_keys
from tfdebugkit.engine.check.diagnosis import finding
from tfdebugkit.engine.export.run import Export
from tfdebugkit.engine.fix.vocabularies import vocabularies
from tfdebugkit.engine.interface import interface_of, named_inputs
from tfdebugkit.engine.verify.exports import Baseline, verify_export
from tfdebugkit.formats.model import Model
from tfdebugkit.formatting import shape_text, some
from tfdebugkit.graph.inference.interface import Candidate
from tfdebugkit.graph.inference.sources import describe, likely_shape
from tfdebugkit.graph.view import VARIABLE_OPS, Graph, node_of
from tfdebugkit.options import Options, Request
from tfdebugkit.report import FAMILIES, Applied, Finding, UsageError
from tfdebugkit.rows import TensorRow
from tfdebugkit.rules.model_case import ModelCase
from tfdebugkit.rules.problem import Problem
from tfdebugkit.targets.snapshot import snapshot

MOST_LISTED = 8
MOST_INPUT_LINES = 3


class Simplified(NamedTuple):
    """The model, cut out of its graph and ready to take a form."""

    candidate: Candidate
    sized: Sized
    only_read: set[str]  # the variables that the model never writes to
    keys: dict[str, str]  # the names that a signature gave to tensors
    assets: dict[str, Path]


def require_graph(model: Model, request: Request) -> Graph:
    if model.main_graph is None:
        raise UsageError(
            advise(
                "{} needs a frozen graph, a SavedModel, or a checkpoint with its .meta. "
                "For the weights alone, use {--to npz} or load_weights.",
                Flag("--to", request.form),
            )
        )
    return model.main_graph


class GraphExporter(ABC):
    title: str
    repairs_graph = True

    def __init__(self, model: Model, options: Options, request: Request) -> None:
        self.model, self.options, self.form = model, options, str(request.form)
        self.interface = interface_of(model, options)
        self.asked = named_inputs(self.graph, options)

    @property
    def graph(self) -> Graph:
        assert self.model.main_graph is not None
        return self.model.main_graph

    @property
    def options_for_checks(self) -> Options:
        """The shapes of --input are the export's, and need not be the graph's."""
        chosen = [] if self.interface.doubt else self.outputs(self.interface.candidates[0])
        return replace(self.options, inputs={}, outputs=tuple(chosen))

    def export(self, errors: list[Finding]) -> tuple[Export | None, list[Finding]]:
        if errors and (self.interface.doubt or any(not FAMILIES[each.family].about_nodes for each in errors)):
            return None, []
        candidate = self._chosen()
        excerpt = self._excerpt(candidate)
        if not all(_leaves_behind(excerpt, each) for each in errors):
            return None, []
        assets = vocabularies(self.graph, excerpt.editor.graph, self.model.location.folder)
        untouched, keys = excerpt.copy(), known_keys(self.graph, excerpt.inputs)
        only_read = self.simplify(excerpt)
        guesses = {row.name: likely_shape(self.graph, row.name) for row in excerpt.inputs}
        sized = settle_sizes(excerpt, self.asked, guesses)
        excerpt = sized.excerpt
        model = self.convert(Simplified(candidate, sized, only_read, keys, assets))
        if isinstance(model, Finding):
            return None, [model]
        untouched.set_inputs([replace(row, shape=None) for row in untouched.inputs])
        baseline = Baseline(untouched, assets, self.interface.switches, sized.trial, sized.freed, self.model)
        applied = Applied(self.form, self.title, True, self._details(candidate, sized, keys))
        remarks = [finding("export-caveat", Problem("warning", text)) for text in excerpt.warnings]
        return Export(model, applied, partial(verify_export, baseline)), remarks

    @abstractmethod
    def outputs(self, candidate: Candidate) -> dict[str, str]:
        """The tensors that the export gives, each with the reason why it was chosen."""

    @abstractmethod
    def convert(self, simplified: Simplified) -> Model | Finding:
        """The draft in the new form, or the finding that says why there can be none."""

    def also_kept(self, candidate: Candidate) -> list[str]:
        """The tensors that the export needs besides its outputs."""
        return []

    def simplify(self, excerpt: Excerpt) -> set[str]:
        """Returns the variables that are only read."""
        simplify.resolve_branches(excerpt)
        simplify.remove_idle_dropout(excerpt)
        was_frozen = not excerpt.variables
        return simplify.thaw(excerpt) if was_frozen else simplify.read_as_values(excerpt)

    def command(self, form: str, *more: Flag) -> str:
        inputs = [name if shape is None else f"{name}={_sizes(shape)}" for name, shape in self.asked.items()]
        flags = [Flag("--input", each) for each in inputs]
        return ModelCase(self.model, replace(self.options, inputs={})).fix_command(
            "--to", form, *flags, *more
        )

    def _chosen(self) -> Candidate:
        candidates, doubt = self.interface.candidates, self.interface.doubt
        if not doubt:
            return candidates[0]
        lines = [advise("{}, so name the outputs with {--output}.", doubt)]
        for each in candidates[:MOST_LISTED]:
            for name, why in each.predictions.items():
                lines.append(advise("{}, from {}: {}", name, some(each.inputs) or "no input", why))
                lines.append(advise("  {}", self.command(self.form, Flag("--output", name))))
        raise UsageError(
            joined("\n", [*lines, advise("{tfdebugkit inspect --find PATTERN} searches the graph's nodes.")])
        )

    def _excerpt(self, candidate: Candidate) -> Excerpt:
        graph, ops, weights = self.graph, snapshot().ops, self.model.weights
        if graph.top.with_op(*VARIABLE_OPS) and weights is None:
            raise UsageError(
                advise("the graph has variables: {} needs its checkpoint", Flag("--to", self.form))
            )
        outputs, inputs = list(self.outputs(candidate)), [describe(graph, e, ops) for e in candidate.inputs]
        unused = sorted(self.asked.keys() - set(candidate.inputs))
        if cuts := [name for name in unused if not self._is_placeholder(name)]:
            raise UsageError(f"{some(outputs)} does not depend on {some(cuts)}")
        self._refuse_counters(inputs)
        stored, kept = stored_variables(graph, weights, ops), self.also_kept(candidate)
        return take_excerpt(graph, ops, stored, weights, inputs, outputs, self.interface.switches, kept)

    def _is_placeholder(self, tensor: str) -> bool:
        return bool(self.graph.top.by_name[node_of(tensor)].op.startswith("Placeholder"))

    def _refuse_counters(self, inputs: list[TensorRow]) -> None:
        """Some pipelines hand over only a position, in data that is part of the graph."""
        for row in inputs:
            is_fed = self._is_placeholder(row.name) or row.name in self.asked
            if row.shape == () and "int" in row.dtype and not is_fed:
                raise UsageError(
                    advise(
                        "all that the model takes from its pipeline is the number {}. "
                        "Name the tensor that holds the data with {--input}; "
                        "{tfdebugkit inspect --find PATTERN} searches for it.",
                        row.name,
                    )
                )

    def _details(self, candidate: Candidate, sized: Sized, keys: dict[str, str]) -> list[str]:
        excerpt = sized.excerpt
        rows = [
            e if e.shape is not None else likely
            for e, likely in zip(excerpt.inputs, sized.likely, strict=True)
        ]
        inputs = [f"input {row.name}: {row.dtype} {shape_text(row.shape)}" for row in rows]
        if len(rows) > MOST_INPUT_LINES:
            inputs = [f"{len(rows)} inputs: {some(keyed(rows, keys))}"]
        outputs = [advise("output {}: {}", name, why) for name, why in self.outputs(candidate).items()]
        return inputs + outputs + excerpt.notes


def _sizes(shape: tuple[int | None, ...]) -> str:
    return ",".join("-1" if size is None else str(size) for size in shape)


def _leaves_behind(excerpt: Excerpt, error: Finding) -> bool:
    graph = excerpt.editor.graph
    kept = {f"{n.name}@{scope.name}" if scope.name else n.name for scope in graph.scopes for n in scope.nodes}
    nodes = error.facts.get("nodes")
    return bool(nodes) and kept.isdisjoint(nodes or ())
