"""The file that holds the record. A job needs few of its modules, so it is unpacked a page at a time."""

import io
import json
from functools import cache
from pathlib import Path
from typing import Any
from zipfile import ZipFile

RECORD = Path(__file__).with_name("names.zip")
LIBRARIES = "libraries.json"


def page_of(module: str) -> str:
    """A page has a line for each module: its name, a space, and its members as JSON."""
    return f"modules/{'.'.join(module.split('.')[:2])}.txt"


def recorded_libraries() -> list[str]:
    return json.loads(_record().read(LIBRARIES))


@cache
def recorded_members(module: str) -> dict[str, Any]:
    return json.loads(_lines(page_of(module)).get(module.encode(), b"{}"))


@cache
def _record() -> ZipFile:
    return ZipFile(io.BytesIO(RECORD.read_bytes()))


@cache
def _lines(page: str) -> dict[bytes, bytes]:
    try:
        return dict(line.partition(b" ")[::2] for line in _record().read(page).split(b"\n"))
    except KeyError:
        return {}
