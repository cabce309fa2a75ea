def restoring_only_if_stopped(stopping):
    """Keras 2 went back to the best weights only if it stopped early, and Keras 3 always does."""
    finish = stopping.on_train_end
    stopping.on_train_end = lambda logs=None: finish(logs) if stopping.stopped_epoch else None
    return stopping
