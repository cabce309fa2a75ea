from tensorflow.compat.v1 import nn as nn_of_v1


class OutputProjectionWrapper(nn_of_v1.rnn_cell.RNNCell):
    """A cell whose output passes through one more dense layer, as tf.contrib.rnn had it."""

    def __init__(self, cell, output_size, activation=None, reuse=None):
        super().__init__(_reuse=reuse)
        self._cell, self._size, self._activation = cell, output_size, activation

    state_size = property(lambda self: self._cell.state_size)
    output_size = property(lambda self: self._size)

    def zero_state(self, batch_size, dtype):
        return self._cell.zero_state(batch_size, dtype)

    def call(self, inputs, state):
        import tensorflow.compat.v1 as tf

        output, state = self._cell(inputs, state)
        output @= tf.get_variable("kernel", [output.shape[1], self._size], output.dtype)
        output += tf.get_variable("bias", [self._size], output.dtype, tf.zeros_initializer())
        return self._activation(output) if self._activation else output, state
