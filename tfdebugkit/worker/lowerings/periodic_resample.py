"""PeriodicResample: grow some axes by interleaving slices of the one axis whose size is left open."""

import math
from typing import List, Optional

import tensorflow as tf

from .checks import require, with_rank

Shape = List[Optional[int]]


def periodic_resample(values: tf.Tensor, shape: Shape) -> tf.Tensor:
    sizes = tf.shape(with_rank(values, len(shape)))
    return tf.gather(tf.reshape(values, [-1]), sources(sizes, shape), name="shape_does_not_divide")


def periodic_resample_grad(grad: tf.Tensor, original_shape: Shape, desired_shape: Shape) -> tf.Tensor:
    places = sources(tf.constant(original_shape), desired_shape)
    return tf.reshape(tf.math.unsorted_segment_sum(grad, places, tf.size(places)), original_shape)


def sources(sizes: tf.Tensor, shape: Shape) -> tf.Tensor:
    """For each cell of the result, its position in the flattened input."""
    open_axis = [bool(size) for size in shape].index(False)
    left_over = tf.reduce_prod(sizes) // math.prod(size for size in shape if size)
    wanted = tf.stack([size or left_over for size in shape])
    fits = (sizes <= [size or tf.int32.max for size in shape]) & (wanted > 0)
    strides = tf.math.cumprod(sizes, exclusive=True, reverse=True)
    growth = (wanted + sizes - 1) // sizes
    # Slices of the open axis are dealt out to the first axis fastest.
    slice_strides = tf.math.cumprod(growth, exclusive=True) * left_over * strides[open_axis]

    positions = require(fits, tf.zeros([1] * len(shape), tf.int32), "shape_is_too_small_or_too_large")
    for axis in range(len(shape)):
        index = tf.range(wanted[axis])
        offsets = index // growth[axis] * strides[axis] + index % growth[axis] * slice_strides[axis]
        positions += tf.reshape(offsets, [-1] + [1] * (len(shape) - axis - 1))
    return positions
