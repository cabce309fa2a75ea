"""Choose the repairs that a request allows, and make them on a copy."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from tfdebugkit.engine.check import Diagnosis, diagnose
from tfdebugkit.engine.fix import user_edits
from tfdebugkit.engine.fix.request import Request
from tfdebugkit.engine.fix.staging import find_copy
from tfdebugkit.formats.model import Model, read_model
from tfdebugkit.report import FAMILIES, Applied, FixReport
from tfdebugkit.rules import Rule
from tfdebugkit.rules.case import Options
from tfdebugkit.rules.problem import Problem, Repair

GRAPH_FAMILIES = ("op", "version", "kernel")
FILE_FAMILIES = ("path", "file")


class Step(NamedTuple):
    rule: Rule
    problem: Problem
    repair: Repair


def steps_for(diagnosis: Diagnosis, request: Request) -> list[Step]:
    """In the order in which loading meets their faults."""
    steps = [
        Step(rule, problem, problem.repair)
        for rule, problem in diagnosis.problems
        if problem.repair and problem.severity != "note" and (problem.repair.safe or request.unsafe)
    ]
    return sorted(steps, key=lambda step: FAMILIES.index(step.rule.family))


def record(rule: str, repair: Repair) -> Applied:
    return Applied(rule, repair.title, repair.safe, list(repair.details))


def plan(model: Model, diagnosis: Diagnosis, options: Options, request: Request) -> FixReport:
    """What would be done, and the findings that would remain. Refuses a wrong call."""
    first, last = [], []
    if not model.damage and not model.location.unfinished:
        if request.saved_model:
            last.append(record("saved-model", user_edits.exporting(model, options, model.location.folder)))
        if request.rename or request.drop:
            repair, renamed = user_edits.renaming(model, request, options)
            first.append(record("rename", repair))
            diagnosis = diagnose(renamed, options)
    steps = steps_for(diagnosis, request)
    mended = [step.problem for step in steps]
    findings = [rule.finding(problem) for rule, problem in diagnosis.problems if problem not in mended]
    applied = [*first, *(record(step.rule.name, step.repair) for step in steps), *last]
    return FixReport(findings, diagnosis.skipped, applied=applied, dry_run=True)


@dataclass
class Mending:
    stage: Path
    original: Model
    options: Options
    request: Request
    applied: list[Applied] = field(default_factory=list)

    def run(self) -> Model:
        """One rule at a time, since each repair can uncover or cure other faults."""
        request, quick = self.request, replace(self.options, quick=True, inputs={})
        location, rename, convert = (
            self.original.location,
            bool(request.rename or request.drop),
            request.saved_model,
        )
        tried: set[tuple[str, str]] = set()
        while True:
            location = find_copy(self.stage, location)
            model = read_model(location, quick=True)
            diagnosis = diagnose(model, quick)
            steps = [s for s in steps_for(diagnosis, request) if s.repair.apply and _key(s) not in tried]
            if rename and not model.damage and not (steps and steps[0].rule.family in FILE_FAMILIES):
                rename = False
                self._apply("rename", user_edits.renaming(model, request, self.options)[0])
            elif steps:
                tried.update(map(_key, self._apply_first_rule(steps, model)))
            elif convert and all(problem.severity != "error" for _, problem in diagnosis.problems):
                convert = False
                self._apply(
                    "saved-model", user_edits.exporting(model, self.options, self.original.location.folder)
                )
            else:
                return model

    def _apply_first_rule(self, steps: list[Step], model: Model) -> list[Step]:
        rule = steps[0].rule
        batch = (
            steps[:1]
            if steps[0].repair.alone
            else [s for s in steps if s.rule is rule and not s.repair.alone]
        )
        for step in batch:
            self._apply(rule.name, step.repair)
        if rule.family in GRAPH_FAMILIES and model.graph_file:
            model.graph_file.save()
        return batch

    def _apply(self, rule: str, repair: Repair) -> None:
        assert repair.apply is not None
        self.request.on_step(repair.title)
        repair.apply()
        # It vouches for the files as they were.
        (self.stage / "fingerprint.pb").unlink(missing_ok=True)
        self.applied.append(record(rule, repair))


def _key(step: Step) -> tuple[str, str]:
    return step.rule.name, step.problem.headline
