"""The controls: a list of models with tabs about the chosen one, and a box for an error text."""

import os
from dataclasses import replace
from pathlib import Path

import ipywidgets as widgets

from tfdebugkit import api
from tfdebugkit.formats.locate import locate
from tfdebugkit.notebook.controls import WIDE, button, errors_shown_in, hint, show_if
from tfdebugkit.notebook.model_list import ModelList
from tfdebugkit.notebook.workbench.panels import (
    ComparePanel,
    FindingsPanel,
    GraphPanel,
    Panel,
    ShapesPanel,
    VariablesPanel,
    rule_pages,
)
from tfdebugkit.notebook.workbench.repair import RepairPanel
from tfdebugkit.notebook.workbench.selection import Selection
from tfdebugkit.render.html import fragment, to_html
from tfdebugkit.report import Result

SAMPLES = "These are samples. For your own models, paste a folder's path below and press Enter."


class ErrorBox(widgets.VBox):
    def __init__(self, text: str) -> None:
        self.text = widgets.Textarea(text, rows=8, layout={"width": "auto"})
        self.text.placeholder = "Paste the error here. The whole traceback or log is best."
        self.answer = widgets.HTML()
        go = button("Explain", self.explain, "search", "primary")
        super().__init__([self.text, widgets.HBox([go]), self.answer])
        if text:
            self.explain()

    def explain(self) -> None:
        self.answer.value = hint("Reading…" if self.text.value.strip() else "Paste an error first.")
        if self.text.value.strip():
            with errors_shown_in(self.answer):
                found = api.explain(self.text.value)
                # Plain cards: in a widget, an explanation's own links would lead away from the page.
                cards = Result(found.findings, found.skipped) if found.findings else found
                self.answer.value = to_html(cards) + rule_pages(found)


class WorkbenchTabs(widgets.Tab):
    def __init__(
        self, first: Selection, samples: Path | None, error_text: str = "", repair_to: str = ""
    ) -> None:
        self.selection: Selection | None = None
        folder = first.path if os.path.isdir(first.path) else locate(first.path).models[0].folder
        folder = folder if os.path.isdir(folder) else os.curdir
        self.models = ModelList(
            str(samples or folder), lambda each: True, "model", lambda path: self.choose(Selection(path))
        )
        self.repair = RepairPanel(repair_to, self.open_copy)
        self.panels: dict[str, Panel] = {
            "Findings": FindingsPanel(self.choose, lambda: self.turn_to("Repair")),
            "Repair": self.repair,
            "Variables": VariablesPanel(),
            "Graph": GraphPanel(),
            "Shapes": ShapesPanel(),
            "Compare": ComparePanel(lambda: self.models.found.entries),
        }
        self.heading = widgets.HTML(layout=WIDE)
        self.tabs = widgets.Tab(list(self.panels.values()), titles=list(self.panels))
        self.tabs.observe(lambda _: self._fill(), "selected_index")
        show_if(self.tabs, False)
        self.error_box = ErrorBox(error_text)
        self.advice = widgets.HTML(hint(SAMPLES) if samples else "")
        self.check_all = button("Check them all in one report", self._check_all, "list")
        self.models.on_move = self._moved
        above_tabs = widgets.HBox([self.heading, self.check_all], layout={"align_items": "center"})
        page = widgets.VBox([self.advice, self.models, above_tabs, self.tabs])
        super().__init__([page, self.error_box], titles=["Check a model", "Explain an error"])
        self.selected_index = 1 if error_text and samples else 0
        exact = first.model.location.path if first.model and not first.checkpoint else first.path
        if first.model or first.checkpoint or not os.path.isdir(first.path):
            self.choose(first if exact == first.path else replace(first, path=exact))

    def __repr__(self) -> str:
        return "The workbench. Run this notebook to use it."

    def choose(self, selection: Selection) -> None:
        self.selection = selection
        self.models.mark(selection.path)
        self.heading.value = fragment("parts", "heading", selection.path)
        show_if(self.tabs, True)
        show_if(self.check_all, len(self.models.found.entries) > 1 and not selection.as_tree)
        self.turn_to("Findings")
        if "report" in vars(selection) and not (
            selection.checkpoint or selection.inputs or selection.as_tree
        ):
            self.models.mark(selection.path, selection.report.findings)

    def open_copy(self, path: str) -> None:
        self.models.browse(locate(path).models[0].folder)
        self.choose(Selection(path))

    def turn_to(self, title: str) -> None:
        self.tabs.selected_index = list(self.panels).index(title)
        self._fill()

    def _moved(self) -> None:
        """A folder with one model needs no further click."""
        entries = self.models.found.entries
        self.selection, self.advice.value, self.heading.value = None, "", ""
        self.models.mark("")
        show_if(self.tabs, False)
        show_if(self.check_all, entries)
        if len(entries) == 1:
            self.choose(Selection(entries[0].location.path))

    def _check_all(self) -> None:
        self.choose(Selection(str(self.models.folder), as_tree=True))

    def _fill(self) -> None:
        if self.selection:
            self.tabs.children[self.tabs.selected_index].turn_to(self.selection)
