"""A widget for choosing a checkpoint. It offers prefixes, which is what TensorFlow wants, and never files."""

import os
from collections.abc import Callable
from typing import Any

import ipywidgets as widgets
from traitlets import Unicode

from tfdebugkit.engine.check import check_model
from tfdebugkit.formats.locate import locate_one
from tfdebugkit.formats.model import read_model
from tfdebugkit.notebook.controls import errors_shown_in, hint
from tfdebugkit.notebook.model_list import ModelList
from tfdebugkit.options import Options
from tfdebugkit.render.html import fragment

NOT_HANDED_ON = "It was not handed to TensorFlow, which can crash on damaged files."


class CheckpointPicker(widgets.VBox):
    """Browse `folder`, and choose among its checkpoints by step, size, date and health.

    `value` is the chosen prefix, or None. `on_choose(prefix)` is called for each choice whose files are
    whole, the first `value` included, and the text that it returns is shown.
    """

    value = Unicode(None, allow_none=True)

    def __init__(
        self,
        folder: str | os.PathLike[str],
        value: str | os.PathLike[str] | None = None,
        on_choose: Callable[[str], str | None] | None = None,
    ) -> None:
        self._on_choose = on_choose
        self._list = ModelList(os.fspath(folder), lambda each: each.is_prefix, "checkpoint", self._picked)
        self._details = widgets.HTML()
        super().__init__([self._list, self._details])
        if value:
            # Outside any handler, so that an error in `on_choose` fails the cell.
            self.value = locate_one(value).path
            self._show(self.value)
        self.observe(self._changed, "value")

    def __repr__(self) -> str:
        return f"CheckpointPicker(value={self.value!r})"

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        """Where widgets do not run, as in an untrusted notebook, the HTML stands in."""
        still = fragment("widgets", "still_list", self._list.page) + self._details.value
        return {**super()._repr_mimebundle_(**options), "text/html": still}

    def _picked(self, prefix: str) -> None:
        self.value = prefix

    def _changed(self, _: object) -> None:
        self._details.value = hint("Reading…") if self.value else ""
        self._list.mark(self.value or "")
        if self.value:
            with errors_shown_in(self._details):
                self._show(self.value)

    def _show(self, path: str) -> None:
        model = read_model(locate_one(path))
        prefix, findings = model.location.path, check_model(model, Options()).findings
        self._list.mark(prefix, findings)
        said = None
        if self._on_choose and model.weights:
            said = NOT_HANDED_ON if model.damage else self._on_choose(prefix)
        variables = list(model.weights.variables.values()) if model.weights else []
        self._details.value = fragment("widgets", "chosen_checkpoint", prefix, findings, variables, said)
