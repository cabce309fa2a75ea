from keras.layers import Embedding as StockEmbedding
from keras.utils import register_keras_serializable


@register_keras_serializable()
class OldEmbedding(StockEmbedding):
    """The Embedding of Keras 1, which in training dropped whole words from each batch."""

    def __init__(self, *args, dropout=0.0, **kwargs):
        from keras.layers import Dropout

        super().__init__(*args, **kwargs)
        self.dropout = Dropout(dropout)

    def call(self, words, training=False):
        import tensorflow as tf

        shares = self.dropout(tf.ones((self.input_dim, 1), self.compute_dtype), training=training)
        return super().call(words) * tf.gather(shares, tf.cast(words, "int32"))

    def get_config(self):
        return {**super().get_config(), "dropout": self.dropout.rate}
