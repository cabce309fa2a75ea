def flip_kernels(model):
    """Turns the kernels of Theano's convolutions into those of TensorFlow's, or back."""
    import numpy as np

    for layer in model.layers:
        if type(layer).__name__ in ("Conv1D", "Conv2D", "Conv3D", "Conv2DTranspose"):
            kernel, *rest = layer.get_weights()
            layer.set_weights([np.flip(kernel, tuple(range(kernel.ndim - 2))), *rest])
