def metrics_names(model):
    """The names of a model's scores in the order of Keras 2: the losses first, and then the metrics."""
    compiled = [each for each in model.metrics if each.name == "compile_metrics"]
    own = [each.name for each in model.metrics if each not in compiled]
    return own + [name for each in compiled if each.built for name in each.result()]
