"""What the notebook's cells call."""

import json
from functools import cached_property
from pathlib import Path
from typing import Any

from IPython.core.getipython import get_ipython
from IPython.display import HTML, Image, Markdown, display

from tfdebugkit import api
from tfdebugkit.engine.fix.staging import refuse_bad_destination
from tfdebugkit.engine.reading import locate_with_checkpoint
from tfdebugkit.files.progress import no_progress_bars
from tfdebugkit.formatting import count, some
from tfdebugkit.notebook.controls import hint, message
from tfdebugkit.notebook.workbench import samples
from tfdebugkit.notebook.workbench.parameters import FAILING, BadParameter, read_parameters
from tfdebugkit.notebook.workbench.selection import Selection
from tfdebugkit.notebook.workbench.tabs import WorkbenchTabs
from tfdebugkit.options import Options
from tfdebugkit.render.html import fragment
from tfdebugkit.report import Explanation, FixReport, Result, UsageError

ON_A_SAMPLE = "This is the report on a sample. Run the notebook to choose a model of your own."


class CheckFailed(Exception):
    def _render_traceback_(self) -> list[str]:
        return [f"The check failed: {self}"]


class Workbench:
    """Takes the parameters of 05_your_model by name, and raises UsageError if one is wrong."""

    def __init__(self, **parameters: object) -> None:
        shell = get_ipython()
        self._attended = _is_attended(shell)
        cells = shell.user_ns.get("In", ()) if shell and not self._attended else ()
        self._given = given = read_parameters(parameters, cells)
        opens_on_samples = not given.model and (self._attended or not given.error_text)
        self._samples = samples.place_samples() if opens_on_samples else None
        path = str(self._samples / samples.FIRST) if self._samples else given.model
        self._selection = Selection(path, given.checkpoint or None, given.shapes)
        self._repair_to = "" if self._attended else given.repair_to  # A person presses the button instead.
        if given.checkpoint or self._repair_to:
            self._refuse_unfit_model()

    def show(self) -> None:
        """Controls in JupyterLab. Under papermill, a report with no widget in it."""
        if self._attended:
            display(
                WorkbenchTabs(self._selection, self._samples, self._given.error_text, self._given.repair_to)
            )
            return
        try:
            with no_progress_bars():
                self._write_up()
        except UsageError as error:
            raise BadParameter(error) from None

    def finish(self) -> None:
        """Write the JSON report to `report_path`, then raise if `fail_on` says so."""
        given = self._given
        if given.report_path:
            path = Path(given.report_path)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(json.dumps(self._as_json(), indent=1) + "\n", encoding="utf-8")
            _show(hint(f"The JSON report is in {path}"))
        if severities := FAILING[given.fail_on]:
            judged = self._repair or self._main_result
            if rules := [finding.rule for finding in judged.findings if finding.severity in severities]:
                causes = some(dict.fromkeys(rules))
                found = count(len(rules), "finding")
                raise CheckFailed(f"{found} ({causes}), and fail_on is {given.fail_on}")
            _show(hint(f"✔ Passed: nothing was found that fails a run with fail_on={given.fail_on}"))

    @cached_property
    def _explanation(self) -> Explanation | None:
        return api.explain(self._given.error_text) if self._given.error_text else None

    @cached_property
    def _repair(self) -> FixReport | None:
        return self._selection.fix(self._repair_to) if self._repair_to else None

    @property
    def _main_result(self) -> Result:
        return self._explanation if self._explanation and not self._given.model else self._selection.report

    def _as_json(self) -> dict[str, Any]:
        parts = {"explanation": self._explanation, "repair": self._repair}
        return self._main_result.to_dict() | {
            key: part.to_dict() if part else None for key, part in parts.items()
        }

    def _refuse_unfit_model(self) -> None:
        """Both a repair and other weights need a single model."""
        try:
            location = locate_with_checkpoint(
                self._given.model, Options(checkpoint=self._selection.checkpoint)
            )
            if self._repair_to:
                refuse_bad_destination(Path(self._repair_to), location)
        except UsageError as error:
            raise BadParameter(error) from None

    def _write_up(self) -> None:
        selection = self._selection
        if self._samples:
            _show(message("note", ON_A_SAMPLE))
        if self._explanation:
            pasted = HTML(fragment("widgets", "pasted", self._given.error_text))
            _section("The error", pasted, self._explanation)
        if not selection.path:
            return
        _section("What the check found", selection.report)
        if self._repair:
            _section("The repair", self._repair)
        if selection.model and len(selection.report.models) > 1:
            _show(message("note", f"The rest is about {selection.model.location.path}"))
        if selection.graph:
            _section("The graph", Image(selection.graph_picture(), alt="The graph, grouped by scope"))
            if selection.inputs:
                _section("The shapes", self._flow())
        if selection.model and (selection.graph or selection.model.weights):
            _section("What is inside", _contents(selection))

    def _flow(self) -> object:
        try:
            return Image(self._selection.flow_picture(), alt="The shapes, step by step")
        except UsageError as error:
            return HTML(message("error", str(error)))


def _contents(selection: Selection) -> object:
    """Its findings have been shown already."""
    contents = api.inspect(selection.path)
    contents.findings, contents.skipped = [], []
    return contents


def _is_attended(shell: Any) -> bool:
    """JupyterLab lets a cell ask for input. papermill, nbval and nbconvert do not."""
    kernel = getattr(shell, "kernel", None)
    return bool(kernel and kernel.get_parent().get("content", {}).get("allow_stdin"))


def _show(html: str) -> None:
    display(HTML(html))


def _section(title: str, *parts: object) -> None:
    display(Markdown(f"## {title}"), *parts)
