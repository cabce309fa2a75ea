"""Decide the shapes of an export's inputs, and make the graph take them."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from tfdebugkit.edit.export.inference.batch import BatchFreeing, mixes_rows, written_batch_sizes
from tfdebugkit.edit.export.inference.excerpt import Excerpt
from tfdebugkit.edit.export.inference.shapes import (
    TRIAL_SIZES,
    Shapes,
    infer_shapes,
    trial_shapes,
    with_sizes,
)
from tfdebugkit.edit.export.inference.simplify import remove_assertions
from tfdebugkit.formatting import shape_text
from tfdebugkit.report import Shape, UsageError
from tfdebugkit.rows import TensorRow
from tfdebugkit.targets.errors import TensorFlowRaised

TRIAL_BATCH = 3


class Sized(NamedTuple):
    excerpt: Excerpt
    # The inputs, with every size that is known, asked for or guessed.
    likely: list[TensorRow]
    # Inputs that the graph takes as it was written.
    trial: list[TensorRow]
    # The inputs whose first axis was freed.
    freed: list[str]


def settle_sizes(excerpt: Excerpt, asked: Mapping[str, Shape], likely: Mapping[str, Shape]) -> Sized:
    """`asked` has the shapes of --input, and one that gives the batch size keeps it. `likely` has guesses."""
    tried = [
        replace(row, shape=_merged(_merged(row.shape, asked.get(row.name)), likely[row.name]))
        for row in excerpt.inputs
    ]
    shapes, batch = _working_shapes(excerpt, tried)
    sized = Sized(excerpt, tried, shapes.inputs, [])
    kept = {name for name, shape in asked.items() if shape and shape[0] == batch}
    if batch and not kept:
        sized = _free_batch(sized, shapes, batch)
    _apply_asked(sized, asked)
    return sized


def _merged(written: Shape, asked: Shape) -> Shape:
    if written is None or asked is None or len(written) != len(asked):
        return written if written is not None else asked
    return tuple(size or other for size, other in zip(written, asked, strict=True))


def _working_shapes(excerpt: Excerpt, rows: list[TensorRow]) -> tuple[Shapes, int | None]:
    """Shapes that work, and the batch size that the graph is tied to, if any."""
    fixed = next((row.shape[0] for row in excerpt.inputs if row.shape), None)
    for batch in [fixed] if fixed else [None, *written_batch_sizes(excerpt.editor.top)]:
        with suppress(TensorFlowRaised):
            return trial_shapes(excerpt, rows, batch or TRIAL_BATCH), batch
    return Shapes(with_sizes(rows, fixed or TRIAL_BATCH, TRIAL_SIZES[0]), {}), None


def _free_batch(sized: Sized, shapes: Shapes, batch: int) -> Sized:
    excerpt = sized.excerpt
    names = [row.name for row in sized.trial if row.shape and row.shape[0] == batch]
    if not names or not shapes.by_node:
        return sized
    if not mixes_rows(excerpt, shapes, batch):
        free = excerpt.copy()
        remove_assertions(free)
        BatchFreeing(free, shapes, batch, names[0]).run()
        free.prune()
        with suppress(TensorFlowRaised):
            larger = infer_shapes(free, with_batch(sized.trial, names, batch + 1))
            if all(_follows(shapes.of(name), larger.of(name)) for name in excerpt.outputs):
                free.set_inputs(with_batch(excerpt.inputs, names, None))
                free.notes.append(f"the batch size, which was {batch}, is now free")
                return Sized(free, with_batch(sized.likely, names, None), sized.trial, names)
    excerpt.set_inputs(with_batch(excerpt.inputs, names, batch))
    excerpt.notes.append(f"the first axis stays {batch}: the graph does not treat its rows one by one")
    return sized._replace(likely=with_batch(sized.likely, names, batch))


def with_batch(rows: list[TensorRow], names: list[str], batch: int | None) -> list[TensorRow]:
    return [replace(r, shape=(batch, *r.shape[1:])) if r.shape and r.name in names else r for r in rows]


def _follows(before: Shape, after: Shape) -> bool:
    return before != after or after is None or None in after


def _apply_asked(sized: Sized, asked: Mapping[str, Shape]) -> None:
    """Where the graph has a size and --input has another or none, the latter counts."""
    excerpt, rows = sized.excerpt, []
    for row in excerpt.inputs:
        wanted = asked.get(row.name)
        if wanted is not None and row.shape is not None:
            if len(wanted) != len(row.shape):
                raise UsageError(
                    f"{row.name} has the shape {shape_text(row.shape)}, not {shape_text(wanted)}"
                )
            wanted = tuple(size and other for size, other in zip(row.shape, wanted, strict=True))
        rows.append(row if wanted is None else replace(row, shape=wanted))
    changed = [
        new for old, new in zip(excerpt.inputs, rows, strict=True) if old.shape not in (None, new.shape)
    ]
    if changed:
        sizes = [size for row in sized.trial for size in (row.shape or ())[1:] if size]
        try:
            resized = trial_shapes(excerpt, rows, TRIAL_BATCH, [2 * max(sizes, default=1)])
        except TensorFlowRaised as error:
            why = str(error).partition(" for '")[0]
            raise UsageError(f"the graph cannot take {changed[0].name} at another size: {why}") from None
        if reshape := _cuts_images_up(sized, resized):
            raise UsageError(f"the graph cannot take {changed[0].name} at another size: {reshape} fixes it")
        changes = {row.name: row for row in changed}
        sized.likely[:] = [changes.get(row.name, row) for row in sized.likely]
        sized.trial[:] = [_resized(row, changes.get(row.name, row)) for row in sized.trial]
    excerpt.set_inputs(rows)


def _cuts_images_up(sized: Sized, resized: Shapes) -> str | None:
    """A reshape to [-1, size] before a dense layer would take a larger image for several."""
    reshapes = sized.excerpt.editor.top.with_op("Reshape")
    with suppress(TensorFlowRaised):
        written = infer_shapes(sized.excerpt, sized.trial)
        for node in reshapes:
            old, new = (
                (each.of(node.input[0]) or (), each.of(node.name) or ()) for each in (written, resized)
            )
            if len(old[0]) >= 4 and old[0][:1] == old[1][:1] and new[0][:1] != new[1][:1]:
                return str(node.name)
    return None


def _resized(trial: TensorRow, asked: TensorRow) -> TensorRow:
    """The batch of a trial stays the one that the graph was written for."""
    shape = _merged(asked.shape, trial.shape)
    return replace(trial, shape=(*trial.shape[:1], *shape[1:])) if trial.shape and shape else trial
