"""GatherTree: read each finished beam of a beam search backwards, through its parents."""

import tensorflow as tf

from .checks import require, same_shape, with_rank


def gather_tree(
    step_ids: tf.Tensor, parent_ids: tf.Tensor, max_sequence_lengths: tf.Tensor, end_token: tf.Tensor
) -> tf.Tensor:
    """The form of TensorFlow 1.5 and later, and of Addons. The ids are [time, batch, beam]."""
    step_ids, end_token = with_rank(step_ids, 3), with_rank(end_token, 0)
    steps, batch, width = tf.unstack(tf.shape(step_ids))
    lengths = with_rank(max_sequence_lengths, 1)
    lengths = require(same_shape(lengths, [batch]), lengths, "one_length_per_batch_entry")
    lengths = tf.broadcast_to(tf.minimum(lengths, steps)[:, None], [batch, width])
    beams = follow_parents(step_ids, parent_ids, lengths)
    steps_left = tf.range(steps, 0, -1)[:, None, None]
    first_end = steps - tf.reduce_max(tf.cast(tf.equal(beams, end_token), tf.int32) * steps_left, 0)
    return padded(beams, tf.minimum(lengths, first_end), end_token)


def gather_tree_without_end_token(
    step_ids: tf.Tensor, parent_ids: tf.Tensor, sequence_length: tf.Tensor
) -> tf.Tensor:
    """The form of TensorFlow 1.2 to 1.4: each beam has its own length, and -1 pads it."""
    step_ids, lengths = with_rank(step_ids, 3), with_rank(sequence_length, 2)
    steps, batch, width = tf.unstack(tf.shape(step_ids))
    lengths = require(same_shape(lengths, [batch, width]), lengths, "one_length_per_beam")
    lengths = require(lengths <= steps, lengths, "length_exceeds_the_steps")
    return padded(follow_parents(step_ids, parent_ids, lengths), lengths, -1)


def follow_parents(step_ids: tf.Tensor, parent_ids: tf.Tensor, lengths: tf.Tensor) -> tf.Tensor:
    shape = tf.shape(step_ids)
    steps, batch, width = tf.unstack(shape)
    parents = with_rank(parent_ids, 3)
    parents = require(same_shape(parents, shape), parents, "one_parent_per_step_id")

    # Number the cells of the flattened ids. Each links to its parent's cell, one step earlier.
    lanes = batch * width
    time = tf.range(steps)[:, None]
    lane = tf.range(lanes)
    parents = tf.reshape(parents, [steps, lanes])
    links = parents + lane // width * width + (time - 1) * lanes
    links = tf.reshape(tf.where((parents >= 0) & (parents < width), links, -1), [-1])
    last_step = tf.reshape(lengths, [-1]) - 1

    def step_back(step: tf.Tensor, cells: tf.Tensor, trail: tf.TensorArray) -> tuple:
        cells = tf.where(step >= last_step, lane + step * lanes, cells)
        return step - 1, tf.gather(links, cells, name="parent_id_out_of_range"), trail.write(step, cells)

    trail = tf.TensorArray(tf.int32, steps, element_shape=[None])
    _, _, trail = tf.while_loop(lambda step, *_: step >= 0, step_back, (steps - 1, lane, trail))
    cells = tf.raw_ops.TensorListStack(input_handle=trail.flow, element_shape=[lanes], element_dtype=tf.int32)
    beams = tf.gather(tf.reshape(step_ids, [-1]), cells, name="parent_id_out_of_range")
    return tf.reshape(beams, shape)


def padded(beams: tf.Tensor, lengths: tf.Tensor, padding: tf.Tensor) -> tf.Tensor:
    time = tf.range(tf.shape(beams)[0])[:, None, None]
    return tf.where(time < lengths, beams, padding)
