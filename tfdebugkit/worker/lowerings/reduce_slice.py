"""ReduceSliceSum, Prod, Max and Min: reduce ranges of one axis, which may overlap or be empty."""

import math
from typing import Callable

import tensorflow as tf

from .checks import require, with_rank


def slice_sum(data: tf.Tensor, indices: tf.Tensor, axis: tf.Tensor) -> tf.Tensor:
    return reduce_slices(data, indices, axis, tf.add, 0)


def slice_prod(data: tf.Tensor, indices: tf.Tensor, axis: tf.Tensor) -> tf.Tensor:
    return reduce_slices(data, indices, axis, tf.multiply, 1)


def slice_max(data: tf.Tensor, indices: tf.Tensor, axis: tf.Tensor) -> tf.Tensor:
    lowest = data.dtype.min if data.dtype.is_integer else -math.inf
    return reduce_slices(data, indices, axis, lambda a, b: tf.where(a > b, a, b), lowest)


def slice_min(data: tf.Tensor, indices: tf.Tensor, axis: tf.Tensor) -> tf.Tensor:
    highest = data.dtype.max if data.dtype.is_integer else math.inf
    return reduce_slices(data, indices, axis, lambda a, b: tf.where(a < b, a, b), highest)


def reduce_slices(
    data: tf.Tensor, indices: tf.Tensor, axis: tf.Tensor, combine: Callable, empty: float
) -> tf.Tensor:
    """All slices take their next element at once, so each is reduced in the original's order."""
    shape, axis = tf.shape(data), tf.cast(with_rank(axis, 0), tf.int32)
    before, length, after = shape[:axis], tf.gather(shape, axis, name="axis_out_of_range"), shape[axis + 1 :]
    # TensorFlow 1.15 lacks arithmetic on some narrow integers. Casting back wraps as they would have.
    dtype = tf.int32 if data.dtype.is_integer and data.dtype.size < 4 else data.dtype
    rows = tf.reshape(tf.cast(data, dtype), [tf.reduce_prod(before), length, tf.reduce_prod(after)])
    starts, ends = bounds(tf.cast(indices, tf.int64))
    lengths = tf.minimum(ends, tf.cast(length, tf.int64)) - starts
    longest = tf.reduce_max(lengths)

    def take_next(offset: tf.Tensor, result: tf.Tensor) -> tuple:
        unfinished = offset < lengths
        positions = (starts + offset) * tf.cast(unfinished, tf.int64)
        elements = tf.gather(rows, positions, axis=1, name="slice_starts_below_zero")
        return offset + 1, tf.where(unfinished[:, None], combine(result, elements), result)

    initial = tf.fill([tf.shape(rows)[0], tf.size(starts), tf.shape(rows)[2]], tf.constant(empty, dtype))
    _, result = tf.while_loop(
        lambda offset, _: offset < longest,
        take_next,
        (tf.constant(0, tf.int64), initial),
        shape_invariants=(tf.TensorShape([]), tf.TensorShape([None] * 3)),
        parallel_iterations=2,
    )
    return tf.reshape(tf.cast(result, data.dtype), tf.concat([before, [tf.size(starts)], after], 0))


def bounds(indices: tf.Tensor) -> tuple:
    """`indices` is [slices, 2], or a list or column in which each slice ends where the next starts."""
    width = tf.reduce_prod(tf.shape(indices)[1:])
    flat = tf.reshape(require((width > 0) & (width <= 2), indices, "indices_need_1_or_2_columns"), [-1])
    return with_rank(flat[:-1:width], 1), with_rank(flat[1::width], 1)
