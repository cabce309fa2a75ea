def pass_masks_on():
    """Keras 3.16 drops a mask at these layers, so that later layers and the loss count the padding."""
    from keras import layers

    for kind in (layers.RNN, layers.Bidirectional, layers.TimeDistributed):
        kind.supports_masking = property(lambda self: True, lambda self, value: None)
