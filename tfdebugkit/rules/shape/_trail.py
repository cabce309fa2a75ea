"""The evidence that the rules on shapes share."""

import math
from collections.abc import Sequence

from tfdebugkit.formatting import shape_text
from tfdebugkit.rows import FlowStep

MOST_STOPS = 6


def product(sizes: Sequence[int | None]) -> str:
    total = f"{math.prod(size or 0 for size in sizes):,}"
    return f"{' x '.join(map(str, sizes))} = {total}" if len(sizes) > 1 else total


def trail(steps: list[FlowStep], end: FlowStep) -> list[str]:
    """The nodes on the way to `end` at which the shape changes."""
    by_name = {step.node: step for step in steps}
    way: list[FlowStep] = []
    step, seen = end, {end.node}
    while source := next((name for name in step.sources if name in by_name and name not in seen), None):
        seen.add(source)
        step = by_name[source]
        if way and way[-1].shape == step.shape:
            way.pop()
        way.append(step)
    stops = [f"{step.node} {shape_text(step.shape)}" for step in reversed(way)]
    if len(stops) > MOST_STOPS:
        stops[1 : 1 - MOST_STOPS] = ["..."]
    return [f"on the way: {' -> '.join(stops)}"] if stops else []
