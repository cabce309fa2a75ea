def pop_layer(model, index=-1):
    """Takes a layer off the list `model.layers`. As in old Keras, the model computes what it did."""
    layer = model.layers[index]
    model._operations = [each for each in model._operations if each is not layer]
    return layer
