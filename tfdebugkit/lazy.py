"""Names that a package imports on first use, so that the command line starts fast."""

from collections.abc import Callable, Mapping
from importlib import import_module
from typing import Any


def on_first_use(package: str, homes: Mapping[str, str]) -> Callable[[str], Any]:
    """A module's `__getattr__`. A home is "module" or "module:attribute", relative to tfdebugkit."""

    def find(name: str) -> Any:
        if name not in homes:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        home, _, attribute = homes[name].partition(":")
        module = import_module(f"tfdebugkit.{home}")
        return getattr(module, attribute) if attribute else module

    return find
