def every_few_epochs(checkpoint, period):
    """Lets a ModelCheckpoint act only after each `period` epochs."""
    save, epochs = checkpoint.on_epoch_end, []

    def on_epoch_end(epoch, logs=None):
        epochs.append(epoch)
        if len(epochs) >= period:
            epochs.clear()
            save(epoch, logs)

    checkpoint.on_epoch_end = on_epoch_end
    return checkpoint
