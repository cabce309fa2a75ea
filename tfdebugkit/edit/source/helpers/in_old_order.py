def in_old_order(scores, names):
    """Keras 3 lists the metrics of several outputs by the alphabet."""
    return [scores[name] for name in names]
