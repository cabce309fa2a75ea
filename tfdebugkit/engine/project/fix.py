"""Copy a project, with its programs ported and its models repaired."""

import os
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import get_args

from tfdebugkit.advice import advise
from tfdebugkit.engine.check.diagnosis import finding
from tfdebugkit.engine.fix import staging
from tfdebugkit.engine.project import copying
from tfdebugkit.engine.project.judging import findings_of
from tfdebugkit.engine.project.model_uses import ModelUse, model_uses
from tfdebugkit.engine.project.models import ModelRepair, repair_model
from tfdebugkit.engine.project.porting import Port
from tfdebugkit.engine.project.requirements import new_requirements, requires
from tfdebugkit.engine.project.running import command_words, run_in
from tfdebugkit.formatting import some
from tfdebugkit.options import Options, Request
from tfdebugkit.programs.opened_files import files_named
from tfdebugkit.programs.project import Project
from tfdebugkit.report import SEVERITIES, FixReport, Skipped, UsageError, Verified
from tfdebugkit.rules.problem import Problem

Files = dict[str, bytes | Path]


def fix_project(project: Project, out: Path, options: Options, request: Request) -> FixReport:
    if not request.diff:
        staging.refuse_existing(out)
    words = command_words(request.run, project) if request.run else None
    if request.diff:
        request = replace(request, dry_run=True)
    request.on_step("Porting the programs")
    port = Port(replace(project, programs=dict(project.programs)), options, request)
    if project.programs:
        port.prepare()
    if project.named:
        named = (name for case in port.cases for name in files_named(case.group))
        project.tree.files += [name for name in dict.fromkeys(named) if name not in project.tree.files]
    uses = list(model_uses(project, port.cases, options))
    with tempfile.TemporaryDirectory(prefix="tfdebugkit-") as scratch:
        models = [repair_model(use, request, Path(scratch)) for use in uses]
        moved = {use.name for use, repair in zip(uses, models, strict=True) if repair.name != use.name}
        repaired = {name for each in models for name in each.repaired}
        for case in port.cases:
            case.moved_models, case.repaired_files = moved, repaired
        port.run()
        report, texts = _report(project, port, models, options)
        if request.diff:
            report.diff = copying.patch(project, texts)
        if request.dry_run:
            return replace(report, dry_run=True)
        new: Files = {**texts, **{name: path for each in models for name, path in each.files.items()}}
        left_out = _left_out(project, uses, report, request) if new or words else []
        if new:
            _write(project, out, new, left_out, request)
            report.out = str(out)
            _point_at_copy(report, project, out)
        if words:
            _run(project, words, new, left_out, report, options, request)
    root = out if new else project.root
    if report.ok:
        report.project = str(out) if new else project.given
        if len(models) == 1:
            report.model = str(root / models[0].name)
    return report


def _report(
    project: Project, port: Port, models: list[ModelRepair], options: Options
) -> tuple[FixReport, dict[str, bytes]]:
    programs = port.project.programs.items()
    texts = {name: program.data for name, program in programs if program is not project.programs[name]}
    report = FixReport(findings_of(port.remaining), list(project.tree.skipped), applied=port.applied)
    report.requires = requires(project, port.project, options) if programs else []
    if not texts and models:
        report.verified = min((each.report.verified for each in models), key=get_args(Verified).index)
        report.compared_with = models[0].report.compared_with if report.verified == "matches" else None
    if texts:
        texts |= new_requirements(project, report.requires, options)
    for each, path in ((model.report, model.name) for model in models):
        report.findings += [
            replace(f, file=str(project.root / path)) if each.out else f for f in each.findings
        ]
        report.skipped += each.skipped
        outcome = [f"verified: {each.verified}"] if each.out else []
        if each.out or each.dry_run:
            report.applied += [
                replace(a, title=f"{path}: {a.title}", details=a.details + outcome) for a in each.applied
            ]
    report.findings.sort(key=lambda each: SEVERITIES.index(each.severity))
    report.skipped = list(dict.fromkeys(report.skipped))
    return report, texts


def _left_out(project: Project, models: list[ModelUse], report: FixReport, request: Request) -> list[str]:
    if project.tree.left_out:
        why = f"{some(project.tree.left_out)}: version control, environments and caches are left out"
        report.skipped.append(Skipped("copying", why))
    stored = {name for each in models for name in each.files}
    data = [] if request.copy_data else copying.data_left_out(project, {*project.programs, *stored})
    if data:
        limits = f"{copying.MOST_BYTES >> 30} GiB or {copying.MOST_FILES:,} files"
        advice = advise("link or move it into the copy, or add {--copy-data}")
        problem = Problem(
            "warning", f"the copy lacks {some(data)}", [f"the project's data is over {limits}"], advice
        )
        report.findings.append(finding("data-left-out", replace(problem, facts={"paths": data})))
    return data


def _write(project: Project, out: Path, new: Files, left_out: list[str], request: Request) -> None:
    request.on_step("Writing the copy")
    with staging.staging_folder(out) as stage:
        copying.write_copy(project, stage, new, left_out)
        staging.refuse_existing(out)
        stage.rename(out)


def _point_at_copy(report: FixReport, project: Project, out: Path) -> None:
    """The lines of what remains are those of the ported programs."""
    in_copy = {shown: str(out / name) for shown, name in project.names_by_shown.items()}
    for position, each in enumerate(report.findings):
        if each.places:
            places = [replace(place, file=in_copy[place.file]) for place in each.places]
            report.findings[position] = replace(each, file=places[0].file, places=places)


def _run(
    project: Project,
    words: list[str],
    new: Files,
    left_out: list[str],
    report: FixReport,
    options: Options,
    request: Request,
) -> None:
    interpreter = options.target.interpreter
    if interpreter is None:
        raise UsageError(
            advise("a recorded release cannot run a command; give {--python} in place of {--target}")
        )
    pythons = {"copy": interpreter.python, "original": request.reference_python}
    with tempfile.TemporaryDirectory(prefix="tfdebugkit-", ignore_cleanup_errors=True) as scratch:
        for label, python in pythons.items():
            if python:
                request.on_step(f"Running {words[0]} in the {label}")
                os.mkdir(folder := Path(scratch, label))
                copying.write_copy(project, folder, new if label == "copy" else {}, left_out)
                report.runs.append(run_in(folder, words, python, label))
    run = report.runs[0]
    if run.status == 0:
        report.verified = "runs"
    elif run.status is None:
        report.skipped.append(
            Skipped(run.command, "it was still running at the time limit (TFDEBUGKIT_TIME_LIMIT)")
        )
    else:
        headline = f"{run.command} ended with status {run.status}"
        advice = advise("give its whole traceback to {tfdebugkit explain}")
        report.findings.insert(
            0, finding("script-failed", Problem("error", headline, run.errors.splitlines()[-8:], advice))
        )
