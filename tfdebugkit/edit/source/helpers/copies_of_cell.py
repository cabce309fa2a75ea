def copies_of_cell(cell, count):
    """Up to TensorFlow 1.0, `[cell] * count` gave each layer weights of its own."""
    import copy

    import tensorflow as tf

    tensors, inner = [], cell
    while inner is not None:
        tensors += [value for value in vars(inner).values() if tf.is_tensor(value)]
        inner = getattr(inner, "_cell", None)
    return [copy.deepcopy(cell, {id(each): each for each in tensors}) for _ in range(count)]
