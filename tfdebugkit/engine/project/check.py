"""Every line of a project's programs that will fail, or has changed its meaning."""

from collections import defaultdict
from dataclasses import replace

from tfdebugkit.advice import joined
from tfdebugkit.engine.project.judging import Problems, diagnose_programs, findings_of, order_of
from tfdebugkit.engine.project.model_uses import ModelUse, model_uses
from tfdebugkit.engine.project.porting import STAGES, Port
from tfdebugkit.garbage import no_collections
from tfdebugkit.options import Options
from tfdebugkit.programs.project import Project
from tfdebugkit.programs.source import span_of
from tfdebugkit.report import Finding, ProgramRow, Report
from tfdebugkit.rules.program_case import ProgramCase
from tfdebugkit.targets.names.stacks import described


@no_collections()
def check_programs(projects: list[Project], options: Options) -> tuple[Report, list[ModelUse]]:
    """The report on the programs, and the models among them."""
    report, models = Report(), list[ModelUse]()
    problems: Problems = []
    dated: dict[str, ProgramCase] = {}
    for project in projects:
        port = Port(replace(project, programs=dict(project.programs)), options)
        found = port.prepare()
        shown = {project.programs[name].shown for name in project.named or project.programs}
        for case in port.cases:
            found += diagnose_programs(case, *STAGES).problems
            dated |= {each.shown: case for each in case.group.programs if each.shown in shown}
        for rule, problem in found:
            places = [place for place in problem.places if place.file in shown]
            if places or not problem.places:
                problems.append((rule, replace(problem, places=places)))
        report.skipped += project.tree.skipped
        models += model_uses(project, port.cases, options)
    report.findings = findings_of(problems)
    report.programs = program_rows(dated, report.findings)
    return report, models


def program_rows(dated: dict[str, ProgramCase], findings: list[Finding]) -> list[ProgramRow]:
    faults: dict[str, list[Finding]] = defaultdict(list)
    for finding in findings:
        for file in {place.file for place in finding.places if finding.severity != "note"}:
            faults[file].append(finding)
    rows = []
    for path, case in dated.items():
        severities = {each.severity for each in faults[path]}
        is_dated = case.date.is_old
        rows.append(
            ProgramRow(
                path,
                "error" if "error" in severities else "warning" if severities else "ok",
                list(dict.fromkeys(each.rule for each in faults[path])),
                described(case.date.stacks, of_keras=case.group.keras_root == "keras") if is_dated else None,
                case.date.reasons if is_dated else [],
            )
        )
    return rows


def at_loading_lines(findings: list[Finding], uses: list[ModelUse]) -> list[Finding]:
    """A missing op stops a program where it loads the model, so that is where the finding is shown."""
    loads = {
        str(path): use.loads for use in uses for path in (use.location.path, *use.location.files.values())
    }
    placed = []
    for finding in findings:
        calls = [access.call for _, access in loads.get(finding.file or "", ())]
        if finding.rule == "missing-op" and calls:
            places = sorted(set(map(span_of, calls)), key=order_of)
            first = places[0]
            finding = replace(
                finding,
                message=joined("\n", [finding.headline, f"in {finding.file}", *finding.evidence]),
                facts=finding.facts | {"path": finding.file},
                file=first.file,
                line=first.line,
                column=first.column,
                cell=first.cell,
                places=places,
            )
        placed.append(finding)
    return placed
