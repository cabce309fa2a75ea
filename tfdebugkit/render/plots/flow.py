"""A picture of shapes on their way through a graph, with a tile for each row of the batch."""

import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from tfdebugkit.formatting import count, shape_text
from tfdebugkit.render.plots import canvas
from tfdebugkit.render.plots.canvas import write
from tfdebugkit.rows import FlowStep

MOST_STEPS = 20
MOST_TILES = 64
# In points.
WIDTH, LINE, HEADER = 680, 19, 48
LONGEST_NAME, LONGEST_IN_COLUMN = 30, 70
CALLS = re.compile(r"^((Stateful)?PartitionedCall(_\d+)?(/|$))+")


@dataclass(frozen=True)
class Line:
    """A step, or words about the step above, or words for the steps that were left out."""

    step: FlowStep | None = None
    words: str = ""
    alarm: Literal["fails", "changes"] | None = None


def draw_flow(steps: Sequence[FlowStep], ax: Axes | None = None) -> Figure:
    steps = without_calls(steps)
    lines = lines_of(steps)
    longest = max((canvas.width_of(canvas.drawable(e.step.node)) for e in lines if e.step), default=0)
    # Long names widen their column, and the sheet with it.
    extra = 0 if ax else max(0, (min(longest, LONGEST_IN_COLUMN) + 1) * 9 * canvas.LETTER - 0.28 * WIDTH)
    ax = ax or canvas.sheet([WIDTH + extra], HEADER + LINE * len(lines) + 8)[0]
    width, height = canvas.blank(ax)
    width -= extra
    pitch = min(LINE * 1.3, (height - HEADER - 4) / max(1, len(lines)))
    write(ax, 8, 14, headline(steps), int(width / 7), fontsize=11, weight="bold")
    for share, title in ((0, "node"), (0.3, "op"), (0.44, "shape"), (0.63, "rows (the first dimension)")):
        write(
            ax,
            8 + share * width + (extra if share else 0),
            HEADER - 10,
            title,
            fontsize=8.5,
            color=canvas.FAINT,
        )
    ax.axhline(HEADER - 2, 0.01, 0.99, color=canvas.LINE, linewidth=0.6)
    sizes = [rows for line in lines if line.step and (rows := _rows(line.step))]
    for at, line in enumerate(lines):
        y = HEADER + pitch * (at + 0.5)
        _draw_line(ax, line, y, width, extra, pitch)
        if line.step and (rows := _rows(line.step)):
            _draw_rows(ax, rows, sizes[0], max(sizes), y, width, extra, pitch)
    return canvas.figure_of(ax)


def without_calls(steps: Sequence[FlowStep]) -> list[FlowStep]:
    """Less the nodes that only hand on a function's result, and the calls that every name begins with."""
    own = [each for each in steps if not (CALLS.match(each.node) and each.op.startswith("Identity"))]
    names = [CALLS.sub("", each.node) or each.node for each in own]
    if len(set(names)) < len(names):
        return own
    return [replace(each, node=name) for each, name in zip(own, names, strict=True)]


def headline(steps: Sequence[FlowStep]) -> str:
    parts = []
    for step in _changes(steps):
        name = canvas.shortened(step.node, LONGEST_NAME)
        parts.append(f"{count(_rows_in(step) or 0, 'row')} became {_rows(step):,} at {name}")
    if failed := next((step for step in steps if step.error), None):
        parts.append(f"the shapes stop fitting at {canvas.shortened(failed.node, LONGEST_NAME)}")
    text = ", and ".join(parts) or f"{count(len(steps), 'step')} could be followed, and none fails"
    return text[0].upper() + text[1:]


def lines_of(steps: Sequence[FlowStep]) -> list[Line]:
    """A long flow keeps its ends, the steps around trouble, and then steps that change the shape."""
    changed = {step.node for step in _changes(steps)}
    trouble = [at for at, step in enumerate(steps) if step.error or step.node in changed][:3]
    wanted = [*trouble, 0, len(steps) - 1, *(at + near for near in (-1, 1, -2) for at in trouble)]
    wanted += [at for at, step in enumerate(steps) if step.shape not in step.input_shapes]
    wanted += range(len(steps)) if len(steps) <= MOST_STEPS else ()
    kept = sorted([at for at in dict.fromkeys(wanted) if 0 <= at < len(steps)][:MOST_STEPS])
    lines = []
    for before, at in zip([-1, *kept], kept, strict=False):
        if at - before > 1:
            lines.append(Line(words=f"⋮  {count(at - before - 1, 'more step')}"))
        step = steps[at]
        if step.error:
            given = " and ".join(map(shape_text, step.input_shapes))
            words = [f"✖ fails on {given}", *textwrap.wrap(step.error, 110, max_lines=3, placeholder=" …")]
            lines += [Line(step, alarm="fails"), *(Line(words=each, alarm="fails") for each in words)]
        elif step.node in changed:
            arithmetic = f"▲ {shape_text(step.input_shapes[0])} became {shape_text(step.shape)}"
            arithmetic += f": {count(_rows_in(step) or 0, 'row')} went in, and {_rows(step):,} came out"
            lines += [Line(step, alarm="changes"), Line(words=arithmetic, alarm="changes")]
        else:
            lines.append(Line(step))
    return lines


def _rows(step: FlowStep) -> int | None:
    return step.shape[0] if step.shape else None


def _rows_in(step: FlowStep) -> int | None:
    return step.input_shapes[0][0] if step.input_shapes and step.input_shapes[0] else None


def _changes(steps: Sequence[FlowStep]) -> list[FlowStep]:
    return [step for step in steps if step.changes_batch]


def _draw_line(ax: Axes, line: Line, y: float, width: float, extra: float, pitch: float) -> None:
    colour, band = (
        (canvas.RED, canvas.PALE_RED) if line.alarm == "fails" else (canvas.ORANGE, canvas.PALE_ORANGE)
    )
    size, weight = min(9, pitch * 0.62), "bold" if line.alarm else "normal"
    letters = width / size / canvas.LETTER
    if line.alarm:
        ax.add_patch(Rectangle((2, y - pitch / 2), width + extra - 4, pitch, fc=band, lw=0))
        ax.add_patch(Rectangle((2, y - pitch / 2), 3, pitch, fc=colour, lw=0))
    if line.step is None:
        write(
            ax, 20, y, line.words, int(letters), fontsize=size, color=colour if line.alarm else canvas.FAINT
        )
        return
    step = line.step
    write(
        ax, 8, y, step.node, int((0.28 * width + extra) / size / canvas.LETTER), fontsize=size, weight=weight
    )
    write(ax, 8 + extra + 0.3 * width, y, step.op, int(letters * 0.14), fontsize=size, color=canvas.FAINT)
    shape = "none" if step.error else shape_text(step.shape)
    write(ax, 8 + extra + 0.44 * width, y, shape, int(letters * 0.2), fontsize=size, weight=weight)


def _draw_rows(
    ax: Axes, rows: int, batch: int, most: int, y: float, width: float, extra: float, pitch: float
) -> None:
    left, tile = 8 + extra + 0.63 * width, min(12, 0.29 * width / most)
    colour = canvas.BLUE if rows == batch else canvas.ORANGE
    tiles = [(left + at * tile, tile * 0.8) for at in range(rows)] if most <= MOST_TILES else []
    ax.broken_barh(tiles or [(left, max(1, rows * tile))], (y - pitch * 0.28, pitch * 0.56), fc=colour, lw=0)
    write(
        ax, left + rows * tile + 4, y, f"{rows:,}", fontsize=min(9, pitch * 0.62), color=colour, weight="bold"
    )
