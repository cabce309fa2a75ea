"""Free a batch size that was written into the shapes of a graph."""

import re
from collections import Counter

from tfdebugkit.edit.export.inference.editor import Type, become
from tfdebugkit.edit.export.inference.excerpt import Excerpt
from tfdebugkit.edit.export.inference.shapes import Shapes
from tfdebugkit.graph.inference.dataflow import REDUCING_OPS
from tfdebugkit.graph.inference.training_mode import producer, uses_batch_statistics
from tfdebugkit.graph.inference.values import Array, Values, constant_value
from tfdebugkit.graph.view import Scope, closure, dtype_of
from tfdebugkit.targets.schemas import Proto

# The position of the input that gives the result's shape.
SHAPE_INPUT = {
    **dict.fromkeys(("Fill", "RandomUniform", "RandomStandardNormal", "TruncatedNormal"), 0),
    **dict.fromkeys(("Conv2DBackpropInput", "Conv3DBackpropInputV2"), 0),
    **dict.fromkeys(("Reshape", "BroadcastTo", "Tile"), 1),
}
MEASURED = re.compile(r"(^|/)(Shape|dense_shape)(_\d+)?$")
MOST_GUESSES = 3
INT32 = Type("int32")


def written_batch_sizes(top: Scope) -> list[int]:
    """The likeliest first, for a graph whose inputs leave the size open."""
    values = Values(top)
    shapes = [values.of(node.input[SHAPE_INPUT[node.op]]) for node in top.with_op(*SHAPE_INPUT)]
    sizes = [int(shape[0]) for shape in shapes if shape is not None and shape.size > 1]
    sizes += [len(constant_value(node)) for node in top.with_op("Const") if _is_filled(node)]
    return [size for size, _ in Counter(size for size in sizes if size > 0).most_common(MOST_GUESSES)]


def mixes_rows(excerpt: Excerpt, shapes: Shapes, batch: int) -> bool:
    """Whether a row's result depends on the others, so that the size of the batch is part of the model."""
    top, values = excerpt.editor.top, Values(excerpt.editor.top, shape=shapes.of)
    data = top.descendants(excerpt.placeholder_of(row.name) for row in excerpt.inputs)
    for node in top.with_op(*REDUCING_OPS[:2]):
        axes = values.of(node.input[1])
        over_rows = axes is not None and 0 in axes and (shapes.of(node.input[0]) or ())[:1] == (batch,)
        if over_rows and node.name in data and "float" in dtype_of(node, "T"):
            return True
    return any(map(uses_batch_statistics, top.nodes))


def _is_filled(node: Proto) -> bool:
    """As `tf.zeros` and `tf.ones` leave them. A vector of integers may hold the lengths of sequences."""
    rank, dtype = len(node.attr["value"].tensor.tensor_shape.dim), dtype_of(node)
    named = node.name.rpartition("/")[2].startswith(("zeros", "ones", "sequence_length"))
    if not named or dtype == "string" or rank < (1 if "int" in dtype else 2):
        return False
    value = constant_value(node)
    return bool(value.size and (value == value.flat[0]).all())


class BatchFreeing:
    """`shapes` are those for the fixed batch, and `source` is an input whose first axis is the batch."""

    def __init__(self, excerpt: Excerpt, shapes: Shapes, batch: int, source: str) -> None:
        self._editor, self._shapes, self._batch = excerpt.editor, shapes, batch
        editor, top = excerpt.editor, excerpt.editor.top
        self._values = Values(top)
        self._data = top.descendants(excerpt.placeholder_of(row.name) for row in excerpt.inputs)
        entries = [node.name for node in top.with_op("Enter")]
        self._in_loops = closure(
            entries, lambda n: () if top.by_name[n].op == "Exit" else top.consumers.get(n, ())
        )
        measured = editor.add(
            "batch_size/shape", "Shape", [source], T=Type(editor.dtype(source)), out_type=INT32
        )
        bounds = [editor.constant("batch_size/begin", [0]), editor.constant("batch_size/size", [1])]
        self._size = editor.add(
            "batch_size/first", "Slice", [measured.name, *bounds], T=INT32, Index=INT32
        ).name

    def run(self) -> None:
        top = self._editor.top
        for node in top.with_op(*SHAPE_INPUT):
            self._free_shape_input(node)
        for node in top.with_op("Slice"):
            size, whole = self._values.of(node.input[2]), self._shapes.of(node.input[0]) or ()
            is_batch = node.name in self._data and len(whole) > 1 and whole[0] == self._batch
            if is_batch and size is not None and size[0] == self._batch:
                self._set(node, 2, [-1, *size[1:]])
        for node in top.with_op("Const"):
            if not node.input and _is_filled(node) and len(value := constant_value(node)) == self._batch:
                dtype = Type(dtype_of(node))
                filling = self._editor.constant(f"{node.name}/value", value.flat[0], dtype)
                become(node, "Fill", [self._with_batch(node, value.shape[1:]), filling], T=dtype)
            elif not node.input and MEASURED.search(node.name) and "int" in dtype_of(node):
                self._measure_again(node, constant_value(node))
        for node in top.nodes:
            for first in node.attr["element_shape"].shape.dim[:1] if "element_shape" in node.attr else ():
                first.size = -1
        self._editor.refresh()

    def _measure_again(self, node: Proto, shape: Array) -> None:
        """`tf.shape` left a constant where every size was known."""
        if shape.ndim == 1 and shape[:1].tolist() == [self._batch]:
            become(node, "Cast", [self._with_batch(node, shape[1:])], SrcT=INT32, DstT=Type(dtype_of(node)))

    def _free_shape_input(self, node: Proto) -> None:
        position, top = SHAPE_INPUT[node.op], self._editor.top
        target, given = self._values.of(node.input[position]), producer(top, node.input[position])
        if node.op == "Reshape" and node.name not in self._data:
            return
        if node.op == "Tile" and (node.name in self._data or self._batch == 1):
            return
        if target is None:
            if given.op == "Pack" and self._values.of(given.input[0]) == self._batch:
                self._free_first_part(given)
        elif node.op == "Reshape" and -1 not in target:
            if (axis := self._batch_axis(node, target.tolist())) is not None:
                self._set(node, position, [-1 if index == axis else n for index, n in enumerate(target)])
        elif target.size and target[0] == self._batch and self._can_measure(node, target):
            node.input[position] = self._with_batch(node, target[1:])

    def _can_measure(self, node: Proto, target: Array) -> bool:
        is_vector_of_floats = target.size == 1 and node.op == "Fill" and "float" in dtype_of(node, "T")
        return node.name not in self._in_loops and target.dtype == "int32" and not is_vector_of_floats

    def _free_first_part(self, pack: Proto) -> None:
        if pack.name not in self._in_loops and dtype_of(pack, "T") == "int32":
            pack.input[0] = self._editor.add(f"{pack.name}/batch", "Squeeze", [self._size], T=INT32).name

    def _batch_axis(self, node: Proto, target: list[int]) -> int | None:
        """A sequence may come before the batch, or share an axis with it."""
        before = self._shapes.of(node.input[0]) or ()
        if target[:1] != [self._batch] and before[:1] != (self._batch,) and self._batch in target[:-1]:
            return target.index(self._batch)
        return next((axis for axis, size in enumerate(target) if size % self._batch == 0), None)

    def _set(self, node: Proto, position: int, sizes: list[int]) -> None:
        dtype, beside = (
            self._editor.dtype(node.input[position]),
            node if node.name in self._in_loops else None,
        )
        node.input[position] = self._editor.constant(f"{node.name}/free_shape", sizes, dtype, beside)

    def _with_batch(self, node: Proto, rest: Array) -> str:
        editor = self._editor
        parts = [
            self._size,
            editor.constant(f"{node.name}/rest", rest),
            editor.constant(f"{node.name}/axis", 0),
        ]
        return str(editor.add(f"{node.name}/free_shape", "ConcatV2", parts, T=INT32, Tidx=INT32, N=2).name)
