"""Lesson 1's model: it learns a wavy line, so one look tells whether its weights are there."""

import numpy as np
import tensorflow as tf

X = np.linspace(0, 1, 60, dtype=np.float32)
Y = (np.sin(9 * X) * (1.3 - X) + 0.4 + np.random.RandomState(0).normal(0, 0.05, X.shape)).astype(np.float32)
CENTRES = np.linspace(0, 1, 12, dtype=np.float32)


class Curve(tf.Module):
    """A weighted sum of twelve bumps."""

    def __init__(self) -> None:
        super().__init__()
        self.weights = tf.Variable(np.random.RandomState(1).normal(0, 0.4, 12).astype(np.float32))
        self.bias = tf.Variable(0.0)

    def __call__(self, x: np.ndarray) -> tf.Tensor:
        bumps = tf.exp(-(((x[:, None] - CENTRES) / 0.12) ** 2))
        return tf.linalg.matvec(bumps, self.weights) + self.bias

    def loss(self) -> tf.Tensor:
        return tf.reduce_mean((self(X) - Y) ** 2)

    def error(self) -> float:
        """How far the line is from the data, as a root mean square."""
        return round(float(self.loss()) ** 0.5, 2)

    @tf.function(autograph=False)
    def train_step(self) -> None:
        variables = self.trainable_variables
        for variable, gradient in zip(variables, tf.gradients(self.loss(), variables), strict=True):
            variable.assign_sub(0.04 * gradient)
