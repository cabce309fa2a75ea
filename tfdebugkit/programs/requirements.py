"""The versions that a project's requirements and environment files ask for."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

FILE_NAME = re.compile(
    r".*requirements?.*\.(txt|in)|.*(environment|conda|env).*\.ya?ml|pipfile|pyproject\.toml|setup\.(py|cfg)|dockerfile",
    re.IGNORECASE,
)
PACKAGE = r"(?P<package>tensorflow(?:[-_](?:cpu|gpu|macos|intel|base))?|keras|python)"
CLAUSE = r"(?:[=~<>!]=?|\^) *\d[\d.]*\*?"
PIN = re.compile(
    rf"""(?<![\w./-]){PACKAGE}(?:\[[\w,-]*\])?(?:[ "']*= *["'](?P<quoted>[^"'\n]*\d[^"'\n]*)["']"""
    rf"""| *(?P<plain>{CLAUSE}(?: *, *{CLAUSE})*))|tensorflow/tensorflow:(?P<image>\d+\.\d+)""",
    re.IGNORECASE,
)


class Pin(NamedTuple):
    package: str  # "tensorflow", "keras" or "python"
    clauses: list[tuple[str, tuple[int, ...]]]  # such as (">=", (2, 3))
    text: str

    def allows(self, release: tuple[int, ...]) -> bool:
        """True if some patch of this minor release would do."""
        return all(_holds(operator, wanted, release) for operator, wanted in self.clauses)


def _holds(operator: str, wanted: tuple[int, ...], release: tuple[int, ...]) -> bool:
    minor = (*wanted, 0)[:2]
    if operator in ("=", "==", ""):
        return release[: len(wanted)] == wanted[:2]
    if operator == "~=":
        return release == minor if len(wanted) > 2 else release[0] == minor[0] and release >= minor
    if operator == "^":
        return release[0] == minor[0] and release >= minor
    if operator == "<":
        return release < minor or release == minor and wanted[2:] > (0,)
    return {"<=": release <= minor, "!=": True}.get(operator, release >= minor)


def is_requirements_file(name: str) -> bool:
    return bool(FILE_NAME.fullmatch(posixpath.basename(name)))


def pins_in(text: str) -> Iterator[Pin]:
    for match in PIN.finditer(re.sub(r"(?m)^\s*#.*", "", text)):
        wanted = match["quoted"] or match["plain"] or match["image"]
        clauses = [
            (operator, tuple(map(int, re.findall(r"\d{1,9}", number))))
            for operator, number in re.findall(r"([=~<>!]=?|\^|) *(\d[\d.]*)", wanted)
        ]
        yield Pin(re.split("[-_]", (match["package"] or "tensorflow").lower())[0], clauses, match[0])
