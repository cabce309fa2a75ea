"""The TensorFlow that a model is judged for: what is known of it, apart from the means to run it."""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import Protocol

from tfdebugkit.targets.interpreter import OWN, Interpreter
from tfdebugkit.targets.releases.catalogue import Release, find_release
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


@dataclass(frozen=True)
class Recorded:
    """A release that need not be installed."""

    release: Release

    @property
    def interpreter(self) -> Interpreter | None:
        return OWN if snapshot().release == self.facts.release else None

    @cached_property
    def facts(self) -> Snapshot:
        from tfdebugkit.targets.releases.ops import RecordedSnapshot

        return RecordedSnapshot(self.release)


@cache
def recorded(name: str) -> Recorded:
    release = find_release(name)
    assert release is not None
    return Recorded(release)
