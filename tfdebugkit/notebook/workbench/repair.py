"""The Repair tab: the plan, a destination, progress, and how far the copy was verified."""

from collections.abc import Callable
from dataclasses import replace

import ipywidgets as widgets

from tfdebugkit.notebook.controls import FULL_LABEL, WIDE, button, hint, show_if
from tfdebugkit.notebook.workbench.panels import Panel
from tfdebugkit.render.html import fragment, to_html
from tfdebugkit.report import UsageError

ADVICE = "The folder must be new; a plain name puts it beside this notebook. The original is never changed."


class RepairPanel(Panel):
    def __init__(self, first_destination: str, open_copy: Callable[[str], None]) -> None:
        super().__init__()
        self.first_destination, self.copy = first_destination, ""
        self.destination = widgets.Text(description="Write the copy to", layout=WIDE, style=FULL_LABEL)
        self.unsafe = widgets.Checkbox(description="Also make unsafe repairs", indent=False)
        self.unsafe.observe(lambda _: self.act(self._plan), "value")
        self.start = button("Repair", lambda: self.act(self._repair), "wrench", "primary")
        self.look = button("Open the copy in the workbench", lambda: open_copy(self.copy), "folder-open")
        self.form = widgets.VBox([widgets.HBox([self.destination, self.start]), widgets.HTML(hint(ADVICE))])

    def fill(self) -> None:
        self.destination.value = self.first_destination or self.selection.free_name("fixed")
        self.first_destination = ""
        show_if(self.unsafe, any(f.fix and not f.fix.safe for f in self.selection.report.findings))
        if self.unsafe.value:
            self.unsafe.value = False  # Leave given for one model is not leave for the next.
        else:
            self._plan()

    def _plan(self) -> None:
        plan = self.selection.fix(self.selection.free_name("fixed"), dry_run=True, unsafe=self.unsafe.value)
        self.view.value = to_html(replace(plan, skipped=[]))
        if any(finding.fix and not finding.fix.safe for finding in plan.findings):
            show_if(self.unsafe, True)
        self.children = [self.view, self.unsafe, *([self.form] if plan.applied else [])]

    def _repair(self) -> None:
        destination = self.destination.value.strip().strip('"')
        stages: list[str] = []
        if not destination:
            raise UsageError("Name a new folder for the copy.")

        def on_step(stage: str) -> None:
            self.view.value = fragment("widgets", "busy", stages, stage)
            stages.append(stage)

        self.start.disabled = True
        try:
            result = self.selection.fix(destination, unsafe=self.unsafe.value, on_step=on_step)
        finally:
            self.start.disabled = False
        self.view.value = to_html(result)
        if result.out:
            self.copy = result.model or result.out
            self.children = [self.view, widgets.HBox([self.look])]
