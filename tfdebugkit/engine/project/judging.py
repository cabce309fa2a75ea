"""Put programs before the rules, and make one finding of all the places that share a cause."""

import re
from collections import defaultdict
from dataclasses import replace

from tfdebugkit.engine.check.diagnosis import Diagnosis, judge
from tfdebugkit.report import SEVERITIES, Finding, Span
from tfdebugkit.rules import Rule, rules_for
from tfdebugkit.rules.problem import Problem
from tfdebugkit.rules.program_case import ProgramCase

SILENCER = re.compile(r"#.*\btfdebugkit: *ignore(?:\[(?P<rules>[^\]]*)\])?")
Problems = list[tuple[Rule, Problem]]


def diagnose_programs(case: ProgramCase, *stages: str) -> Diagnosis:
    rules = [rule for rule in rules_for("program") if rule.stage in stages]
    diagnosis = judge(case, rules, case.group.programs[0].shown)
    problems = [(rule, problem) for rule, problem in diagnosis.problems if not _is_silenced(rule, problem)]
    return Diagnosis(problems, diagnosis.skipped)


def _is_silenced(rule: Rule, problem: Problem) -> bool:
    def silences(place: Span) -> bool:
        match = SILENCER.search(place.source)
        return bool(match and (match["rules"] is None or rule.name in re.findall(r"[\w-]+", match["rules"])))

    return bool(problem.places) and all(map(silences, problem.places))


def order_of(place: Span) -> tuple[str, int, int, int]:
    return place.file, place.cell or 0, place.line, place.column


def findings_of(problems: Problems) -> list[Finding]:
    by_cause: dict[object, Problems] = defaultdict(list)
    for rule, problem in problems:
        by_cause[rule.name, problem.severity, problem.headline, problem.repair is None].append(
            (rule, problem)
        )
    findings = [same[0][0].finding(_merged([problem for _, problem in same])) for same in by_cause.values()]
    return sorted(
        findings,
        key=lambda each: (SEVERITIES.index(each.severity), each.file or "", each.cell or 0, each.line or 0),
    )


def _merged(problems: list[Problem]) -> Problem:
    first = problems[0]
    places = sorted({place for each in problems for place in each.places}, key=order_of)
    edits = dict.fromkeys(edit for each in problems if each.repair for edit in each.repair.edits)
    facts = dict(first.facts)
    if any("names" in each.facts for each in problems):
        facts["names"] = sorted({name for each in problems for name in each.facts.get("names", ())})
    return replace(
        first, places=places, facts=facts, repair=first.repair and first.repair._replace(edits=list(edits))
    )
