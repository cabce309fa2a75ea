"""Write a repaired copy of a model, and verify it."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from tfdebugkit.engine.check import Diagnosis, diagnose, finding, locate_with_checkpoint, unavailable
from tfdebugkit.engine.fix import staging
from tfdebugkit.engine.fix.repairs import FILE_FAMILIES, Mending, plan, record, steps_for
from tfdebugkit.engine.fix.request import Request
from tfdebugkit.engine.loading_code import loading_code
from tfdebugkit.formats.model import Model, read_model
from tfdebugkit.graph.view import node_of
from tfdebugkit.report import FixReport, Skipped, UsageError
from tfdebugkit.rules.case import Options
from tfdebugkit.rules.problem import Problem
from tfdebugkit.rules.version import outdated_shapes
from tfdebugkit.targets.errors import TensorFlowUnavailable, WorkerError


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
    steps = steps_for(diagnosis, request)
    report = FixReport(diagnosis.findings, diagnosis.skipped, dry_run=request.dry_run)
    if _has_lost_data(diagnosis, request):
        return report
    planned = plan(original, diagnosis, options, request)
    if request.dry_run:
        return planned
    if not steps and not (request.rename or request.drop or (request.saved_model and report.ok)):
        return _with_model(_verified(report, original, original, options, request), original)
    with staging.staging_folder(out) as stage:
        request.on_step("Copying")
        staging.copy_model(original, stage, request.trust, any(rule.family == "path" for rule, _, _ in steps))
        mending = Mending(stage, original, options, request)
        copy = mending.run()
        by_copying = [record(step.rule.name, step.repair) for step in steps if step.repair.apply is None]
        report = FixReport(applied=by_copying + mending.applied)
        request.on_step("Checking the copy")
        copy = read_model(copy.location, options.quick)
        staging.finish_copy(copy, original)
        diagnosis = diagnose(copy, replace(options, checkpoint=None))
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


def _has_lost_data(diagnosis: Diagnosis, request: Request) -> bool:
    mended = [problem for _, problem, _ in steps_for(diagnosis, request)]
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


def _verified(
    report: FixReport, model: Model, original: Model, options: Options, request: Request
) -> FixReport:
    if not report.ok:
        report.skipped.append(Skipped("loading", "errors remain"))
    elif options.quick:
        report.skipped.append(Skipped("loading", "--quick does not start TensorFlow"))
    else:
        from tfdebugkit.engine.verify.graphs import Verification

        request.on_step("Loading and running it in TensorFlow")
        verification = Verification(model, original, options, request).run()
        report.verified = verification.level
        report.findings = verification.findings + report.findings
        report.skipped = [each for each in report.skipped if each.check != "shapes"] + verification.skipped
    return report


def _with_model(report: FixReport, model: Model) -> FixReport:
    if report.ok:
        report.model = model.location.path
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
