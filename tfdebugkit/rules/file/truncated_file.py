"""A file is cut short.

A download, a copy or a save stopped early, often on a full disk. The index says how long each `.data` file
must be, so the finding gives the bytes that are missing and the variables that were in them. Lost data cannot
be repaired. A graph that was cut exactly between two nodes still parses, and may not be noticed.
"""

from collections.abc import Iterator

from tfdebugkit.rules.case import Case
from tfdebugkit.rules.file import _damage
from tfdebugkit.rules.problem import Problem

LESSON = "01_checkpoint_path"


def check(case: Case) -> Iterator[Problem]:
    damages = case.model.damaged("truncated")
    evidence = _damage.details(damages)
    for each in damages:
        if each.missing_bytes:
            least, size = "at least " if each.detail else "", each.file.stat().st_size
            evidence.append(f"{each.file.name} has {size:,} bytes; {least}{each.missing_bytes:,} more are missing")
    advice = "the rest is lost: fetch or copy the file again, and check that the disk has room"
    yield from _damage.problem(case, "truncated", ("is cut short", "are cut short"), advice, evidence)
