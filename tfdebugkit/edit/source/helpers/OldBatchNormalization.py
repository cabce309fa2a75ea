from keras.layers import BatchNormalization as StockBatchNormalization
from keras.utils import register_keras_serializable


@register_keras_serializable()
class OldBatchNormalization(StockBatchNormalization):
    """As in Keras 1: mode 1 takes each sample's statistics, and mode 2 each batch's, even to predict."""

    def __init__(self, *args, mode=0, **kwargs):
        super().__init__(*args, **kwargs)
        self.mode = mode

    def call(self, x, training=None):
        import numpy as np
        import tensorflow as tf

        if self.mode == 0:
            return super().call(x, training=training)
        others = np.delete(range(len(x.shape)), self.axis).tolist()
        mean, variance = tf.nn.moments(x, [-1] if self.mode == 1 else others, keepdims=True)
        spread = tf.sqrt(variance + self.epsilon) + (self.epsilon if self.mode == 1 else 0)
        shape = [-1] if self.mode == 1 else [1 if axis in others else -1 for axis in range(len(x.shape))]
        return (x - mean) / spread * tf.reshape(self.gamma, shape) + tf.reshape(self.beta, shape)

    def get_config(self):
        return {**super().get_config(), "mode": self.mode}
