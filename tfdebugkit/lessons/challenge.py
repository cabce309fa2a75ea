"""A lesson's closing challenge: a broken model, hints, a judge and a solution."""

import os
import shutil
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from tfdebugkit.notebook.boxes import AMBER, BLUE, GREEN, RED, Box
from tfdebugkit.notebook.expecting import shortened
from tfdebugkit.report import UsageError

FOLDER = "mystery"
Repair = Callable[..., Any]
T = TypeVar("T")


class Unanswered(Exception):
    """The repair still returns None."""


class NotYet(Exception):
    """The repair ran, and the text says what is still wrong."""


@dataclass(repr=False)
class Mystery:
    """`judge` runs a repair: it returns what it saw work, or raises. `answer` defines a right one."""

    story: str
    judge: Callable[[Repair], str]
    hints: Sequence[str]
    cause: str
    answer: str
    code: str = ""
    hints_given: int = 0

    def __repr__(self) -> str:
        return repr(self._box())

    def _repr_html_(self) -> str:
        return self._box()._repr_html_()

    def _box(self) -> Box:
        return Box(BLUE, "Your mystery", self.story, self.code)

    def hint(self) -> Box:
        """The next hint, folded so that running all cells gives nothing away."""
        self.hints_given = self.hints_given % len(self.hints) + 1
        title = f"Hint {self.hints_given} of {len(self.hints)}"
        return Box(BLUE, title, self.hints[self.hints_given - 1], folded=True)

    def solution(self) -> Box:
        return Box(BLUE, "Solution", self.cause, self.answer.strip(), folded=True)

    def attempt(self, repair: Repair) -> Box:
        """Run the repair in a new folder with a fresh copy of the mystery, so that it can be tried again."""
        here, bench = Path.cwd(), Path(tempfile.mkdtemp(prefix="attempt-", dir=".")).resolve()
        if Path(FOLDER).is_dir():
            shutil.copytree(FOLDER, bench / FOLDER)
        os.chdir(bench)
        try:
            return Box(GREEN, "Solved", self.judge(repair))
        except Unanswered:
            return Box(AMBER, "Not answered yet", "Fill in repair(), and run this cell again.")
        except NotYet as verdict:
            return Box(RED, "Not yet", str(verdict))
        except Exception as error:
            return Box(RED, "Not yet", f"It raised {type(error).__name__}:", shortened(str(error)))
        finally:
            os.chdir(here)


def answered(result: T | None) -> T:
    if result is None:
        raise Unanswered
    return result


def pick(cases: Sequence[T], seed: int) -> T:
    if not isinstance(seed, int) or seed < 0:
        raise UsageError(f"seed must be a whole number from 0 up, not {seed!r}")
    return cases[seed % len(cases)]


def empty_folder() -> Path:
    """Where a mystery keeps its files. What is there already is moved aside."""
    if Path(FOLDER).exists():
        os.rename(FOLDER, Path(tempfile.mkdtemp(prefix="earlier-", dir=".")) / FOLDER)
    Path(FOLDER).mkdir()
    return Path(FOLDER)
