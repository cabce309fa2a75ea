"""What a project shows of the installation that it needs, and where its files disagree."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from tfdebugkit.advice import advise
from tfdebugkit.engine.check.release_range import release_range
from tfdebugkit.formats.location import Location
from tfdebugkit.formats.model import read_model
from tfdebugkit.formatting import some
from tfdebugkit.options import Options
from tfdebugkit.programs import dating
from tfdebugkit.programs.dating import Clue, Date
from tfdebugkit.programs.groups import Group
from tfdebugkit.report import Report, Skipped, UsageError
from tfdebugkit.rules.problem import Problem
from tfdebugkit.rules.program_case import ProgramCase
from tfdebugkit.targets.errors import TensorFlowUnavailable
from tfdebugkit.targets.names.record import is_listed, is_recorded, signatures, stacks_with
from tfdebugkit.targets.names.stacks import Stacks, described, each_of, every_stack, stacks_where
from tfdebugkit.targets.snapshot import release

# Libraries that need Keras 2.
OF_KERAS_2 = {"tensorflow_addons", "tf_slim", "keras_preprocessing", "keras_applications"}
MOST_MODELS = 50


@dataclass
class Evidence:
    imports_keras: bool  # and not only tf.keras
    date: Date = field(default_factory=Date)
    conflicts: list[Problem] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)

    def require(self, clue: Clue, of_code: bool) -> None:
        """Narrows the date, or notes that the clue contradicts it."""
        if not clue.stacks or self.date.stacks & clue.stacks:
            self.date.narrow([clue])
            return
        lines = [
            f"{clue.reason}: {_releases(clue.stacks)}",
            f"{some(self.date.reasons, 3)}: {_releases(self.date.stacks)}",
        ]
        if of_code:
            advice = advise("pin each part by itself, or port them all with {tfdebugkit fix}")
            problem = Problem("error", "no one installation runs all of these programs", lines, advice)
        else:
            problem = Problem("warning", f"{clue.reason} disagrees with the rest, and was passed over", lines)
        if problem not in self.conflicts:
            self.conflicts.append(problem)


def evidence_of(cases: list[ProgramCase], models: list[Location], keras_root: str) -> Evidence:
    evidence = Evidence(imports_keras=keras_root == "keras" or not cases)
    # The largest group sets the date, and a stray script is the one that disagrees.
    cases = sorted(cases, key=lambda case: -len(case.group.files))
    for case in cases:
        for clue in _name_clues(case.group):
            evidence.require(clue, of_code=True)
    for case in cases:
        for clue in dating.requirement_clues(case.group, case.files.pins):
            if not clue.is_weak:
                evidence.require(clue, of_code=False)
    for case in cases:
        files = some(case.group.files, 2)
        reasons = [each if " " in each else f"{each} in {files}" for each in case.date.reasons[-1:]]
        if reasons and not evidence.conflicts:
            evidence.require(Clue(case.date.stacks, reasons[0]), of_code=False)
    writers: list[tuple[Clue, Clue]] = []
    for location in models[:MOST_MODELS]:
        try:
            writers += _writer_clues(location, keras_root)
        except UsageError as error:
            evidence.skipped.append(Skipped(location.path, str(error)))
        except TensorFlowUnavailable:
            evidence.skipped.append(Skipped(location.path, "reading a graph needs a working TensorFlow here"))
    if len(models) > MOST_MODELS:
        evidence.skipped.append(Skipped("later models", f"only the first {MOST_MODELS} were read"))
    for loads, _ in writers:
        evidence.require(loads, of_code=False)
    # What follows is only preferred: it narrows the date where it can, and is never a conflict.
    for case in cases:
        evidence.date.narrow(_call_clues(case.group))
    evidence.date.narrow(wrote for _, wrote in sorted(writers, key=lambda pair: pair[0].stacks.bit_count()))
    return evidence


def _releases(stacks: Stacks) -> str:
    return f"{described(stacks, of_keras=False)} with {described(stacks, of_keras=True)}"


def _name_clues(group: Group) -> list[Clue]:
    """The name that the fewest releases have comes first."""
    files = {name: uses[0].program.name for name, uses in group.uses.items()}
    files |= {each.name: group.files[0] for each in group.imports if each.name not in files}
    clues = [
        Clue(stacks_with(name), f"{name} in {file}")
        for name, file in files.items()
        if is_recorded(name) and is_listed(name)
    ]
    return sorted(clues, key=lambda clue: clue.stacks.bit_count())


def _call_clues(group: Group) -> Iterator[Clue]:
    """A release may have every name, and still refuse a call or give it another meaning."""
    for name, uses in group.uses.items():
        for use in (use for use in uses if use.call and is_recorded(name)):
            for keyword in (each.arg for each in use.call.keywords if each.arg):
                refusing = (
                    w for w, s in signatures(name) if keyword not in s.defaults and not s.takes_any_keyword
                )
                yield Clue(every_stack() & ~sum(refusing), f"{keyword}= in {use.program.name}")
    for key, use in group.keras_calls(r".*"):
        for keyword in (each.arg for each in use.call.keywords):
            reason = f"{keyword}= in {use.program.name}"
            if keyword in dating.KERAS_1_KEYWORDS:
                yield Clue(stacks_where(lambda stack: stack.keras < (2,)), reason)
            elif keyword in ("lr", "decay") and re.fullmatch(r"optimizers\.\w+", key):
                yield Clue(stacks_where(lambda stack: stack.tensorflow <= (2, 10)), reason)
    for call in group.method_calls("fit", "fit_generator"):
        if any(each.arg in dating.KERAS_1_KEYWORDS for each in call.keywords):
            yield Clue(stacks_where(lambda stack: stack.keras < (2,)), f"Keras 1's fit in {group.files[0]}")
    for each in group.imports:
        if each.module.partition(".")[0] in OF_KERAS_2:
            yield Clue(stacks_where(lambda stack: stack.keras < (3,)), f"{each.module} in {group.files[0]}")


def _writer_clues(location: Location, keras_root: str) -> Iterator[tuple[Clue, Clue]]:
    """Where a model can load at all, and where it was written."""
    model = read_model(location, quick=True)
    origin = model.network.origin if model.network else None
    writer = origin.writer if origin else getattr(model.weights, "writer", None)
    if writer and writer.release:
        reason = f"Keras {writer.version}, which wrote {location.path}"
        wrote = dating.writer_stacks(writer.version, keras_root or "keras") or dating.writer_stacks(
            writer.version, ""
        )
        loads = stacks_where(lambda stack: stack.has_keras_3 or writer.release < (3,))
        yield Clue(loads, reason), Clue(wrote, reason)
    elif model.main_graph and (number := release(model.main_graph.written_by or "")):
        reason = f"TensorFlow {model.main_graph.written_by}, which wrote {location.path}"
        loads = stacks_where(lambda stack: stack.tensorflow >= number)
        first = min((stack.tensorflow for stack in each_of(loads)), default=number)
        # TensorFlow 1.15 loads what any TensorFlow 1 wrote, and is the easiest of them to install.
        wrote = stacks_where(lambda stack: first <= stack.tensorflow <= max(first, (1, 15)))
        yield Clue(loads, reason), Clue(wrote, reason)
    elif model.main_graph and (found := release_range(model, Options(quick=True), Report())):
        if not found.releases:
            raise UsageError(f"it names no writer, and loads on {found.summary}")
        loading, same = (set(map(release, names)) for names in (found.releases, found.computes_the_same))
        reason = f"the ops of {location.path}"
        loads = stacks_where(lambda stack: max(stack.tensorflow, (1, 15)) in loading)
        yield Clue(loads, reason), Clue(stacks_where(lambda stack: stack.tensorflow in same), reason)
