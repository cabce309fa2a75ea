"""Put a file's weights into a live Keras model."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from tfdebugkit.engine.weights.live_units import live_units
from tfdebugkit.engine.weights.pairing import Pairer
from tfdebugkit.engine.weights.reading import plain_weights, read_for_weights
from tfdebugkit.engine.weights.stored_units import is_bookkeeping, stored_units
from tfdebugkit.engine.weights.units import Array, Unit
from tfdebugkit.formatting import aligned, count, some
from tfdebugkit.report import UsageError

RESET_AFTER = "a GRUCell of TensorFlow 1 needs keras.layers.GRU(..., reset_after=False)"


@dataclass(frozen=True)
class Pair:
    weight: str
    stored: str
    by: str  # "as given", "name", "shape" or "order"
    change: str = ""


@dataclass(repr=False)
class Pairing:
    """`unfilled` are weights of the model, and `unused` and `passed_over` arrays of the file."""

    pairs: list[Pair]
    unfilled: list[str]
    unused: list[str]
    passed_over: list[str]

    def __repr__(self) -> str:
        rows = [[e.weight, f"<- {e.stored}", "; ".join(filter(None, (e.by, e.change)))] for e in self.pairs]
        lines = [f"filled {len(rows):,} of {count(len(rows) + len(self.unfilled), 'weight')}"]
        lines += [f"  {line}" for line in aligned(rows)]
        lines += [f"not filled: {name}" for name in self.unfilled] + [
            f"not used: {name}" for name in self.unused
        ]
        if self.passed_over:
            lines.append(f"passed over, as the optimizer's: {some(self.passed_over, 3)}")
        return "\n".join(lines)


def load_weights(model: Any, path: str, pairs: Mapping[str, str | None]) -> Pairing:
    live, source = live_units(model), read_for_weights(path)
    weights = plain_weights(source)
    arrays = {
        name: Array(name, e.shape, partial(weights.value, name)) for name, e in weights.variables.items()
    }
    is_keras = source.location.kind == "Keras"
    keys = [name for name in arrays if is_keras or not is_bookkeeping(name)]
    stored = stored_units(source, weights, keys)
    names = {(unit, role): each.name for unit in live for role, each in unit.arrays.items()}
    pairer = Pairer(live, stored, is_keras or any("layer_with_weights-" in key for key in keys))
    pairer.as_told(pairs, arrays)
    pairer.by_name()
    pairer.by_structure()
    pairer.by_shape()
    _refuse_doubts(pairer, path)
    # Everything is read before anything is changed.
    values = [np.asarray(each.stored.read()) for each in pairer.matches]
    for match, value in zip(pairer.matches, values, strict=True):
        match.unit.variables[match.role].assign(value)
    found = {(each.unit, each.role): each for each in pairer.matches}
    used = {name for each in pairer.matches for name in (each.stored.name, *each.stored.name.split(" and "))}
    return Pairing(
        [Pair(n, m.stored.name, m.by, m.stored.change) for at, n in names.items() if (m := found.get(at))],
        [name for at, name in names.items() if at not in found],
        [name for name in keys if name not in used],
        sorted(arrays.keys() - set(keys) - used),
    )


def _refuse_doubts(pairer: Pairer, path: str) -> None:
    if any(_needs_old_gru(live, stored) for live in pairer.live for stored in pairer.stored):
        raise UsageError(f"nothing was changed: {RESET_AFTER}")
    if pairer.doubts:
        advice = 'Say which with pairs={"layer or weight": "its name in the file"}; None leaves one out.'
        raise UsageError(
            "\n".join(["nothing was changed, because the pairing is ambiguous:", *pairer.doubts, advice])
        )
    if not pairer.matches:
        raise UsageError(
            f"nothing in {path} fits a layer of the model; tfdebugkit.weights(path) shows its shapes"
        )


def _needs_old_gru(live: Unit, stored: Unit) -> bool:
    if not getattr(live.lineage[-1], "reset_after", False) or stored.arrays.keys() != live.arrays.keys():
        return False
    return all(
        stored.arrays[role].shape == live.arrays[role].shape for role in ("kernel", "recurrent_kernel")
    ) and ("bias" in live.arrays and len(stored.arrays["bias"].shape) == 1)
