"""The controls: a list of models, tabs about one of them or the whole project, and a box for an error."""

import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import ipywidgets as widgets

from tfdebugkit.formats.locate import locate
from tfdebugkit.notebook.catalogue import Entry
from tfdebugkit.notebook.controls import WIDE, Live, button, errors_shown_in, hint, line, show_if
from tfdebugkit.notebook.error_box import ErrorBox
from tfdebugkit.notebook.model_list import PAGE, ModelList
from tfdebugkit.notebook.workbench.findings import FindingsPanel
from tfdebugkit.notebook.workbench.panels import ComparePanel, ContentsPanel, Panel
from tfdebugkit.notebook.workbench.parameters import Parameters
from tfdebugkit.notebook.workbench.pictures import GraphPanel, ShapesPanel
from tfdebugkit.notebook.workbench.porting import PortPanel
from tfdebugkit.notebook.workbench.repair import RepairPanel
from tfdebugkit.notebook.workbench.selection import OF_THE_TARGET, Selection, programs_in
from tfdebugkit.notebook.workbench.settings import OF_CHECK, Keywords, OptionControls, keywords
from tfdebugkit.notebook.workbench.spellings import ON_THE_BENCH
from tfdebugkit.notebook.workbench.trying import TryPanel
from tfdebugkit.options import Options, from_keywords
from tfdebugkit.programs.files import is_program
from tfdebugkit.render.html import fragment
from tfdebugkit.report import UsageError
from tfdebugkit.targets.releases.catalogue import releases

SAMPLES = "These are samples. For your own project or models, paste a folder's path below and press Enter."
OPTIONS = [name for name in OF_CHECK if name != "inputs"]
# A larger folder is checked as a whole only on request.
MOST_PROGRAMS_UNASKED = 200
IN_SIGHT = ["target", "checkpoint"]
TARGETS = [
    ("The TensorFlow that is installed", ""),
    *((f"TensorFlow {each.name}", each.name) for each in reversed(releases())),
]


class BenchErrorBox(ErrorBox):
    spelling = ON_THE_BENCH


def _folder_of(selection: Selection) -> Path:
    if selection.as_tree or os.path.isdir(selection.path):
        return Path(selection.path) if os.path.isdir(selection.path) else Path(selection.path).parent
    return locate(selection.path).models[0].folder


class WorkbenchTabs(Live):
    """`selection` is the one state. A change makes a new one, and every view is drawn from that."""

    programs: int | None  # how many the folder has, or None if it is too large to search

    def __init__(self, first: Selection, samples: Path | None, given: Parameters | None = None) -> None:
        given = given or Parameters()
        self.selection: Selection | None = None
        self.settings = OptionControls(OPTIONS, self._settings_changed, target=TARGETS)
        self.settings.put(vars(given) | {"target": first.options.target_release})
        folder = _folder_of(first)
        folder = samples or (folder if os.path.isdir(folder) else Path())
        options = from_keywords(Options, first.lasting)
        self.models = ModelList(str(folder), lambda each: True, "model", self.choose, options, ON_THE_BENCH)
        self.models.on_move, self.models.on_refresh = self._moved, self._reread
        self.models.takes_programs = True
        self._count_programs()
        self.repair = RepairPanel(self, *(("", {}) if first.as_tree else (given.repair_to, vars(given))))
        self.port = PortPanel(self, *((given.repair_to, vars(given)) if first.as_tree else ("", {})))
        self.of_a_project: dict[str, Panel] = {"Findings": FindingsPanel(self), "Repair": self.port}
        self.of_a_model: dict[str, Panel] = {
            "Findings": FindingsPanel(self),
            "Repair": self.repair,
            "Try it": TryPanel(self),
            "Contents": ContentsPanel(self),
            "Graph": GraphPanel(self),
            "Shapes": ShapesPanel(self),
            "Compare": ComparePanel(self),
        }
        self.model_tabs, self.project_tabs = (
            widgets.Tab(list(panels.values()), titles=list(panels))
            for panels in (self.of_a_model, self.of_a_project)
        )
        for tabs in self.model_tabs, self.project_tabs:
            tabs.observe(lambda _: self._fill(), "selected_index")
        self.holder = widgets.VBox([self.model_tabs])
        self.heading, self.refusal = widgets.HTML(layout=WIDE), widgets.HTML()
        self.advice = widgets.HTML(hint(SAMPLES) if samples else "")
        self.check_all = button("Check the whole folder", self._check_all, "list")
        more = self.settings.folded("More options for the check", [n for n in OPTIONS if n not in IN_SIGHT])
        in_sight = line(*(self.settings[name] for name in IN_SIGHT))
        self.chosen = widgets.VBox([in_sight, self.refusal, self.holder, more])
        show_if(self.chosen, False)
        page = widgets.VBox([self.advice, self.models, line(self.heading, self.check_all), self.chosen])
        titles = ["Check a folder", "Explain an error"]
        self.pages = widgets.Tab([page, BenchErrorBox(given.error_text)], titles=titles)
        self.pages.selected_index = 1 if given.error_text and samples else 0
        super().__init__([self.pages])
        exact = first.model.location.path if first.model and not first.checkpoint else first.path
        if first.model or first.checkpoint or first.as_tree or not os.path.isdir(first.path):
            self.update(replace(first, path=exact))

    def __repr__(self) -> str:
        return "The workbench. Run this notebook to use it."

    @property
    def listed(self) -> list[Entry]:
        return self.models.found.entries

    @property
    def tabs(self) -> widgets.Tab:
        return self.holder.children[0]

    @property
    def panels(self) -> dict[str, Panel]:
        return self.of_a_project if self.tabs is self.project_tabs else self.of_a_model

    def choose(self, path: str, as_tree: bool = False) -> None:
        """What was said of the last model, such as who wrote it or a release to judge for, is forgotten."""
        kept = {name: self.settings[name].value for name in OF_THE_TARGET if name != "target"}
        self._begin(Selection(path, keywords(kept), as_tree or is_program(path)), kept)

    def _begin(self, selection: Selection, settings: Keywords) -> None:
        self.settings.put(settings)
        self.selection = None
        self.model_tabs.selected_index = self.project_tabs.selected_index = 0
        self.update(selection)

    def update(self, selection: Selection) -> None:
        self.selection, self.refusal.value = selection, ""
        self.holder.children = [self.project_tabs if selection.as_tree else self.model_tabs]
        self.models.mark(selection.path)
        self.heading.value = fragment("parts", "heading", selection.name)
        show_if(self.chosen, True)
        show_if(self.settings["checkpoint"], selection.takes_weights)
        show_if(
            self.check_all, self._is_project and not (selection.as_tree and os.path.isdir(selection.path))
        )
        show_if(self.models.notice, self.listed or self.models.found.gaps or not selection.as_tree)
        self._fill()
        with errors_shown_in(self.refusal, ON_THE_BENCH):
            self.models.judge_by(from_keywords(Options, selection.lasting))
            rows = selection.report.models
            rows = rows if selection.as_tree else [replace(row, path=selection.path) for row in rows[:1]]
            self.models.take(rows, for_now=selection.keywords != selection.lasting)
        if self.refusal.value == self.tabs.children[self.tabs.selected_index].view.value:
            self.refusal.value = ""

    def keep_current(self) -> None:
        if self.selection and self.selection.is_stale:
            self.models.refresh()

    def open_copy(self, copy: Selection, tab: str) -> None:
        self.models.browse(_folder_of(copy))
        self._count_programs()
        self.advice.value = ""
        self._begin(copy, {name: self.settings[name].value for name in OF_THE_TARGET})
        self.turn_to(tab)

    def turn_to(self, title: str) -> None:
        self.tabs.selected_index = list(self.panels).index(title)

    def _settings_changed(self) -> None:
        if self.selection:
            # Of a release and an interpreter, the one that was set last is the target.
            if self.settings["target"].value and self.settings["python"].value.strip():
                earlier = "target" if "target" in self.selection.keywords else "python"
                self.settings.put(self.settings.settings | {earlier: ""})
            self.update(self.selection.having(**dict.fromkeys(OPTIONS) | keywords(self.settings.settings)))

    def _count_programs(self) -> None:
        self.programs = None
        if not self.models.found.gaps:
            with suppress(UsageError):
                self.programs = len(programs_in(str(self.models.folder)))

    @property
    def _is_project(self) -> bool:
        return len(self.listed) > 1 or self.programs != 0

    def _reread(self) -> None:
        self._count_programs()
        if self.selection:
            self.update(replace(self.selection))

    def _moved(self) -> None:
        """A small project, or a folder with one model, needs no further click."""
        self.selection, self.advice.value, self.heading.value = None, "", ""
        self.models.mark("")
        show_if(self.chosen, False)
        self._count_programs()
        show_if(self.check_all, self._is_project)
        show_if(self.models.notice, True)
        if self.programs and self.programs <= MOST_PROGRAMS_UNASKED and len(self.listed) <= PAGE:
            self._check_all()
        elif len(self.listed) == 1:
            self.choose(self.listed[0].location.path)

    def _check_all(self) -> None:
        self.choose(str(self.models.folder), as_tree=True)

    def _fill(self) -> None:
        self.keep_current()
        if self.selection:
            self.tabs.children[self.tabs.selected_index].turn_to(self.selection)
