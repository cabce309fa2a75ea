"""A folder browser that lists models a page at a time. Both pickers are made of it."""

import os
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import ipywidgets as widgets

from tfdebugkit import api
from tfdebugkit.files.paths import local
from tfdebugkit.formats.locate import locate
from tfdebugkit.formats.location import Location
from tfdebugkit.formatting import count
from tfdebugkit.notebook.catalogue import Catalogue, Entry, catalogue
from tfdebugkit.notebook.controls import (
    FULL_LABEL,
    WIDE,
    button,
    errors_shown_in,
    hint,
    line,
    message,
    show_if,
    typed_path,
)
from tfdebugkit.notebook.scratch import is_scratch
from tfdebugkit.options import Options
from tfdebugkit.programs.files import is_program
from tfdebugkit.render.advice import PYTHON, Spelling
from tfdebugkit.render.html import fragment, to_html
from tfdebugkit.render.summaries import visible
from tfdebugkit.report import ModelRow, Result, UsageError

PAGE = 8
CHECK_SECONDS = 3.0
NAME_COLUMN = {"width": "38%", "flex": "none", "height": "auto"}
DETAILS_COLUMN = {"flex": "1 1 0", "min_width": "0"}


class ModelList(widgets.VBox):
    """`on_pick` is given the path of a model that was clicked or typed.

    `on_move` is called when the person has gone to another folder, and `on_refresh` when it was read again.
    """

    on_move: Callable[[], None] | None = None
    on_refresh: Callable[[], None] | None = None
    takes_programs = False

    def __init__(
        self,
        folder: str,
        wanted: Callable[[Location], bool],
        noun: str,
        on_pick: Callable[[str], None],
        options: Options | None = None,
        spelling: Spelling = PYTHON,
    ) -> None:
        self.wanted, self.noun, self.on_pick, self.spelling = wanted, noun, on_pick, spelling
        self.folder, self.found, self.start, self.chosen = Path(), Catalogue(), 0, ""
        self._options = options or Options()
        # Models whose checksums were read once. A quicker check must not call them healthy afterwards.
        self._read_in_full: set[str] = set()
        self._judged_for_now: list[Entry] = []
        self.address = widgets.Text(description="Folder", continuous_update=False, style=FULL_LABEL)
        self.address.placeholder, self.address.layout = "Type or paste a path, then press Enter", WIDE
        self.subfolders = widgets.Dropdown(layout={"width": "150px"}, tooltip="Open a subfolder")
        self.search = widgets.Text(placeholder="Filter by name", layout={"width": "150px"})
        self.notice, self.mistake, self.position = widgets.HTML(), widgets.HTML(), widgets.HTML()
        self.names = [button("", partial(self._pick, at)).add_class("tfdebugkit-name") for at in range(PAGE)]
        self.details = [widgets.HTML(layout=DETAILS_COLUMN) for _ in range(PAGE)]
        self.rows = [widgets.HBox(pair) for pair in zip(self.names, self.details, strict=True)]
        for name in self.names:
            name.layout = NAME_COLUMN
        self.previous = button("Previous", partial(self._turn, -PAGE), "chevron-left")
        self.next = button("Next", partial(self._turn, PAGE), "chevron-right")
        self.check_rest = button("Check the rest of this page", partial(self._turn, 0))
        invitation = widgets.HTML(f"<b>Click a {noun}</b>", layout=NAME_COLUMN)
        titles = widgets.HTML(fragment("widgets", "titles"), layout=DETAILS_COLUMN)
        self.titles = widgets.HBox([invitation, titles])
        self.pager = line(self.search, self.previous, self.next, self.position)
        self.up = button("Up", self._go_up, "arrow-up")
        top = line(self.address, line(self.up, self.subfolders, button("Refresh", self.refresh, "refresh")))
        super().__init__(
            [top, self.mistake, self.notice, self.titles, *self.rows, self.pager, self.check_rest]
        )
        self.add_class("tfdebugkit-list")
        self.browse(folder)
        self.address.observe(self._typed, "value")
        self.subfolders.observe(self._descend, "value")
        self.search.observe(lambda _: self._turn(-self.start), "value")

    @property
    def matching(self) -> list[Entry]:
        return [entry for entry in self.found.entries if self.search.value.lower() in entry.name.lower()]

    @property
    def page(self) -> list[Entry]:
        return self.matching[self.start : self.start + PAGE]

    def browse(self, folder: str | Path) -> None:
        self._read(folder)
        self.start, self.search.value = 0, ""
        self._turn(0)

    def refresh(self) -> None:
        self._read(self.folder)
        self.start = self.start if self.start < len(self.matching) else 0
        if self.on_refresh:
            self.on_refresh()
        self._turn(0)

    def mark(self, path: str) -> None:
        """Show a model as the chosen one."""
        self.chosen, self.mistake.value = path and os.path.normpath(path), ""
        self._draw()

    def take(self, rows: list[ModelRow], for_now: bool = False) -> None:
        """Show the health that a full check gave. `for_now` is for one of inputs or weights not their own."""
        for entry in self._judged_for_now:
            entry.health = None
        by_path = {os.path.normpath(row.path): row for row in rows}
        judged = [entry for entry in self.found.entries if entry.key in by_path]
        for entry in judged:
            entry.health, entry.causes = by_path[entry.key].health, by_path[entry.key].rules
        self._read_in_full |= by_path.keys()
        self._judged_for_now = judged if for_now else []
        self._turn(0)

    def judge_by(self, options: Options) -> None:
        if options != self._options:
            self._options = options
            for entry in self.found.entries:
                entry.health = None

    def _read(self, folder: str | Path) -> None:
        self.found, self.mistake.value = Catalogue(), ""
        self.notice.value = hint("Looking…")
        with errors_shown_in(self.notice):
            self.folder = Path(local(folder, "folder"))
            self.address.value = visible(str(self.folder))
            try:
                self.found = catalogue(self.folder, self.wanted)
            except OSError as error:
                self.notice.value = message("error", f"{self.folder} cannot be read: {error.strerror}")
            else:
                none = [] if self.found.entries else [f"No {self.noun} was found in or under {self.folder}"]
                self.notice.value = "".join(message("warning", text) for text in none + self.found.gaps)
        inner = [(visible(name), self.folder / name) for name in self.found.subfolders]
        self.subfolders.options = [("Open a subfolder…" if inner else "No subfolders", None), *inner]
        self.subfolders.index, self.subfolders.disabled = 0, not inner
        self.up.disabled = is_scratch(self.folder)

    def _turn(self, by: int) -> None:
        self.start = max(0, self.start + by) if self.start + by < len(self.matching) else self.start
        self._draw()
        deadline = time.monotonic() + CHECK_SECONDS
        with errors_shown_in(self.notice):
            for entry, details in zip(self.page, self.details, strict=False):
                if entry.health is None and time.monotonic() < deadline:
                    entry.check(self._options, in_full=entry.key in self._read_in_full)
                    details.value = fragment("widgets", "row", entry)
        show_if(self.check_rest, any(entry.health is None for entry in self.page))

    def _draw(self) -> None:
        page, total = self.page, len(self.matching)
        for at, row in enumerate(self.rows):
            show_if(row, at < len(page))
        for entry, name, details in zip(page, self.names, self.details, strict=False):
            name.description = name.tooltip = visible(entry.name)
            name.icon, name.button_style = ("check", "primary") if entry.key == self.chosen else ("", "")
            details.value = fragment("widgets", "row", entry)
        shown = f"{self.start + 1:,} to {self.start + len(page):,} of {count(total, self.noun)}"
        self.position.value = hint(shown if page else "No name matches")
        self.previous.disabled, self.next.disabled = not self.start, self.start + PAGE >= total
        show_if(self.titles, page)
        show_if(self.pager, len(self.found.entries) > PAGE)

    def _pick(self, at: int) -> None:
        if at < len(self.page):
            self.on_pick(self.page[at].location.path)

    def _move(self, folder: str | Path) -> None:
        self.browse(folder)
        if self.on_move:
            self.on_move()

    def _go_up(self) -> None:
        self._move(self.folder.resolve().parent if self.folder.name in ("", "..") else self.folder.parent)

    def _descend(self, change: dict[str, Path | None]) -> None:
        if change["new"]:
            self._move(change["new"])

    def _typed(self, change: dict[str, str]) -> None:
        """A path that leads to no model leaves the list and the choice as they are."""
        self.mistake.value = ""
        if change["new"] == visible(str(self.folder)):
            return
        path = typed_path(change["new"]) or os.curdir
        with errors_shown_in(self.mistake, self.spelling):
            if os.path.isdir(local(path)):
                self._move(path)
                return
            if self.takes_programs and is_program(local(path)):
                self.browse(Path(local(path)).parent)
                self.on_pick(local(path))
                return
            model = locate(path).models[0]
            if not model.exists:
                self.mistake.value = to_html(Result(api.check(path).findings), self.spelling)
            elif not self.wanted(model):
                raise UsageError(f"{path} is not a {self.noun}")
            else:
                self._move(model.folder)
                self.on_pick(model.path)
