def old_rnn_decoder(decoder_inputs, initial_state, cell, loop_function=None, scope=None):
    """Runs a cell over a list of steps. A loop function makes each later input from the last output."""
    import tensorflow.compat.v1 as tf

    state, outputs = initial_state, []
    with tf.variable_scope(scope or "rnn_decoder") as variables:
        for step, given in enumerate(decoder_inputs):
            if step and loop_function:
                with tf.variable_scope("loop_function", reuse=True):
                    given = loop_function(outputs[-1], step)
            if step:
                variables.reuse_variables()
            output, state = cell(given, state)
            outputs.append(output)
    return outputs, state
