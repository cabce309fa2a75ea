"""EuclideanDistanceTransform: the distance from each pixel to the nearest zero.

Squared distances are whole numbers, and separate into a pass along rows and one along columns.
"""

import tensorflow as tf

from .checks import require, with_rank


def distances_of_floats(images: tf.Tensor) -> tf.Tensor:
    """Where there is no zero, or the squared distance overflows, the result is the type's largest number."""
    rounded = tf.cast(tf.cast(squared_distances(images), images.dtype), tf.float64)
    return tf.minimum(tf.cast(tf.sqrt(rounded), images.dtype), images.dtype.max)


def distances_of_bytes(images: tf.Tensor, dtype: str) -> tf.Tensor:
    """Where there is no zero, the result is the square root of the type's largest number."""
    return tf.cast(tf.sqrt(tf.minimum(squared_distances(images), float(tf.as_dtype(dtype).max))), dtype)


def squared_distances(images: tf.Tensor) -> tf.Tensor:
    """As float64, and infinite where the image has no zero."""
    batch, height, width, channels = tf.unstack(tf.shape(with_rank(images, 4), tf.int64))
    images = require(height <= 10**6, images, "image_has_over_a_million_rows")  # int64 would overflow.
    too_far = height * height + width * width
    is_zero = tf.transpose(~tf.cast(images, tf.bool), [0, 3, 1, 2])
    rows = along_rows(tf.reshape(is_zero, [batch * channels * height, width]), too_far)
    columns = tf.transpose(tf.reshape(rows, [batch * channels, height, width]), [0, 2, 1])
    columns = lower_envelope(tf.reshape(columns, [batch * channels * width, height]))
    squared = tf.transpose(tf.reshape(columns, [batch, channels, width, height]), [0, 3, 2, 1])
    return tf.where(squared < too_far, tf.cast(squared, tf.float64), float("inf"))


def along_rows(is_zero: tf.Tensor, too_far: tf.Tensor) -> tf.Tensor:
    """The squared distance to the nearest zero of the same row."""
    shape, flat = tf.shape(is_zero, tf.int64), tf.reshape(is_zero, [-1])
    zeros = tf.pad(tf.where(flat)[:, 0], [[1, 1]], constant_values=-1)
    passed = tf.reshape(tf.cumsum(tf.cast(flat, tf.int32)), shape)
    row_start, x = tf.range(shape[0])[:, None] * shape[1], tf.range(shape[1])

    def squared_distance_to(zero: tf.Tensor) -> tf.Tensor:
        column = tf.gather(zeros, zero) - row_start
        return tf.where((column >= 0) & (column < shape[1]), tf.square(x - column), too_far)

    return tf.minimum(squared_distance_to(passed), squared_distance_to(passed + 1))


def lower_envelope(heights: tf.Tensor) -> tf.Tensor:
    """For each line and each x, the least of (x - i)² + heights[line, i].

    The best i never falls as x grows. So once it is known for every 2nth x, each x halfway between
    need try only the i between its neighbours', and one round over all the i halves the gaps.
    """
    lines, length = tf.unstack(tf.shape(heights, tf.int64), 2)
    line, every_i = tf.range(lines)[:, None], tf.range(length)
    flat = tf.reshape(heights, [-1])

    def cost(x: tf.Tensor, i: tf.Tensor) -> tf.Tensor:
        return tf.square(x - i) + tf.gather(flat, line * length + i)

    def halve(gap: tf.Tensor, best: tf.Tensor) -> tuple:
        # best[:, j] is the best i for x = j * gap - 1. A cost carries its i in its lowest digit.
        count, left = tf.shape(best, tf.int64)[1] - 1, best[:, :-1]
        middles = tf.range(count) * gap + gap // 2 - 1
        slot = tf.searchsorted(best[:, 1:], tf.broadcast_to(every_i, [lines, length]), out_type=tf.int64)
        costs = (tf.square(tf.gather(middles, slot) - every_i) + heights) * length + every_i
        least = tf.reshape(
            tf.math.unsorted_segment_min(costs, line * count + slot, lines * count), [lines, count]
        )
        between = tf.minimum(least, cost(middles, left) * length + left) % length
        woven = tf.reshape(tf.stack([left, between], 2), [lines, 2 * count])
        return gap // 2, tf.concat([woven, best[:, -1:]], 1)

    powers = 2 ** tf.range(32, dtype=tf.int64)
    _, best = tf.while_loop(
        lambda gap, _: gap > 1,
        halve,
        (tf.reduce_min(tf.where(powers > length, powers, 2**32)), tf.tile([[0, length - 1]], [lines, 1])),
        shape_invariants=(tf.TensorShape([]), tf.TensorShape([None, None])),
        parallel_iterations=1,
    )
    return cost(every_i, best[:, 1 : length + 1])
