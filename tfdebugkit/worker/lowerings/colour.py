"""Colour adjustments."""

import numpy as np
import tensorflow as tf

from .checks import require, with_rank

RGB_TO_YIQ = np.array([[0.299, 0.587, 0.114], [0.596, -0.274, -0.322], [0.211, -0.523, 0.312]])


def adjust_hsv_in_yiq(
    images: tf.Tensor, delta_h: tf.Tensor, scale_s: tf.Tensor, scale_v: tf.Tensor
) -> tf.Tensor:
    """In YIQ, hue turns the IQ plane, saturation scales that plane, and value scales all three axes."""
    shape = tf.shape(images)
    images = require((tf.rank(images) >= 3) & tf.equal(shape[-1], 3), images, "images_need_3_channels")
    hue, saturation, value = (with_rank(each, 0) for each in (delta_h, scale_s, scale_v))
    cos, sin = saturation * tf.cos(hue), saturation * tf.sin(hue)
    in_yiq = value * tf.convert_to_tensor([[1.0, 0.0, 0.0], [0.0, cos, -sin], [0.0, sin, cos]])
    to_rgb = tf.constant(np.linalg.inv(RGB_TO_YIQ).round(8), tf.float32)
    in_rgb = to_rgb @ in_yiq @ tf.constant(RGB_TO_YIQ, tf.float32)
    return tf.reshape(tf.matmul(tf.reshape(images, [-1, 3]), in_rgb, transpose_b=True), shape)


def adjust_contrast(
    images: tf.Tensor, contrast_factor: tf.Tensor, min_value: tf.Tensor, max_value: tf.Tensor
) -> tf.Tensor:
    adjusted = tf.raw_ops.AdjustContrastv2(
        images=tf.cast(images, tf.float32), contrast_factor=contrast_factor
    )
    return tf.maximum(tf.minimum(adjusted, with_rank(max_value, 0)), with_rank(min_value, 0))
