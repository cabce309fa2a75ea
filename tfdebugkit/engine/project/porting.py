"""Port programs in memory: apply the edits that do not overlap, parse again, and check again."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from tfdebugkit.edit.source.applying import apply_edits, moved, overlap
from tfdebugkit.edit.source.helper_code import REGISTERED
from tfdebugkit.engine.project.cases import after_edits, cases_of, undated_case
from tfdebugkit.engine.project.judging import Problems, diagnose_programs, order_of
from tfdebugkit.options import Options, Request
from tfdebugkit.programs.project import Project
from tfdebugkit.programs.source import Program
from tfdebugkit.report import Applied, LineChange
from tfdebugkit.rules import Rule, all_rules
from tfdebugkit.rules.problem import Problem
from tfdebugkit.rules.program_case import ProgramCase

# Calls are mended while their old names still tell what they meant.
STAGES = ("calls", "stack", "names")
# Each pass takes one level of nested edits, so only two rules that undo each other come near this.
MOST_PASSES = 40


@dataclass
class Port:
    project: Project
    options: Options
    request: Request = field(default_factory=Request)
    remaining: Problems = field(default_factory=list)
    cases: list[ProgramCase] = field(default_factory=list)
    _applied: dict[tuple[str, str], Applied] = field(default_factory=dict)
    _left_out: set[tuple[str, str, str]] = field(default_factory=set)
    _counts: Counter[tuple[str, str, str]] = field(default_factory=Counter)

    @property
    def applied(self) -> list[Applied]:
        return list(self._applied.values())

    def prepare(self) -> Problems:
        """Converts Python 2, which hides all else, and dates the programs. Gives the problems of syntax."""
        problems = diagnose_programs(undated_case(self.project, self.options), "syntax").problems
        converted = self._apply(problems)
        self.project = self.project.with_programs(converted)
        self.cases = cases_of(self.project, self.options, {program.name for program in converted})
        done = {program.shown for program in converted}
        self.remaining = [(r, p) for r, p in problems if not (p.repair and p.places[0].file in done)]
        return problems

    def run(self) -> None:
        ported: set[Program] = set()
        for position, case in enumerate(self.cases):
            # A stray script imports modules that another group has edited since they were read.
            paths = (path for each in case.group.programs for path in self.project.imported_by(each))
            is_stale = not ported.isdisjoint(map(self.project.program_at, paths))
            self.cases[position] = self._port(after_edits(case, self.project) if is_stale else case)
            ported.update(self.cases[position].group.programs)
        texts = [program.text for program in self.project.programs.values()]
        if saved := [
            name for name in REGISTERED if any(f"def {name}(" in e or f"class {name}(" in e for e in texts)
        ]:
            for case in self.cases:
                self.project.programs.update({e.name: e for e in self._apply(_lacking_helpers(case, saved))})

    def _port(self, case: ProgramCase) -> ProgramCase:
        # The rules know nothing of a name once it is taken from tf_keras, so what they said of it is kept.
        unmended: Problems = []
        for _ in range(MOST_PASSES):
            changed, problems = self._pass(case)
            causes = {(rule.name, problem.headline) for rule, problem in problems}
            problems += [(rule, e) for rule, e in unmended if (rule.name, e.headline) not in causes]
            if not changed:
                self.remaining += problems
                return case
            kept = [(rule, e) for rule, e in problems if case.destination.needs_keras_2 and not e.repair]
            unmended = [(rule, self._moved(problem, changed)) for rule, problem in kept]
            self.project.programs.update({program.name: program for program in changed})
            case = after_edits(case, self.project)
        self.remaining += diagnose_programs(case, *STAGES).problems
        return case

    def _moved(self, problem: Problem, edited: list[Program]) -> Problem:
        pairs = {each.shown: (self.project.programs[each.name], each) for each in edited}
        places = [moved(e, *pairs[e.file]) if e.file in pairs else e for e in problem.places]
        return replace(problem, places=places)

    def _pass(self, case: ProgramCase) -> tuple[list[Program], Problems]:
        """Applies the first stage that has edits, or all stages at once where that comes to the same."""
        stages: Iterable[Problems] = (diagnose_programs(case, stage).problems for stage in STAGES)
        if case.has_keras_3 and not case.destination.is_graph:
            stages = list(stages)
            together = [each for stage in stages for each in stage]
            stages = [together] if self._are_independent(together) else stages
        problems: Problems = []
        for found in stages:
            if changed := self._apply(found):
                # Before the last stage, a problem may yet be mended by the edits of another.
                return changed, problems if any(rule.stage == STAGES[-1] for rule, _ in found) else []
            problems += found
        return [], problems

    def _are_independent(self, problems: Problems) -> bool:
        for file, found in self._to_apply(problems).items():
            repairs = [problem.repair for _, problem in found if problem.repair]
            program = self.project.programs[self.project.names_by_shown[file]]
            if any(each.check_again_after for each in repairs) or overlap(
                program, [e.edits for e in repairs]
            ):
                return False
        return True

    def _to_apply(self, problems: Problems) -> dict[str, Problems]:
        by_file: dict[str, Problems] = defaultdict(list)
        for rule, problem in problems:
            repair = problem.repair
            if (
                repair
                and repair.edits
                and problem.severity != "note"
                and (repair.safe or self.request.unsafe)
            ):
                # A path may be written in other programs than the one that saves under it.
                for file in dict.fromkeys(edit.span.file for edit in repair.edits):
                    own = [edit for edit in repair.edits if edit.span.file == file]
                    is_whole = len(own) == len(repair.edits)
                    part = problem if is_whole else replace(problem, repair=repair._replace(edits=own))
                    by_file[file].append((rule, part))
        return by_file

    def _apply(self, problems: Problems) -> list[Program]:
        by_file = self._to_apply(problems)
        programs = self.project.names_by_shown
        edited = (self._edit(self.project.programs[programs[file]], found) for file, found in by_file.items())
        return list(filter(None, edited))

    def _edit(self, program: Program, problems: Problems) -> Program | None:
        offered, counts, left_out = [], Counter[tuple[str, str, str]](), set()
        declined = []
        for rule, problem in sorted(problems, key=lambda pair: order_of(pair[1].places[0])):
            cause = (program.name, rule.name, problem.headline)
            counts[cause] += 1
            key = "|".join([*cause, str(self._counts[cause] + counts[cause])])
            if key in self.request.leave_out:
                left_out.add(cause)
                declined.append(problem.repair and problem.repair.edits)
            elif cause not in self._left_out:
                offered.append((rule, problem, key, cause))
        # Two names of one import are two problems with the same edit, which is shown once.
        twins = [each for each in offered if each[1].repair and each[1].repair.edits in declined]
        offered = [each for each in offered if each not in twins]
        left_out |= {cause for *_, cause in twins}
        self._left_out |= left_out
        if not offered:
            return None
        edited, taken = apply_edits(
            program, [problem.repair.edits for _, problem, *_ in offered if problem.repair]
        )
        for rule, problem, key, cause in (offered[position] for position in taken):
            self._counts[cause] = max(self._counts[cause], int(key.rpartition("|")[2]))
            self._record(program, rule, problem, key)
        return edited if edited.data != program.data else None

    def _record(self, program: Program, rule: Rule, problem: Problem, key: str) -> None:
        assert problem.repair
        title = f"{problem.headline}: {problem.repair.title}"
        applied = self._applied.setdefault((rule.name, title), Applied(rule.name, title, problem.repair.safe))
        change = _change(program, problem, key)
        if not any(
            (each.file, each.cell, each.line, each.after)
            == (change.file, change.cell, change.line, change.after)
            for each in applied.changes[-3:]
        ):
            applied.changes.append(change)
            cell = "" if change.cell is None else f"cell {change.cell}:"
            applied.details.append(f"{change.file}:{cell}{change.line}")


def _lacking_helpers(case: ProgramCase, names: list[str]) -> Problems:
    """A model that is saved with a helper in it loads only where that helper is defined."""
    problems = []
    is_ported = case.has_keras_3 or case.destination.needs_keras_2
    for _, use in (
        case.group.keras_calls(r"(models|saving)\.(load_model|model_from_json)") if is_ported else ()
    ):
        patch = case.patch(use.call)
        for name in names:
            if not case.group.mentions(name):
                patch.helper(name)
        headline, cure = "the project's models now hold a helper", "define it where they are loaded"
        problems.append(
            (all_rules()["changed-default"], case.problem("error", headline, use.call, "", cure, patch))
        )
    return problems


def _change(program: Program, problem: Problem, key: str) -> LineChange:
    """The lines of one repair before and after it, without the imports and helpers that it adds far above."""
    assert problem.repair
    edits = list(problem.repair.edits)
    own = [
        edit
        for edit in edits
        if edit.span.column > 1 or edit.span.end_line > edit.span.line or edit.span.end_column > 1
    ]
    edits = [edit for edit in own or edits if edit.span.cell == (own or edits)[0].span.cell]
    chunk = next(each for each in program.chunks if each.cell == edits[0].span.cell)
    first = min(edit.span.line for edit in edits)
    last = max(
        edit.span.end_line - (edit.span.end_column == 1 and edit.span.end_line > edit.span.line)
        for edit in edits
    )
    start, end = chunk.line_starts[first - 1], chunk.line_starts[last - 1] + len(chunk.line(last))
    after = chunk.text[start:end]
    for edit in sorted(edits, key=lambda edit: chunk.offsets(edit.span), reverse=True):
        begin, stop = (offset - start for offset in chunk.offsets(edit.span))
        after = after[:begin] + edit.text + after[stop:]
    return LineChange(program.name, chunk.cell, first, chunk.text[start:end].rstrip(), after.rstrip(), key)
