"""How each Keras trained, where that has changed. Each question is asked of the writer and of the target."""

from tfdebugkit.network.history.objects import class_and_config
from tfdebugkit.network.model import Config, Writer


def is_standalone(keras: Writer) -> bool:
    """Keras 1 to 2.3, as a package apart from TensorFlow."""
    return keras.release < (3,) and not keras.is_tf_keras


def sums_activity_over_batch(keras: Writer) -> bool:
    """The others divide an activity regularizer's penalty by the size of the batch."""
    return is_standalone(keras) or (3,) <= keras.release < (3, 14)


def counts_frozen_penalties(keras: Writer) -> bool:
    """Whether the regularizer of a frozen weight adds to the loss."""
    return keras.release < (3,)


def averages_loss_over_padding(keras: Writer) -> bool:
    """The others divide a masked loss by the number of steps that are not masked."""
    return keras.release >= (2, 3) if is_standalone(keras) else keras.release < (2, 10)


def takes_hinge_labels_as_given(keras: Writer) -> bool:
    """The others turn labels of 0 and 1 into -1 and 1."""
    return is_standalone(keras) and keras.release < (2, 3)


def picks_accuracy_by_loss(keras: Writer) -> bool:
    """Beside binary cross-entropy, the others count only the largest of several outputs."""
    return is_standalone(keras) or keras.release < (2, 3)


def takes_outputs_for_loss(keras: Writer) -> bool:
    """The others give a cross-entropy the inputs of a last softmax or sigmoid, whichever of the two it is."""
    return is_standalone(keras) or keras.release < (2, 4)


def averages_cosine(keras: Writer) -> bool:
    """True if the cosine loss took the mean of the products, not their sum."""
    return is_standalone(keras) and keras.release < (2, 0, 9)


def may_negate_cosine(keras: Writer) -> bool:
    """TensorFlow 1.14 to 2.0 had the cosine loss with the other sign, and gave their Keras this version."""
    return keras.version == "2.2.4-tf"


def frozen_batch_norm_uses_batch(keras: Writer) -> bool:
    """In the others, a frozen BatchNormalization uses its moving statistics in training too."""
    return is_standalone(keras) or keras.release < (2, 3)


def corrects_moving_statistics(keras: Writer) -> bool:
    return is_standalone(keras) and keras.release >= (2, 1, 3)


def bidirectional_overrules_trainable(keras: Writer) -> bool:
    """Both directions followed the wrapper's flag, while the config kept that of the wrapped layer."""
    return is_standalone(keras) and keras.release >= (2, 1, 5)


def batch_norm_reads_mask(keras: Writer) -> bool:
    return keras.release >= (2, 12)


def clips_contrast(keras: Writer) -> bool:
    return keras.release >= (2, 9)


def has_only_legacy_optimizers(keras: Writer) -> bool:
    return keras.release < (2, 11)


def written_optimizer(settings: Config) -> tuple[str, Config]:
    """The class and arguments in a compile config. Where it names none, Keras takes that of `compile`."""
    written = settings.get("optimizer_config") or settings.get("optimizer") or "rmsprop"
    while (found := class_and_config(written))[0] in ("LossScaleOptimizer", "LossScaleOptimizerV3"):
        written = found[1].get("inner_optimizer") or found[1].get("optimizer")
    return found


def is_legacy_optimizer(config: Config, writer: Writer) -> bool:
    """Keras 2.11 to 2.15 had both kinds, and only the new ones have `use_ema`."""
    return (
        has_only_legacy_optimizers(writer)
        or writer.release < (3,)
        and bool(config)
        and "use_ema" not in config
    )
