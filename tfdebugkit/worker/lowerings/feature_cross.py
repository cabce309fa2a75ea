"""SparseFeatureCross: for each row, every combination of one feature from each column."""

from typing import List

import tensorflow as tf

from .checks import require, with_rank

Tensors = List[tf.Tensor]

SEED = 0xDECAFCAFFE
STIR = 0x9E3779B97F4A7800 - 2**64


def cross_v2(
    indices: Tensors,
    values: Tensors,
    shapes: Tensors,
    dense: Tensors,
    num_buckets: int,
    hash_key: int,
    out_type: str,
) -> tuple:
    """This form moved into core as SparseCross."""
    hashed = out_type == "int64"
    has_numbers = any(column.dtype == tf.int64 for column in values + dense)
    return tuple(
        tf.raw_ops.SparseCross(
            indices=indices,
            values=values,
            shapes=shapes,
            dense_inputs=dense,
            hashed_output=hashed,
            num_buckets=num_buckets,
            hash_key=hash_key,
            out_type=out_type,
            internal_type=tf.int64 if hashed or has_numbers else tf.string,
        )
    )


def cross(
    indices: Tensors, values: Tensors, shapes: Tensors, dense: Tensors, num_buckets: int, out_type: str
) -> tuple:
    """The first form lays out its result in the same way, but mixes the features' hashes differently."""
    if out_type == "string":
        return cross_v2(indices, values, shapes, dense, num_buckets, 0, out_type)
    values, dense = [as_numbers(each) for each in values], [as_numbers(each) for each in dense]
    cells, _, shape = cross_v2(indices, values, shapes, dense, 0, 0, out_type)
    row, combination = tf.unstack(cells, 2, axis=1)

    counts = [features_per_row(each, shape[0]) for each in indices]
    counts += [tf.fill(shape[:1], tf.shape(each, tf.int64)[1]) for each in dense]
    # A combination's number has one digit for each column, the last column's changing fastest.
    features = []
    for column, count in reversed(list(zip(values + dense, counts, strict=True))):
        first, choices = tf.gather(tf.cumsum(count, exclusive=True), row), tf.gather(count, row)
        features.append(tf.gather(tf.reshape(column, [-1]), first + combination % choices))
        combination //= choices

    hashes = tf.fill(tf.shape(row), tf.constant(SEED, tf.int64))
    for feature in reversed(features):
        shifted = tf.bitwise.left_shift(hashes, 10) + tf.bitwise.right_shift(hashes, 4)
        hashes = tf.bitwise.bitwise_xor(hashes, feature + STIR + shifted)
    return cells, unsigned_remainder(hashes, num_buckets or tf.int64.max), shape


def as_numbers(column: tf.Tensor) -> tf.Tensor:
    if column.dtype != tf.string:
        return column
    # One more string, since TensorFlow 1.15 cannot fingerprint none.
    fingerprints = tf.fingerprint(tf.concat([[""], tf.reshape(column, [-1])], 0))[1:]
    return tf.reshape(tf.bitcast(fingerprints, tf.int64), tf.shape(column))


def features_per_row(indices: tf.Tensor, batch: tf.Tensor) -> tf.Tensor:
    rows = with_rank(indices, 2)[:, 0]
    rows = require(rows[:-1] <= rows[1:], rows, "sparse_rows_must_be_in_order")
    return tf.math.unsorted_segment_sum(tf.ones_like(rows), rows, batch)


def unsigned_remainder(numbers: tf.Tensor, divisor: int) -> tf.Tensor:
    """The remainder of the int64 `numbers` when their bits are read as uint64."""
    remainder = numbers % divisor
    return tf.where(numbers < 0, (remainder - (divisor - 2**64 % divisor)) % divisor, remainder)
