"""Trying a model on the user's own files: the answer, and the tab that asks for it."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import ipywidgets as widgets
import numpy as np

from tfdebugkit.advice import advise
from tfdebugkit.engine.run.files import Feed, Untold, parse_size, read_labels
from tfdebugkit.engine.run.preparation import Preparation, Told
from tfdebugkit.engine.run.runner import Arrays, pack
from tfdebugkit.engine.run.trial import Trial
from tfdebugkit.formats.locate import locate_one
from tfdebugkit.formatting import count, some
from tfdebugkit.notebook.controls import (
    button,
    errors_shown_in,
    hint,
    labelled,
    line,
    message,
    typed_path,
)
from tfdebugkit.notebook.workbench.panels import Panel, PanelHost, loading_code, picture
from tfdebugkit.notebook.workbench.repair import PredictionChooser
from tfdebugkit.notebook.workbench.selection import Selection
from tfdebugkit.notebook.workbench.settings import OptionControls, keywords
from tfdebugkit.notebook.workbench.spellings import LABELS
from tfdebugkit.notebook.workbench.upload import FileBox
from tfdebugkit.render.html import fragment
from tfdebugkit.render.plots.canvas import png
from tfdebugkit.render.plots.outputs import draw_outputs
from tfdebugkit.report import UsageError
from tfdebugkit.rows import TensorRow

SCALINGS = [
    ("As the model or its code says", ""),
    ("From 0 to 1", "0..1"),
    ("From -1 to 1, as for MobileNet and Inception", "-1..1"),
    ("From 0 to 255", "0..255"),
    ("From 1 to 0, for dark ink where it learnt light", "1..0"),
    ("Less ImageNet's mean, in BGR, as for VGG and ResNet50", "caffe"),
    ("By ImageNet's mean and spread, as for DenseNet", "torch"),
]
ADVICE = "Give an image or an .npy file. You are asked for what the model and its code do not tell."
MOST_VALUES = 24


@dataclass
class Answer:
    feeds: list[Feed]
    outputs: Arrays
    labels: list[str]
    doubts: list[str]
    miscounted: list[str]  # these outputs are no answer, and are not shown

    def picture(self) -> bytes | None:
        examples = self.feeds[0].count if self.feeds else 1
        # The first row is drawn, which is an answer only if there is a row for each example.
        outputs = {
            name: x
            for name, x in self.outputs.items()
            if name not in self.miscounted and (x.ndim < 2 or len(x) in (1, examples))
        }
        pictures = [feed.picture for feed in self.feeds if feed.picture is not None]
        figure = draw_outputs(pictures, outputs, self.labels)
        return png(figure) if figure else None

    def html(self) -> str:
        rows = [
            (TensorRow(name, "string" if x.dtype.kind == "S" else x.dtype.name, x.shape), _in_words(x))
            for name, x in self.outputs.items()
            if name not in self.miscounted
        ]
        return fragment("widgets", "answer", [feed.how for feed in self.feeds], rows, self.doubts)


def _in_words(array: Any) -> str:
    return np.array2string(array, precision=4, threshold=MOST_VALUES, suppress_small=True, separator=", ")[
        :800
    ]


def runnable(selection: Selection) -> Selection:
    """A release that is only recorded runs nothing, so the installed one takes its place."""
    return selection.having(target=None) if "target" in selection.keywords else selection


def given_preparation(image_size: str, pixels: str) -> Preparation:
    size = Told(parse_size(image_size), "") if image_size.strip() else None
    return Preparation(size, Told(pixels, "") if pixels else None)


def trial_of(selection: Selection, outputs: list[str], trust: bool) -> Trial:
    """As for `fix`, a model with errors is not run. Followed shapes and programs are not its faults."""
    selection = runnable(selection)
    errors = [
        f.rule
        for f in selection.report.findings
        if f.severity == "error" and f.family not in ("shape", "code")
    ]
    if errors or selection.model is None:
        why = f"has errors ({some(dict.fromkeys(errors))})" if errors else "is not one model"
        raise UsageError(advise("{} {}. To get a copy to try, run {tfdebugkit fix}", selection.path, why))
    return Trial(selection.model, replace(selection.options, inputs={}, outputs=tuple(outputs)), trust)


def answer(
    selection: Selection, trial: Trial, files: list[tuple[str, bytes]], given: Preparation, labels: str
) -> Answer:
    """`files` has a name and the content for each input."""
    names = read_labels(labels) if labels else []
    feeds = trial.feeds(files, given, locate_one(selection.original or selection.path))
    warnings = dict.fromkeys(
        each.rule
        for each in selection.report.findings
        if each.severity == "warning" and each.family != "code"
    )
    advice = f"The model has warnings ({some(warnings)})"
    try:
        outputs = trial.run(feeds)
    except UsageError as error:
        raise UsageError(
            advise("{}\n{}: try a repaired copy.", error, advice) if warnings else str(error)
        ) from None
    doubts = [advise("{}, so its answer may be wrong.", advice)] if warnings else []
    if target := selection.keywords.get("target"):
        doubts.append(f"It ran on the TensorFlow that is installed, and not on {target}.")
    miscounted = trial.miscounted(feeds, outputs)
    for name in miscounted:
        went_in, rows = count(feeds[0].count, "example"), count(len(outputs[name]), "row")
        doubts.append(
            f"{went_in} went in, and {name} came out with {rows}, so it is not shown as an answer. "
            "Most often the input has another size than in training."
        )
    if feeds and feeds[0].array.ndim > 1 and feeds[0].count > 1:
        doubts.append("The file holds several examples. A picture shows the answer for the first.")
    if names and all(value.shape[-1:] != (len(names),) for value in outputs.values()):
        doubts.append(f"No output has {len(names):,} values, so the names in {labels} were not used.")
    if broken := [name for name, x in outputs.items() if x.dtype.kind == "f" and not np.isfinite(x).all()]:
        doubts.append(f"There are NaN or infinite values in {some(broken)}.")
    return Answer(feeds, outputs, names, doubts, miscounted)


class TryPanel(Panel):
    def __init__(self, host: PanelHost) -> None:
        super().__init__(host)
        self.filled_for = ""
        self.settings = OptionControls(["outputs", "trust"], lambda: self.act(self._ask))
        self.prediction = PredictionChooser(self.settings["outputs"])
        self.scaling = labelled(widgets.Dropdown(options=SCALINGS), LABELS["pixels"])
        self.size = labelled(
            widgets.Text(placeholder="as the model or its code says, or 224x224"), LABELS["image_size"]
        )
        self.labels = labelled(widgets.Text(placeholder="a text file with one on each line"), "Class names")
        self.more = self.settings.folded("More options for the trial", ["outputs", "trust"])
        self.go = line(button("Run the model", lambda: self.act(self._run), "play", "primary"))
        self.saved = widgets.HTML()
        self.save = line(button("Save the outputs", self._save, "download"), self.saved)
        self.boxes: list[FileBox] = []

    def fill(self) -> None:
        if self.filled_for != self.selection.path:
            self.settings.put({})
            self.size.value = self.scaling.value = ""
            self.prediction.offer(self.selection)
            self.filled_for = self.selection.path
        self._ask()

    def _ask(self) -> None:
        chooser = [self.prediction] if len(self.prediction.options) > 2 else []
        more = [self.more] if self.selection.model and runnable(self.selection).report.ok else []
        self.children = [*chooser, self.view, *more]
        given = keywords(self.settings.settings)
        self.trial = trial_of(self.selection, given.get("outputs", []), "trust" in given)
        if [box.row for box in self.boxes] != self.trial.inputs:
            self.boxes = list(map(FileBox, self.trial.inputs))
        self.form = [
            widgets.HTML(hint(ADVICE)),
            *self.boxes,
            self.size,
            self.scaling,
            self.labels,
            *chooser,
            self.go,
        ]
        self.last = [*loading_code(self.selection, self.spelling), self.more]
        self.children, self.view.value = [*self.form, self.view, *self.last], ""

    def _run(self) -> None:
        self.host.keep_current()
        if self.go not in self.children:  # The files have changed, and the model has errors now.
            self._ask()
        self.children = [*self.form, self.view, *self.last]
        files, given = (
            [box.read() for box in self.boxes],
            given_preparation(self.size.value, self.scaling.value),
        )
        try:
            self.answer = answer(self.selection, self.trial, files, given, typed_path(self.labels.value))
        except Untold as question:
            self.view.value = fragment(
                "parts", "message", "note", self.spelling.text(question.args[0]), "question"
            )
            return
        drawn = self.answer.picture()
        self.view.value, self.saved.value = self.answer.html(), ""
        self.children = [*self.form, *([picture(drawn)] if drawn else []), self.view, self.save, *self.last]

    def _save(self) -> None:
        with errors_shown_in(self.saved):
            path = Path(self.selection.free_name("outputs", ".npz"))
            path.write_bytes(pack(self.answer.outputs))
            self.saved.value = message("ok", f"Saved as {path}, beside this notebook.")
