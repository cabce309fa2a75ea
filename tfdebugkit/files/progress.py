"""A progress bar that appears only once work has turned out to be long."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

PATIENCE_SECONDS = 1.0
_silent = ContextVar("silent", default=False)


def _watched() -> bool:
    return not _silent.get() and ("ipykernel" in sys.modules or bool(sys.stderr and sys.stderr.isatty()))


@contextmanager
def no_progress_bars() -> Iterator[None]:
    token = _silent.set(True)
    try:
        yield
    finally:
        _silent.reset(token)


@contextmanager
def progress(total: int, label: str, unit: str = "B") -> Iterator[Callable[[int], None]]:
    if not _watched():
        yield lambda amount: None
        return
    bar: Any = None
    done, due = 0, time.monotonic() + PATIENCE_SECONDS

    def advance(amount: int) -> None:
        nonlocal bar, done
        done += amount
        if bar is not None:
            bar.update(amount)
        elif time.monotonic() > due:
            from tqdm.auto import tqdm

            title = "".join(filter(str.isprintable, label))
            bar = tqdm(total=total, initial=done, desc=title, unit=unit, unit_scale=unit == "B", leave=False)

    try:
        yield advance
    finally:
        if bar is not None:
            bar.close()
