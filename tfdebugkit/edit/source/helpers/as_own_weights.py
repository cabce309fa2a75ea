def as_own_weights(layer, values):
    """Makes trainable weights of a layer from plain variables, which Keras 3 would not train or save."""
    import keras

    def weight(value):
        made = layer.add_weight(shape=tuple(value.shape), initializer="zeros")
        made.assign(value)
        return made

    return [each if isinstance(each, keras.Variable) else weight(each) for each in values]
