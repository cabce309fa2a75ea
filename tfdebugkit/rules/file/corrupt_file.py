"""A file fails its checksums, or does not parse.

Every tensor of a checkpoint and every block of its index has a checksum, and `check` verifies them all
(`--quick` skips the data). The finding names the variables that are hit. A graph has no checksum: damage to
its structure is found, a changed weight inside a frozen graph is not.
"""

from collections.abc import Iterator

from tfdebugkit.rules.case import Case
from tfdebugkit.rules.file import _damage
from tfdebugkit.rules.problem import Problem

LESSON = "01_checkpoint_path"


def check(case: Case) -> Iterator[Problem]:
    damages = case.model.damaged("corrupt")
    evidence = _damage.details(damages)
    if any(each.variables for each in damages):
        evidence.insert(0, "its bytes do not match the checksums that were saved with them")
    advice = "the values cannot be recovered: fetch or copy the file again"
    yield from _damage.problem(case, "corrupt", ("is corrupt", "are corrupt"), advice, evidence)
