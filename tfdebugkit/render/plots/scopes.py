"""Reduce a graph of any size to a few boxes: its scopes, or the nodes around some marked ones."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from tfdebugkit.formatting import count
from tfdebugkit.graph import roles
from tfdebugkit.graph.view import PLACEHOLDER_OPS, Graph, Scope, node_of

MOST_BOXES = 28
BOXES_WHEN_MERGED = 16
MOST_MARKED_APART = 6
MOST_GLUE = 12
MOST_ARROWS_PER_BOX = 1.3
MOST_CENTRES = 2
MOST_NEIGHBOURS = 4


@dataclass
class Box:
    label: str
    detail: str
    nodes: list[str]
    marked: int = 0


@dataclass
class Diagram:
    """An arrow joins two boxes by their places in the list, in which sources tend to come first."""

    boxes: list[Box] = field(default_factory=list)
    arrows: set[tuple[int, int]] = field(default_factory=set)
    thinned: bool = False


def scope_to_draw(graph: Graph, marked: Iterable[str]) -> tuple[Scope, list[str]]:
    """The top level or function of the first marked node, with the marks that lie in it."""
    found: dict[Scope, list[str]] = defaultdict(list)
    for name in marked:
        node, _, function = name.partition("@")
        scope = graph.functions.get(function) if function else graph.top
        if scope and node_of(node) in scope.by_name:
            found[scope].append(node_of(node))
    if found:
        return next(iter(found.items()))
    # TensorFlow 2 keeps the model itself in a function.
    if graph.has_objects:
        called = [graph.functions[name] for name in sorted(roles.called_functions(graph))]
        return max(called, key=lambda scope: len(scope.nodes), default=graph.top), []
    return graph.top, []


def overview(scope: Scope, marked: Sequence[str]) -> Diagram:
    marks, depth = set(marked), _depths(scope)
    forward = set(scope.by_name) if scope.name else roles.forward_nodes(scope.graph)
    forward = marks | {name for name in forward if not _is_saver(name)}
    groups = _groups(scope, forward)
    _fold_glue(scope, groups, forward, marks)

    def place(label: str) -> float:
        depths = sorted(depth[name] for name in groups[label] if name in forward)
        return depths[-1] if depths else float("inf")

    boxes = [_box(scope, label, groups[label], marks) for label in sorted(groups, key=place)]
    if len(boxes) > MOST_BOXES:
        boxes = _merged(boxes)
    diagram = _joined(scope, boxes, forward)
    if len(diagram.arrows) > MOST_ARROWS_PER_BOX * len(boxes):
        return Diagram(boxes, _without_shortcuts(diagram.arrows), thinned=True)
    return diagram


def neighbourhood(scope: Scope, marked: Sequence[str]) -> Diagram:
    """The first marked nodes, what feeds them and what they feed."""
    marks, depth, centres = set(marked), _depths(scope), list(dict.fromkeys(marked))[:MOST_CENTRES]
    near, rests = dict.fromkeys(centres), []
    for centre in centres:
        for links, noun in ((scope.sources, "input"), (scope.consumers, "consumer")):
            names = sorted(dict.fromkeys(links.get(centre, ())), key=roles.is_gradient)
            names = [name for name in names if name in scope.by_name]
            shown = names if len(names) <= MOST_NEIGHBOURS else names[: MOST_NEIGHBOURS - 1]
            near |= dict.fromkeys(shown)
            if len(centres) == 1:
                further = (far for name in shown for far in links.get(name, ())[:1])
                near |= dict.fromkeys(far for far in further if far in scope.by_name)
            if rest := names[len(shown) :]:
                rests.append(Box("…", count(len(rest), f"more {noun}"), rest))
    boxes = [_box(scope, name, [name], marks) for name in near]
    boxes = sorted(rests + boxes, key=lambda box: depth[box.nodes[0]])
    return _joined(scope, boxes, set(scope.by_name))


def _is_saver(name: str) -> bool:
    return name.partition("/")[0].rstrip("_0123456789") == "save"


def _depths(scope: Scope) -> dict[str, int]:
    """The longest way to each node. An edge that closes a loop does not count."""
    depth: dict[str, int] = {}
    entered = set()
    for start in scope.by_name:
        pending = [start]
        while pending:
            name = pending[-1]
            sources = [source for source in scope.sources[name] if source in scope.by_name]
            if name not in entered:
                entered.add(name)
                pending += [source for source in sources if source not in entered]
            else:
                depth.setdefault(pending.pop(), 1 + max((depth.get(s, 0) for s in sources), default=0))
    return depth


def _split(names: Iterable[str], level: int) -> dict[str, list[str]]:
    groups = defaultdict(list)
    for name in names:
        groups["/".join(name.split("/")[:level])].append(name)
    return groups


def _groups(scope: Scope, forward: set[str]) -> dict[str, list[str]]:
    """Top scopes. One that holds most of the model is opened."""
    groups = _split(scope.by_name, 1)
    while groups:
        sizes = {label: len(forward.intersection(names)) for label, names in groups.items()}
        label = max(sizes, key=sizes.__getitem__)
        parts = _split(groups[label], label.count("/") + 2)
        fits = len(groups) + len(parts) <= BOXES_WHEN_MERGED
        if list(parts) == [label] or sizes[label] < (0.6 if fits else 0.9) * len(forward):
            break
        if len(groups) > 4 and not fits:
            break
        del groups[label]
        groups |= parts
    return groups


def _fold_glue(scope: Scope, groups: dict[str, list[str]], forward: set[str], marks: set[str]) -> None:
    """A lone constant joins the box that reads it. In a crowd, so do the few ops between real scopes."""
    largest = max((len(forward.intersection(names)) for names in groups.values()), default=0)
    small = min(MOST_GLUE, largest // 10) if len(groups) > BOXES_WHEN_MERGED else 0
    owner = {name: label for label, names in groups.items() for name in names}
    for label, names in list(groups.items()):
        ops = {scope.by_name[name].op for name in names}
        is_glue = (len(names) <= small and ops.isdisjoint(PLACEHOLDER_OPS)) or ops == {"Const"}
        if is_glue and marks.isdisjoint(groups[label]):
            readers = (r for name in groups[label] for r in scope.consumers.get(name, ()) if r in forward)
            if home := next((owner[reader] for reader in readers if owner[reader] != label), None):
                owner |= dict.fromkeys(groups[label], home)
                groups[home] = groups[home] + groups.pop(label)


def _without_shortcuts(arrows: set[tuple[int, int]]) -> set[tuple[int, int]]:
    """Less the arrows that a longer way implies."""
    kept = set(arrows)
    for arrow in sorted(arrows, key=lambda arrow: (arrow[0] < arrow[1], arrow[0] - arrow[1], arrow)):
        others, reached = kept - {arrow}, {arrow[0]}
        while further := {target for source, target in others if source in reached} - reached:
            reached |= further
        if arrow[1] in reached:
            kept = others
    return kept


def _box(scope: Scope, label: str, names: list[str], marks: set[str]) -> Box:
    marked = len(marks.intersection(names))
    if len(names) == 1:
        return Box(names[0], scope.by_name[names[0]].op, names, marked)
    detail = count(len(names), "node")
    return Box(label, f"{marked:,} of {detail}" if marked else detail, names, marked)


def _merged(boxes: list[Box]) -> list[Box]:
    """Runs of neighbouring boxes become one. The first marked boxes stay apart."""
    apart = [place for place, box in enumerate(boxes) if box.marked][:MOST_MARKED_APART]
    length = -(-len(boxes) // (BOXES_WHEN_MERGED - len(apart)))
    starts = sorted({*range(0, len(boxes), length), *apart, *(place + 1 for place in apart), len(boxes)})
    merged = []
    for start, end in zip(starts, starts[1:], strict=False):
        run = boxes[start:end]
        nodes, marked = [name for box in run for name in box.nodes], sum(box.marked for box in run)
        detail = f"{marked:,} of " * bool(marked) + count(len(nodes), "node")
        label = f"{run[0].label} to {run[-1].label}"
        merged.append(run[0] if len(run) == 1 else Box(label, detail, nodes, marked))
    return merged


def _joined(scope: Scope, boxes: list[Box], among: set[str]) -> Diagram:
    place = {name: at for at, box in enumerate(boxes) for name in box.nodes if name in among}
    pairs = {(place[s], at) for name, at in place.items() for s in scope.sources[name] if s in place}
    return Diagram(boxes, {(source, target) for source, target in pairs if source != target})
