"""CompareAndBitpack: one bit for each value above a threshold, eight to a byte, the first highest."""

import tensorflow as tf

from .checks import require, with_rank


def compare_and_bitpack(values: tf.Tensor, threshold: tf.Tensor) -> tf.Tensor:
    shape = tf.shape(values)
    values = require(tf.equal(shape[-1] % 8, 0), values, "last_axis_must_be_a_multiple_of_8")
    # The kernel packed booleans as they were, whatever the threshold.
    bits = values if values.dtype.is_bool else values > with_rank(threshold, 0)
    packed = tf.cast(tf.reshape(bits, [-1, 8]), tf.float32) @ [[2.0**place] for place in range(7, -1, -1)]
    return tf.reshape(tf.cast(packed, tf.uint8), tf.concat([shape[:-1], shape[-1:] // 8], 0))
