"""Find out why a TensorFlow model will not restore, load or run, and repair a copy."""

from typing import Any

from tfdebugkit.api import (
    CheckpointError,
    check,
    diff,
    explain,
    fix,
    inspect,
    load_weights,
    resolve_checkpoint,
    weights,
)
from tfdebugkit.moved import forward_old_imports
from tfdebugkit.report import UsageError

forward_old_imports()

__all__ = [
    "CheckpointError",
    "UsageError",
    "check",
    "diff",
    "explain",
    "fix",
    "inspect",
    "load_weights",
    "resolve_checkpoint",
    "weights",
]


def load_ipython_extension(shell: Any) -> None:
    from tfdebugkit.notebook import hook

    hook.load_ipython_extension(shell)


def unload_ipython_extension(shell: Any) -> None:
    from tfdebugkit.notebook import hook

    hook.unload_ipython_extension(shell)
