"""What two core ops computed before their behaviour changed."""

import tensorflow as tf


def resize_nearest_rounding_down(images: tf.Tensor, size: tf.Tensor) -> tf.Tensor:
    """ResizeNearestNeighbor with align_corners up to 1.1, which took the pixel before and not the nearest."""
    for axis in (1, 2):
        have, want = tf.shape(images)[axis], size[axis - 1]
        scale = tf.cast(have - 1, tf.float32) / tf.cast(tf.maximum(want - 1, 1), tf.float32)
        sources = tf.cast(tf.floor(tf.cast(tf.range(want), tf.float32) * scale), tf.int32)
        images = tf.gather(images, tf.minimum(sources, have - 1), axis=axis)
    return images


def beam_search_with_raw_scores(
    inputs: tf.Tensor, lengths: tf.Tensor, beam_width: int, top_paths: int, merge_repeated: bool
) -> list[tf.Tensor]:
    """CTCBeamSearchDecoder up to 1.10, which took each step's maximum off its logits, not their log-sum."""
    *decoded, log_probability = tf.raw_ops.CTCBeamSearchDecoder(
        inputs=inputs,
        sequence_length=lengths,
        beam_width=beam_width,
        top_paths=top_paths,
        merge_repeated=merge_repeated,
    )
    gap = tf.reduce_logsumexp(inputs, axis=2) - tf.reduce_max(inputs, axis=2)
    counted = tf.range(tf.shape(inputs)[0])[:, None] < lengths[None, :]
    return [*decoded, log_probability + tf.reduce_sum(tf.where(counted, gap, 0.0), axis=0)[:, None]]
