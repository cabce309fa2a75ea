def slim_support():
    """Gives tf-slim the private names that it still looks for."""
    import sys

    from tensorflow import IndexedSlices, Tensor
    from tensorflow.python.framework import ops as framework_ops
    from tf_keras.src.legacy_tf_layers import normalization

    sys.modules["tf_keras.legacy_tf_layers.normalization"] = normalization
    vars(framework_ops).update(Tensor=Tensor, IndexedSlices=IndexedSlices)
