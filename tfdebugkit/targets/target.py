"""The TensorFlow that a model is judged for: what is known of it, apart from the means to run it."""

from dataclasses import dataclass
from typing import Protocol

from tfdebugkit.targets.interpreter import OWN, Interpreter
from tfdebugkit.targets.snapshot import Snapshot, snapshot


class Target(Protocol):
    @property
    def facts(self) -> Snapshot:
        """Its version, ops and kernels. This is all that a rule needs."""

    @property
    def interpreter(self) -> Interpreter | None:
        """None for a TensorFlow that cannot be run here."""


@dataclass(frozen=True)
class Installed:
    interpreter: Interpreter = OWN

    @property
    def facts(self) -> Snapshot:
        return snapshot(self.interpreter)
