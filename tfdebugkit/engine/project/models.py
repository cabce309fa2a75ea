"""Repair a project's models so that the calls which load them work in the copy."""

import posixpath
from dataclasses import dataclass, field, replace
from pathlib import Path

from tfdebugkit.engine.check.diagnosis import diagnose, finding
from tfdebugkit.engine.project.model_uses import ModelUse
from tfdebugkit.options import Options, Request
from tfdebugkit.programs.opened_files import HDF5
from tfdebugkit.report import FixReport, Skipped, UsageError
from tfdebugkit.rules.problem import Problem


@dataclass
class ModelRepair:
    report: FixReport
    name: str  # under which the copy has the model
    # The repaired files, by their names in the copy.
    files: dict[str, Path] = field(default_factory=dict)
    # The names of the files that were repaired in place, or in a dry run would be.
    repaired: list[str] = field(default_factory=list)


def repair_model(use: ModelUse, request: Request, scratch: Path) -> ModelRepair:
    if use.options.quick:
        request = replace(request, reference_python=None)
    if use.can_move and (use.is_taken_as_weights or not use.name.endswith((*HDF5, ".keras"))):
        return _beside(use, request, scratch)
    if use.is_keras_file:
        return _under_its_names(use, request, scratch)
    repair = ModelRepair(_fix(use, use.options, request, scratch), use.name)
    folder = posixpath.dirname(use.name) if not use.location.is_folder else use.name
    for path in Path(repair.report.out).rglob("*") if repair.report.out else ():
        inner = path.relative_to(str(repair.report.out)).as_posix()
        if path.is_file() and (inner != "checkpoint" or use.location.state):
            repair.files[posixpath.normpath(posixpath.join(folder, inner))] = path
    return repair


def _under_its_names(use: ModelUse, request: Request, scratch: Path) -> ModelRepair:
    names = {name: posixpath.basename(name) for name in use.files}
    report = _fix(use, replace(use.options, copy_names=tuple(names.values())), request, scratch)
    # Such a repair scales or rearranges weights, and a model that is built in code needs them as they were.
    changes_weights = any(each.rule == "changed-behaviour" for each in report.applied)
    is_unsafe = changes_weights and (use.is_taken_as_weights or use.may_be_taken_as_weights)
    if use.can_move and (is_unsafe or not report.ok):
        return _beside(use, request, scratch)
    if is_unsafe:
        from tfdebugkit.formats.model import read_model

        why = "a program may load its weights into a model that is built in code, and needs the old ones"
        findings = diagnose(read_model(use.location, quick=True), use.options).findings
        return ModelRepair(FixReport(findings, [Skipped(f"the repair of {use.name}", why)]), use.name)
    files = {name: Path(report.out, file) for name, file in names.items()} if report.out else {}
    return ModelRepair(report, use.name, files, use.files if report.applied and report.ok else [])


def _beside(use: ModelUse, request: Request, scratch: Path) -> ModelRepair:
    """Writes NAME.keras beside a model, for the programs to load in its place."""
    if not use.name.endswith(HDF5):
        request = replace(request, form="keras")
    report = _fix(use, replace(use.options, project_names=frozenset()), request, scratch)
    if not (report.applied and report.ok):
        return ModelRepair(report, use.name)
    return ModelRepair(report, use.name_beside, {use.name_beside: Path(report.model)} if report.model else {})


def _fix(use: ModelUse, options: Options, request: Request, scratch: Path) -> FixReport:
    from tfdebugkit.engine.fix.model import fix_model

    out, path = scratch / str(len(list(scratch.iterdir()))), use.location.path
    try:
        return fix_model(use.location, str(out), options, request)
    except UsageError as error:
        problem = Problem("error", f"{path} was not repaired", [error.args[0]], file=path)
        return FixReport([finding("load-failure", problem)])
