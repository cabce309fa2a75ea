def number_layers_from_one():
    """Standalone Keras named its first Dense 'dense_1', which in Keras 3 is the second."""
    import collections

    import keras
    from keras.src.backend.common.global_state import get_global_attribute
    from keras.src.utils.naming import to_snake_case

    counts = get_global_attribute("object_name_uids", collections.defaultdict(int), set_to_default=True)
    for name in [*dir(keras.layers), "Sequential"]:
        counts.setdefault(to_snake_case(name), 1)
