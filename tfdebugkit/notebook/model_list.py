"""A folder browser that lists models a page at a time. Both pickers are made of it."""

import os
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import ipywidgets as widgets

from tfdebugkit.files.paths import local
from tfdebugkit.formats.locate import locate
from tfdebugkit.formats.location import Location
from tfdebugkit.formatting import count
from tfdebugkit.notebook.catalogue import Catalogue, Entry, catalogue
from tfdebugkit.notebook.controls import FULL_LABEL, WIDE, button, errors_shown_in, hint, message, show_if
from tfdebugkit.render.html import fragment
from tfdebugkit.render.summaries import visible
from tfdebugkit.report import Finding

PAGE = 8
CHECK_SECONDS = 3.0
NAME_COLUMN = {"width": "30%", "flex": "none", "display": "flex", "align_items": "center"}
LONGEST_NAME = 30


class ModelList(widgets.VBox):
    """`on_pick` is given the path of a model that was clicked, or a typed path that is no folder.

    `on_move` is called when the person has gone to another folder.
    """

    on_move: Callable[[], None] | None = None

    def __init__(
        self, folder: str, wanted: Callable[[Location], bool], noun: str, on_pick: Callable[[str], None]
    ) -> None:
        self.wanted, self.noun, self.on_pick = wanted, noun, on_pick
        self.folder, self.found, self.start, self.chosen = Path(), Catalogue(), 0, ""
        self.address = widgets.Text(
            description="Folder", continuous_update=False, layout=WIDE, style=FULL_LABEL
        )
        self.address.placeholder = "Type or paste a path, then press Enter"
        self.subfolders = widgets.Dropdown(layout={"width": "180px"}, tooltip="Open a subfolder")
        self.search = widgets.Text(placeholder="Filter by name", layout={"width": "180px"})
        self.notice, self.position = widgets.HTML(), widgets.HTML()
        self.names = [button("", partial(self._pick, at)) for at in range(PAGE)]
        self.details = [widgets.HTML(layout=WIDE) for _ in range(PAGE)]
        self.rows = [widgets.HBox(pair) for pair in zip(self.names, self.details, strict=True)]
        for name in self.names:
            name.layout = NAME_COLUMN
        self.previous = button("Previous", partial(self._turn, -PAGE), "chevron-left")
        self.next = button("Next", partial(self._turn, PAGE), "chevron-right")
        self.check_rest = button("Check the rest of this page", partial(self._turn, 0))
        invitation = widgets.HTML(f"<b>Click a {noun} to choose it</b>", layout=NAME_COLUMN)
        self.titles = widgets.HBox([invitation, widgets.HTML(fragment("widgets", "titles"), layout=WIDE)])
        self.pager = widgets.HBox([self.search, self.previous, self.next, self.position])
        up = button("Up", self._go_up, "arrow-up")
        refresh = button("Refresh", lambda: self.browse(self.folder), "refresh")
        top = widgets.HBox([self.address, up, self.subfolders, refresh])
        super().__init__([top, self.notice, self.titles, *self.rows, self.pager, self.check_rest])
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
        self.found, self.start = Catalogue(), 0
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
        self.search.value = ""
        self._turn(0)

    def mark(self, path: str, findings: list[Finding] | None = None) -> None:
        """Show a model as the chosen one, with the health that a full check gave it."""
        self.chosen = path and os.path.normpath(path)
        for entry in self.found.entries:
            if findings is not None and self._is_chosen(entry):
                entry.judge(findings)
        self._draw()

    def _is_chosen(self, entry: Entry) -> bool:
        return os.path.normpath(entry.location.path) == self.chosen

    def _turn(self, by: int) -> None:
        self.start = max(0, self.start + by) if self.start + by < len(self.matching) else self.start
        self._draw()
        deadline = time.monotonic() + CHECK_SECONDS
        with errors_shown_in(self.notice):
            for entry, details in zip(self.page, self.details, strict=False):
                if entry.health is None and time.monotonic() < deadline:
                    entry.check()
                    details.value = fragment("widgets", "row", entry)
        show_if(self.check_rest, any(entry.health is None for entry in self.page))

    def _draw(self) -> None:
        page, total = self.page, len(self.matching)
        for at, row in enumerate(self.rows):
            show_if(row, at < len(page))
        for entry, name, details in zip(page, self.names, self.details, strict=False):
            label = name.tooltip = visible(entry.name)
            name.description = label if len(label) <= LONGEST_NAME else f"…{label[1 - LONGEST_NAME :]}"
            name.icon, name.button_style = ("check", "primary") if self._is_chosen(entry) else ("", "")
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
        if change["new"] == visible(str(self.folder)):
            return
        # Windows Explorer copies a path in quotes.
        path = change["new"].strip().strip('"') or os.curdir
        with errors_shown_in(self.notice):
            if os.path.isdir(local(path)):
                self._move(path)
                return
            model = locate(path).models[0]
            self.browse(model.folder if model.exists else path)
            self.on_pick(model.path)
