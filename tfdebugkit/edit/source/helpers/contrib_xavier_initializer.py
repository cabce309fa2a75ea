def contrib_xavier_initializer(uniform=True, seed=None, dtype="float32"):
    """Glorot's initializer. tf.contrib widened the truncated normal by a rounder factor than today's."""
    import tensorflow.compat.v1 as tf

    if uniform:
        return tf.glorot_uniform_initializer(seed, dtype)
    return tf.variance_scaling_initializer(1.3 * 0.87962566**2, "fan_avg", seed=seed, dtype=dtype)
