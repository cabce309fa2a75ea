"""Every reason why models will not load, run or train."""

import os
import signal
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tfdebugkit.engine.check.diagnosis import diagnose, finding, refuse_unknown_rules, unavailable
from tfdebugkit.engine.check.settling import once_settled
from tfdebugkit.engine.reading import is_path, load
from tfdebugkit.files.paths import local
from tfdebugkit.files.progress import no_progress_bars, progress
from tfdebugkit.formats.locate import locate
from tfdebugkit.formats.location import Location
from tfdebugkit.formats.model import Model, read_model
from tfdebugkit.formatting import some
from tfdebugkit.graph import roles
from tfdebugkit.options import Options
from tfdebugkit.programs.files import file_tree, is_program
from tfdebugkit.report import SEVERITIES, Finding, ModelRow, Report, SkippedShapes, UsageError
from tfdebugkit.rules.problem import Problem
from tfdebugkit.targets.errors import OpLibraryRefused, TensorFlowUnavailable

if TYPE_CHECKING:
    from tfdebugkit.programs.project import Project

# Below this, starting processes costs more than it saves.
FEWEST_MODELS_FOR_PROCESSES = 32
# A project's programs decide by which options each of its models is judged.
ModelToCheck = tuple[Location, Options]


def check(sources: Sequence[Any], options: Options, processes: int = 1) -> Report:
    """More than one process is for a program whose main module is safe to import again."""
    try:
        return check_sources(sources, options, processes)
    except TensorFlowUnavailable as error:
        return Report([unavailable(error), *_faults_of_installation(error, options)])


def _faults_of_installation(error: TensorFlowUnavailable, options: Options) -> list[Finding]:
    """Examining an installation takes seconds, so `check` does it only when TensorFlow cannot be used."""
    from tfdebugkit.engine.doctor.run import doctor

    if isinstance(error, OpLibraryRefused):
        return []
    with suppress(UsageError):
        return doctor(options).findings
    return []


def check_sources(sources: Sequence[Any], options: Options, processes: int = 1) -> Report:
    """Raises TensorFlowUnavailable."""
    report = Report()
    refuse_unknown_rules(options)
    models: list[ModelToCheck] = []
    projects = {source: project for source in sources if (project := _project(source, options))}
    if projects:
        from tfdebugkit.engine.project.check import at_loading_lines, check_programs

        of_programs, uses = check_programs(list(projects.values()), options)
        _merge(report, of_programs)
        models += [(replace(use.location, among_others=len(uses) > 1), use.options) for use in uses]
    for source in sources:
        if is_path(source) and source in projects:
            continue
        if is_path(source) and options.checkpoint is None:
            found = locate(source)
            models += [(replace(each, among_others=len(found.models) > 1), options) for each in found.models]
            report.skipped += found.skipped
        else:
            _merge(report, check_model(load(source, options, in_outline=True), options))
    if len(models) == 1 and not projects:
        _merge(report, _check_location(*models[0]))
    elif models:
        with progress(len(models), "checking", "model") as advance:
            for each in _check_all(models, options, processes):
                _merge(report, each)
                advance(1)
    if projects:
        report.findings = at_loading_lines(report.findings, uses)
    report.findings.sort(key=lambda each: SEVERITIES.index(each.severity))
    report.skipped = list(dict.fromkeys(report.skipped))
    return report


def _project(source: Any, options: Options) -> "Project | None":
    """The reader of programs is imported only where there is one, since a small check is mostly start-up."""
    if not is_path(source) or options.checkpoint is not None:
        return None
    path = local(source)
    tree = file_tree(Path(path)) if os.path.isdir(path) else None
    if not (tree.programs if tree else is_program(path)):
        return None
    from tfdebugkit.programs.project import project_around, project_of

    return project_of(path, tree) if tree else project_around(path)


def check_model(model: Model, options: Options) -> Report:
    diagnosis, location = diagnose(model, options), model.location
    findings = diagnosis.findings
    path, kind = (location.given, "live") if model.is_live else (location.path, location.kind)
    report = Report(findings, diagnosis.skipped)
    is_needed = any(rule.by_release and problem.severity == "error" for rule, problem in diagnosis.problems)
    if options.with_range == "always" or (
        options.with_range == "if needed" and is_needed and not location.among_others
    ):
        from tfdebugkit.engine.check.release_range import release_range

        if found := release_range(model, options, report):
            report.loads_on[path] = found
    report.models.append(model_row(path, kind, report.findings))
    return report


def model_row(path: str, kind: str, findings: list[Finding]) -> ModelRow:
    faults = [each for each in findings if each.severity != "note"]
    rules = list(dict.fromkeys(each.rule for each in faults))
    if any(each.severity == "error" for each in faults):
        return ModelRow(path, kind, "error", rules)
    return ModelRow(path, kind, "warning" if faults else "ok", rules)


def _check_location(
    location: Location, options: Options, check: Callable[[Model, Options], Report] = check_model
) -> Report:
    def read_and_check(location: Location) -> Report:
        return check(read_model(replace(location, in_outline=True), options.quick), options)

    return once_settled(location, read_and_check)


def _check_all(models: list[ModelToCheck], options: Options, processes: int) -> Iterator[Report]:
    if processes < 2 or len(models) < FEWEST_MODELS_FOR_PROCESSES:
        yield from map(_check_among_others, models)
        return
    import multiprocessing
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor

    _ = options.target.facts  # One cold start, not one for each process.
    ignoring_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_IGN)
    pool = ProcessPoolExecutor(processes, multiprocessing.get_context("spawn"), ignoring_ctrl_c)
    done = 0
    try:
        for report in pool.map(_check_among_others, models, chunksize=8):
            done += 1
            yield report
    except BrokenExecutor:
        yield from map(_check_among_others, models[done:])
    finally:
        pool.shutdown(cancel_futures=True)


def _check_among_others(model: ModelToCheck) -> Report:
    location, options = model
    try:
        with no_progress_bars():
            return _check_location(location, options, _check_with_its_own_inputs)
    except (UsageError, MemoryError) as error:
        why = str(error) or "out of memory"
        problem = Problem("error", f"{location.path} was not checked", [why], file=location.path)
        findings = [finding("unreadable-file", problem)]
        return Report(findings, [], [model_row(location.path, location.kind, findings)])


def _check_with_its_own_inputs(model: Model, options: Options) -> Report:
    """The inputs were named for a whole tree, and not every model has them."""
    graph = model.main_graph
    lacking = [name for name in options.inputs if graph and not roles.has_input(graph, name)]
    inputs = {name: shape for name, shape in options.inputs.items() if name not in lacking}
    report = check_model(model, replace(options, inputs=inputs))
    if lacking:
        report.skipped = [each for each in report.skipped if inputs or not isinstance(each, SkippedShapes)]
        report.skipped.append(SkippedShapes(f"{model.location.path} has no input {some(lacking)}"))
    return report


def _merge(report: Report, other: Report) -> None:
    report.findings += other.findings
    report.skipped += other.skipped
    report.models += other.models
    report.programs += other.programs
    report.loads_on |= other.loads_on
