"""What a rule says. The registry adds the rule's name and family to make it a finding."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from tfdebugkit.report import Severity

Item = TypeVar("Item")


@dataclass(frozen=True)
class Repair:
    """`apply` edits the model that was checked, and is called only when that model is a copy.

    Without `apply`, making the copy is the repair: files get their right names and a new state file.
    """

    title: str
    apply: Callable[[], None] | None = None
    safe: bool = True
    details: Sequence[str] = ()
    # It moves or deletes what other repairs hold on to, so the model is read again before the next.
    alone: bool = False


def for_each(edit: Callable[[Item], None], items: Sequence[Item]) -> Callable[[], None]:
    def apply() -> None:
        for item in items:
            edit(item)

    return apply


@dataclass(frozen=True)
class Problem:
    severity: Severity
    headline: str
    evidence: Sequence[str] = ()
    help: str = ""
    file: Path | str | None = None
    facts: dict[str, Any] = field(default_factory=dict)
    repair: Repair | None = None
