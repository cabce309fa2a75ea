def repeating(batches):
    """Starts the batches again when they end, as Keras did for an epoch with more steps than batches."""
    while True:
        for index in range(len(batches)):
            yield batches[index]
        batches.on_epoch_end()
