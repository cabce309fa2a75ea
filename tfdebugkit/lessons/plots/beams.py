"""A beam search as a lattice, read straight along a row and read back through the parents."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from tfdebugkit.lessons.plots.diagram import GREEN, GREY, INK, RED, headline, panels, tint


def draw_beams(
    step_ids: np.ndarray, parent_ids: np.ndarray, tokens: str, title: str, end: str = "$"
) -> Figure:
    """The ids are [time, beam], for one input. Slot 0 of the last step holds the winner."""
    steps = len(step_ids)
    trail = [0]
    for step in range(steps - 1, 0, -1):
        trail.insert(0, int(parent_ids[step, trail[0]]))
    letters = np.array(list(tokens))[step_ids]
    right, straight = ("".join(letters[range(steps), way]).partition(end)[0] for way in (trail, [0] * steps))

    figure, [upper, lower] = panels(5.3, rows=2, sharex=True)
    figure.suptitle(title, size=13, parse_math=False)
    _draw(upper, letters, parent_ids, trail, GREEN)
    headline(upper, f"✓ GatherTree follows the winner back through its parents:  {right}", GREEN)
    colour, mark = (GREEN, "✓") if straight == right else (RED, "✗")
    _draw(lower, letters, parent_ids, [0] * steps, colour)
    headline(lower, f"{mark} Identity reads along the top row, whoever led at the time:  {straight}", colour)
    lower.set_xlabel("decoding step (a line joins each token to its parent)")
    return figure


def _draw(ax: Axes, letters: np.ndarray, parents: np.ndarray, way: list[int], colour: str) -> None:
    steps, width = letters.shape
    for step, slot in np.ndindex(steps, width):
        if step:
            ax.plot([step - 1, step], [parents[step, slot], slot], color=tint(GREY, 0.6), linewidth=1.1)
        chosen = way[step] == slot
        fill, edge, ink = (colour, colour, "white") if chosen else ("white", GREY, INK)
        ax.scatter(step, slot, s=420, facecolor=fill, edgecolor=edge, zorder=3)
        ax.text(
            step,
            slot,
            str(letters[step, slot]),
            ha="center",
            va="center",
            size=12,
            color=ink,
            parse_math=False,
        )
    for step in range(1, steps):
        real = parents[step, way[step]] == way[step - 1]
        ax.plot([step - 1, step], way[step - 1 : step + 1], "-" if real else ":", color=colour, linewidth=3.5)
        if not real:
            ax.text(step - 0.5, way[step] - 0.45, "not its parent", ha="center", color=colour, size=9)
    ax.set_yticks(range(width), ["best so far", *(f"beam {slot + 1}" for slot in range(1, width))])
    ax.set(xticks=range(steps), ylim=(width - 0.4, -0.8))
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
