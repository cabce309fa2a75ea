"""Load a model in the worker, run it, and compare it with a reference."""

import os
import re
from dataclasses import dataclass, field
from typing import Any

from tfdebugkit.engine.check import finding
from tfdebugkit.engine.fix.request import Request
from tfdebugkit.engine.verify import arrays
from tfdebugkit.engine.verify.made_up import made_up_call
from tfdebugkit.engine.verify.trust import Reach, object_loader_risk
from tfdebugkit.formats.checkpoint.v1 import V1Checkpoint
from tfdebugkit.formats.model import Model
from tfdebugkit.formats.weights import OPAQUE_TYPES
from tfdebugkit.formatting import some
from tfdebugkit.graph import roles
from tfdebugkit.graph.expected import restore_op
from tfdebugkit.graph.view import Graph, node_of
from tfdebugkit.report import Finding, Severity, Skipped, Verified
from tfdebugkit.rules.case import Options
from tfdebugkit.rules.problem import Problem
from tfdebugkit.targets.errors import WorkerError
from tfdebugkit.targets.interpreter import Interpreter
from tfdebugkit.targets.snapshot import snapshot

# Whatever the inputs were, these are the model's own fault.
MODEL_FAULT = re.compile(
    r"UnimplementedError|No (registered .* )?OpKernel|not registered|Cannot assign a device"
)
NEEDS_TRUST = "it would run {}, which may touch files or the network; --trust allows that"


@dataclass
class Verification:
    model: Model
    original: Model
    options: Options
    request: Request
    level: Verified = "checked"
    findings: list[Finding] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)

    def run(self) -> "Verification":
        self._ops = snapshot(self.options.target).ops
        try:
            if (graph := self.model.main_graph) is None:
                self._read_checkpoint()
            else:
                self._load_and_run(graph)
        except WorkerError as error:
            self.level = "checked"
            self._fail("error", "TensorFlow cannot load the model", str(error))
        if (
            (self.request.reference or self.request.reference_python)
            and self.level != "matches"
            and not self.findings
        ):
            self._uncompared("the model itself did not run; what was not checked says why")
        return self

    def _read_checkpoint(self) -> None:
        weights, location = self.model.weights, self.model.location
        assert weights is not None
        # TensorFlow's reader cannot hand these over, although a restore can use them.
        joins = not isinstance(weights, V1Checkpoint)
        readable = [
            v
            for v in weights.variables.values()
            if v.dtype not in OPAQUE_TYPES and not v.dtype.startswith("q")
        ]
        names = [v.name for v in readable if joins or len(v.pieces) == 1]
        folder, prefix = os.path.abspath(location.folder), f"./{location.prefix}"
        self.options.target.ask("execute.read_checkpoint", folder=folder, prefix=prefix, names=names)
        self.level = "loads"
        self._skip("running", "a checkpoint with no .meta has no graph to run")

    def _load_and_run(self, graph: Graph) -> None:
        if risk := self._load_risk(self.model):
            self._skip("loading", NEEDS_TRUST.format(risk))
            return
        expected = None
        if self.request.reference:
            feeds, expected = arrays.read_reference(self.request.reference, graph, self.options.inputs)
            fetches = self._allowed(graph, list(expected), feeds)
        else:
            call = made_up_call(graph, self.options, self.model.weights is not None)
            self.skipped += call.skipped
            feeds, fetches = call.feeds, self._allowed(graph, call.fetches, call.feeds)
        outcome = _execute(self.options.target, self.model, graph, feeds, fetches)
        for other in self.model.graphs:
            if other is not graph and not {"gpu", "tpu"}.intersection(other.tags):
                _execute(self.options.target, self.model, other, {}, [])
        self.level = "loads"
        if "error" in outcome and (expected or MODEL_FAULT.search(outcome["error"])):
            self._fail("error", "the model loads, and fails when it runs", outcome["error"])
        elif "error" in outcome:
            why = " ".join(outcome["error"].split())[:200]
            self._skip("running", f"it refused made-up inputs; give --input or --reference ({why})")
        elif fetches:
            self.level = "runs"
            got = arrays.unpack(outcome["results"], fetches)
            if expected is None and self.request.reference_python:
                expected = self._from_original(feeds, fetches)
            if expected:
                self._compare(got, expected)
            elif not self.request.reference_python:
                self._skip("comparing", "no --reference or --reference-python was given")
        if self.model.location.kind == "SavedModel" and snapshot(self.options.target).release >= (2,):
            self._load_as_object(graph, feeds if self.level != "loads" else {}, fetches)

    def _load_risk(self, model: Model) -> str | None:
        for graph in () if self.request.trust else model.graphs:
            targets = roles.load_targets(graph)
            targets += [restore[0]] if model.weights and (restore := restore_op(graph)) else []
            if risk := Reach(graph, self._ops, targets).risk():
                return risk
        return None

    def _allowed(self, graph: Graph, fetches: list[str], feeds: arrays.Arrays) -> list[str]:
        if self.request.trust or not Reach(graph, self._ops, fetches, feeds).risk():
            return fetches
        risks = {name: Reach(graph, self._ops, [name], feeds).risk() for name in fetches}
        for name, risk in risks.items():
            if risk:
                self._skip(f"running {name}", NEEDS_TRUST.format(risk))
        return [name for name, risk in risks.items() if not risk]

    def _from_original(self, feeds: arrays.Arrays, fetches: list[str]) -> arrays.Arrays | None:
        graph = self.original.main_graph
        assert self.request.reference_python
        if graph is None:
            return self._uncompared("the original's graph cannot be read")
        if random := [name for name in fetches if Reach(graph, self._ops, [name], feeds).is_random]:
            self._skip("comparing some outputs", f"{some(random)} draw random numbers")
        fetches = [name for name in fetches if name not in random]
        risk = self._load_risk(self.original)
        if risk := risk or (None if self.request.trust else Reach(graph, self._ops, fetches, feeds).risk()):
            return self._uncompared(NEEDS_TRUST.format(risk))
        old = Interpreter(self.request.reference_python, with_contrib=True)
        try:
            outcome = _execute(old, self.original, graph, feeds, fetches)
        except WorkerError as error:
            outcome = {"error": str(error)}
        return (
            self._uncompared(f"the original did not run: {outcome['error']}")
            if "error" in outcome
            else arrays.unpack(outcome["results"], fetches)
        )

    def _uncompared(self, why: str) -> Any:
        problem = Problem("warning", "nothing was compared with the reference", _lines(why))
        self.findings.append(finding("output-mismatch", problem))

    def _compare(self, got: arrays.Arrays, expected: arrays.Arrays) -> None:
        compared = [name for name in expected if name in got]
        wrong = {name: how for name in compared if (how := arrays.difference(got[name], expected[name]))}
        if wrong:
            headline = f"{len(wrong)} of {len(compared)} outputs differ from the reference"
            advice = (
                "if the graph is frozen, try --written-by VERSION; random ops such as dropout also differ"
            )
            facts = {"nodes": [node_of(name) for name in wrong]}
            evidence = [f"{name} {how}" for name, how in wrong.items()]
            self.findings.append(
                finding("output-mismatch", Problem("error", headline, evidence, advice, facts=facts))
            )
        elif compared:
            self.level = "matches"

    def _load_as_object(self, graph: Graph, feeds: arrays.Arrays, fetches: list[str]) -> None:
        if graph.has_objects and not self.request.trust and (risk := object_loader_risk(graph, self._ops)):
            self._skip("tf.saved_model.load", NEEDS_TRUST.format(risk))
            return
        calls = {
            each.name: {key: row.name for key, row in each.inputs.items()}
            for each in roles.signatures(graph)
            if feeds
            and all(row.name in feeds and row.dtype != "part" for row in each.inputs.values())
            and all(row.name in fetches for row in each.outputs.values())
        }
        try:
            folder = os.path.abspath(self.model.location.folder)
            self.options.target.ask(
                "execute.load_as_object",
                folder=folder,
                tags=graph.tags,
                calls=calls,
                feeds=arrays.pack(feeds),
            )
        except WorkerError as error:
            severity: Severity = "error" if graph.has_objects or self.request.saved_model else "warning"
            self._fail(
                severity, "the v1 loader takes the model, and tf.saved_model.load does not", str(error)
            )

    def _skip(self, what: str, why: str) -> None:
        self.skipped.append(Skipped(what, why))

    def _fail(self, severity: Severity, headline: str, error: str) -> None:
        advice = "tfdebugkit explain may know this text; otherwise use the TensorFlow that wrote the model"
        self.findings.append(finding("load-failure", Problem(severity, headline, _lines(error), advice)))


def _lines(error: str) -> list[str]:
    lines = [line.strip()[:400] for line in error.partition("Original stack trace")[0].splitlines()]
    return [line for line in lines if line and not line.startswith('File "')][:8]


def _execute(
    tensorflow: Interpreter, model: Model, graph: Graph, feeds: arrays.Arrays, fetches: list[str]
) -> Any:
    file, location = model.graph_file, model.location
    assert file is not None
    weights, folder = location.weights_from or location, os.path.abspath(location.folder)
    prefix = (
        os.path.join(os.curdir, os.path.relpath(weights.folder / weights.prefix, folder))
        if weights.prefix
        else None
    )
    description = {
        "form": file.form,
        "path": os.curdir if file.form == "SavedModel" else os.path.abspath(file.path),
        "text": file.text,
        "tags": graph.tags,
        "prefix": prefix,
        "restore": restore_op(graph),
    }
    return tensorflow.ask(
        "execute.run", folder=folder, model=description, feeds=arrays.pack(feeds), fetches=fetches
    )
