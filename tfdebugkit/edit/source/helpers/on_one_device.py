def on_one_device(model, gpus=None, cpu_merge=True, cpu_relocation=False):
    """The model itself. To split its batches among GPUs, build it under tf.distribute.MirroredStrategy."""
    import warnings

    warnings.warn("the model runs on one device, where batch norm sees the whole batch", stacklevel=2)
    return model
