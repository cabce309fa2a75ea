from keras.losses import Loss as StockLoss
from keras.utils import register_keras_serializable


@register_keras_serializable()
class OnProbabilities(StockLoss):
    """Gives a loss the model's outputs. Since TensorFlow 2.4 it would take the last activation's inputs."""

    def __init__(self, loss, **kwargs):
        from keras import losses

        loss = losses.get(loss)
        super().__init__(**{"reduction": getattr(loss, "reduction", "sum_over_batch_size"), **kwargs})
        self.loss = loss

    def call(self, labels, outputs):
        return getattr(self.loss, "call", self.loss)(labels, outputs * 1.0)

    def get_config(self):
        from keras import losses

        return {"loss": losses.serialize(self.loss)}
