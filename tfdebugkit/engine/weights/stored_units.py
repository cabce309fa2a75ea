"""Group a file's arrays into layers, by what their names and the graph say."""

import re
from collections import defaultdict
from functools import partial

from tfdebugkit.engine.weights.cells import with_keras_cells
from tfdebugkit.engine.weights.units import Array, Unit, by_number, canonical
from tfdebugkit.formats.checkpoint.objects import variable_names
from tfdebugkit.formats.model import Model
from tfdebugkit.formats.weights import VALUE_SUFFIX, Weights
from tfdebugkit.graph import roles
from tfdebugkit.graph.view import Graph, closure

OPTIMIZER = r"(?:Adam\w*|Nadam|Momentum|RMSProp|Adagrad|Adadelta|Ftrl|SGD|Lion|Lamb|Adafactor)(?:_\d+)?"
BOOKKEEPING = re.compile(
    rf"(^|/){OPTIMIZER}(/|$)|\.OPTIMIZER_SLOT|/ExponentialMovingAverage$|(^|/)(keras_api/)?_?metrics/"
    r"|(^|/)optimizer/(?!_trainable_variables)|(^|/)(global_step|beta[12]_power(_\d+)?|save_counter)(/|$)"
    r"|seed_generator",
    re.IGNORECASE,
)
ROLES = {
    "recurrent_kernel": "recurrent_kernel",
    "depthwise_kernel": "depthwise_(?:kernel|weights|filter)",
    "pointwise_kernel": "pointwise_(?:kernel|weights|filter)",
    "moving_mean": "(?:moving|running|pop)_?mean",
    "moving_variance": "(?:moving|running|pop)_?var(?:iance)?",
    "embeddings": "embeddings?",
    "kernel": "kernel|weights?|filters?|matrix|w",
    "bias": "bias(?:es)?|b",
    "gamma": "gamma",
    "beta": "beta",
}


def is_bookkeeping(key: str) -> bool:
    return bool(BOOKKEEPING.search(key))


def stored_units(model: Model, weights: Weights, keys: list[str]) -> list[Unit]:
    """An array that belongs with no other is a unit of its own, whose role may be unknown ("")."""
    names, positions = _names(model, keys), _positions(model, keys)
    scopes: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for key in sorted(keys, key=by_number):
        scope, role = _split(names[key], is_exact=model.location.kind == "Keras" or key != names[key])
        scopes[scope].append((role, key))
    units = []
    for scope, members in scopes.items():
        arrays = [Array(key, weights.variables[key].shape, partial(weights.value, key)) for _, key in members]
        known = [role for role, _ in members]
        if scope and not all(known) and sorted(min(len(each.shape), 2) for each in arrays) == [1, 2]:
            known = ["kernel" if len(each.shape) > 1 else "bias" for each in arrays]
        if all(known) and len(set(known)) == len(known):
            groups = [(scope, canonical(dict(zip(known, arrays, strict=True))))]
        else:
            groups = [(names[each.name], {role: each}) for role, each in zip(known, arrays, strict=True)]
        for name, group in groups:
            first = min((each.name for each in group.values()), key=by_number)
            key = first.removesuffix(VALUE_SUFFIX).rpartition("/")[0] if first != names[first] else ""
            units.append(Unit(name, group, positions.get(first), key))
    return with_keras_cells(units, model.main_graph)


def _names(model: Model, keys: list[str]) -> dict[str, str]:
    """A checkpoint by object also keeps the names that its variables had, which say more than its keys."""
    own = variable_names(model.weights) if model.weights else {}
    names = [own.get(key, "") for key in keys]
    if all(names) and len(set(names)) == len(names):
        return dict(zip(keys, names, strict=True))
    return {key: key.removesuffix(VALUE_SUFFIX) for key in keys}


def _split(name: str, is_exact: bool) -> tuple[str, str]:
    """The layer and the role, from "conv1/weights", "W_conv1" or "b2"."""
    scope, _, last = name.rpartition("/")
    if scope.endswith("vars") and last.isdecimal():
        return scope.removesuffix("vars").rstrip("/"), last
    for role, pattern in ROLES.items():
        if match := re.search(rf"(?<![a-z])(?:{pattern})(?![a-z])", last, re.IGNORECASE):
            rest = (last[: match.start()] + last[match.end() :]).strip("_-")
            if not (rest and is_exact and scope):
                return "/".join(filter(None, (scope, rest))), role
    return scope, last if is_exact and scope and not last.lower().startswith("variable") else ""


def _positions(model: Model, keys: list[str]) -> dict[str, int]:
    if model.location.kind == "Keras":
        is_ordered = not any("/vars/" in key for key in keys)
        return {key: index for index, key in enumerate(keys)} if is_ordered else {}
    graph = model.main_graph
    return {} if graph is None or graph.has_objects else _first_uses(graph, keys)


def _first_uses(graph: Graph, keys: list[str]) -> dict[str, int]:
    """Nodes are stored in the order in which they were made, and a layer is made after those that feed it."""
    top, found = graph.top, {}
    sources = [node.name for node in top.nodes if not node.input and not node.op.startswith(("Const", "Var"))]
    data = top.descendants(sources) & roles.forward_nodes(graph)
    order = {name: index for index, name in enumerate(top.by_name)}
    for key in filter(top.by_name.__contains__, keys):
        reached = closure([key], lambda name: () if name in data else top.consumers.get(name, ()))
        if uses := reached & data:
            found[key] = min(order[name] for name in uses)
    return found
