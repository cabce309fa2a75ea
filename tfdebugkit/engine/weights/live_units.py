"""The layers of a live Keras model that hold weights."""

from collections.abc import Iterator
from typing import Any

from tfdebugkit.engine.weights.units import Array, Unit, canonical
from tfdebugkit.report import UsageError


def live_units(model: Any) -> list[Unit]:
    if not hasattr(model, "_flatten_layers"):
        raise UsageError(f"load_weights fills a Keras model or layer, not {type(model).__name__}")
    units = list({id(unit.lineage[-1]): unit for unit in _units([model])}.values())
    if not units:
        raise UsageError("the model has no weights yet: build it, or call it once on some data")
    return units


def _units(lineage: list[Any]) -> Iterator[Unit]:
    layer = lineage[-1]
    parts = list(layer._flatten_layers(include_self=False, recursive=False))
    inner = {id(variable) for part in parts for variable in part.weights}
    scope = "/".join(each.name for each in lineage[1:]) or layer.name
    variables: dict[str, Any] = {}
    for variable in layer.weights:
        if id(variable) not in inner:
            role = variable.name.rpartition("/")[2].removesuffix(":0")
            variables[f"{role}_{len(variables)}" if role in variables else role] = variable
    if variables:
        arrays = {r: Array(f"{scope}/{r}", tuple(v.shape), v.numpy) for r, v in variables.items()}
        yield Unit(scope, canonical(arrays), lineage=lineage, variables=canonical(variables))
    for part in parts:
        yield from _units([*lineage, part])


def feeds(first: Unit, second: Unit) -> bool:
    """Whether data passes one before the other. A subclassed model shows no connections, and is trusted."""
    pairs = zip(first.lineage, second.lineage, strict=False)
    earlier, later = next(((a, b) for a, b in pairs if a is not b), (None, None))
    pending, seen = list(getattr(later, "_inbound_nodes", ())), set()
    if not pending or not getattr(earlier, "_inbound_nodes", ()):
        return True
    targets = set(map(id, earlier._inbound_nodes))  # type: ignore[union-attr]
    while pending:
        node = pending.pop()
        if id(node) not in seen:
            seen.add(id(node))
            pending += node.parent_nodes
    return not targets.isdisjoint(seen)
