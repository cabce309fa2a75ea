"""The formats. Each folder here that has a format.py gives one, as `FORMAT`."""

import importlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from tfdebugkit.formats.protocol import Format


@cache
def _known() -> list[Format]:
    folders = sorted(file.parent.name for file in Path(__file__).parent.glob("*/format.py"))
    return [importlib.import_module(f"{__package__}.{name}.format").FORMAT for name in folders]


def all_formats() -> list[Format]:
    return sorted(_known(), key=lambda each: each.precedence)


@contextmanager
def registered(format: Format) -> Iterator[None]:
    """Add a format that is defined elsewhere."""
    _known().append(format)
    try:
        yield
    finally:
        _known().remove(format)
