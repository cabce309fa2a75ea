"""Refuse bad input, as the original kernels did."""

import tensorflow as tf


def require(condition: tf.Tensor, value: tf.Tensor, complaint: str) -> tf.Tensor:
    """`value`, or an InvalidArgumentError from a node named `complaint` if `condition` has a False.

    tf.Assert would make the function stateful, and graph optimizers may drop a check whose result
    nothing reads. So the check is a gather that goes out of range, and `value` depends on it.
    A reshape would not do for that: the optimizer sees through it.
    """
    zero = tf.gather([0], tf.cast(~tf.reduce_all(condition), tf.int32), name=complaint)
    checked = tf.squeeze(tf.expand_dims(value, zero), [0])
    checked.set_shape(value.shape)
    return checked


def same_shape(tensor: tf.Tensor, shape: tf.Tensor) -> tf.Tensor:
    return tf.equal(tf.rank(tensor), tf.size(shape)) & tf.reduce_all(tf.equal(tf.shape(tensor), shape))


def with_rank(tensor: tf.Tensor, rank: int) -> tf.Tensor:
    return tf.ensure_shape(tensor, [None] * rank)
