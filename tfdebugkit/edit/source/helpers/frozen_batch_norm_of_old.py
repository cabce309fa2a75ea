def frozen_batch_norm_of_old():
    """While it trained, old Keras normalized by the batch's own statistics even in a frozen layer."""
    from keras import layers, ops

    stock = layers.BatchNormalization.call

    def call(self, inputs, training=None, mask=None):
        if self.trainable or not training:
            return stock(self, inputs, training=training, mask=mask)
        rank = len(inputs.shape)
        mean, variance = ops.moments(inputs, [axis for axis in range(rank) if axis != self.axis % rank])
        return ops.batch_normalization(inputs, mean, variance, self.axis, self.beta, self.gamma, self.epsilon)

    layers.BatchNormalization.call = call
