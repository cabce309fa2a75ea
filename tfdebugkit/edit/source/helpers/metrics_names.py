def metrics_names(model):
    """The names of the numbers that evaluate gives. Keras 3 lists the compiled ones as 'compile_metrics'."""
    names = []
    for metric in model.metrics:
        names += list(metric.result()) if metric.name == "compile_metrics" and metric.built else [metric.name]
    return names
