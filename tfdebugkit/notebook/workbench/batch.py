"""What the workbench does unattended: all that its parameters ask for, as a written report."""

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from IPython.display import HTML, Image, Markdown, display

from tfdebugkit import api
from tfdebugkit.engine.fix.run import project_to_fix
from tfdebugkit.engine.fix.staging import refuse_bad_destination, refuse_existing
from tfdebugkit.engine.project.running import command_words
from tfdebugkit.engine.reading import locate_with_checkpoint
from tfdebugkit.engine.run.files import Untold, read_file, read_labels
from tfdebugkit.engine.run.trial import Trial
from tfdebugkit.formats.locate import locate, locate_one
from tfdebugkit.formatting import count, some
from tfdebugkit.notebook.controls import error_message, message
from tfdebugkit.notebook.workbench.findings import overview
from tfdebugkit.notebook.workbench.parameters import Parameters
from tfdebugkit.notebook.workbench.selection import Selection
from tfdebugkit.notebook.workbench.spellings import IN_A_BATCH
from tfdebugkit.notebook.workbench.trying import Answer, answer, given_preparation, runnable, trial_of
from tfdebugkit.options import Request, from_keywords
from tfdebugkit.render.html import fragment, to_html
from tfdebugkit.render.text import to_text
from tfdebugkit.report import (
    Checkup,
    Diff,
    Explanation,
    Finding,
    FixReport,
    Pinned,
    Report,
    Result,
    UsageError,
)

ON_A_SAMPLE = "This is the report on a sample. Run the notebook to choose a model of your own."
Part = TypeVar("Part")


class Batch:
    """A wrong parameter is refused at once. One that shows later goes to `refusals`, and stops nothing."""

    def __init__(self, given: Parameters, selection: Selection, writes: bool) -> None:
        self.given, self.selection, self.repair_to = given, selection, given.repair_to if writes else ""
        self.refusals: list[str] = []
        request = from_keywords(Request, given.for_fix)
        is_fixed = (self.repair_to or given.diff) and os.path.exists(given.model)
        self.project = project_to_fix(given.model, selection.options, request) if is_fixed else None
        if self.project and self.repair_to:
            refuse_existing(Path(self.repair_to))
        if self.project and given.run:
            command_words(given.run, self.project)
        if is_fixed and not self.project and (given.run or given.diff):
            raise UsageError("run and diff are for programs, and this is a job on one model")
        # Each of these needs a single model.
        if given.checkpoint or given.compare_with or given.try_on or (self.repair_to and not self.project):
            location = locate_with_checkpoint(given.model, selection.options)
            if self.repair_to:
                refuse_bad_destination(Path(self.repair_to), location)
        if given.try_on and writes:
            self._refuse_unfit_files()

    def _refuse_unfit_files(self) -> None:
        """By the original's inputs, unless an export is to have others."""
        given, original = self.given, runnable(self.selection)
        if given.labels:
            read_labels(given.labels)
        if original.model is None or original.model.damage or (given.to and (given.inputs or given.outputs)):
            return
        try:
            trial = Trial(
                original.model, replace(original.options, inputs={}, outputs=tuple(given.outputs.split()))
            )
        except UsageError:  # The copy may yet be fit to try.
            return
        with suppress(Untold):
            trial.feeds(
                self._files_for(trial),
                given_preparation(given.image_size, given.pixels),
                original.model.location,
            )

    def _attempt(self, work: Callable[[], Part]) -> Part | None:
        try:
            return work()
        except UsageError as error:
            self.refusals.append(IN_A_BATCH.text(error.args[0]))
            return None

    @cached_property
    def checkup(self) -> Checkup | None:
        return api.doctor(self.selection.options.python) if self.given.doctor else None

    @cached_property
    def pinned(self) -> Pinned | None:
        return self._attempt(lambda: api.pin(self.given.model)) if self.given.pin else None

    @cached_property
    def explanation(self) -> Explanation | None:
        return api.explain(self.given.error_text) if self.given.error_text else None

    @cached_property
    def repair(self) -> FixReport | None:
        if not (self.repair_to or self.given.diff):
            return None
        return self._attempt(lambda: self.selection.fix(self.repair_to or None, **self.given.for_fix))

    @cached_property
    def comparison(self) -> Diff | None:
        earlier = self.given.compare_with
        return self._attempt(lambda: self.selection.compared_with(earlier)) if earlier else None

    @cached_property
    def others(self) -> Report | None:
        """A repair, or other weights, concern one model of a folder. These are the rest."""
        if self.project or not (self.repair_to or self.given.checkpoint):
            return None
        taken = os.path.normpath(locate_one(self.given.model).path)
        rest = [each.path for each in locate(self.given.model).models if os.path.normpath(each.path) != taken]
        return api.check(*rest, **self.selection.lasting) if rest else None

    @property
    def main_result(self) -> Result:
        return self.explanation if self.explanation and not self.given.model else self.selection.report

    @property
    def findings_for_gate(self) -> list[Finding]:
        repair = None if self.given.diff else self.repair  # A patch repairs nothing yet.
        parts = [repair or self.main_result, self.others, self.comparison, self.checkup]
        return [finding for part in parts if part for finding in part.findings]

    def as_json(self) -> dict[str, Any]:
        parts = {
            "explanation": self.explanation,
            "repair": self.repair,
            "others": self.others,
            "comparison": self.comparison,
            "installation": self.checkup,
            "pinned": self.pinned,
        }
        return self.main_result.to_dict() | {key: part and part.to_dict() for key, part in parts.items()}

    def write_up(self, on_a_sample: bool) -> None:
        selection = self.selection
        if on_a_sample:
            display(HTML(message("note", ON_A_SAMPLE)))
        if self.explanation:
            pasted = HTML(fragment("widgets", "pasted", self.given.error_text))
            _section("The error", pasted, self.explanation)
        if selection.as_tree:
            _section("The project", HTML(overview(selection, self.checkup, IN_A_BATCH)))
        if self.checkup:
            _section("The installation", self.checkup)
        if not selection.path:
            return
        _section("What the check found", selection.named_report)
        if self.repair:
            _section("The repair", self.repair)
        if self.others:
            _section("The other models in the folder", self.others)
        if self.comparison:
            _section("The comparison", self.comparison)
        if self.pinned:
            _section("The versions on which it runs unchanged", self.pinned)
        if self.given.try_on:
            self._attempt(self._write_up_trial)
        if selection.model and selection.model.has_content:
            self._attempt(self._write_up_contents)
        if self.refusals:
            _section("What could not be done", *(HTML(message("error", each)) for each in self.refusals))

    def _write_up_contents(self) -> None:
        selection = self.selection
        if selection.model and len(selection.report.models) > 1:
            display(HTML(message("note", f"The rest is about {selection.model.location.path}")))
        if drawn := selection.graph_picture():
            _section("The graph", Image(drawn, alt="The graph, grouped by scope or layer"))
        if selection.graph and any(shape is not None for shape in selection.inputs.values()):
            try:
                _section("The shapes", Image(selection.flow_picture(), alt="The shapes, step by step"))
            except UsageError as error:
                _section("The shapes", HTML(error_message(error, IN_A_BATCH)))
        _section("What is inside", selection.inspect(self.given.find or None))

    def _write_up_trial(self) -> None:
        """A model with errors is not run, which is for `fail_on` to judge."""
        tried = self.selection
        if self.repair and self.repair.out and self.repair.model:
            tried = Selection(self.repair.model, tried.lasting, original=tried.path)
        if any(e.severity == "error" and e.family != "code" for e in runnable(tried).report.findings):
            _section("The trial", HTML(message("warning", f"{tried.path} has errors, and was not run.")))
            return
        try:
            found = self._answer(tried)
        except Untold as question:
            _section("The trial", HTML(message("warning", IN_A_BATCH.text(question.args[0]))))
            return
        drawn = found.picture()
        picture = [Image(drawn, alt="The model's answer")] if drawn else []
        _section("The trial", HTML(fragment("parts", "heading", tried.path)), *picture, HTML(found.html()))

    def _answer(self, tried: Selection) -> Answer:
        given = self.given
        is_exported = tried is not self.selection and given.to
        trial = trial_of(tried, [] if is_exported else given.outputs.split(), given.trust)
        preparation = given_preparation(given.image_size, given.pixels)
        return answer(tried, trial, self._files_for(trial), preparation, given.labels)

    def _files_for(self, trial: Trial) -> list[tuple[str, bytes]]:
        given = self.given
        if len(given.files) != len(trial.inputs):
            inputs = f"{count(len(trial.inputs), 'input')} ({some(row.name for row in trial.inputs)})"
            raise UsageError(f"try_on needs a file for each of the model's {inputs}, with ; between them")
        return [(path, read_file(path)) for path in given.files]


def _section(title: str, *parts: object) -> None:
    display(Markdown(f"## {title}"))
    for part in parts:
        if isinstance(part, Result):
            views = {"text/html": to_html(part, IN_A_BATCH), "text/plain": to_text(part, spelling=IN_A_BATCH)}
            display(views, raw=True)
        else:
            display(part)
