"""ImageProjectiveTransform: rotate, shift or warp images. Eight numbers map output to input pixels."""

import tensorflow as tf

from .checks import require, with_rank
from .pixels import pixel_reader


def transform(images: tf.Tensor, transforms: tf.Tensor, interpolation: str) -> tf.Tensor:
    return project(images, transforms, tf.shape(images)[1:3], interpolation)


def transform_to_size(
    images: tf.Tensor, transforms: tf.Tensor, size: tf.Tensor, interpolation: str
) -> tf.Tensor:
    size = require(size > 0, tf.ensure_shape(size, [2]), "output_shape_must_be_positive")
    return project(images, transforms, size, interpolation)


def project(images: tf.Tensor, transforms: tf.Tensor, size: tf.Tensor, interpolation: str) -> tf.Tensor:
    images, transforms = with_rank(images, 4), tf.ensure_shape(transforms, [None, 8])
    batch, _, _, channels = tf.unstack(tf.shape(images))
    height, width = tf.unstack(size, 2)
    count = tf.shape(transforms)[0]
    transforms = require(tf.equal(count, 1) | tf.equal(count, batch), transforms, "one_transform_per_image")
    x, y = (tf.reshape(each, [count, height * width]) for each in sources(transforms, height, width))

    if interpolation == "NEAREST":
        output = pixel_reader(images)(round_half_away(x), round_half_away(y))
    else:
        output = tf.cast(bilinear(tf.cast(images, tf.float32), x, y), images.dtype)
    return tf.reshape(output, [batch, height, width, channels])


def sources(transforms: tf.Tensor, height: tf.Tensor, width: tf.Tensor) -> list:
    """The x and the y that each output pixel reads, right to the last bit, which decides ties."""
    a, b, c, d, e, f, g, h = tf.unstack(transforms[:, :, None, None], 8, axis=1)
    x = tf.cast(tf.range(width), tf.float32)
    y = tf.cast(tf.range(height), tf.float32)[:, None]

    def plane(per_x: tf.Tensor, per_y: tf.Tensor, offset: tf.Tensor) -> tf.Tensor:
        # The graph optimizer would reorder a chain of sums, and divide by way of a reciprocal.
        # with_rank breaks the chain, and float64 makes the reciprocal harmless.
        return tf.cast(with_rank(per_x * x + per_y * y, 3) + offset, tf.float64)

    depth = plane(g, h, 1.0)
    return [
        tf.where(tf.equal(depth, 0), -2.0, tf.cast(each / depth, tf.float32))
        for each in (plane(a, b, c), plane(d, e, f))
    ]


def round_half_away(x: tf.Tensor) -> tf.Tensor:
    whole = tf.floor(tf.abs(x))
    return tf.sign(x) * (whole + tf.cast(tf.abs(x) - whole >= 0.5, x.dtype))


def bilinear(images: tf.Tensor, x: tf.Tensor, y: tf.Tensor) -> tf.Tensor:
    read = pixel_reader(images)
    left, top = tf.floor(x), tf.floor(y)
    right, bottom = with_rank(left + 1, 2), with_rank(top + 1, 2)

    def along(row: tf.Tensor) -> tf.Tensor:
        return (right - x)[:, :, None] * read(left, row) + (x - left)[:, :, None] * read(right, row)

    return (bottom - y)[:, :, None] * along(top) + (y - top)[:, :, None] * along(bottom)
