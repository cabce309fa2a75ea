"""How layers, objects and weights differ between releases of Keras."""

# The weights of Keras 1 carry no version, and those from before it not even the names of layers.
SOME_KERAS_1 = "1"
BEFORE_KERAS_1 = "0"
SOME_KERAS_3 = "3"
