"""Repair a draft of a model, save it, and verify the copy."""

import tempfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from tfdebugkit.advice import advise, joined
from tfdebugkit.engine.check.diagnosis import (
    Diagnosis,
    diagnose,
    finding,
    reading_faults,
)
from tfdebugkit.engine.fix import staging
from tfdebugkit.engine.fix.draft import Draft
from tfdebugkit.engine.verify.evidence import Evidence
from tfdebugkit.engine.verify.run import verify
from tfdebugkit.files.changes import Versions
from tfdebugkit.formats.location import Location
from tfdebugkit.formats.model import Model, read_model
from tfdebugkit.graph.view import node_of
from tfdebugkit.options import FORMS, Options, Request
from tfdebugkit.report import FixReport, Skipped, SkippedShapes, UsageError
from tfdebugkit.rules.problem import Problem
from tfdebugkit.targets.errors import TensorFlowUnavailable, WorkerError


class NotedShapesRefused(Exception):
    """Only TensorFlow's own import shows this fault, so `fix` starts again with that knowledge."""


def fix_model(location: Location, out: str, options: Options, request: Request) -> FixReport:
    if request.form:
        options = replace(options, for_functions=FORMS[request.form].for_functions)
    try:
        with tempfile.TemporaryDirectory(prefix="tfdebugkit-") as scratch:
            return _fix(location, Path(out), Path(scratch), options, request)
    except NotedShapesRefused:
        return fix_model(location, out, replace(options, shapes_refused=True), request)
    except TensorFlowUnavailable:
        raise
    except WorkerError as error:
        headline = "TensorFlow failed while a repair was being made"
        return FixReport([finding("load-failure", Problem("error", headline, str(error).splitlines()[:8]))])


def _fix(location: Location, out: Path, scratch: Path, options: Options, request: Request) -> FixReport:
    request.on_step("Checking the model")
    model = replace(read_model(location, options.quick), scratch=scratch, copy_names=options.copy_names)
    if location.exists and not location.format.supported:
        return FixReport(reading_faults(model), dry_run=request.dry_run)
    _refuse_unknown_outputs(model, options)
    draft = Draft(model, diagnose(model, options), options, request)
    as_found = FixReport(draft.diagnosis.findings, draft.diagnosis.skipped, dry_run=request.dry_run)
    if not draft.has_lost_data:
        draft.repair()
    if draft.has_lost_data:
        return replace(as_found, findings=draft.remaining) if draft.applied else as_found
    if request.dry_run:
        return FixReport(draft.remaining, draft.diagnosis.skipped, applied=draft.applied, dry_run=True)
    if draft.is_refused:
        return FixReport(draft.remaining, [*draft.diagnosis.skipped, Skipped("writing", "errors remain")])
    if not draft.applied:
        evidence = _verify(as_found, model, location, options, request)
        model.versions.refuse_if_changed()
        return _with_model(as_found, model, evidence)
    return _save(draft, location, model.versions, out)


def _save(draft: Draft, original: Location, versions: Versions, out: Path) -> FixReport:
    options, request = draft.options, draft.request
    if not (request.follow_links or request.trust):
        staging.refuse_links_that_leave(draft.model)
    with staging.staging_folder(out) as stage:
        request.on_step("Writing the copy")
        saved = draft.model.location.format.save(draft.model, stage)
        request.on_step("Checking the copy")
        copy, diagnosis = _check_copy(saved, options)
        report = FixReport(draft.remarks + diagnosis.findings, diagnosis.skipped, applied=draft.applied)
        was_sound, how = report.ok, draft.export.verify if draft.export else verify
        evidence = _verify(report, copy, original, options, request, how)
        versions.refuse_if_changed()
        if copy.damage or ((was_sound or draft.export) and not report.ok):
            report.skipped.append(Skipped("writing", "the copy failed its verification, and was not kept"))
        else:
            staging.refuse_bad_destination(out, original)
            stage.rename(out)
            report.out = str(out)
    copy.location = replace(saved, folder=out, files={name: out / name for name in saved.files})
    if report.out and diagnosis.problems:
        # Its findings name the hidden folder, so they are made again where the copy now lies.
        _, diagnosis = _check_copy(copy.location, options)
        report.findings = evidence.findings + draft.remarks + diagnosis.findings
    return _with_model(report, copy, evidence)


def _check_copy(location: Location, options: Options) -> tuple[Model, Diagnosis]:
    copy = read_model(replace(location, given=location.path), options.quick)
    return copy, diagnose(copy, replace(options, checkpoint=None))


def _refuse_unknown_outputs(model: Model, options: Options) -> None:
    graph = model.main_graph
    if graph and (unknown := [name for name in options.outputs if node_of(name) not in graph.top.by_name]):
        raise UsageError(
            advise("the graph has no node {!r}; {tfdebugkit inspect} lists its outputs", unknown[0])
        )


def _verify(
    report: FixReport,
    model: Model,
    original: Location,
    options: Options,
    request: Request,
    how: Callable[[Evidence], None] = verify,
) -> Evidence:
    """Adds what TensorFlow makes of the model to the report."""
    evidence = Evidence(model, original, options, request)
    if not report.ok:
        evidence.skip("loading", "errors remain")
    elif options.quick:
        evidence.skip("loading", advise("{--quick} does not start TensorFlow"))
    else:
        how(evidence)
        report.skipped = [each for each in report.skipped if not isinstance(each, SkippedShapes)]
    if evidence.noted_shapes_refused and not options.shapes_refused:
        raise NotedShapesRefused
    report.verified, report.compared_with = evidence.level, evidence.compared_with
    report.took_step = evidence.took_step
    report.findings = evidence.findings + report.findings
    report.skipped = report.skipped + evidence.skipped
    return evidence


def _with_model(report: FixReport, model: Model, evidence: Evidence) -> FixReport:
    if report.ok:
        report.model = model.location.path
        # Only a session restores other weights into any SavedModel.
        as_object = evidence.loads_as_object and not model.location.weights_from
        lines = model.location.format.loading_code(model, as_object)
        if lines and evidence.level != "checked":
            from tfdebugkit.engine.fix.first_call import first_call

            lines += first_call(model, evidence.options, as_object)
        report.load_with = joined("\n", lines) or None
    return report
