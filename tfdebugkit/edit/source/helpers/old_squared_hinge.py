from keras.utils import register_keras_serializable


@register_keras_serializable()
def old_squared_hinge(labels, scores):
    """The squared_hinge of Keras 2.2, which did not turn labels of 0 into -1."""
    import tensorflow as tf

    return tf.reduce_mean(tf.square(tf.nn.relu(1 - tf.cast(labels, scores.dtype) * scores)), axis=-1)
