"""What a loader trips over in initializers, optimizers, losses and the like."""

from collections.abc import Iterator
from typing import Any

from tfdebugkit.edit.keras.load_errors import values
from tfdebugkit.network.history import objects, releases
from tfdebugkit.network.history.compile_settings import BASE_CLASSES
from tfdebugkit.network.model import Config, Origin
from tfdebugkit.network.slots import slots
from tfdebugkit.targets.keras_vocabulary import Vocabulary

ALIASES = ("OrthogonalInitializer", "IdentityInitializer")
# `compile` knows them in every release.
SHORT_NAMES = ("bce", "BCE", "kld", "KLD", "mae", "MAE", "mape", "MAPE", "mse", "MSE", "msle", "MSLE")
# Since this release, a scalar that was the first of Nadam's variables is the last.
NADAM_REORDERED = (3, 10)
NADAM_SCALARS = 3


def of_object(written: Any, group: str, target: Vocabulary) -> Iterator[str]:
    kind, config = objects.class_and_config(written)
    known = target.classes[group]
    if isinstance(written, dict) and kind not in known:
        is_known_function = kind in target.functions.get(group, ())
        # The loader of HDF5 has kept the second names.
        knows_aliases = "module" not in written or releases.knows_aliases_in_archives(target.release)
        is_alias = knows_aliases and kind in ALIASES or kind == "Orthogonal" and "module" not in written
        if not is_known_function and not is_alias:
            yield f"the {group.removesuffix('es' if group == 'losses' else 's')} {kind}"
    elif isinstance(written, dict):
        for key in sorted(config.keys() - known[kind].keys()):
            yield f"the argument {key} of {group}"
        if config.get("reduction") == "auto":
            yield 'the loss\'s reduction "auto"'


def of_compile(origin: Origin, target: Vocabulary, supplied: set[str]) -> Iterator[str]:
    settings = origin.compile_config or {}
    if releases.needs_sample_weight_mode(target.release) and "sample_weight_mode" not in settings:
        yield "compile settings without sample_weight_mode"
    optimizer = settings.get("optimizer_config") or settings.get("optimizer")
    if isinstance(optimizer, dict) and target.is_keras_3:
        kind, config = objects.class_and_config(optimizer)
        if origin.container == "hdf5":  # Its loader knows these habits of Keras 2.11 to 2.15.
            kind = kind.removeprefix("Custom>")
            config = {k: v for k, v in config.items() if k not in ("jit_compile", "is_legacy_optimizer")}
        if kind not in supplied:
            yield from of_object({"class_name": kind, "config": config}, "optimizers", target)
            yield from values.of_optimizer(kind, config, target.release)
        older, newer = sorted([origin.writer.release, target.release])
        is_reordered = (3,) <= older < NADAM_REORDERED <= newer
        if kind == "Nadam" and is_reordered and _restores_nadam(config, origin):
            yield "the state of the optimizer Nadam, whose order changed in Keras 3.10"
        if isinstance(schedule := config.get("learning_rate"), dict):
            name = objects.class_and_config(schedule)[0]
            is_found = "module" in schedule and name in target.classes["schedules"]
            if not is_found and name.rpartition(">")[2] not in supplied and not name.startswith("__"):
                yield f"the learning-rate schedule {name}"
    for each, group in _losses_and_metrics(origin, supplied):
        if isinstance(each, dict) and target.is_keras_3:
            yield from of_object(each, group, target)
    if origin.container == "hdf5" and releases.looks_up_names_on_loading(target.release):
        yield from unknown_names(origin, target, supplied)


def _restores_nadam(config: Config, origin: Origin) -> bool:
    """The loader passes over a state of another length, as after layers were frozen."""
    trained = 0
    for layer in (layer for layer in origin.layers if layer.config.get("trainable", True)):
        known = slots(layer)
        trained += len(layer.weights) if known is None else sum(slot.trainable for slot in known)
    for_each = 2 + bool(config.get("use_ema")) + bool(config.get("gradient_accumulation_steps"))
    return trained > 0 and origin.optimizer_variables == NADAM_SCALARS + for_each * trained


def unknown_names(origin: Origin, target: Vocabulary, supplied: set[str]) -> list[str]:
    """The losses and metrics that the file gives by a name which the target does not know."""
    found = []
    for name, group in _losses_and_metrics(origin, supplied):
        if isinstance(name, str) and not _is_known_name(name, group, target):
            what = f"the {'loss' if group == 'losses' else 'metric'} {name}"
            if name not in SHORT_NAMES:
                found.append(f"{what}, which is not built in")
            elif origin.container == "hdf5":
                found.append(f"{what}, a short name that the loader of HDF5 does not find")
    return found


def own_functions(origin: Origin, own: frozenset[str]) -> list[str]:
    """Those of the file's losses and metrics that have one of these names."""
    names = (objects.class_and_config(each)[0] for each, _ in _losses_and_metrics(origin, set()))
    return [name for name in names if name in own]


def _losses_and_metrics(origin: Origin, supplied: set[str]) -> Iterator[tuple[Any, str]]:
    for key, group in (("loss", "losses"), ("metrics", "metrics"), ("weighted_metrics", "metrics")):
        for each in _leaves((origin.compile_config or {}).get(key)):
            if objects.class_and_config(each)[0].rpartition(">")[2] not in supplied:
                yield each, group


def _is_known_name(name: str, group: str, target: Vocabulary) -> bool:
    spellings = {kind.lower() for kind in target.classes[group] if kind not in BASE_CLASSES}
    is_generic = group == "metrics" and name in ("accuracy", "acc", "crossentropy", "ce")
    return is_generic or name in target.functions[group] or name.replace("_", "").lower() in spellings


def _leaves(nest: Any) -> Iterator[Any]:
    if isinstance(nest, list) or isinstance(nest, dict) and "class_name" not in nest:
        for item in nest.values() if isinstance(nest, dict) else nest:
            yield from _leaves(item)
    elif nest is not None:
        yield nest
