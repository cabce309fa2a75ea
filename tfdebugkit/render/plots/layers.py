"""Lay a small diagram out in rows, with arrows running down and around the boxes."""

from collections import defaultdict
from dataclasses import dataclass
from statistics import fmean

from tfdebugkit.render.plots.scopes import Diagram

# A box by its place, and the row of this stop: in later rows than its own, a lane for its arrows.
Stop = tuple[int, int]
LANE = 0.12


@dataclass
class Layout:
    """`x` is in widths of a box from the middle. Boxes with no arrow start at the row `loose_from`."""

    row: dict[int, int]
    x: dict[Stop, float]
    routes: dict[tuple[int, int], list[Stop]]
    loose_from: int

    @property
    def rows(self) -> int:
        return 1 + max(self.row.values(), default=0)

    @property
    def width(self) -> float:
        return 1 + 2 * max(map(abs, self.x.values()), default=0)


def lay_out(diagram: Diagram, most_in_row: int) -> Layout:
    row = _rows(diagram, most_in_row)
    routes = {}
    for arrow in sorted(diagram.arrows):
        upper, lower = sorted(arrow, key=row.__getitem__)
        routes[arrow] = [*((upper, at) for at in range(row[upper], row[lower])), (lower, row[lower])]
    x = _across(row, list(routes.values()))
    loose_from = 1 + max(row.values(), default=-1)
    loose = [box for box in range(len(diagram.boxes)) if box not in row]
    for start in range(0, len(loose), most_in_row):
        boxes = loose[start : start + most_in_row]
        for at, box in enumerate(boxes):
            row[box] = loose_from + start // most_in_row
            x[box, row[box]] = at - (len(boxes) - 1) / 2
    return Layout(row, x, routes, loose_from)


def _rows(diagram: Diagram, most_in_row: int) -> dict[int, int]:
    """Where scopes feed each other in a ring, the earliest goes on top."""
    pending = sorted({box for arrow in diagram.arrows for box in arrow})
    row: dict[int, int] = {}
    while pending:
        waiting = {target for source, target in diagram.arrows if source in pending}
        box = next((box for box in pending if box not in waiting), pending[0])
        pending.remove(box)
        joined = (other for arrow in diagram.arrows if box in arrow for other in arrow)
        at = 1 + max((row[other] for other in joined if other in row), default=-1)
        while list(row.values()).count(at) >= most_in_row:
            at += 1
        row[box] = at
    # A box that nothing feeds sinks to just above its first reader.
    for box in sorted(row.keys() - {target for _, target in diagram.arrows}):
        above = min(row[target] for source, target in diagram.arrows if source == box) - 1
        if above > row[box] and list(row.values()).count(above) < most_in_row:
            row[box] = above
    return row


def _across(row: dict[int, int], routes: list[list[Stop]]) -> dict[Stop, float]:
    """Sweep down and up, sorting each row by where its neighbours stand."""
    links: dict[Stop, set[Stop]] = defaultdict(set)
    for route in routes:
        for upper, lower in zip(route, route[1:], strict=False):
            links[upper].add(lower)
            links[lower].add(upper)
    rows = [[stop for stop in sorted(links) if stop[1] == at] for at in sorted({at for _, at in links})]
    x: dict[Stop, float] = {}

    def pull(stop: Stop, side: int) -> float:
        beside = [x[other] for other in links[stop] if other[1] == stop[1] + side and other in x]
        return fmean(beside) if beside else x.get(stop, 0)

    for side in (-1, 1, -1, 1, -1):
        for stops in rows[::-side]:
            stops.sort(key=lambda stop: pull(stop, side))
            widths = [1 if row[box] == at else LANE for box, at in stops]
            left = -sum(widths) / 2
            for stop, width in zip(stops, widths, strict=True):
                x[stop] = left + width / 2
                left += width
    return x
