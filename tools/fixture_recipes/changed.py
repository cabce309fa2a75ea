"""Graphs that still load and run, and give another answer than they did."""

import numpy as np
import tensorflow as tf

from .writing import frozen, named, normal, recipe


@recipe("0.12.1")
def changed_jpeg_012():
    """The default inverse DCT is the fast one from 1.0."""
    jpeg = tf.Session().run(tf.image.encode_jpeg(np.random.randint(0, 256, (16, 16, 3)).astype(np.uint8)))
    pixels = tf.image.decode_jpeg(tf.placeholder(tf.string, [], name="jpeg"), channels=3)
    return frozen({"jpeg:0": np.array(jpeg)}, named(pixels=pixels), with_producer=True)


@recipe("1.0.1")
def changed_resize_nearest_10():
    """With aligned corners, the source pixel is rounded from 1.2; before, it was floored."""
    x = tf.placeholder(tf.float32, [None, 5, 7, 2], name="x")
    fetches = named(
        larger=tf.image.resize_nearest_neighbor(x, [9, 11], align_corners=True),
        smaller=tf.image.resize_nearest_neighbor(x, [4, 5], align_corners=True),
        one_row=tf.image.resize_nearest_neighbor(x, [1, 10], align_corners=True),
        unaligned=tf.image.resize_nearest_neighbor(x, [9, 11]),
    )
    return frozen({"x:0": normal(2, 5, 7, 2)}, fetches, with_producer=True)


@recipe("1.8.0")
def changed_ctc_18():
    """Each step's logits are normalised from 1.11; before, only their maximum was taken off."""
    logits = tf.placeholder(tf.float32, [8, None, 4], name="logits")
    lengths = tf.placeholder(tf.int32, [None], name="lengths")
    paths, log_probability = tf.nn.ctc_beam_search_decoder(logits, lengths, beam_width=10, top_paths=2)
    fetches = named(labels=tf.sparse_tensor_to_dense(paths[0], -1), log_probability=log_probability)
    return frozen({"logits:0": normal(8, 2, 4), "lengths:0": np.int32([8, 6])}, fetches, with_producer=True)


@recipe("1.8.0")
def changed_pool_argmax_18():
    """On a CPU the indices counted from the start of the batch; from 1.14, from that of the image."""
    x = tf.placeholder(tf.float32, [None, 4, 4, 2], name="x")
    pooled, indices = tf.nn.max_pool_with_argmax(x, [1, 2, 2, 1], [1, 2, 2, 1], "SAME")
    return frozen({"x:0": normal(2, 4, 4, 2)}, named(pooled=pooled, indices=indices), with_producer=True)


@recipe("1.8.0")
def changed_bfloat16_18():
    """A cast to bfloat16 rounds from 1.11; before, it truncated."""
    x = tf.placeholder(tf.float32, [None], name="x")
    fetches = named(y=tf.cast(tf.cast(x, tf.bfloat16), tf.float32))
    return frozen({"x:0": normal(20)}, fetches, with_producer=True)


@recipe("1.8.0")
def changed_quantize_18():
    """Signed, scaled quantisation reaches down to -128 from 1.9; before, to -127."""
    from tensorflow.python.ops.gen_array_ops import quantize_and_dequantize_v2

    x = tf.placeholder(tf.float32, [None], name="x")
    codes = tf.quantize_v2(x, -2.1, 3.0, tf.qint8, mode="SCALED").output
    rounded = quantize_and_dequantize_v2(x, -2.0, 3.0, range_given=True)
    fetches = named(codes=tf.bitcast(codes, tf.int8), rounded=rounded)
    return frozen({"x:0": normal(40) * 3}, fetches, with_producer=True)
