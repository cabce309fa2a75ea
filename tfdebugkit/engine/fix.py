"""Write a repaired copy of a model, and verify it."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from tfdebugkit.engine import staging, user_edits
from tfdebugkit.engine.check import Diagnosis, diagnose, finding, locate_with_checkpoint, unavailable
from tfdebugkit.engine.loading_code import loading_code
from tfdebugkit.engine.request import Request
from tfdebugkit.formats.graph import node_of
from tfdebugkit.formats.model import Model, read_model
from tfdebugkit.report import FAMILIES, Applied, FixReport, Skipped, UsageError
from tfdebugkit.rules import Rule
from tfdebugkit.rules.case import Options
from tfdebugkit.rules.problem import Problem, Repair
from tfdebugkit.rules.version import outdated_shapes
from tfdebugkit.runtime.errors import TensorFlowUnavailable, WorkerError

GRAPH_FAMILIES = ("op", "version", "kernel")
FILE_FAMILIES = ("path", "file")
Step = tuple[Rule, Problem, Repair]


def fix(path: str, out: str, options: Options, request: Request) -> FixReport:
    try:
        report = _fix(path, Path(out), options, request)
        if report.out is None and any(outdated_shapes.COMPLAINT in each.message for each in report.findings):
            return _fix(path, Path(out), replace(options, shapes_refused=True), request)
        return report
    except TensorFlowUnavailable as error:
        return FixReport([unavailable(error)])
    except WorkerError as error:
        problem = Problem(
            "error", "TensorFlow failed while a repair was being made", str(error).splitlines()[:8]
        )
        return FixReport([finding("load-failure", problem)])


def _fix(path: str, out: Path, options: Options, request: Request) -> FixReport:
    location = locate_with_checkpoint(path, options)
    staging.refuse_bad_destination(out, location)
    options = replace(options, for_functions=request.saved_model)
    request.on_step("Checking the model")
    original = read_model(location, options.quick)
    _refuse_unknown_outputs(original, options)
    diagnosis = diagnose(original, options)
    steps = _steps(diagnosis, request)
    report = FixReport(diagnosis.findings, diagnosis.skipped, dry_run=request.dry_run)
    if _has_lost_data(diagnosis, request):
        return report
    asked = _asked_for(original, options, request)
    if request.dry_run:
        planned = [problem for _, problem, _ in steps]
        report.findings = [
            rule.finding(problem) for rule, problem in diagnosis.problems if problem not in planned
        ]
        report.applied = [_applied(rule.name, repair) for rule, _, repair in steps] + asked
        return report
    if not steps and not (request.rename or request.drop or (request.saved_model and report.ok)):
        return _with_model(_verified(report, original, original, options, request), original)
    options = replace(options, checkpoint=None)
    with staging.staging_folder(out) as stage:
        request.on_step("Copying")
        staging.copy_model(original, stage, request.trust, any(rule.family == "path" for rule, _, _ in steps))
        report = FixReport(
            applied=[_applied(rule.name, repair) for rule, _, repair in steps if repair.apply is None]
        )
        copy = _repair(stage, original, diagnosis, options, request, report.applied)
        request.on_step("Checking the copy")
        copy = read_model(copy.location, options.quick)
        staging.finish_copy(copy, original)
        diagnosis = diagnose(copy, options)
        report.findings, report.skipped = diagnosis.findings, diagnosis.skipped
        was_sound = report.ok
        _verified(report, copy, original, options, request)
        if copy.damage or (was_sound and not report.ok):
            report.skipped.append(Skipped("writing", "the copy failed its verification, and was not kept"))
        else:
            staging.refuse_bad_destination(out, location)
            stage.rename(out)
            report.out = str(out)
    _respell(report, stage, out)
    copy.location = staging.find_copy(out, copy.location) if report.out else copy.location
    return _with_model(report, copy)


def _steps(diagnosis: Diagnosis, request: Request) -> list[Step]:
    """In the order in which loading meets their faults."""
    steps = [
        (rule, problem, problem.repair)
        for rule, problem in diagnosis.problems
        if problem.repair and problem.severity != "note" and (problem.repair.safe or request.unsafe)
    ]
    return sorted(steps, key=lambda step: FAMILIES.index(step[0].family))


def _has_lost_data(diagnosis: Diagnosis, request: Request) -> bool:
    mended = [problem for _, problem, _ in _steps(diagnosis, request)]
    errors = [
        problem
        for rule, problem in diagnosis.problems
        if rule.family in FILE_FAMILIES and problem.severity == "error"
    ]
    return any(problem not in mended for problem in errors)


def _refuse_unknown_outputs(model: Model, options: Options) -> None:
    graph = model.main_graph
    if graph and (unknown := [name for name in options.outputs if node_of(name) not in graph.top.by_name]):
        raise UsageError(f"the graph has no node {unknown[0]!r}; tfdebugkit inspect lists its outputs")


def _asked_for(model: Model, options: Options, request: Request) -> list[Applied]:
    """Also refuses a wrong call before anything is copied."""
    if model.damage or model.location.unfinished:
        return []
    asked = (
        [_applied("rename", user_edits.renaming(model, request))] if request.rename or request.drop else []
    )
    return asked + (
        [_applied("saved-model", user_edits.exporting(model, options, model.location.folder))]
        if request.saved_model
        else []
    )


def _repair(
    stage: Path,
    original: Model,
    before: Diagnosis,
    options: Options,
    request: Request,
    applied: list[Applied],
) -> Model:
    """One rule at a time, since each repair can uncover or cure other faults."""
    rounds = replace(options, quick=True, inputs={})
    location, tried = original.location, set()
    rename, convert, edited = bool(request.rename or request.drop), request.saved_model, False
    while True:
        location = staging.find_copy(stage, location)
        model = read_model(location, quick=True)
        diagnosis = diagnose(model, rounds)
        steps = [
            s for s in _steps(diagnosis, request) if s[2].apply and (s[0].name, s[1].headline) not in tried
        ]
        if rename and not (steps and steps[0][0].family in FILE_FAMILIES) and not model.damage:
            rename = False
            _apply("rename", user_edits.renaming(model, request), request, applied)
            _drop_outdated_meta(stage, original, before, rounds, applied)
        elif steps:
            rule = steps[0][0]
            batch = steps[:1] if steps[0][2].alone else [s for s in steps if s[0] is rule and not s[2].alone]
            for _, problem, repair in batch:
                tried.add((rule.name, problem.headline))
                _apply(rule.name, repair, request, applied)
            if rule.family in GRAPH_FAMILIES and model.graph_file:
                model.graph_file.save()
        elif convert and all(problem.severity != "error" for _, problem in diagnosis.problems):
            convert = False
            _apply(
                "saved-model",
                user_edits.exporting(model, options, original.location.folder),
                request,
                applied,
            )
        else:
            if edited:  # It vouches for the files as they were.
                (stage / "fingerprint.pb").unlink(missing_ok=True)
            return model
        edited = True


def _apply(rule: str, repair: Repair, request: Request, applied: list[Applied]) -> None:
    assert repair.apply is not None
    request.on_step(repair.title)
    repair.apply()
    applied.append(_applied(rule, repair))


def _drop_outdated_meta(
    stage: Path, original: Model, before: Diagnosis, options: Options, applied: list[Applied]
) -> None:
    """A checkpoint's own .meta asks for the old names. It stays if the renames were made to suit it."""

    def mismatches(diagnosis: Diagnosis) -> bool:
        return any(
            rule.family == "restore" and problem.severity == "error" for rule, problem in diagnosis.problems
        )

    location = staging.find_copy(stage, original.location)
    if (
        location.kind != "checkpoint"
        or not location.graph
        or original.location.weights_from
        or mismatches(before)
    ):
        return
    if mismatches(diagnose(read_model(location, quick=True), options)):
        location.file(location.graph).unlink()
        applied.append(
            Applied("rename", f"Leave out {location.graph}, which asks for the old variables", True)
        )


def _applied(rule: str, repair: Repair) -> Applied:
    return Applied(rule, repair.title, repair.safe, list(repair.details))


def _verified(
    report: FixReport, model: Model, original: Model, options: Options, request: Request
) -> FixReport:
    if not report.ok:
        report.skipped.append(Skipped("loading", "errors remain"))
    elif options.quick:
        report.skipped.append(Skipped("loading", "--quick does not start TensorFlow"))
    else:
        from tfdebugkit.engine.verify import Verification

        request.on_step("Loading and running it in TensorFlow")
        verification = Verification(model, original, options, request).run()
        report.verified = verification.level
        report.findings = verification.findings + report.findings
        report.skipped = [each for each in report.skipped if each.check != "shapes"] + verification.skipped
    return report


def _with_model(report: FixReport, model: Model) -> FixReport:
    if report.ok:
        report.model = (model.location.weights_from or model.location).path
        report.load_with = loading_code(
            model, as_object=all(each.rule != "load-failure" for each in report.findings)
        )
    return report


def _respell(report: FixReport, stage: Path, out: Path) -> None:
    """Findings on the copy were made while it had its hidden name."""

    def respelled(value: Any) -> Any:
        if isinstance(value, str):
            return value.replace(stage.name, out.name).replace(stage.name.lstrip("."), out.name)
        if isinstance(value, list):
            return list(map(respelled, value))
        return {key: respelled(each) for key, each in value.items()} if isinstance(value, dict) else value

    fields = ("message", "file", "facts", "help")
    report.findings = [
        replace(each, **{name: respelled(getattr(each, name)) for name in fields}) for each in report.findings
    ]
