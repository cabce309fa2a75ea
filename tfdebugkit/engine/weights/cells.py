"""TensorFlow 1's recurrent cells, in the layout of Keras.

A cell has one matrix for its input and its state together, and its own order of gates.
"""

import re
from dataclasses import replace
from typing import Any

import numpy as np

from tfdebugkit.engine.weights.units import Array, Unit
from tfdebugkit.graph.inference.training_mode import ADD_OPS
from tfdebugkit.graph.inference.values import Values
from tfdebugkit.graph.view import Graph, attribute

LSTM = re.compile(r"lstm_?(block_?|fused_?)?cell(_\d+)?(/Linear)?$", re.IGNORECASE)
PLAIN = re.compile(r"basic_?rnn_?cell(_\d+)?(/Linear)?$", re.IGNORECASE)
GATES = re.compile(r"(.*)/gates(/Linear)?$", re.IGNORECASE)


def with_keras_cells(units: list[Unit], graph: Graph | None) -> list[Unit]:
    affine = {unit.scope.lower(): unit for unit in units if unit.arrays.keys() == {"kernel", "bias"}}
    converted: dict[Unit, Unit | None] = {}
    for scope, unit in affine.items():
        if len(unit.arrays["kernel"].shape) != 2:
            continue
        # Keras has no place for a projection or for peepholes.
        has_more = any(other.scope.lower().startswith(f"{scope}/") for other in units)
        if LSTM.search(scope) and not has_more:
            converted[unit] = _lstm(unit, _forget_bias(graph, unit.scope))
        elif PLAIN.search(scope):
            converted[unit] = _cell(unit, [unit], [(0, 0)], 1, "split into input and state")
        elif (match := GATES.match(scope)) and (other := affine.get(f"{match[1]}/candidate{match[2] or ''}")):
            cell = replace(unit, scope=unit.scope[: match.end(1)])
            # Reset, update and candidate become update, reset and candidate.
            converted[unit] = _cell(
                cell, [unit, other], [(0, 1), (0, 0), (1, 0)], 2, "converted from a GRUCell"
            )
            converted[other] = None
    return list(filter(None, (converted.get(unit, unit) for unit in units)))


def _lstm(unit: Unit, forget_bias: float) -> Unit:
    """Input, candidate, forget and output become input, forget, candidate and output."""
    cell = _cell(unit, [unit], [(0, 0), (0, 2), (0, 1), (0, 3)], 4, "converted from an LSTMCell")
    bias = cell.arrays["bias"]
    added = np.repeat([0, forget_bias, 0, 0], bias.shape[0] // 4)
    change = f"{bias.change}, with its forget_bias of {forget_bias:g} added"
    cell.arrays["bias"] = bias._replace(read=lambda: bias.read() + added, change=change)
    return cell


def _cell(unit: Unit, parts: list[Unit], order: list[tuple[int, int]], gates: int, change: str) -> Unit:
    """`order` gives the part and the block of each gate. The first part has `gates` blocks."""
    rows, columns = parts[0].arrays["kernel"].shape
    size = columns // gates
    inputs, width = rows - size, size * len(order)

    def joined(role: str) -> Any:
        values = [part.arrays[role].read() for part in parts]
        return np.concatenate([values[p][..., block * size : (block + 1) * size] for p, block in order], -1)

    kernel, bias = (" and ".join(part.arrays[role].name for part in parts) for role in ("kernel", "bias"))
    arrays = {
        "kernel": Array(kernel, (inputs, width), lambda: joined("kernel")[:inputs], change),
        "recurrent_kernel": Array(kernel, (size, width), lambda: joined("kernel")[inputs:], change),
        "bias": Array(bias, (width,), lambda: joined("bias"), change),
    }
    return replace(unit, arrays=arrays)


def _forget_bias(graph: Graph | None, scope: str) -> float:
    """It is added at each step, and only the graph has it. Without one, the cell's default is assumed."""
    found = {}
    for node in graph.top.nodes if graph else ():
        if "forget_bias" in node.attr:
            found[node.name] = attribute(node, "forget_bias")
        elif graph and node.op in ADD_OPS and node.input[0].endswith("split:2"):
            value = Values(graph.top).of(node.input[1])
            found |= {} if value is None or value.size != 1 else {node.name: value.item()}
    words = set(scope.split("/"))
    nearest = max(found, key=lambda name: len(words.intersection(name.split("/"))), default=None)
    return float(found[nearest]) if nearest else 0.0 if "cudnn" in scope.lower() else 1.0
