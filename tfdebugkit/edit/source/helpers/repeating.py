def repeating(batches, most=None):
    """Starts the batches again when they end, or after `most` of them, so that no epoch runs dry."""
    while True:
        for index in range(len(batches))[:most]:
            yield batches[index]
        batches.on_epoch_end()
