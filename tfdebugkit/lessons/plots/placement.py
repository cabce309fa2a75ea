"""A small graph: the nodes that a fetch needs, and the one that cannot be placed."""

from collections import Counter
from typing import Any

from matplotlib.figure import Figure

from tfdebugkit.lessons.plots import diagram
from tfdebugkit.lessons.plots.diagram import GREEN, GREY, RED


def draw_placement(graph_def: Any, fetch: str, failing: str) -> Figure:
    sources = diagram.sources_of(graph_def)
    needed = diagram.needed_by([fetch], sources)
    shown = needed | diagram.needed_by([failing], sources)
    columns = diagram.depths({name: sources[name] for name in shown})
    figure, [ax] = diagram.panels(2.7)
    boxes, filled = {}, Counter[int]()
    for node in sorted(graph_def.node, key=lambda node: node.name not in needed):
        if node.name in shown:
            column = columns[node.name]
            colour = RED if node.name == failing else GREEN if node.name in needed else GREY
            label = f"{node.name}\n({node.op})"
            boxes[node.name] = diagram.box(ax, (column, filled[column]), label, colour, node.name == failing)
            filled[column] += 1
    for name in shown:
        for source in sources[name]:
            diagram.arrow(ax, boxes[source], boxes[name])
    remarks = {
        fetch: (f"✓ all that {fetch} needs\ncould run", GREEN),
        failing: ("✗ never asked for,\nbut has no kernel", RED),
    }
    for name, (remark, colour) in remarks.items():
        x, y = boxes[name].get_position()
        ax.text(x + 0.3, y, remark, color=colour, va="center", size=10.5)
    ax.set(xlim=(-0.55, max(columns.values()) + 1.05), ylim=(max(filled.values()) - 0.5, -0.5))
    ax.axis("off")
    diagram.headline(ax, "A session finds a device for every node before it looks at what you fetch")
    return figure
