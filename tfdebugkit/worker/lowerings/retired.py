"""Core ops that TensorFlow retired at some GraphDef version."""

import tensorflow as tf

from .checks import require, with_rank


def top_k(values: tf.Tensor, k: int, sorted: bool) -> tuple:
    return tuple(tf.math.top_k(values, k, sorted))


def batch_norm(
    t: tf.Tensor,
    mean: tf.Tensor,
    variance: tf.Tensor,
    beta: tf.Tensor,
    gamma: tf.Tensor,
    variance_epsilon: float,
    scale_after_normalization: bool,
) -> tf.Tensor:
    scale = tf.math.rsqrt(with_rank(variance, 1) + variance_epsilon)
    if scale_after_normalization:
        scale *= with_rank(gamma, 1)
    return (with_rank(t, 4) - with_rank(mean, 1)) * scale + with_rank(beta, 1)


def batch_norm_grad(
    t: tf.Tensor,
    mean: tf.Tensor,
    variance: tf.Tensor,
    gamma: tf.Tensor,
    backprop: tf.Tensor,
    variance_epsilon: float,
    scale_after_normalization: bool,
) -> tuple:
    """The gradients of t, the mean, the variance, beta and gamma."""
    backprop, variance = with_rank(backprop, 4), with_rank(variance, 1) + variance_epsilon
    inverse_deviation = tf.math.rsqrt(variance)
    scale = inverse_deviation * gamma if scale_after_normalization else inverse_deviation
    total = tf.reduce_sum(backprop, [0, 1, 2])
    moment = tf.reduce_sum(backprop * (t - mean), [0, 1, 2])
    gamma_grad = moment * inverse_deviation if scale_after_normalization else tf.zeros_like(moment)
    return backprop * scale, -total * scale, -0.5 * moment * scale / variance, total, gamma_grad


def tile_grad(tiled: tf.Tensor, multiples: tf.Tensor) -> tf.Tensor:
    """The sum of the tiles."""
    multiples = with_rank(multiples, 1)
    tiled = require(tf.equal(tf.size(multiples), tf.rank(tiled)), tiled, "one_multiple_per_axis")
    split_axes = tf.reshape(tf.stack([multiples, tf.shape(tiled) // multiples], 1), [-1])
    return tf.reduce_sum(tf.reshape(tiled, split_axes), 2 * tf.range(tf.rank(tiled)))


def self_adjoint_eig(matrices: tf.Tensor) -> tf.Tensor:
    """A row of eigenvalues, and below each its eigenvector."""
    values, vectors = tf.linalg.eigh(matrices)
    return tf.concat([tf.expand_dims(values, -2), vectors], -2)
