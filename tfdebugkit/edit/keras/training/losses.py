"""The terms of the loss: the loss functions, and the penalties of regularizers."""

from typing import Any

from tfdebugkit.edit.keras.training.log import TrainingLog
from tfdebugkit.formatting import some
from tfdebugkit.network.history import training as history
from tfdebugkit.network.history.compile_settings import GENERIC_METRICS
from tfdebugkit.network.history.objects import class_and_config, entry, group_of
from tfdebugkit.network.model import CUSTOM, Config, Layer, Network, Writer

ENDS = ("Dense", "Activation", "Conv2D")
CROSSED = [("softmax", "binary_crossentropy"), ("sigmoid", "categorical_crossentropy")]
CROSSED += [("sigmoid", "sparse_categorical_crossentropy")]


def fit_losses(network: Network, writer: Writer, target: Writer, log: TrainingLog) -> None:
    names = _names((network.compile_config or {}).get("loss"))
    if history.takes_hinge_labels_as_given(writer) and names & {"hinge", "squared_hinge"}:
        log.differs.append(
            "the hinge loss now reads labels of 0 and 1 as -1 and 1; others are taken as before"
        )
    if any("cosine" in name.lower() for name in names):
        shapes, settings = [x.shape for x in network.output_tensors], network.compile_config or {}
        units = shapes[0][-1] if len(shapes) == 1 and shapes[0] else None
        if history.averages_cosine(writer) and units:
            network.compile_config = settings | {"loss_weights": (settings["loss_weights"] or 1) / units}
            log.kept.append("the cosine loss, which was a mean over the units")
        elif history.averages_cosine(writer):
            log.differs.append("the cosine loss is larger, by as many times as its output has units")
        elif history.may_negate_cosine(writer) != history.may_negate_cosine(target):
            log.differs.append("the cosine loss has the opposite sign in TensorFlow 1.14 to 2.0")
    _fit_accuracy(network, writer, names, log)
    last = {
        str(x.call.layer.config.get("activation"))
        for x in network.output_tensors
        if x.call.layer.kind in ENDS
    }
    is_crossed = len(names) == len(last) == 1 and any((a, b) in CROSSED for a in last for b in names)
    if is_crossed and history.takes_outputs_for_loss(writer) != history.takes_outputs_for_loss(target):
        log.differs.append(
            f"{min(names)} took the outputs of the last activation up to TensorFlow 2.3, and later its inputs"
        )
    frozen = [x.name for x in network.all_layers() if not x.config.get("trainable", True) and _penalizes(x)]
    if frozen and history.counts_frozen_penalties(writer) != history.counts_frozen_penalties(target):
        now = "count" if history.counts_frozen_penalties(target) else "no longer count"
        log.differs.append(
            f"the regularizers of the frozen {some(frozen)} {now}, which shifts the loss and changes no step"
        )


def _fit_accuracy(network: Network, writer: Writer, losses: set[str], log: TrainingLog) -> None:
    settings, shapes = network.compile_config or {}, [x.shape for x in network.output_tensors]
    has_several_units = len(shapes) == 1 and shapes[0] and shapes[0][-1] != 1
    if (
        losses != {"binary_crossentropy"}
        or not has_several_units
        or not history.picks_accuracy_by_loss(writer)
    ):
        return
    metrics = settings.get("metrics")
    if isinstance(metrics, list) and any(each in GENERIC_METRICS for each in metrics):
        binary = [
            entry("keras.metrics", "BinaryAccuracy", {"name": each}) if each in GENERIC_METRICS else each
            for each in metrics
        ]
        network.compile_config = settings | {"metrics": binary}
        log.kept.append("the accuracy, which counted each output on its own")


def _names(losses: Any) -> set[str]:
    if isinstance(losses, dict) and "class_name" not in losses:
        losses = list(losses.values())
    return {class_and_config(each)[0] for each in (losses if isinstance(losses, list) else [losses])}


def _penalizes(layer: Layer) -> bool:
    keys = [key for key in layer.config if group_of(key) == "regularizers" and key != "activity_regularizer"]
    return any(layer.config[key] for key in keys)


def fit_activity_penalties(network: Network, writer: Writer, target: Writer, log: TrainingLog) -> None:
    summed = history.sums_activity_over_batch(writer)
    layers = [layer for layer in network.all_layers() if layer.module != CUSTOM and _activity_penalty(layer)]
    if not layers or summed == history.sums_activity_over_batch(target):
        return
    names, shape = some(layer.name for layer in layers), network.input_tensors[0].shape
    is_folded = any(layer.kind == "TimeDistributed" for layer in network.all_layers())
    if shape and shape[0] and not is_folded and all(scales(_activity_penalty(layer)) for layer in layers):
        factor = shape[0] if summed else 1 / shape[0]
        for layer in layers:
            scaled = scaled_penalty(_activity_penalty(layer), factor, factor)
            is_own = layer.kind == "ActivityRegularization"
            layer.config |= scaled["config"] if is_own else {"activity_regularizer": scaled}
        log.kept.append(f"the strength of the activity regularizer of {names}")
        return
    then, now, cure = ("summed", "averaged", "multiply") if summed else ("averaged", "summed", "divide")
    log.differs.append(
        f"the activity regularizer of {names} was {then} over the batch, and is now {now}: "
        f"{cure} its factor by your batch size"
    )


def _activity_penalty(layer: Layer) -> Config:
    if layer.kind != "ActivityRegularization":
        return layer.config.get("activity_regularizer") or {}
    factors = {key: layer.config[key] for key in ("l1", "l2") if layer.config.get(key)}
    return {"class_name": "L1L2", "config": factors} if factors else {}


def scales(regularizer: Config) -> bool:
    return regularizer["class_name"] in ("L1", "L2", "L1L2")


def scaled_penalty(regularizer: Config, l1: float, l2: float) -> Config:
    factors = {"l1": l1, "l2": l2}
    default = {} if regularizer["class_name"] == "L1L2" else {regularizer["class_name"].lower(): 0.01}
    config = default | regularizer["config"]
    return regularizer | {"config": {key: value * factors[key] for key, value in config.items()}}
