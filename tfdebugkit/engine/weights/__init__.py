"""The weights of a model, apart from its graph."""
