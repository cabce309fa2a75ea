def contrib_sequence_loss(
    logits, targets, weights, average_across_timesteps=True, average_across_batch=True, *, name=None
):
    """The weighted cross-entropy of a batch of sequences, divided by the sum of the weights."""
    import tensorflow.compat.v1 as tf

    weights = tf.convert_to_tensor(weights)
    losses = tf.nn.sparse_softmax_cross_entropy_with_logits(labels=targets, logits=logits) * weights
    axes = [
        axis
        for axis, is_averaged in enumerate([average_across_batch, average_across_timesteps])
        if is_averaged
    ]
    if axes:
        losses = tf.div_no_nan(tf.reduce_sum(losses, axes), tf.reduce_sum(weights, axes))
    return tf.identity(losses, name)
