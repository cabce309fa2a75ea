"""Two functions that share a name, and what the difference does to a memory."""

from collections.abc import Mapping

import numpy as np
from matplotlib.figure import Figure

from tfdebugkit.lessons.plots.diagram import BLUE, GREEN, GREY, INK, RED, headline, panels, tint

HOURS = 48


def draw_gates(x: np.ndarray, old: np.ndarray, new: np.ndarray, gate: float) -> Figure:
    """`old` and `new` are the two functions at `x`, and `gate` is an input of a forget gate."""
    figure, [left, right] = panels(3.4, columns=2)
    hours = np.arange(HOURS + 1)
    for curve, name, colour in (old, "Keras 2", GREEN), (new, "Keras 3", RED):
        kept = float(np.interp(gate, x, curve))
        left.plot(x, curve, color=colour, linewidth=2.2, label=f"{name}: {kept:.2f} at {gate:g}")
        left.plot(gate, kept, "o", color=colour)
        right.plot(hours, 100 * kept**hours, color=colour, linewidth=2.2)
        words, end = f"{name}: {kept**HOURS:.0%} is left", (HOURS, 100 * kept**HOURS)
        right.annotate(
            words, end, (0, 14), textcoords="offset points", ha="right", color=colour, weight="bold"
        )
    left.axvline(gate, color=GREY, linewidth=0.8, linestyle=":")
    left.set(xlabel="what goes into the forget gate", ylabel="share of the memory that is kept")
    left.legend(frameon=False, loc="upper left")
    right.set(xlabel="hours", ylabel="% of the memory", ylim=(-4, 120), xticks=range(0, HOURS + 1, 12))
    headline(left, "Both are called hard_sigmoid")
    headline(right, "The gate is applied again each hour")
    return figure


def draw_levels(flow: np.ndarray, recorded: np.ndarray, predictions: Mapping[str, np.ndarray]) -> Figure:
    """One tank through time: its flow, the levels that were recorded, and what each model says now."""
    figure, [top, bottom] = panels(3.9, rows=2, sharex=True, height_ratios=[4, 1])
    hours, recorded = np.arange(1, len(flow) + 1), recorded.ravel()
    top.plot(hours, recorded, color=tint(INK, 0.25), linewidth=7, label="as recorded, where it was trained")
    gaps = {}
    for label, levels in predictions.items():
        gaps[label] = float(np.abs(levels.ravel() - recorded).max())
        colour, mark = (GREEN, "✓") if gaps[label] < 1e-4 else (RED, "✗")
        top.plot(hours, levels.ravel(), color=colour, linewidth=2, label=f"{mark} {label}")
        top.fill_between(hours, levels.ravel(), recorded, color=tint(colour, 0.1))
    top.legend(frameon=False, loc="upper left")
    top.set_ylabel("level in the tank")
    bottom.bar(hours, flow.ravel(), 1, color=BLUE)
    bottom.axhline(0, color=GREY, linewidth=0.6)
    bottom.set(xlabel="hour", ylabel="flow", yticks=[])
    if (last := list(gaps.values())[-1]) < 1e-4:
        headline(top, "The repaired model gives the recorded level at every hour", GREEN)
    else:
        headline(top, f"It loads and starts well, then drifts: off by up to {last:.2f}", RED)
    return figure
