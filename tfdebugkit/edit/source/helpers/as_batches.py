def as_batches(model, generator, part="training"):
    """Feeds a generator's batches as Keras 2 did: each once, of any length, and in lists or tuples."""
    import itertools

    import numpy as np
    import tensorflow as tf

    def arrays(value):
        if isinstance(value, dict):
            return {name: np.asarray(each) for name, each in value.items()}
        return tuple(map(np.asarray, value)) if isinstance(value, (list, tuple)) else np.asarray(value)

    def tidy(batch):
        if part == "prediction":
            batch = batch[:1] if isinstance(batch, tuple) else [batch]
        counts = [len(getattr(model, side, None) or [0]) for side in ("inputs", "outputs", "outputs")]
        # For a model with one input or output, a longer list is that of a batch's examples.
        return tuple(
            np.asarray(each)
            if isinstance(each, list) and count == 1 < len(each) and is_known
            else arrays(each)
            for each, count in zip(batch, counts)
            if each is not None
        )

    def spec(one, other):
        sizes = enumerate(zip(one.shape, other.shape))
        return tf.TensorSpec(
            [a if a == b and axis not in free else None for axis, (a, b) in sizes], one.dtype
        )

    is_known = bool(getattr(model, "inputs", None))
    ends = model.inputs + model.outputs if is_known else []
    free = {0} | {axis for end in ends for axis, size in enumerate(end.shape) if size is None}
    batches = map(tidy, generator)
    first = list(itertools.islice(batches, 2))
    stream = itertools.chain(first, batches)
    data = tf.data.Dataset.from_generator(
        lambda: stream, output_signature=tf.nest.map_structure(spec, first[0], first[-1])
    )
    options = tf.data.Options()
    options.experimental_optimization.inject_prefetch = False  # What is read ahead of a validation is lost.
    return data.prefetch(10) if part == "training" else data.with_options(options)
