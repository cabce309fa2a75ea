def available_gpus():
    """The names of the GPUs that TensorFlow can use."""
    import tensorflow as tf

    return [device.name for device in tf.config.list_logical_devices("GPU")]
