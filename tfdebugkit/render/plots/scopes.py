"""Reduce a graph of any size to a few boxes: its scopes, or the nodes around some marked ones."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from tfdebugkit.formatting import count, shape_text
from tfdebugkit.graph import roles
from tfdebugkit.graph.view import PLACEHOLDER_OPS, VARIABLE_OPS, Scope, closure
from tfdebugkit.rows import LayerRow

MOST_BOXES = 28
BOXES_WHEN_MERGED = 16
MOST_MARKED_APART = 6
MOST_GLUE = 12
MOST_ARROWS_PER_BOX = 1.3
MOST_CENTRES = 2
MOST_NEIGHBOURS = 4
MOST_ASIDE = 4
FEW_BOXES = 10
DATA_OP = re.compile("Placeholder|QueueDequeue|IteratorGetNext")
WEIGHTED_OP = re.compile(r"\w*Conv[23]|\w*MatMul|\w*Gather")


@dataclass
class DiagramBox:
    label: str
    detail: str
    nodes: list[str]
    marked: int = 0


@dataclass
class Diagram:
    """An arrow joins two boxes by their places in the list, in which sources tend to come first."""

    boxes: list[DiagramBox] = field(default_factory=list)
    arrows: set[tuple[int, int]] = field(default_factory=set)
    thinned: bool = False


def overview(scope: Scope, marked: Sequence[str]) -> Diagram:
    marks, depth = set(marked), _depths(scope)
    forward, data = _forward_path(scope)
    forward |= marks
    groups = _groups(scope, forward)
    lone = {label for label, names in groups.items() if data.intersection(names) == {label}}
    has_scopes = not any(WEIGHTED_OP.match(scope.by_name[name].op) for name in lone)
    _fold_glue(scope, groups, forward, marks, data, has_scopes)

    def place(label: str) -> float:
        return max((depth[name] for name in groups[label] if name in forward), default=float("inf"))

    boxes = [_box(scope, label, groups[label], marks) for label in sorted(groups, key=place)]
    on_path = [box for box in boxes if not forward.isdisjoint(box.nodes)]
    on_path = _as_layers(scope, on_path, lone, data)
    aside = _few([box for box in boxes if forward.isdisjoint(box.nodes)])
    boxes = (_merged(on_path) if len(on_path) + len(aside) > MOST_BOXES else on_path) + aside
    return _thinned(_joined(scope, boxes, forward))


def of_layers(layers: Sequence[LayerRow], marked: Sequence[str]) -> Diagram:
    """A Keras model. A model inside it is one box."""
    outer = [row for row in layers if not row.depth]
    boxes = [
        DiagramBox(
            row.name, f"{row.layer} {shape_text(row.output_shapes[0])}", [row.name], row.name in marked
        )
        for row in outer
    ]
    boxes = _merged(boxes, "layer") if len(boxes) > MOST_BOXES else boxes
    place = {name: at for at, box in enumerate(boxes) for name in box.nodes}
    pairs = {(place[source], place[row.name]) for row in outer for source in row.inputs if source in place}
    return _thinned(Diagram(boxes, {(source, target) for source, target in pairs if source != target}))


def _thinned(diagram: Diagram) -> Diagram:
    if len(diagram.arrows) > MOST_ARROWS_PER_BOX * len(diagram.boxes):
        return Diagram(diagram.boxes, _without_shortcuts(diagram.arrows), thinned=True)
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
                rests.append(DiagramBox("…", count(len(rest), f"more {noun}"), rest))
    boxes = [_box(scope, name, [name], marks) for name in near]
    boxes = sorted(rests + boxes, key=lambda box: depth[box.nodes[0]])
    return _joined(scope, boxes, set(scope.by_name))


def _forward_path(scope: Scope) -> tuple[set[str], set[str]]:
    """The nodes on it, and those of them that carry data, as opposed to weights and constants."""
    forward = set(scope.by_name) if scope.name else roles.forward_nodes(scope.graph)
    forward = {name for name in forward if not _is_saver(name)}
    entries = {node.name for node in scope.nodes if DATA_OP.match(node.op) and not _is_saver(node.name)}
    if not (data := entries | forward & scope.descendants(entries)):
        return forward, data
    return data | forward & closure(
        data, lambda name: () if name in entries else scope.sources.get(name, ())
    ), data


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


def _fold_glue(
    scope: Scope,
    groups: dict[str, list[str]],
    forward: set[str],
    marks: set[str],
    data: set[str],
    has_scopes: bool,
) -> None:
    """Weights and constants join the box that reads them. In a crowd, so do the ops between scopes."""
    largest = max((len(forward.intersection(names)) for names in groups.values()), default=0)
    small = min(MOST_GLUE, largest // 10) if has_scopes and len(groups) > BOXES_WHEN_MERGED else 0
    owner = {name: label for label, names in groups.items() for name in names}
    for label, names in list(groups.items()):
        ops = {scope.by_name[name].op for name in names}
        is_glue = (len(names) <= small and ops.isdisjoint(PLACEHOLDER_OPS)) or ops == {"Const"}
        is_glue = is_glue or bool(data and data.isdisjoint(groups[label]))
        if is_glue and marks.isdisjoint(groups[label]):
            readers = (r for name in groups[label] for r in scope.consumers.get(name, ()) if r in forward)
            if home := next((owner[reader] for reader in readers if owner[reader] != label), None):
                owner |= dict.fromkeys(groups[label], home)
                groups[home] += groups.pop(label)


def _as_layers(scope: Scope, boxes: list[DiagramBox], lone: set[str], data: set[str]) -> list[DiagramBox]:
    """Outside any scope, a weighted op and the chain that follows it make one box, as a layer would."""
    layers: list[DiagramBox] = []
    chains: dict[str, tuple[DiagramBox, list[str]]] = {}  # by their last node
    for box in boxes:
        name = box.label
        if name not in lone or box.marked or DATA_OP.match(op := scope.by_name[name].op):
            layers.append(box)
            continue
        sources = [source for source in scope.sources[name] if source in data]
        follows = len(sources) == 1 and len(data.intersection(scope.consumers[sources[0]])) == 1
        if follows and sources[0] in chains and not WEIGHTED_OP.match(op) and len(boxes) > FEW_BOXES:
            first, ops = chains[name] = chains.pop(sources[0])
            first.nodes += box.nodes
            ops.append(op)
            first.detail = ", ".join(dict.fromkeys(ops))
            continue
        weights = [each for each in box.nodes if scope.by_name[each].op in VARIABLE_OPS]
        label = f"{name} with {weights[0]}" if weights else name
        layers.append(DiagramBox(label, op, list(box.nodes)))
        chains[name] = layers[-1], [op]
    return layers


def _few(boxes: list[DiagramBox]) -> list[DiagramBox]:
    """The largest of the parts that are off the forward path, and one box for the rest."""
    if len(boxes) <= MOST_ASIDE:
        return boxes
    boxes = sorted(boxes, key=lambda box: -len(box.nodes))
    rest = [name for box in boxes[MOST_ASIDE - 1 :] for name in box.nodes]
    label = count(len(boxes) - MOST_ASIDE + 1, "more part")
    return [*boxes[: MOST_ASIDE - 1], DiagramBox(label, count(len(rest), "node"), rest)]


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


def _box(scope: Scope, label: str, names: list[str], marks: set[str]) -> DiagramBox:
    marked = len(marks.intersection(names))
    if len(names) == 1:
        return DiagramBox(names[0], scope.by_name[names[0]].op, names, marked)
    detail = count(len(names), "node")
    return DiagramBox(label, f"{marked:,} of {detail}" if marked else detail, names, marked)


def _merged(boxes: list[DiagramBox], noun: str = "node") -> list[DiagramBox]:
    """Runs of neighbouring boxes become one. The first marked boxes stay apart."""
    apart = [place for place, box in enumerate(boxes) if box.marked][:MOST_MARKED_APART]
    length = -(-len(boxes) // (BOXES_WHEN_MERGED - len(apart)))
    starts = sorted({*range(0, len(boxes), length), *apart, *(place + 1 for place in apart), len(boxes)})
    merged = []
    for start, end in zip(starts, starts[1:], strict=False):
        run = boxes[start:end]
        nodes, marked = [name for box in run for name in box.nodes], sum(box.marked for box in run)
        detail = f"{marked:,} of {count(len(nodes), noun)}" if marked else count(len(nodes), noun)
        label = f"{run[0].label.partition(' ')[0]} … {run[-1].label.partition(' ')[0]}"
        merged.append(run[0] if len(run) == 1 else DiagramBox(label, detail, nodes, marked))
    return merged


def _joined(scope: Scope, boxes: list[DiagramBox], among: set[str]) -> Diagram:
    place = {name: at for at, box in enumerate(boxes) for name in box.nodes if name in among}
    pairs = {(place[s], at) for name, at in place.items() for s in scope.sources[name] if s in place}
    return Diagram(boxes, {(source, target) for source, target in pairs if source != target})
