"""EuclideanDistanceTransform: the distance from each pixel to the nearest zero.

Squared distances separate into a pass along rows and one along columns. The second finds the lower
envelope of parabolas, one for each pixel (Felzenszwalb and Huttenlocher), for all columns at once.
"""

import tensorflow as tf

from .checks import with_rank

FAR = 1e30  # The squared distance where there is no zero.


def distances_of_floats(images: tf.Tensor) -> tf.Tensor:
    """Where there is no zero, or the squared distance overflows, the result is the type's largest number."""
    squared, largest = squared_distances(images), tf.constant(images.dtype.max, images.dtype)
    rounded = tf.cast(tf.cast(squared, images.dtype), tf.float64)
    return tf.where(squared < FAR, tf.minimum(tf.cast(tf.sqrt(rounded), images.dtype), largest), largest)


def distances_of_bytes(images: tf.Tensor, dtype: str) -> tf.Tensor:
    """An image with no zero gets the square root of its type's largest number."""
    squared, largest = squared_distances(images), tf.constant(float(tf.as_dtype(dtype).max), tf.float64)
    return tf.cast(tf.sqrt(tf.where(squared < FAR, squared, largest)), dtype)


def squared_distances(images: tf.Tensor) -> tf.Tensor:
    batch, height, width, channels = tf.unstack(tf.shape(with_rank(images, 4)))
    is_zero = tf.transpose(~tf.cast(images, tf.bool), [0, 3, 1, 2])
    rows = along_rows(tf.reshape(is_zero, [batch * channels * height, width]))
    columns = tf.transpose(tf.reshape(rows, [batch * channels, height, width]), [0, 2, 1])
    columns = lower_envelope(tf.reshape(columns, [batch * channels * width, height]))
    return tf.transpose(tf.reshape(columns, [batch, channels, width, height]), [0, 3, 2, 1])


def along_rows(is_zero: tf.Tensor) -> tf.Tensor:
    """The squared distance to the nearest zero of the same row."""
    shape, flat = tf.shape(is_zero), tf.reshape(is_zero, [-1])
    zeros = tf.pad(tf.cast(tf.where(flat)[:, 0], tf.int32), [[1, 1]], constant_values=-1)
    passed = tf.reshape(tf.cumsum(tf.cast(flat, tf.int32)), shape)
    row_start, x = tf.range(shape[0])[:, None] * shape[1], tf.range(shape[1])

    def squared_distance_to(zero: tf.Tensor) -> tf.Tensor:
        column = tf.gather(zeros, zero) - row_start
        return tf.where((column >= 0) & (column < shape[1]), tf.square(tf.cast(x - column, tf.float64)), FAR)

    return tf.minimum(squared_distance_to(passed), squared_distance_to(passed + 1))


def lower_envelope(heights: tf.Tensor) -> tf.Tensor:
    """For each line and each x, the least of (x - i)² + heights[line, i]."""
    lines, length = tf.unstack(tf.shape(heights), 2)
    # Each line keeps a stack of parabolas: their i, and the x from which each is the lowest.
    # All is flat, and each line has spare cells to write to while it pops or after it has finished.
    heights = tf.reshape(tf.pad(heights, [[0, 0], [0, 2]]), [-1])
    base = tf.range(lines) * (length + 2)
    spare = base + length + 1

    def push_or_pop(new: tf.Tensor, top: tf.Tensor, owners: tf.Tensor, starts: tf.Tensor) -> tuple:
        old = tf.gather(owners, top)
        rise = tf.gather(heights, base + new) - tf.gather(heights, base + old)
        crossing = (rise / tf.cast(new - old, tf.float64) + tf.cast(new + old, tf.float64)) / 2
        busy = new < length
        pop = busy & (crossing <= tf.gather(starts, top)) & (top > base)
        push = busy & ~pop
        cell = tf.where(push, top + 1, spare)[:, None]
        owners = tf.tensor_scatter_nd_update(owners, cell, new)
        starts = tf.tensor_scatter_nd_update(starts, cell, crossing)
        pushed = tf.cast(push, tf.int32)
        return new + pushed, top + pushed - tf.cast(pop, tf.int32), owners, starts

    _, top, owners, starts = tf.while_loop(
        lambda new, *_: tf.reduce_any(new < length),
        push_or_pop,
        (tf.ones_like(base), base, tf.zeros_like(heights, tf.int32), tf.zeros_like(heights)),
        shape_invariants=(tf.TensorShape([None]),) * 4,
    )

    # A parabola takes over at the first whole x past its start. Count the takeovers up to each x.
    x, base = tf.range(length), base[:, None]
    cells = base + x + 1
    start = tf.clip_by_value(tf.gather(starts, cells), -1, tf.cast(length, tf.float64))
    takeover = tf.where(cells <= top[:, None], base + tf.cast(tf.floor(start), tf.int32) + 1, -1)
    counts = tf.math.unsorted_segment_sum(tf.ones_like(cells), takeover, tf.size(heights))
    depth = tf.cumsum(tf.reshape(counts, [lines, length + 2]), 1)[:, :length]
    nearest = tf.gather(owners, base + depth)
    return tf.square(tf.cast(x - nearest, tf.float64)) + tf.gather(heights, base + nearest)
