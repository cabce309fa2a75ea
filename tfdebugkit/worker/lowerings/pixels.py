"""Read pixels at computed positions, with zeros outside the image."""

from typing import Callable

import tensorflow as tf


def pixel_numbers(images: tf.Tensor, x: tf.Tensor, y: tf.Tensor) -> tf.Tensor:
    """Count through the pixels of the batch from 1; 0 is outside. x and y are whole, [batch or 1, points]."""
    batch, height, width, _ = tf.unstack(tf.shape(images))
    inside = (x >= 0) & (y >= 0) & (x < tf.cast(width, x.dtype)) & (y < tf.cast(height, y.dtype))
    rows = tf.range(batch)[:, None] * height + tf.cast(y, tf.int32)
    return (rows * width + tf.cast(x, tf.int32) + 1) * tf.cast(inside, tf.int32)


def pixel_reader(images: tf.Tensor) -> Callable[[tf.Tensor, tf.Tensor], tf.Tensor]:
    """A function from x and y to the pixels there, [batch, points, channels]."""
    batch, height, width, channels = tf.unstack(tf.shape(images))
    pixels = tf.reshape(images, [batch * height * width, channels])
    table = tf.concat([tf.zeros([1, channels], images.dtype), pixels], 0)
    return lambda x, y: tf.gather(table, pixel_numbers(images, x, y))
