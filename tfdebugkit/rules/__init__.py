"""The rules: one file per rule, one folder per family.

A rule's file gives its name, and its docstring is its page. It may define `check(case)`, which yields
problems, `SYMPTOMS`, the error texts that it explains, and `LESSON`, the notebook that teaches it.
Files whose names begin with an underscore are shared by the rules of their family.
"""

import importlib
import inspect
import pkgutil
from dataclasses import dataclass
from functools import cache
from types import ModuleType

from tfdebugkit.report import FAMILIES, Finding, Fix
from tfdebugkit.rules.problem import Problem


@dataclass(frozen=True)
class Rule:
    name: str
    family: str
    module: ModuleType

    @property
    def page(self) -> str:
        return inspect.cleandoc(self.module.__doc__ or "")

    @property
    def title(self) -> str:
        return self.page.partition("\n")[0]

    @property
    def lesson(self) -> str | None:
        return getattr(self.module, "LESSON", None)

    def finding(self, problem: Problem) -> Finding:
        # A line break in a user's name must not pass for a line of ours.
        lines = [line.replace("\n", "\\n") for line in (problem.headline, *problem.evidence)]
        return Finding(
            rule=self.name,
            family=self.family,
            severity=problem.severity,
            message="\n".join(lines),
            file=None if problem.file is None else str(problem.file),
            facts=problem.facts,
            help=problem.help,
            fix=Fix(problem.repair.title, problem.repair.safe) if problem.repair else None,
        )


@cache
def all_rules() -> dict[str, Rule]:
    rules = {}
    for family in FAMILIES:
        package = importlib.import_module(f"{__name__}.{family}")
        for file in pkgutil.iter_modules(package.__path__):
            if not file.name.startswith("_"):
                name = file.name.replace("_", "-")
                rules[name] = Rule(name, family, importlib.import_module(f"{package.__name__}.{file.name}"))
    return rules
