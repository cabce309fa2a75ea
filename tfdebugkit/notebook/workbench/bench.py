"""What the notebook's cells call."""

import json
import os
from pathlib import Path

from IPython.core.getipython import get_ipython
from IPython.display import HTML, display

from tfdebugkit.files.progress import no_progress_bars
from tfdebugkit.files.writing import write_whole
from tfdebugkit.formatting import count, some
from tfdebugkit.notebook.controls import hint, is_attended, message
from tfdebugkit.notebook.workbench import samples
from tfdebugkit.notebook.workbench.batch import Batch
from tfdebugkit.notebook.workbench.parameters import (
    FAILING,
    BadParameter,
    read_parameters,
    refuse_to_replace,
    refusing_parameters,
)
from tfdebugkit.notebook.workbench.selection import Selection, programs_in
from tfdebugkit.notebook.workbench.tabs import WorkbenchTabs

_last_given: dict[str, object] = {}


def _restore_taken_over(parameters: dict[str, object]) -> list[str]:
    """The notebook's parameters are plain variables, and loading code assigns `model` and `outputs` too."""
    plain = str | int | float | os.PathLike | None
    names = [
        name for name, value in parameters.items() if name in _last_given and not isinstance(value, plain)
    ]
    parameters.update({name: _last_given[name] for name in names})
    return names


class CheckFailed(Exception):
    def _render_traceback_(self) -> list[str]:
        return [f"The check failed: {self}"]


class Workbench:
    """Takes the parameters of 05_your_model by name, and raises UsageError if one is wrong."""

    def __init__(self, **parameters: object) -> None:
        shell, self._attended = get_ipython(), is_attended()
        cells = shell.user_ns.get("In", ()) if shell and not self._attended else ()
        self._taken_over = _restore_taken_over(parameters) if self._attended else []
        self._given = given = read_parameters(parameters, cells)
        opens_on_samples = not given.model and (self._attended or not given.error_text)
        self._samples = samples.place_samples() if opens_on_samples else None
        path = str(self._samples / samples.FIRST) if self._samples else given.model
        _last_given.update(parameters)
        with refusing_parameters():
            is_project = bool(given.model and not given.is_about_one_model and programs_in(path))
            self._selection = Selection(path, given.for_check, as_tree=is_project)
            # A person presses the button instead of having a repair made.
            self._batch = Batch(given, self._selection, writes=not self._attended)

    def show(self) -> None:
        """Controls in Jupyter. Under papermill, a report with no widget in it."""
        if self._attended:
            if self._taken_over:
                names = some(self._taken_over)
                display(
                    HTML(message("note", f"Other code has assigned {names}. The earlier settings are used."))
                )
            display(WorkbenchTabs(self._selection, self._samples, self._given))
            return
        with refusing_parameters(), no_progress_bars():
            self._batch.write_up(on_a_sample=bool(self._samples))

    def finish(self) -> None:
        """Write the JSON report to `report_path`, then raise if `fail_on` says so."""
        given = self._given
        with refusing_parameters(), no_progress_bars():
            if given.report_path:
                path = Path(given.report_path)
                refuse_to_replace(path)
                write_whole(path, json.dumps(self._batch.as_json(), indent=1) + "\n")
                display(HTML(hint(f"The JSON report is in {path}")))
            findings = self._batch.findings_for_gate if FAILING[given.fail_on] else None
        if self._batch.refusals:
            raise BadParameter("\n".join(self._batch.refusals))
        if findings is None:
            return
        if rules := [finding.rule for finding in findings if finding.severity in FAILING[given.fail_on]]:
            found = f"{count(len(rules), 'finding')} ({some(dict.fromkeys(rules))})"
            raise CheckFailed(f"{found}, and fail_on is {given.fail_on}")
        display(HTML(hint(f"✔ Passed: nothing was found that fails a run with fail_on={given.fail_on}")))
