def as_batches(model, generator, part="training"):
    """Feeds a generator's batches as Keras 2 did: each once, of any length, and in lists or tuples."""
    import itertools

    import numpy as np
    import tensorflow as tf

    inputs, outputs = (getattr(model, side, None) or [] for side in ("inputs", "outputs"))

    def arrays(value, ends, dtype=None):
        if isinstance(value, dict) and dtype and len(value) == len(ends) == 1:
            (value,) = value.values()
        if isinstance(value, dict):
            names = [end.name for end in ends if end.name in value and not dtype] or value
            return {name: np.array(value[name], dtype) for name in names}
        # For a model with one input or output, a longer list is that of a batch's examples.
        if not isinstance(value, (list, tuple)) or len(ends) == 1 < len(value):
            return np.array(value, dtype)
        return tuple(np.array(each, dtype) for each in value)

    def tidy(batch):
        if part == "prediction":
            batch = batch[:1] if isinstance(batch, tuple) else [batch]
        rest = (arrays(each, outputs, "float32") for each in batch[1:] if each is not None)
        return (arrays(batch[0], inputs), *rest)

    def spec(one, other):
        sizes = enumerate(zip(one.shape, other.shape))
        return tf.TensorSpec(
            [a if a == b and axis not in free else None for axis, (a, b) in sizes], one.dtype
        )

    if generator is None:
        return None
    free = {0} | {axis for end in inputs + outputs for axis, size in enumerate(end.shape) if size is None}
    batches = map(tidy, generator)
    first = list(itertools.islice(batches, 1 if inputs else 2))
    stream = itertools.chain(first, batches)
    data = tf.data.Dataset.from_generator(
        lambda: stream, output_signature=tf.nest.map_structure(spec, first[0], first[-1])
    )
    options = tf.data.Options()
    options.experimental_optimization.inject_prefetch = False  # What is read ahead of a validation is lost.
    data = data.prefetch(10) if part == "training" else data.with_options(options)
    data.batch_size = len(tf.nest.flatten(first[0])[0])
    return data
