"""The optimizer, losses and metrics of any release as Keras 3's compile config, where they are built in."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from tfdebugkit.network.history.layers import keras3
from tfdebugkit.network.history.objects import class_and_config, entry, stated
from tfdebugkit.network.history.training import written_optimizer
from tfdebugkit.network.layout import legal_name
from tfdebugkit.network.model import Config, Network, Origin, Writer, snake_case

FUNCTIONS = {
    "MAE": "mae",
    "MAPE": "mape",
    "MSLE": "msle",
    "KLD": "kl_divergence",
    "kld": "kl_divergence",
    "kullback_leibler_divergence": "kl_divergence",
    "logcosh": "log_cosh",
    "huber_loss": "huber",
}
# As metrics, these had the opposite sign.
COSINE_LOSSES = ("cosine", "cosine_proximity")
# `compile` itself picks the function that these stand for.
GENERIC_METRICS = ("accuracy", "acc")
# Keras 3 added these. In an older file, such a name is that of a function of the author's.
NEW_FUNCTIONS = """
    categorical_generalized_cross_entropy circle concordance_correlation ctc dice pearson_correlation
    sparse_categorical_focal_crossentropy tversky
""".split()
# Functions of Keras 2 that are only classes in Keras 3.
NOW_CLASSES = ("cosine_similarity",)
BASE_CLASSES = ("Loss", "Metric")
OPTIMIZER_IGNORED = ("jit_compile", "is_legacy_optimizer", "schedule_decay", "name")


class NotBuiltIn(Exception):
    pass


def current_settings(origin: Origin, network: Network, own: Collection[str] = ()) -> Config | None:
    """None if the model cannot be compiled as it was. What is left out is added to `origin.dropped`."""
    written, writer, dropped = origin.compile_config or {}, origin.writer, origin.dropped
    settings: Config = {}
    try:
        settings["loss"] = _nest(written.get("loss"), "losses", writer, None, own)
    except NotBuiltIn as unknown:
        dropped.append(f"the loss {unknown}, which is not built in: compile the model before you train it")
        return None
    try:
        settings["optimizer"] = _optimizer(written, dropped)
    except NotBuiltIn as unknown:
        dropped.append(
            f"the optimizer {unknown}, which is not built in: compile the model before you train it"
        )
        return None
    for key in ("metrics", "weighted_metrics"):
        settings[key] = _nest(written.get(key), "metrics", writer, dropped, own) or None
    weights = written.get("loss_weights")
    settings["loss_weights"] = (
        {legal_name(k): v for k, v in weights.items()} if isinstance(weights, dict) else weights
    )
    return _by_output(settings, network, writer)


def keep_own_functions(network: Network, own: Collection[str]) -> None:
    """Puts back the losses and metrics that a program gives to `load_model` under these names."""
    assert network.origin is not None
    without, within = (replace(network.origin, dropped=[]) for _ in range(2))
    current_settings(without, network)
    network.compile_config = current_settings(within, network, own)
    network.origin.dropped = [e for e in network.origin.dropped if e not in without.dropped] + within.dropped


def _by_output(settings: Config, network: Network, writer: Writer) -> Config:
    """Keras 2 applied one setting to every output, and took lists and dicts in any mix. Keras 3 does not."""
    tensors, is_keyed = network.output_tensors, isinstance(network.outputs, dict)
    names = sorted(network.outputs) if is_keyed else [legal_name(x.call.layer.name) for x in tensors]
    if len(tensors) == 1 and not is_keyed:
        return {key: _for_only_output(key, value, names[0]) for key, value in settings.items()}
    if writer.release >= (3,) or len(names) != len(tensors):
        return settings
    as_dict = is_keyed or _is_by_name(settings["loss"])
    for key, default in (("loss", None), ("loss_weights", 1.0), ("metrics", []), ("weighted_metrics", [])):
        value = settings[key]
        if value is None:
            continue
        if _is_by_name(value):
            each = [value.get(name, default) for name in names]
        elif isinstance(value, list) and ("loss" in key or any(isinstance(item, list) for item in value)):
            each = value
        else:
            each = [value] * len(names)
        if len(each) != len(names):
            continue
        settings[key] = each
        if as_dict:
            has_loss = [key != "loss_weights" or name in settings["loss"] for name in names]
            rows = zip(names, each, has_loss, strict=True)
            settings[key] = {
                name: item for name, item, kept in rows if kept and item not in (None, [])
            } or None
    return settings


def _is_by_name(value: Any) -> bool:
    return isinstance(value, dict) and "class_name" not in value


def _for_only_output(key: str, value: Any, name: str) -> Any:
    if _is_by_name(value) and list(value) == [name]:
        value = value[name]
        return [value] if "metrics" in key and not isinstance(value, list) else value
    is_wrapped = isinstance(value, list) and len(value) == 1 and ("loss" in key or isinstance(value[0], list))
    return value[0] if is_wrapped else value


def _nest(written: Any, group: str, writer: Writer, dropped: list[str] | None, own: Collection[str]) -> Any:
    """With `dropped`, what is not built in is left out. Without, it is an error."""
    if isinstance(written, list):
        items = [_nest(item, group, writer, dropped, own) for item in written]
        return items if dropped is None else [item for item in items if item is not None]
    if isinstance(written, dict) and "class_name" not in written:
        named = {legal_name(name): _nest(item, group, writer, dropped, own) for name, item in written.items()}
        return {name: item for name, item in named.items() if item is not None}
    try:
        return None if written is None else _loss_or_metric(written, group, writer, own)
    except NotBuiltIn as unknown:
        if dropped is None:
            raise
        dropped.append(f"the metric {unknown}, which is not built in")
        return None


def _loss_or_metric(written: Any, group: str, writer: Writer, own: Collection[str]) -> Any:
    name, config = class_and_config(written)
    if _is_foreign(written):
        raise NotBuiltIn(name)
    if name in ("MeanMetricWrapper", "LossFunctionWrapper"):
        if config.get("name") in GENERIC_METRICS:
            return config["name"]
        name, config = class_and_config(config.get("fn") or config.get("name"))
    if name in own and not config:
        return name
    name = FUNCTIONS.get(name, name)
    if group == "losses" and name in COSINE_LOSSES:
        name = "cosine_similarity"
    if name in NEW_FUNCTIONS and writer.release < (3,):
        raise NotBuiltIn(name)
    if not config and (name in keras3().functions[group] or group == "metrics" and name in GENERIC_METRICS):
        return name
    classes = keras3().classes[group]
    kind = next((kind for kind in classes if name == kind or name == snake_case(kind)), None)
    if kind is None or kind in BASE_CLASSES:
        raise NotBuiltIn(name)
    # Only Keras 3 takes "r2_score" for the class R2Score. Elsewhere it is a function of the author's.
    names_the_class = name in (kind, *NOW_CLASSES) or isinstance(written, str) and writer.release >= (3,)
    if not names_the_class:
        raise NotBuiltIn(name)
    config = {key: value for key, value in config.items() if (key, value) != ("reduction", "auto")}
    config.pop("fn", None)  # Keras 2.13 to 2.15 stored the function that the class itself stands for.
    return _known(f"keras.{group}", kind, config, classes)


def _optimizer(settings: Config, dropped: list[str]) -> Config:
    """Without a LossScaleOptimizer around it, which `compile` adds again where it must."""
    name, config = written_optimizer(settings)
    classes = keras3().classes["optimizers"]
    kind = {kind.lower(): kind for kind in classes}.get(name.removeprefix("Custom>").lower())
    if kind is None or _is_foreign(settings.get("optimizer_config") or settings.get("optimizer")):
        raise NotBuiltIn(name)
    config = {"learning_rate" if key == "lr" else key: value for key, value in config.items()}
    config = {
        key: value for key, value in config.items() if value is not None and key not in OPTIMIZER_IGNORED
    }
    rate, decay = config.get("learning_rate"), config.pop("decay", 0)
    module, schedules = "keras.optimizers.schedules", keras3().classes["schedules"]
    if isinstance(rate, dict):
        config["learning_rate"] = _known(module, *class_and_config(rate), schedules)
    elif decay and rate and kind != "Nadam":
        schedule = {"initial_learning_rate": rate, "decay_steps": 1, "decay_rate": decay}
        config["learning_rate"] = entry(module, "InverseTimeDecay", schedule)
    for key in [key for key in config if key not in classes[kind]]:
        if config.pop(key):
            dropped.append(f"the optimizer's {key}")
    return entry("keras.optimizers", kind, config)


def _known(module: str, kind: str, config: Config, classes: dict[str, dict[str, Any]]) -> Config:
    config = stated(config)
    if kind not in classes or not config.keys() <= classes[kind].keys():
        raise NotBuiltIn(kind)
    return entry(module, kind, config)


def _is_foreign(written: Any) -> bool:
    module = written.get("module", "keras") if isinstance(written, dict) else "keras"
    return str(module).partition(".")[0] not in ("keras", "tf_keras", "builtins")
