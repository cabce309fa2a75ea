"""Put one subject before every rule that is about its kind."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from tfdebugkit.advice import advise
from tfdebugkit.options import Options
from tfdebugkit.report import FAMILIES, SEVERITIES, Finding, Skipped, UsageError, family_order
from tfdebugkit.rules import Rule, all_rules, rules_for
from tfdebugkit.rules.case import Case
from tfdebugkit.rules.problem import Problem
from tfdebugkit.targets.errors import OpLibraryRefused, TensorFlowUnavailable, refuse_if_a_library_failed

if TYPE_CHECKING:
    from tfdebugkit.formats.model import Model


@dataclass
class Diagnosis:
    problems: list[tuple[Rule, Problem]]  # the likeliest root cause first
    skipped: list[Skipped]

    @property
    def findings(self) -> list[Finding]:
        return [rule.finding(problem) for rule, problem in self.problems]


def diagnose(model: "Model", options: Options) -> Diagnosis:
    from tfdebugkit.rules.model_case import ModelCase

    diagnosis = judge(ModelCase(model, options), rules_for("model"), model.location.path)
    return Diagnosis(diagnosis.problems, [*model.skipped, *diagnosis.skipped])


def judge(case: Case, rules: Iterable[Rule], path: str) -> Diagnosis:
    problems: list[tuple[Rule, Problem]] = []
    crashes: dict[str, Exception] = {}
    for rule in rules:
        if rule.name in case.options.ignore:
            continue
        try:
            problems += [(rule, problem) for problem in rule.check(case)] if rule.check else []
        except (UsageError, TensorFlowUnavailable, MemoryError):
            raise
        except Exception as error:  # The other rules still have their say.
            refuse_if_a_library_failed(error)
            crashes[rule.name] = error
    problems.sort(key=lambda pair: (SEVERITIES.index(pair[1].severity), family_order(pair[0].family)))
    if crashes:
        errors = sum(problem.severity == "error" for _, problem in problems)
        problems.insert(errors, (all_rules()["failed-check"], could_not_judge(path, crashes)))
    return Diagnosis(problems, case.skipped)


def could_not_judge(path: str, crashes: dict[str, Exception]) -> Problem:
    return Problem(
        "error",
        f"{', '.join(crashes)} could not judge {path}",
        [f"{rule}: {type(error).__name__}: {error}" for rule, error in crashes.items()],
        "it is probably malformed; if TensorFlow accepts it, this is a fault of tfdebugkit",
        path,
        {"path": path, "checks": list(crashes)},
    )


def reading_faults(model: "Model") -> list[Finding]:
    """Why a model, or a part of it, could not be read."""
    if not model.damage and model.has_content:
        return []
    findings = diagnose(model, Options(quick=True)).findings
    # A sound model of another framework is no fault to `check`, and cannot be read all the same.
    findings = [replace(x, severity="error") if x.rule == "other-format" else x for x in findings]
    return [each for each in findings if FAMILIES[each.family].about_files and each.severity == "error"]


def refuse_unknown_rules(options: Options) -> None:
    if unknown := [name for name in options.ignore if name not in all_rules()]:
        raise UsageError(advise("there is no rule {!r} to ignore; {tfdebugkit rule} lists them", unknown[0]))


def finding(rule: str, problem: Problem) -> Finding:
    return all_rules()[rule].finding(problem)


def unavailable(error: TensorFlowUnavailable) -> Finding:
    headline = f"TensorFlow cannot be used in {error.python}"
    advice = advise(
        "install or repair TensorFlow there ({--python} needs 1.15 or later); nothing was checked"
    )
    if isinstance(error, OpLibraryRefused):
        headline = f"the TensorFlow in {error.python} cannot load an op library"
        advice = advise(
            "build the library against this TensorFlow, or give {--python} the one that it was built for"
        )
    return finding(
        "tensorflow-unavailable", Problem("error", headline, error.reason.splitlines()[-6:], advice)
    )
