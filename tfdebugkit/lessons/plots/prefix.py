"""A checkpoint's files, with the part of each name that TensorFlow wants."""

from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from tfdebugkit.lessons.plots.diagram import AMBER, BLUE, GREEN, GREY, INK, RED, headline, panels, tint

ROLES = {".index": "names, shapes, checksums", ".data": "the numbers", ".meta": "the graph"}


def draw_prefix(prefix: str, asked: str) -> Figure:
    """The files of `prefix` as they are on disk, under the path that was `asked` for."""
    folder, name = Path(prefix).parent, Path(prefix).name
    suffixes = sorted(file.name[len(name) :] for file in folder.iterdir() if file.name.startswith(name + "."))
    rows = [
        ("you asked for", [(asked, RED)], "the start of a name is not enough"),
        ("the prefix", [(prefix, GREEN)], "what restore() wants: no file has this name"),
        *(
            ("on disk", [(prefix, GREEN), (suffix, BLUE)], ROLES.get(suffix.partition("-")[0], ""))
            for suffix in reversed(suffixes)
        ),
        (
            "on disk",
            [(f"{folder.as_posix()}/checkpoint", AMBER)],
            "the state file: a text that names the prefix",
        ),
    ]
    figure, [ax] = panels(0.5 + 0.45 * len(rows))
    for row, (label, parts, remark) in enumerate(rows):
        ax.text(-1.5, row, label, ha="right", va="center", color=GREY)
        column = 0
        for text, colour in parts:
            _spell(ax, text, column, row, colour)
            column += len(text)
        ax.text(column + 1, row, remark, va="center", color=parts[-1][1], size=10)
    ax.set(xlim=(-11, len(prefix) + 38), ylim=(len(rows) - 0.5, -0.6))
    ax.axis("off")
    headline(ax, "A checkpoint is a prefix that several files share, and the step is part of it")
    return figure


def _spell(ax: Axes, text: str, column: int, row: int, colour: str) -> None:
    ax.add_patch(Rectangle((column - 0.5, row - 0.36), len(text), 0.72, color=tint(colour, 0.25), lw=0))
    for place, letter in enumerate(text, column):
        ax.text(place, row + 0.12, letter, ha="center", family="monospace", size=13, color=INK)
