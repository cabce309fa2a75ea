"""Models that were saved with their optimizer."""

import tensorflow as tf

from .writing import Written, normal, recipe


@recipe("2.3.4")
def keras_adam_23():
    model = tf.keras.Sequential([tf.keras.layers.Dense(2, input_shape=[3], name="dense")])
    model.compile("adam", "mse")
    x = normal(4, 3)
    model.fit(x, normal(4, 2), verbose=0)
    model.save("saved_model")
    return Written(
        "saved_model", {"serving_default_dense_input:0": x}, {"StatefulPartitionedCall:0": model.predict(x)}
    )
