"""The tabs that look at the chosen model. Each does its work when it is first opened."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import ipywidgets as widgets

from tfdebugkit import api
from tfdebugkit.graph import roles
from tfdebugkit.graph.view import VARIABLE_OPS
from tfdebugkit.notebook.catalogue import Entry
from tfdebugkit.notebook.controls import FULL_LABEL, WIDE, button, errors_shown_in, hint, message, show_if
from tfdebugkit.notebook.workbench.selection import Selection
from tfdebugkit.options import parse_shape
from tfdebugkit.render.html import fragment, to_html, to_page
from tfdebugkit.render.summaries import visible
from tfdebugkit.report import Result, Shape, UsageError
from tfdebugkit.rules import all_rules

NO_GRAPH = (
    "There is no graph here that can be read. A checkpoint has one only if its .meta file is beside it."
)
REPAIR_FIRST = (
    "This model has errors, at which the shapes may stop. If they do, follow them in a repaired copy."
)
TRIAL_BATCH = 6
MOST_INPUTS = 20


class Panel(widgets.VBox):
    """`view` holds the answer, or the reason why there is none."""

    selection: Selection
    _shown: Selection | None = None
    takes_trees = False

    def __init__(self) -> None:
        self.view = widgets.HTML()
        super().__init__([self.view])

    def turn_to(self, selection: Selection) -> None:
        if self._shown is not selection:
            self.selection = self._shown = selection
            self.children = [self.view]
            self.view.value = hint("Click one model in the list above.")
            if self.takes_trees or not selection.as_tree:
                self.act(self.fill)

    def act(self, work: Callable[[], None]) -> None:
        self.view.value = fragment("widgets", "busy", [], "Working…")
        with errors_shown_in(self.view):
            work()

    def fill(self) -> None:
        raise NotImplementedError


def picture(data: bytes) -> widgets.Image:
    return widgets.Image(value=data, layout={"max_width": "100%", "align_self": "flex-start"})


def rule_pages(result: Result) -> str:
    """What `tfdebugkit rule` would say, folded, for a person with no terminal."""
    names = dict.fromkeys(finding.rule for finding in result.findings)
    return fragment("widgets", "pages", [all_rules()[name] for name in names])


class FindingsPanel(Panel):
    takes_trees = True

    def __init__(self, choose: Callable[[Selection], None], go_to_repair: Callable[[], None]) -> None:
        super().__init__()
        self.repair = button("Repair a copy…", go_to_repair, "wrench", "primary")
        self.save = button("Save this report", self._save, "download")
        self.weights = widgets.Text(description="Try other weights", continuous_update=False)
        self.weights.layout, self.weights.style = WIDE | {"margin": "2px 2px 2px 24px"}, FULL_LABEL
        self.weights.placeholder = "A checkpoint's path, then Enter"
        self.weights.observe(self._other_weights, "value")
        self.saved, self.choose = widgets.HTML(), choose
        self.actions = widgets.HBox([self.repair, self.save, self.weights], layout={"margin": "8px 0 0 0"})

    def fill(self) -> None:
        selection = self.selection
        self.weights.value, self.saved.value = selection.checkpoint or "", ""
        show_if(self.repair, False)
        show_if(
            self.weights, selection.checkpoint or (selection.graph and selection.graph.ops & {*VARIABLE_OPS})
        )
        self.children = [self.view, self.actions, self.saved]
        report = selection.report
        # Here shapes have their own tab.
        skipped = [each for each in report.skipped if each.check != "shapes" or selection.inputs]
        self.view.value = to_html(replace(report, skipped=skipped)) + rule_pages(report)
        show_if(self.repair, not selection.as_tree and any(finding.fix for finding in report.findings))

    def _other_weights(self, _: object) -> None:
        checkpoint = self.weights.value.strip().strip('"') or None
        if checkpoint != self.selection.checkpoint:
            self.choose(replace(self.selection, checkpoint=checkpoint))

    def _save(self) -> None:
        with errors_shown_in(self.saved):
            path = Path(self.selection.free_name("report", ".html"))
            path.write_text(to_page(self.selection.report), encoding="utf-8")
            self.saved.value = message(
                "ok", f"Saved as {path}, beside this notebook: one page, for a ticket."
            )


class VariablesPanel(Panel):
    def __init__(self) -> None:
        super().__init__()
        self.search = widgets.Text(placeholder="Search the variables by name")
        self.search.observe(lambda _: self.fill(), "value")

    def fill(self) -> None:
        model = self.selection.model
        if not (model and model.weights and model.weights.variables):
            self.view.value = hint(
                "No variables could be read. A frozen graph holds its weights as constants."
            )
            return
        variables, words = model.weights.variables, self.search.value.strip()
        rows = [variable for name, variable in variables.items() if words.lower() in name.lower()]
        self.view.value = fragment("widgets", "variables", rows, len(variables), words)
        self.children = [self.search, self.view]


class GraphPanel(Panel):
    def fill(self) -> None:
        if self.selection.graph:
            self.children = [self.view, picture(self.selection.graph_picture())]
        self.view.value = "" if self.selection.graph else hint(NO_GRAPH)


class ShapesPanel(Panel):
    def fill(self) -> None:
        graph = self.selection.graph
        rows = roles.inputs(graph)[:MOST_INPUTS] if graph else []
        if not rows:
            self.view.value = hint("This graph has no inputs to follow." if graph else NO_GRAPH)
            return
        given = {name.removesuffix(":0"): shape for name, shape in self.selection.inputs.items()}
        self.fields, lines = {}, []
        for row in rows:
            name = row.name.removesuffix(":0")
            self.fields[name] = widgets.Text(
                _suggestion(given.get(name, row.shape)), placeholder="not followed"
            )
            lines.append(
                widgets.HBox([self.fields[name], widgets.HTML(fragment("widgets", "declared", row))])
            )
        advice = hint(
            "Give the shape of what you feed to each input, with the batch first and ? for any size."
        )
        self.follow = button("Follow the shapes", lambda: self.act(self._follow), "play", "primary")
        self.form = [widgets.HTML(advice), *lines, widgets.HBox([self.follow])]
        self.children = [*self.form, self.view]
        self.view.value = "" if self.selection.report.ok else hint(REPAIR_FIRST)

    def _follow(self) -> None:
        self.children = [*self.form, self.view]
        shapes = {
            name: parse_shape(field.value) for name, field in self.fields.items() if field.value.strip()
        }
        if not shapes:
            raise UsageError("Give the shape of at least one input, such as 6,28,28,1")
        trial = replace(self.selection, inputs=shapes)
        self.children = [*self.form, picture(trial.flow_picture()), self.view]
        findings = [finding for finding in trial.report.findings if finding.family == "shape"]
        gaps = [each for each in trial.report.skipped if each.check == "shapes"]
        self.view.value = to_html(Result(findings, gaps))


def _suggestion(shape: Shape) -> str:
    sizes = [TRIAL_BATCH if size is None and at == 0 else size for at, size in enumerate(shape or ())]
    return ", ".join("?" if size is None else str(size) for size in sizes)


class ComparePanel(Panel):
    def __init__(self, listed: Callable[[], list[Entry]]) -> None:
        super().__init__()
        self.listed = listed
        self.other = widgets.Dropdown(description="Compare with", layout=WIDE, style=FULL_LABEL)
        self.typed = widgets.Text(placeholder="or the path of any other model", layout=WIDE)
        self.compare = button("Compare", lambda: self.act(self._compare), "exchange", "primary")
        self.form = widgets.HBox([self.other, self.typed, self.compare])

    def fill(self) -> None:
        """It offers the save before this one first."""
        entries = self.listed()
        at = next((at for at, each in enumerate(entries) if each.location.path == self.selection.path), -1)
        others = entries[at + 1 :] + entries[: max(at, 0)][::-1]
        others.sort(key=lambda each: each.location.folder != Path(self.selection.path).parent)
        self.other.options = [(visible(each.name), each.location.path) for each in others]
        self.other.index, self.typed.value = 0 if others else None, ""
        self.children = [self.form, self.view]
        self.view.value = hint("See which variables and nodes were added, removed, reshaped or changed.")

    def _compare(self) -> None:
        other = self.typed.value.strip().strip('"') or self.other.value
        if not other:
            raise UsageError("Give the path of a second model.")
        self.view.value = to_html(api.diff(other, self.selection.path))
