from keras.layers import Bidirectional as StockBidirectional
from keras.utils import register_keras_serializable


@register_keras_serializable()
class OldBidirectional(StockBidirectional):
    """At a masked step standalone Keras repeated the last output, where Keras 3 gives zeros."""

    def __init__(self, *args, **kwargs):
        super().__init__(*args, **kwargs)
        self.forward_layer.zero_output_for_mask = self.backward_layer.zero_output_for_mask = False
