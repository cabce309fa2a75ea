"""The lessons' widgets: one control, a sentence and a picture."""

from collections.abc import Callable
from html import escape
from typing import Any

import ipywidgets as widgets
import numpy as np
from matplotlib.figure import Figure

from tfdebugkit.engine.inspect.flow import shape_flow
from tfdebugkit.formatting import count
from tfdebugkit.lessons.plots.gates import HOURS, draw_gates
from tfdebugkit.lessons.plots.kernels import RUNS, UNTOLD, draw_kernels, kernel_row
from tfdebugkit.notebook.controls import FULL_LABEL, Live, errors_shown_in, show_if
from tfdebugkit.options import Options
from tfdebugkit.render.plots.canvas import png
from tfdebugkit.render.plots.flow import draw_flow
from tfdebugkit.rows import FlowStep
from tfdebugkit.targets.snapshot import snapshot

BATCH = 6


class Explorer(Live):
    def __init__(self, control: widgets.ValueWidget, answer: Callable[[Any], tuple[str, Figure]]) -> None:
        self.control, self._answer = control, answer
        self.sentence = widgets.HTML()
        self.picture = widgets.Image(format="png", layout={"width": "100%", "max_width": "900px"})
        super().__init__([control, self.sentence, self.picture])
        # Outside any handler, so that an error fails the cell.
        self._show()
        control.observe(self._changed, "value")

    def __repr__(self) -> str:
        return f'Run this cell in Jupyter to get the "{self.control.description}" control.'

    def _changed(self, _: object) -> None:
        self.picture.value = b""
        with errors_shown_in(self.sentence):
            self._show()
        show_if(self.picture, self.picture.value)

    def _show(self) -> None:
        sentence, figure = self._answer(self.control.value)
        self.sentence.value, self.picture.value = f"<b>{escape(sentence)}</b>", png(figure)


def image_flow(graph: object, size: int) -> list[FlowStep]:
    """The shapes that six square, grey images take from input_node on."""
    return shape_flow(graph, Options(inputs={"input_node": (BATCH, size, size, 1)}))


def flow_sentence(steps: list[FlowStep], size: int) -> str:
    images = f"{BATCH} images of {size}×{size}"
    if failed := next((step for step in steps if step.error), None):
        return f"{images} fail at {failed.node}"
    rows = (steps[-1].shape or [0])[0] or 0
    return f"{images} {'give' if rows == BATCH else 'become'} {count(rows, 'row')}"


def size_slider(graph: object, size: int) -> Explorer:
    def answer(chosen: int) -> tuple[str, Figure]:
        steps = image_flow(graph, chosen)
        return flow_sentence(steps, chosen), draw_flow(steps)

    limits = {"min": min(8, size), "max": max(48, size), "step": 4}
    slider = widgets.IntSlider(size, description="Image size", continuous_update=False, **limits)
    return Explorer(slider, answer)


def gate_slider(x: np.ndarray, old: np.ndarray, new: np.ndarray, gate: float) -> Explorer:
    def answer(chosen: float) -> tuple[str, Figure]:
        then, now = (float(np.interp(chosen, x, curve)) ** HOURS for curve in (old, new))
        sentence = f"After {HOURS} hours, the memory is at {then:.0%} in Keras 2, and {now:.0%} in Keras 3"
        return sentence, draw_gates(x, old, new, chosen)

    limits = {"min": -4, "max": 4, "step": 0.1, "readout_format": ".1f"}
    return Explorer(widgets.FloatSlider(gate, description="Gate", continuous_update=False, **limits), answer)


def kernel_sentence(op: str) -> str:
    row = kernel_row(op, "CPU")
    running = [dtype for dtype, state in row.items() if state == RUNS]
    if UNTOLD in row.values():
        return (
            f"{op} has one CPU kernel for whatever it is given, so only running it tells which types it takes"
        )
    if running == ["any"]:
        return f"{op} has a CPU kernel, and no type to choose"
    return (
        f"{op} has CPU kernels for {', '.join(running)}"
        if running
        else f"{op} has no CPU kernel for these types"
    )


def op_chooser(op: str) -> Explorer:
    names = sorted(name for name in snapshot().ops if not name.startswith("_"))
    box = widgets.Combobox(op, options=names, description="Op", continuous_update=False, style=FULL_LABEL)
    return Explorer(box, lambda chosen: (kernel_sentence(chosen.strip()), draw_kernels(chosen.strip())))
