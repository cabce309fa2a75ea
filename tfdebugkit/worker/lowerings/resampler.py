"""Resampler: bilinear samples of images that fade to zero within one pixel of the border."""

import tensorflow as tf

from .checks import require, same_shape, with_rank
from .pixels import pixel_numbers, pixel_reader


def resampler(data: tf.Tensor, warp: tf.Tensor) -> tf.Tensor:
    """`data` is [batch, height, width, channels] and `warp` is [batch, ..., 2], x before y."""
    data = with_rank(data, 4)
    read = pixel_reader(data)
    x, y, left, top = cells(data, warp)
    right, bottom = 1 - left, 1 - top
    output = (
        left * top * read(x, y)
        + right * bottom * read(x + 1, y + 1)
        + left * bottom * read(x, y + 1)
        + right * top * read(x + 1, y)
    )
    return tf.reshape(output, output_shape(data, warp))


def resampler_grad(data: tf.Tensor, warp: tf.Tensor, grad_output: tf.Tensor) -> tuple:
    data = with_rank(data, 4)
    batch, height, width, channels = tf.unstack(tf.shape(data))
    read = pixel_reader(data)
    x, y, left, top = cells(data, warp)
    grad = require(same_shape(grad_output, output_shape(data, warp)), grad_output, "one_gradient_per_sample")
    grad = tf.reshape(grad, [batch, tf.shape(x)[1], channels])

    shares = [
        tf.math.unsorted_segment_sum(
            grad * across * down, pixel_numbers(data, column, row) - 1, batch * height * width
        )
        for column, across in [(x, left), (x + 1, 1 - left)]
        for row, down in [(y, top), (y + 1, 1 - top)]
    ]
    top_left, top_right = read(x, y), read(x + 1, y)
    bottom_left, bottom_right = read(x, y + 1), read(x + 1, y + 1)
    slope_x = top * (top_right - top_left) + (1 - top) * (bottom_right - bottom_left)
    slope_y = left * (bottom_left - top_left) + (1 - left) * (bottom_right - top_right)
    grad_warp = tf.stack([tf.reduce_sum(grad * slope, 2) for slope in (slope_x, slope_y)], 2)
    return tf.reshape(tf.add_n(shares), tf.shape(data)), tf.reshape(grad_warp, tf.shape(warp))


def cells(data: tf.Tensor, warp: tf.Tensor) -> tuple:
    """The pixel above and to the left of each point, and the weights of its column and its row."""
    shape = tf.shape(warp)
    fits = (tf.rank(warp) >= 2) & tf.equal(shape[0], tf.shape(data)[0]) & tf.equal(shape[-1], 2)
    warp = require(fits, warp, "warp_must_be_batch_by_points_by_2")
    x, y = tf.unstack(tf.reshape(warp, [shape[0], tf.reduce_prod(shape[1:-1]), 2]), axis=2)
    height, width = tf.unstack(tf.cast(tf.shape(data)[1:3], warp.dtype), 2)
    near = (x > -1) & (y > -1) & (x < width) & (y < height)
    # Any other point, even NaN, moves to where all four neighbours are zero.
    x, y = (tf.where(near, each, tf.constant(-2, warp.dtype)) for each in (x, y))
    column, row = (tf.floor(tf.cast(each, tf.float32)) for each in (x, y))
    left, top = tf.cast(column + 1, x.dtype) - x, tf.cast(row + 1, y.dtype) - y
    return column, row, left[:, :, None], top[:, :, None]


def output_shape(data: tf.Tensor, warp: tf.Tensor) -> tf.Tensor:
    return tf.concat([tf.shape(warp)[:-1], tf.shape(data)[3:]], 0)
