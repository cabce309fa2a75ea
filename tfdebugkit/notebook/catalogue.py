"""The models under a folder, as a picker lists them: found quickly, and checked only when shown."""

import time
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from os import stat_result
from pathlib import Path

from rich.filesize import decimal

from tfdebugkit.engine.check import check_model
from tfdebugkit.formats.listing import models_in, step_of
from tfdebugkit.formats.locate import SAVED_MODEL_FOLDERS, SKIPPED_FOLDERS, entries_of
from tfdebugkit.formats.location import Location
from tfdebugkit.formats.model import read_model
from tfdebugkit.formatting import count, some
from tfdebugkit.report import Finding, UsageError
from tfdebugkit.rules.case import Options

SEARCH_SECONDS = 3.0


@dataclass
class Entry:
    location: Location
    name: str
    health: str | None = None
    causes: list[str] = field(default_factory=list)

    @property
    def step(self) -> str:
        is_checkpoint = self.location.kind == "checkpoint"
        step = step_of(self.location.prefix or "") if is_checkpoint else None
        return "" if step is None else str(step)

    @property
    def size(self) -> str:
        return decimal(sum(each.st_size for each in self._stats)).replace("bytes", "B")

    @property
    def date(self) -> str:
        latest = max((each.st_mtime for each in self._stats), default=None)
        return "" if latest is None else f"{datetime.fromtimestamp(latest):%Y-%m-%d %H:%M}"

    def check(self) -> None:
        """Indexes, graphs and file sizes. Checksums wait until the model is chosen."""
        try:
            self.judge(check_model(read_model(self.location, quick=True), Options(quick=True)).findings)
        except UsageError as error:
            self.health, self.causes = "error", [str(error)]

    def judge(self, findings: list[Finding]) -> None:
        faults = [finding for finding in findings if finding.severity != "note"]
        self.causes = list(dict.fromkeys(finding.rule for finding in faults))
        self.health = "error" if any(f.severity == "error" for f in faults) else "warning" if faults else "ok"

    @cached_property
    def _stats(self) -> list[stat_result]:
        stats = []
        for path in self.location.files.values():
            with suppress(OSError):
                stats.append(path.stat())
        return stats


@dataclass
class Catalogue:
    entries: list[Entry] = field(default_factory=list)
    subfolders: list[str] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)


def catalogue(root: Path, kinds: tuple[str, ...]) -> Catalogue:
    """Near folders first, and in each the latest step first. Raises OSError if `root` cannot be read."""
    found, pending, unreadable = Catalogue(), deque([root]), []
    deadline = time.monotonic() + SEARCH_SECONDS
    while pending:
        folder = pending.popleft()
        try:
            files, folders = entries_of(folder)
            models = models_in(folder, files, folders)
        except OSError:
            if folder == root:
                raise
            unreadable.append(folder)
            continue
        folders = [name for name in folders if not name.startswith(".") and name not in SKIPPED_FOLDERS]
        if folder == root:
            found.subfolders = folders
        for model in reversed(models):
            if model.kind in kinds:
                name = Path(model.path).relative_to(root)
                found.entries.append(Entry(model, str(name) if name.parts else root.resolve().name))
        own = {path.name for model in models for path in model.unfinished}
        own.update(SAVED_MODEL_FOLDERS if any(model.kind == "SavedModel" for model in models) else ())
        pending += [folder / name for name in folders if name not in own and not (folder / name).is_symlink()]
        if pending and time.monotonic() > deadline:
            left = count(len(pending), "folder")
            found.gaps.append(
                f"This is a large tree: the search left out {left}. Open a subfolder to see more."
            )
            break
    if unreadable:
        found.gaps.append(f"{count(len(unreadable), 'folder')} could not be read: {some(unreadable)}")
    return found
