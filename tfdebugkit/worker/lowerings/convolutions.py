"""Grouped and dilated convolutions, which some CPU kernels refuse, in terms of plain ones."""

from typing import List, Optional

import tensorflow as tf


def conv3d(
    images: tf.Tensor,
    filters: tf.Tensor,
    strides: List[int],
    padding: str,
    dilations: Optional[List[int]],
    groups: int,
) -> tf.Tensor:
    pairs = zip(tf.split(images, groups, -1), tf.split(spread(filters, dilations), groups, -1))
    return tf.concat(
        [tf.raw_ops.Conv3D(input=x, filter=w, strides=strides, padding=padding) for x, w in pairs], -1
    )


def transposed(
    sizes: tf.Tensor,
    filters: tf.Tensor,
    images: tf.Tensor,
    strides: List[int],
    padding: str,
    dilations: List[int],
) -> tf.Tensor:
    op = tf.raw_ops.Conv2DBackpropInput if len(strides) == 4 else tf.raw_ops.Conv3DBackpropInputV2
    return op(
        input_sizes=sizes,
        filter=spread(filters, dilations),
        out_backprop=images,
        strides=strides,
        padding=padding,
    )


def spread(filters: tf.Tensor, dilations: Optional[List[int]]) -> tf.Tensor:
    """With zeros between its values, so that it needs no dilation."""
    for axis, rate in enumerate((dilations or [])[1:-1]):
        if rate > 1:
            size = tf.shape(filters)[axis]
            positions = tf.range((size - 1) * rate + 1)
            zeros = tf.zeros_like(tf.gather(filters, [0], axis=axis))
            taken = tf.where(tf.equal(positions % rate, 0), positions // rate, size)
            filters = tf.gather(tf.concat([filters, zeros], axis), taken, axis=axis)
    return filters
