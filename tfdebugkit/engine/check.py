"""Every reason why models will not load, run or train."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from tfdebugkit.files import progress
from tfdebugkit.formats.live import read_live
from tfdebugkit.formats.locate import locate, locate_one
from tfdebugkit.formats.location import Location
from tfdebugkit.formats.model import Model, read_model
from tfdebugkit.report import FAMILIES, SEVERITIES, Finding, ModelRow, Report, Skipped, UsageError
from tfdebugkit.rules import Rule, all_rules
from tfdebugkit.rules.case import Case, Options
from tfdebugkit.rules.problem import Problem
from tfdebugkit.targets.errors import OpLibraryRefused, TensorFlowUnavailable
from tfdebugkit.targets.snapshot import snapshot

# Below this, starting processes costs more than it saves.
FEWEST_MODELS_FOR_PROCESSES = 32


@dataclass
class Diagnosis:
    problems: list[tuple[Rule, Problem]]
    skipped: list[Skipped]

    @property
    def findings(self) -> list[Finding]:
        return [rule.finding(problem) for rule, problem in self.problems]


def is_path(thing: Any) -> bool:
    return isinstance(thing, (str, os.PathLike))


def finding(rule: str, problem: Problem) -> Finding:
    return all_rules()[rule].finding(problem)


def unavailable(error: TensorFlowUnavailable) -> Finding:
    headline = f"TensorFlow cannot be used in {error.python}"
    advice = "install or mend TensorFlow there (--python needs 1.15 or later); nothing was checked"
    if isinstance(error, OpLibraryRefused):
        headline = f"the TensorFlow in {error.python} cannot load an op library"
        advice = (
            "build the library against this TensorFlow, or use --python with the one that it was built for"
        )
    return finding(
        "tensorflow-unavailable", Problem("error", headline, error.reason.splitlines()[-6:], advice)
    )


def locate_with_checkpoint(path: Any, options: Options) -> Location:
    location = locate_one(path)
    if options.checkpoint is None or location.kind == "absent":
        return location
    checkpoint = _checkpoint(options.checkpoint)
    if checkpoint.kind == "absent":
        return checkpoint
    if location.graph is None or location.kind == "other":
        raise UsageError(
            f"{location.given} has no graph to hold --checkpoint against; diff compares two checkpoints"
        )
    return location.with_weights(checkpoint)


def load(source: Any, options: Options) -> Model:
    """The one model that a path or a live object stands for."""
    if is_path(source):
        return read_model(locate_with_checkpoint(source, options), options.quick)
    checkpoint = _checkpoint(options.checkpoint) if options.checkpoint else None
    if checkpoint and checkpoint.kind == "absent":
        return Model(checkpoint)
    return read_live(source, checkpoint, options.quick)


def diagnose(model: Model, options: Options) -> Diagnosis:
    case = Case(model, options)
    problems: list[tuple[Rule, Problem]] = []
    for rule in all_rules().values():
        try:
            problems += [(rule, problem) for problem in getattr(rule.module, "check", lambda case: ())(case)]
        except (UsageError, TensorFlowUnavailable):
            raise
        except (ArithmeticError, AttributeError, LookupError, OSError, TypeError, ValueError) as error:
            # A graph has no checksum, so a node can be malformed in any way. The other rules still have
            # their say.
            case.skip(
                rule.name,
                f"the model is malformed in a way that it cannot judge ({type(error).__name__}: {error})",
            )
    problems.sort(key=lambda pair: (SEVERITIES.index(pair[1].severity), FAMILIES.index(pair[0].family)))
    return Diagnosis(problems, [*_not_covered(model, options), *case.skipped])


def check_model(model: Model, options: Options) -> Report:
    diagnosis = diagnose(model, options)
    return _report(model.location, diagnosis.findings, diagnosis.skipped, model.is_live)


def check(sources: Sequence[Any], options: Options, processes: int = 1) -> Report:
    """More than one process is for a program whose main module is safe to import again."""
    report = Report()
    try:
        locations: list[Location] = []
        for source in sources:
            if is_path(source) and options.checkpoint is None:
                found = locate(source)
                several = len(found.models) > 1
                locations += [replace(each, among_others=several) for each in found.models]
                report.skipped += found.skipped
            else:
                _merge(report, check_model(load(source, options), options))
        if len(locations) == 1:
            _merge(report, check_model(read_model(locations[0], options.quick), options))
        elif locations:
            with progress.progress(len(locations), "checking", "model") as advance:
                for each in _check_all(locations, options, processes):
                    _merge(report, each)
                    advance(1)
    except TensorFlowUnavailable as error:
        return Report([unavailable(error)])
    report.findings.sort(key=lambda each: SEVERITIES.index(each.severity))
    report.skipped = list(dict.fromkeys(report.skipped))
    return report


def _checkpoint(path: str) -> Location:
    location = locate_one(path)
    if location.kind != "absent" and location.prefix is None:
        raise UsageError(f"{path} is no checkpoint")
    return location


def _check_all(locations: list[Location], options: Options, processes: int) -> Iterator[Report]:
    job = partial(_check_among_others, options=options)
    if processes < 2 or len(locations) < FEWEST_MODELS_FOR_PROCESSES:
        yield from map(job, locations)
        return
    import multiprocessing
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor

    snapshot(options.target)  # One cold start, not one for each process.
    pool = ProcessPoolExecutor(processes, multiprocessing.get_context("spawn"), _be_quiet)
    done = 0
    try:
        for done, report in enumerate(pool.map(job, locations, chunksize=8), 1):  # noqa: B007
            yield report
    except BrokenExecutor:
        yield from map(job, locations[done:])
    finally:
        pool.shutdown(cancel_futures=True)


def _be_quiet() -> None:
    import signal

    progress.enabled = False
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _check_among_others(location: Location, options: Options) -> Report:
    try:
        return check_model(read_model(location, options.quick), options)
    except (UsageError, MemoryError) as error:
        problem = Problem(
            "error", f"{location.path} was not checked", [str(error) or "out of memory"], file=location.path
        )
        return _report(location, [finding("unreadable-file", problem)], [])


def _report(
    location: Location, findings: list[Finding], skipped: list[Skipped], is_live: bool = False
) -> Report:
    faults = [each for each in findings if each.severity != "note"]
    failed = any(each.severity == "error" for each in faults)
    path, rules = (
        location.given if is_live else location.path,
        list(dict.fromkeys(each.rule for each in faults)),
    )
    kind = "live" if is_live else location.kind
    return Report(
        findings, skipped, [ModelRow(path, kind, "error" if failed else "warning" if faults else "ok", rules)]
    )


def _merge(report: Report, other: Report) -> None:
    report.findings += other.findings
    report.skipped += other.skipped
    report.models += other.models


def _not_covered(model: Model, options: Options) -> Iterator[Skipped]:
    location = model.location
    if model.weights is not None and options.quick:
        yield Skipped("checksums", "--quick reads the index and the files' sizes, and not the data")
    if location.kind == "checkpoint" and location.graph is None and location.files and not model.is_live:
        yield Skipped("graph", "a checkpoint with no .meta has none; try: check GRAPH --checkpoint PREFIX")
    elif location.graph and model.graph_file is None and not model.is_live:
        yield Skipped("graph", "its file could not be read")
    elif location.kind == "graph" and not model.is_live:
        yield Skipped("checksums", "a graph file has none, so a changed weight in it cannot be seen")
