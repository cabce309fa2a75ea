"""What a curve model predicts after each of several restores."""

from collections.abc import Mapping

import numpy as np
from matplotlib.figure import Figure

from tfdebugkit.lessons.plots.diagram import GREEN, GREY, RED, headline, panels


def draw_fits(
    x: np.ndarray, y: np.ndarray, wanted: np.ndarray, predictions: Mapping[str, np.ndarray]
) -> Figure:
    """One panel for each prediction, judged against the `wanted` one."""
    figure, axes = panels(2.9, columns=len(predictions), sharey=True)
    for ax, (label, prediction) in zip(axes, predictions.items(), strict=True):
        right = np.array_equal(prediction, wanted)
        colour = GREEN if right else RED
        ax.plot(x, y, ".", color=GREY, markersize=4, label="data")
        ax.plot(x, prediction, color=colour, linewidth=2.2, label="model")
        headline(ax, "✓ your weights" if right else "✗ other weights", colour)
        ax.set_xlabel(label, parse_math=False)
        ax.set(xticks=[], yticks=[])
    axes[0].legend(frameon=False)
    figure.suptitle("None of these restores raised an error", x=0.005, ha="left", weight="bold")
    return figure
