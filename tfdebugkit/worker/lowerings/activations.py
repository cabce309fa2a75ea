"""The activation functions that Addons once compiled, and their gradients."""

import math

import tensorflow as tf

CUBIC = 0.044715
SLOPE = math.sqrt(2 / math.pi)


def gelu(x: tf.Tensor, approximate: bool) -> tf.Tensor:
    return x * normal_cdf(x, approximate)


def gelu_grad(gradients: tf.Tensor, x: tf.Tensor, approximate: bool) -> tf.Tensor:
    cdf = normal_cdf(x, approximate)
    if approximate:
        density = 2 * SLOPE * cdf * (1 - cdf) * (1 + 3 * CUBIC * x * x)
    else:
        density = SLOPE / 2 * tf.exp(-0.5 * x * x)
    return gradients * (cdf + x * density)


def normal_cdf(x: tf.Tensor, approximate: bool) -> tf.Tensor:
    odd_part = tf.tanh(SLOPE * (x + CUBIC * x * x * x)) if approximate else tf.math.erf(x * math.sqrt(0.5))
    return 0.5 * (1 + odd_part)


def hardshrink(x: tf.Tensor, lower: float, upper: float) -> tf.Tensor:
    return shrink_grad(x, x, lower, upper)


def softshrink(x: tf.Tensor, lower: float, upper: float) -> tf.Tensor:
    return tf.where(x < lower, x - lower, tf.where(x > upper, x - upper, tf.zeros_like(x)))


def shrink_grad(gradients: tf.Tensor, x: tf.Tensor, lower: float, upper: float) -> tf.Tensor:
    return tf.where((x < lower) | (x > upper), gradients, tf.zeros_like(x))


def lisht(x: tf.Tensor) -> tf.Tensor:
    return x * tf.tanh(x)


def lisht_grad(gradients: tf.Tensor, x: tf.Tensor) -> tf.Tensor:
    tanh = tf.tanh(x)
    return gradients * (tanh + x * (1 - tanh * tanh))


def mish(x: tf.Tensor) -> tf.Tensor:
    return x * tf.tanh(tf.nn.softplus(x))


def mish_grad(gradients: tf.Tensor, x: tf.Tensor) -> tf.Tensor:
    tanh = tf.tanh(tf.nn.softplus(x))
    return gradients * (tanh + x * (1 - tanh * tanh) * tf.sigmoid(x))


def rrelu(x: tf.Tensor, lower: float, upper: float) -> tuple:
    """Outside training, the slope is the middle of its range."""
    slopes = tf.ones_like(x) * ((lower + upper) / 2)
    return tf.where(x >= 0, x, slopes * x), slopes


def rrelu_grad(gradients: tf.Tensor, x: tf.Tensor, slopes: tf.Tensor) -> tf.Tensor:
    return tf.where(x >= 0, gradients, gradients * slopes)


def tanhshrink(x: tf.Tensor) -> tf.Tensor:
    return x - tf.tanh(x)


def tanhshrink_grad(gradients: tf.Tensor, x: tf.Tensor) -> tf.Tensor:
    return gradients * tf.square(tf.tanh(x))
