def old_batch_dot(x, y, axes=None):
    """K.batch_dot up to Keras 2.2.4, for which all but the last two axes were batch axes."""
    import tensorflow as tf

    axes = (len(x.shape) - 1, len(y.shape) - 2 or 1) if axes is None else axes
    of_x, of_y = (axes, axes) if isinstance(axes, int) else axes
    rank = max(len(x.shape), len(y.shape), 3)
    lacking = [rank - len(x.shape), rank - len(y.shape)]
    x, y = x[(..., *[None] * lacking[0])], y[(..., *[None] * lacking[1])]
    product = tf.matmul(x, y, adjoint_a=of_x != rank - 1, adjoint_b=of_y == rank - 1)
    return tf.squeeze(product, -2 if lacking[0] else -1) if any(lacking) else product
