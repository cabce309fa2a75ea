"""A falling loss, beside how far each weight moved."""

from collections.abc import Mapping, Sequence

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from tfdebugkit.lessons.plots.diagram import BLUE, GREEN, RED, headline, panels


def draw_moved(losses: Sequence[float], moved: Mapping[str, float]) -> Figure:
    figure, [left, right] = panels(3.1, columns=2, width_ratios=[2, 3])
    left.plot(losses, color=BLUE, linewidth=2.2)
    left.set(xlabel="training step", ylabel="loss", ylim=(0, None))
    left.xaxis.set_major_locator(MaxNLocator(integer=True))
    headline(left, f"The loss goes from {losses[0]:.2f} to {losses[-1]:.2f}")

    stuck = [name for name, distance in moved.items() if distance == 0]
    bars = right.barh(list(moved), list(moved.values()), color=GREEN)
    labels = right.bar_label(
        bars, [f"{far:.0%}" if far else "✗ did not move" for far in moved.values()], padding=4
    )
    for label, distance in zip(labels, moved.values(), strict=True):
        label.set_color(GREEN if distance else RED)
    right.invert_yaxis()
    right.margins(x=0.12)
    right.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    right.set_xlabel("distance moved, relative to the weight's own size")
    if stuck:
        headline(right, f"but {len(stuck)} of {len(moved)} weights never move", RED)
    else:
        headline(right, f"and all {len(moved)} weights move", GREEN)
    return figure
