"""What a notebook cell calls. Each name is imported on first use, so that the command line starts fast."""

from importlib import import_module
from typing import Any

_HOMES = {
    "CheckpointPicker": "picker",
    "Workbench": "workbench",
    "expect_error": "expecting",
    "set_up": "scratch",
}

__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
