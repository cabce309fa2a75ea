"""A file cannot be opened.

Its permissions forbid it, another program has locked it, or it is no regular file.
"""

from collections.abc import Iterator

from tfdebugkit.rules.case import Case
from tfdebugkit.rules.file import _damage
from tfdebugkit.rules.problem import Problem


def check(case: Case) -> Iterator[Problem]:
    evidence = _damage.details(case.model.damaged("unreadable"))
    advice = "check the file's permissions, and that no other program holds it"
    yield from _damage.problem(case, "unreadable", ("cannot be read",) * 2, advice, evidence)
