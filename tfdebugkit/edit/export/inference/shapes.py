"""The shapes in an excerpt for given inputs, by TensorFlow's own inference. Nothing of the model runs."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from tfdebugkit.edit.export.inference.editor import become_placeholder
from tfdebugkit.edit.export.inference.excerpt import Excerpt
from tfdebugkit.graph.inference.sources import stored_shape
from tfdebugkit.graph.op_defs import output_index
from tfdebugkit.graph.view import dtype_of, node_of
from tfdebugkit.report import Shape
from tfdebugkit.rows import TensorRow
from tfdebugkit.targets.errors import TensorFlowRaised
from tfdebugkit.targets.interpreter import OWN
from tfdebugkit.targets.jobs import InferShapes
from tfdebugkit.targets.schemas import message

# A larger constant is a weight: only its shape matters.
MOST_CONSTANT_ELEMENTS = 1024
# For axes that the graph leaves open. Small ones are tried first, and some nets need the larger.
TRIAL_SIZES = (32, 64, 224, 256)


class Shapes(NamedTuple):
    inputs: list[TensorRow]
    by_node: dict[str, list[Shape]]

    def of(self, reference: str) -> Shape:
        index, known = output_index(reference, None, None), self.by_node.get(node_of(reference), [])
        return known[index] if index < len(known) else None


def infer_shapes(excerpt: Excerpt, inputs: list[TensorRow]) -> Shapes:
    """Raises TensorFlowRaised if the graph cannot take such inputs."""
    top = excerpt.editor.top
    given = {excerpt.placeholder_of(row.name): row.shape for row in inputs}
    light = message("GraphDef")(versions=top.graph.proto.versions, library=top.graph.proto.library)
    for node in top.nodes:
        shape = stored_shape(node) if node.op == "Const" and not node.input else None
        if node.name in given or math.prod(size or 0 for size in shape or ()) > MOST_CONSTANT_ELEMENTS:
            become_placeholder(light.node.add(name=node.name), dtype_of(node), given.get(node.name, shape))
        else:
            light.node.append(node)
    return Shapes(inputs, OWN.run(InferShapes(light.SerializeToString())))


def with_sizes(rows: Iterable[TensorRow], batch: int, size: int) -> list[TensorRow]:
    def filled(shape: Shape) -> Shape:
        return shape and tuple(known or (size if axis else batch) for axis, known in enumerate(shape))

    return [replace(row, shape=filled(row.shape)) for row in rows]


def trial_shapes(
    excerpt: Excerpt, rows: list[TensorRow], batch: int, sizes: Sequence[int] = TRIAL_SIZES
) -> Shapes:
    """The shapes for the first size that the graph takes. If it takes none, raises the last error."""
    has_open_axes = any(None in (row.shape or ())[1:] for row in rows)
    for size in sizes[:-1] if has_open_axes else ():
        try:
            return infer_shapes(excerpt, with_sizes(rows, batch, size))
        except TensorFlowRaised:
            continue
    return infer_shapes(excerpt, with_sizes(rows, batch, sizes[-1]))
