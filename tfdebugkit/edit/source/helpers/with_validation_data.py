def with_validation_data(callbacks, data):
    """Gives callbacks the arrays that old Keras gave them: the inputs, the targets and the weights."""
    import numpy as np

    def columns(part):
        arrays = [np.asarray(each) for each in (part if isinstance(part, (list, tuple)) else [part])]
        return [each[:, None] if each.ndim == 1 else each for each in arrays]

    if isinstance(data, (list, tuple)):
        inputs, targets = columns(data[0]), columns(data[1])
        weights = list(data[2:]) or [np.ones(len(each), "float32") for each in targets]
        for callback in callbacks or ():
            callback.validation_data = inputs + targets + weights
    return callbacks
