"""EmbeddingBag: a weighted sum of embeddings for each bag of ids.

It is a sparse matrix times the table, so the embeddings of all the ids are never held at once.
"""

import tensorflow as tf

from .checks import require, same_shape, with_rank


def embedding_bag(indices: tf.Tensor, params: tf.Tensor, weights: tf.Tensor, combiner: str) -> tf.Tensor:
    sums = tf.sparse.sparse_dense_matmul(bag_matrix(indices, params, weights), widened(params))
    return tf.cast(combined(sums, indices, combiner), params.dtype)


def embedding_bag_grad(
    indices: tf.Tensor, params: tf.Tensor, weights: tf.Tensor, grads: tf.Tensor, combiner: str
) -> tuple:
    grads = combined(widened(grads), indices, combiner)
    params_grads = tf.sparse.sparse_dense_matmul(bag_matrix(indices, params, weights), grads, adjoint_a=True)
    table = widened(params)
    weights_grads = tf.map_fn(
        lambda ids: tf.reduce_sum(tf.gather(table, ids) * grads, 1),
        # One more column, since TensorFlow cannot stack no results of unknown shape.
        tf.transpose(tf.pad(with_rank(indices, 2), [[0, 0], [1, 0]])),
        fn_output_signature=grads.dtype,
        parallel_iterations=2,
    )
    return tf.cast(params_grads, params.dtype), tf.cast(tf.transpose(weights_grads[1:]), params.dtype)


def bag_matrix(indices: tf.Tensor, params: tf.Tensor, weights: tf.Tensor) -> tf.SparseTensor:
    indices, weights = tf.cast(with_rank(indices, 2), tf.int64), widened(weights)
    weights = require(same_shape(weights, tf.shape(indices)), weights, "one_weight_per_id")
    shape = tf.shape(indices, tf.int64)
    bags = tf.range(shape[0])[:, None] + tf.zeros_like(indices)
    cells = tf.reshape(tf.stack([bags, indices], 2), [-1, 2])
    return tf.SparseTensor(cells, tf.reshape(weights, [-1]), [shape[0], tf.shape(params, tf.int64)[0]])


def combined(sums: tf.Tensor, indices: tf.Tensor, combiner: str) -> tf.Tensor:
    return sums / tf.cast(tf.shape(indices)[1], sums.dtype) if combiner == "MEAN" else sums


def widened(matrix: tf.Tensor) -> tf.Tensor:
    """TensorFlow 1.15 has no sparse product in float16."""
    return tf.cast(with_rank(matrix, 2), tf.float32 if matrix.dtype == tf.float16 else matrix.dtype)
