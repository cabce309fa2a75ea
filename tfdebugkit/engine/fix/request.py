"""What the user asks of `fix`, beyond how the model is to be judged."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Request:
    unsafe: bool = False
    dry_run: bool = False
    rename: Mapping[str, str] = field(default_factory=dict)
    drop: Sequence[str] = ()
    saved_model: bool = False
    reference: str | None = None
    reference_python: str | None = None
    trust: bool = False
    on_step: Callable[[str], object] = lambda step: None
