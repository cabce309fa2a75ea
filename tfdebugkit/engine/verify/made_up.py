"""A call of a model for which the user gave no values."""

import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tfdebugkit.advice import advise
from tfdebugkit.engine.run.runner import Arrays
from tfdebugkit.engine.verify.encoded import file_extension, made_up_file
from tfdebugkit.formatting import some
from tfdebugkit.graph import roles
from tfdebugkit.graph.inference.sources import likely_shape
from tfdebugkit.graph.view import PLACEHOLDER_OPS, VARIABLE_OPS, Graph, closure, node_of, tensor_of
from tfdebugkit.options import Options
from tfdebugkit.report import Shape, Skipped
from tfdebugkit.rows import TensorRow
from tfdebugkit.targets.errors import TensorFlowRaised

# The size of an unknown first axis, and of the other unknown ones. They begin alike, since inputs often share
# axes in an order that we cannot know. Images must be large enough to outlast their pooling.
UNKNOWN_SIZES = ((4, 4), (1, 1), (2, 64), (1, 224))
SCALAR_NAME = re.compile("keep_?prob|dropout|learning_rate")
SETTING_NAME = re.compile("batch|keep_?prob|dropout|rate|temperature")
MOST_ELEMENTS = 50_000_000
MOST_OUTPUTS = 32


@dataclass
class MadeUpCall:
    feeds: Arrays = field(default_factory=dict)
    fetches: list[str] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)


def made_up_calls(graph: Graph, options: Options, has_weights: bool) -> Iterator[MadeUpCall]:
    return (made_up_call(graph, options, has_weights, sizes) for sizes in UNKNOWN_SIZES)


def inputs_are_the_cause(graph: Graph, call: MadeUpCall, errors: list[TensorFlowRaised]) -> bool:
    """The error changes with the inputs, or they lead to it and must hold particular values."""
    if len({error.text for error in errors}) > 1:
        return True
    top, failed = graph.top, errors[0].node
    particular = [
        node_of(name) for name, values in call.feeds.items() if values.dtype.kind != "f" or not values.ndim
    ]
    if failed is not None and "assert" in failed.lower():
        particular = list(map(node_of, call.feeds))
    return bool(particular) and (failed not in top.by_name or failed in top.descendants(particular))


def made_up_call(
    graph: Graph, options: Options, has_weights: bool, sizes: tuple[int, int] = UNKNOWN_SIZES[0]
) -> MadeUpCall:
    """Fetches each output for whose inputs values can be made."""
    top, call = graph.top, MadeUpCall()
    shapes = {roles.input_node(graph, name): shape for name, shape in options.inputs.items()}
    rows = {node_of(row.name): row for row in roles.inputs(graph)}
    # A default that is a constant is better than a guess. One that comes from a pipeline is not.
    rows = {
        name: row for name, row in rows.items() if name in shapes or not _has_constant_default(graph, name)
    }
    made = {name: _input_values(graph, row, shapes.get(name), sizes) for name, row in rows.items()}
    unset = [
        *rows,
        *(node.name for node in top.with_op(*PLACEHOLDER_OPS, *() if has_weights else VARIABLE_OPS)),
    ]
    unfed = {name for name in unset if made.get(name) is None}
    ops = options.target.facts.ops
    outputs = list(map(tensor_of, options.outputs)) or [row.name for row in roles.outputs(graph, ops)]
    lacking: set[str] = set()
    for output in outputs[:MOST_OUTPUTS]:
        needs = closure([node_of(output)], lambda name: () if name in made else top.sources.get(name, ()))
        lacking |= needs & unfed
        if needs.isdisjoint(unfed):
            call.fetches.append(output)
            call.feeds |= {rows[name].name: made[name] for name in needs & made.keys()}
    if lacking:
        why = advise("no values can be made for {}; give {--input} or {--reference}", some(sorted(lacking)))
    elif len(outputs) > MOST_OUTPUTS:
        why = advise("only the first {} were run; name others with {--output}", MOST_OUTPUTS)
    else:
        why = "" if outputs else advise("no output was found; name one with {--output}")
    if why:
        call.skipped.append(Skipped("running some outputs" if call.fetches else "running", why))
    return call


def _has_constant_default(graph: Graph, name: str) -> bool:
    node = graph.top.by_name.get(name)
    is_default = node is not None and node.op == "PlaceholderWithDefault"
    return is_default and all(graph.top.by_name[each].op == "Const" for each in graph.top.sources[name])


def _input_values(graph: Graph, row: TensorRow, shape: Shape, unknown: tuple[int, int]) -> Any:
    if node_of(row.name) not in graph.top.by_name:
        return _values(row, shape, unknown)
    if extension := file_extension(graph, row.name):
        return made_up_file(extension)
    return _values(row, likely_shape(graph, row.name) if shape is row.shape is None else shape, unknown)


def _values(row: TensorRow, shape: Shape, unknown: tuple[int, int] = UNKNOWN_SIZES[0]) -> Any:
    """Values that most models accept, the same every time. None where nothing can be made."""
    shape = row.shape if shape is None else shape
    if shape is None and (row.dtype == "bool" or SCALAR_NAME.search(row.name)):
        shape = ()
    if shape is None or row.dtype in ("resource", "variant", "part", "unknown") or row.dtype.startswith("q"):
        return None
    sizes = [unknown[axis > 0] if size is None else size for axis, size in enumerate(shape)]
    if np.prod(sizes, dtype=float) > MOST_ELEMENTS:
        return None
    random = np.random.default_rng(zlib.crc32(row.name.encode()))
    if row.dtype == "string":
        return np.full(sizes, b"a")
    if row.dtype == "bool":
        return np.zeros(sizes, bool)
    if "int" in row.dtype:  # A scalar or a vector is often a length, and a matrix holds ids.
        return (random.integers(0, 3, sizes) if len(sizes) > 1 else np.ones(sizes)).astype(row.dtype)
    values = random.random(sizes) if sizes else np.ones(())  # A scalar is often a keep probability.
    return values.astype(row.dtype if row.dtype != "bfloat16" else "float32")


def one_batch(graph: Graph, rows: list[TensorRow]) -> Arrays | None:
    """For an export, whose inputs are known and share their batch size."""
    batch = next((row.shape[0] for row in rows if row.shape), None) or 1
    feeds = {}
    for row in rows:
        shape = row.shape if row.shape is not None else () if SETTING_NAME.search(row.name) else (batch,)
        sizes, random = [size or 1 for size in shape], np.random.default_rng(zlib.crc32(row.name.encode()))
        if np.prod(sizes, dtype=float) > MOST_ELEMENTS or row.dtype in ("resource", "variant", "unknown"):
            return None
        if extension := file_extension(graph, row.name):
            feeds[row.name] = made_up_file(extension)
        elif row.dtype == "string":
            feeds[row.name] = np.full(sizes, b"a")
        elif "float" in row.dtype or "complex" in row.dtype:
            feeds[row.name] = random.random(sizes).astype(row.dtype.replace("bfloat16", "float32"))
        elif not sizes:
            feeds[row.name] = np.asarray(batch if "batch" in row.name else 1, row.dtype)
        else:  # A vector often holds lengths, and a matrix ids.
            least, most = (0, 256) if row.dtype == "uint8" else (1, 2) if len(sizes) == 1 else (0, 3)
            feeds[row.name] = random.integers(least, most, sizes).astype(row.dtype.removeprefix("q"))
    return feeds
