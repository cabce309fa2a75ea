def old_linear(args, output_size, bias, bias_initializer=None, kernel_initializer=None):
    """One dense layer over tensors side by side, with `kernel` and `bias` in the current scope."""
    import tensorflow.compat.v1 as tf

    joined = tf.concat(tf.nest.flatten(args), 1)
    shape = [int(joined.shape[1]), output_size]
    result = joined @ tf.get_variable("kernel", shape, joined.dtype, kernel_initializer)
    if not bias:
        return result
    return result + tf.get_variable(
        "bias", [output_size], joined.dtype, bias_initializer or tf.zeros_initializer()
    )
