def embed_sequence(ids, vocab_size, embed_dim, initializer=None, trainable=True, scope=None, reuse=None):
    """Looks each id up in a new table of embeddings, as tf.contrib.layers did."""
    import tensorflow.compat.v1 as tf

    with tf.variable_scope(scope, "EmbedSequence", reuse=reuse):
        table = tf.get_variable(
            "embeddings", [vocab_size, embed_dim], initializer=initializer, trainable=trainable
        )
        return tf.nn.embedding_lookup(table, ids)
