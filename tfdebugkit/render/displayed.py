"""Results that print well in a terminal and display well in a notebook."""

from dataclasses import fields
from typing import Any, TypeVar, cast

from tfdebugkit import report
from tfdebugkit.render.text import to_text

AnyResult = TypeVar("AnyResult", bound=report.Result)


class Displays(report.Result):
    def __repr__(self) -> str:
        return to_text(self)

    def _repr_html_(self) -> str:
        from tfdebugkit.render.html import to_html

        return to_html(self)


class Report(Displays, report.Report):
    pass


class FixReport(Displays, report.FixReport):
    pass


class Explanation(Displays, report.Explanation):
    pass


class Inspection(Displays, report.Inspection):
    pass


class Diff(Displays, report.Diff):
    pass


def displayed(result: AnyResult) -> AnyResult:
    kind: Any = next(each for each in Displays.__subclasses__() if issubclass(each, type(result)))
    return cast(AnyResult, kind(**{each.name: getattr(result, each.name) for each in fields(result)}))
