"""A picture of a graph: its scopes, and the nodes around the marked ones."""

from collections.abc import Iterable, Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch, FancyBboxPatch
from matplotlib.path import Path

from tfdebugkit.formatting import count
from tfdebugkit.graph.view import Graph
from tfdebugkit.render.plots import canvas
from tfdebugkit.render.plots.canvas import write
from tfdebugkit.render.plots.functions import scope_to_draw, served_functions
from tfdebugkit.render.plots.layers import Layout, lay_out
from tfdebugkit.render.plots.scopes import (
    MOST_CENTRES,
    Diagram,
    DiagramBox,
    neighbourhood,
    of_layers,
    overview,
)
from tfdebugkit.rows import LayerRow

# In points.
ROW, BOX_HEIGHT, WIDEST_BOX, HEADER, CAPTION = 44, 27, 190, 42, 18
PANEL, LONE_PANEL = 380, 560
MOST_IN_ROW = 4


def draw_graph(
    graph: Graph,
    marked: Iterable[str] = (),
    title: str = "",
    ax: Axes | None = None,
    function: str | None = None,
) -> Figure:
    """A new figure has the marked nodes' neighbourhood beside the scopes; a given `ax` gets the scopes alone.

    Nodes inside a function are marked as "node@function". `function` names what to draw; "", the top level.
    """
    marked = list(dict.fromkeys(marked))
    scope, marks = scope_to_draw(graph, marked, function)
    signature = next((key for key, each in served_functions(graph).items() if each.name == scope.name), None)
    title = title or (f"The signature {signature}, by scope" if signature else "The graph, by scope")
    nodes = graph.functions[scope.name].nodes if scope.name else scope.nodes
    about = f"{count(len(nodes), 'node')}" + (f" in the function {scope.name}" if scope.name else "")
    about += f", {len(set(marks)):,} marked ✖" if marks else ""
    about += f" and {len(marked) - len(marks):,} elsewhere" if 0 < len(marks) < len(marked) else ""
    scopes = overview(scope, marks)
    about += "; arrows that skip ahead are left out" if scopes.thinned else ""
    panels = [(scopes, title, about)]
    if marks and ax is None:
        around = "the marked nodes" if len(marks) > 1 else "the marked node"
        around = f"the first {MOST_CENTRES} marked nodes" if len(marks) > MOST_CENTRES else around
        panels.append((neighbourhood(scope, marks), f"Around {around}", "each box is one node, with its op"))
    layouts = [lay_out(diagram, MOST_IN_ROW) for diagram, _, _ in panels]
    height = HEADER + CAPTION + ROW * max(layout.rows for layout in layouts)
    axes = [ax] if ax else canvas.sheet([PANEL, PANEL] if marks else [LONE_PANEL], height)
    for panel, layout, (diagram, heading, subheading) in zip(axes, layouts, panels, strict=True):
        _draw(panel, diagram, layout, heading, subheading)
    if len(axes) > 1:
        axes[1].axvline(0.5, 0.02, 0.98, color=canvas.LINE, linewidth=0.5)
    return canvas.figure_of(axes[0])


def draw_layers(layers: Sequence[LayerRow], marked: Sequence[str], about: str) -> Figure:
    diagram = of_layers(layers, marked)
    layout = lay_out(diagram, MOST_IN_ROW)
    [ax] = canvas.sheet([LONE_PANEL], HEADER + CAPTION + ROW * layout.rows)
    if any(box.marked for box in diagram.boxes):
        about += "; ✖ marks what a finding names"
    _draw(ax, diagram, layout, "The layers, with the shape that each gives", about)
    return canvas.figure_of(ax)


def _draw(ax: Axes, diagram: Diagram, layout: Layout, heading: str, subheading: str) -> None:
    width, height = canvas.blank(ax)
    write(ax, width / 2, 13, heading, int(width / 7), ha="center", fontsize=11, weight="bold")
    write(ax, width / 2, 28, subheading, int(width / 5), ha="center", fontsize=8.5, color=canvas.FAINT)
    pitch = min(ROW * 1.3, (height - HEADER - CAPTION) / layout.rows)
    column = min(WIDEST_BOX, (width - 12) / layout.width)
    half = min(BOX_HEIGHT, pitch * 0.72) / 2

    def centre(box: int, row: int) -> tuple[float, float]:
        gap = CAPTION if row >= layout.loose_from else 0
        return width / 2 + column * layout.x[box, row], HEADER + gap + pitch * (row + 0.5)

    for (source, target), route in layout.routes.items():
        points = [centre(*stop) for stop in route]
        marked = bool(diagram.boxes[target].marked)
        _arrow(ax, points if route[0][0] == source else points[::-1], half, marked)
    for place, box in enumerate(diagram.boxes):
        row = layout.row[place]
        alone = sum(at == row for _, at in layout.x) == 1
        room = min(WIDEST_BOX, width - 12, column * 1.7) if alone else column
        _box(ax, box, *centre(place, row), room - 7, half, loose=row >= layout.loose_from > 0)
    if 0 < layout.loose_from < layout.rows:
        caption = "training, saving and other parts off the forward path"
        top = HEADER + pitch * layout.loose_from + CAPTION / 2 + 3
        write(ax, width / 2, top, caption, ha="center", fontsize=8, color=canvas.FAINT, style="italic")


def _arrow(ax: Axes, centres: list[tuple[float, float]], half: float, marked: bool) -> None:
    edge = half if centres[-1][1] > centres[0][1] else -half
    points, codes = [(centres[0][0], centres[0][1] + edge)], [Path.MOVETO]
    for x, y in centres[1:]:
        (from_x, from_y), to_y = points[-1], y - edge
        middle = (from_y + to_y) / 2
        points += [(from_x, middle), (x, from_y), (x, to_y - edge / 4), (x, to_y), (x, y + edge)]
        codes += [Path.CURVE4] * 3 + [Path.LINETO] * 2
    colour = canvas.RED if marked else canvas.LINE
    path = Path(points[:-1], codes[:-1])
    ax.add_patch(
        FancyArrowPatch(path=path, arrowstyle="-|>", mutation_scale=7, color=colour, linewidth=0.9, zorder=1)
    )


def _box(ax: Axes, box: DiagramBox, x: float, y: float, width: float, half: float, loose: bool) -> None:
    fill, edge = (canvas.PALE_GREY, canvas.LINE) if loose else (canvas.PALE_BLUE, canvas.BLUE)
    fill, edge, thick = (canvas.PALE_RED, canvas.RED, 2.0) if box.marked else (fill, edge, 0.8)
    corner, outline = (x - width / 2, y - half), "round,pad=0,rounding_size=4"
    ax.add_patch(FancyBboxPatch(corner, width, 2 * half, outline, fc=fill, ec=edge, lw=thick, zorder=2))
    label = f"✖ {box.label}" if box.marked else box.label
    letter = canvas.LETTER * (1.1 if box.marked else 1)
    size = max(7, min(9, half * 0.75, (width - 4) / letter / max(1, canvas.width_of(label))))
    most, weight = int((width - 4) / letter / size + 0.01), "bold" if box.marked else "normal"
    if half < 9:
        write(ax, x, y, label, most, ha="center", fontsize=size, weight=weight)
        return
    write(ax, x, y - half * 0.36, label, most, ha="center", fontsize=size, weight=weight)
    write(ax, x, y + half * 0.48, box.detail, int(width / 4.3), ha="center", fontsize=7, color=canvas.FAINT)
