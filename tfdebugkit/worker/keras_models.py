"""Load and run Keras models."""

import contextlib
import importlib
import importlib.util
import inspect
import io
import json
import os
import re
import runpy
import shutil
import sys
import tempfile
from typing import Any, Dict, Iterator, List, Optional, Tuple

import numpy as np
import tensorflow as tf

from .keras_vocabulary import vocabulary


def _target() -> Tuple[Any, str]:
    """What `tf.keras` stands for, and its version."""
    package = tf.keras.Model.__module__.partition(".")[0]
    if package == "tensorflow":
        return tf.keras, tf.keras.__version__
    keras = importlib.import_module(package)
    return (keras if keras.__version__.startswith("3") else tf.keras), keras.__version__


def describe() -> str:
    return json.dumps(dict(vocabulary(*_target()), pythons=["{}.{}".format(*sys.version_info)]))


def _closest_to(version: str, backend: str) -> Any:
    """An interpreter may have standalone Keras, or tf-keras, beside `tf.keras`."""
    target, own_version = _target()
    is_standalone = not version.endswith("-tf") and bool(re.match(r"1|2\.[0-3]\.", version))
    if is_standalone and not own_version.startswith("3") and importlib.util.find_spec("keras"):
        os.environ.setdefault("KERAS_BACKEND", backend)
        return importlib.import_module("keras")
    if not version.startswith("3") and own_version.startswith("3") and importlib.util.find_spec("tf_keras"):
        return importlib.import_module("tf_keras")
    return target


@contextlib.contextmanager
def _first_cause() -> Iterator[None]:
    """Keras wraps an error once for each enclosing model, each time with the whole config."""
    try:
        yield
    except TypeError as error:
        cause: BaseException = error
        while cause.__context__ and re.search("deserializ", str(cause)):
            cause = cause.__context__
        raise cause from None


def _custom_objects(path: Optional[str], names: List[str]) -> Dict[str, Any]:
    if path is None:
        return {}
    sys.path.insert(0, os.path.dirname(path))
    try:
        defined = runpy.run_path(path, run_name="custom_objects")
    finally:
        sys.path.pop(0)
    objects = {
        name: value for name, value in defined.items() if callable(value) and not name.startswith("__")
    }
    # A class that was registered when the model was saved is named with its package.
    bare = {name: name.rpartition(">")[2] for name in names + ["Custom>" + name for name in objects]}
    return dict(objects, **{name: objects[own] for name, own in bare.items() if own in objects})


def _load(
    keras: Any, source: Dict[str, Any], custom: Dict[str, Any], is_original: bool, compiled: bool
) -> Any:
    path, container = source["path"], source["container"]
    if container in ("json", "yaml"):
        with open(path, "rb") as file:
            data = file.read()
        text = data.decode("utf-16" if data.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig")
        if text.startswith('"'):
            text = json.loads(text)
        model = getattr(keras.models, "model_from_" + container)(text, custom_objects=custom)
    elif not is_original:
        model = keras.models.load_model(path, custom_objects=custom, compile=source["compiles"])
    else:
        model = _load_original(keras, path, container, custom, compiled)
    if source["weights"]:
        model.load_weights(source["weights"])
    return model


def _load_original(keras: Any, path: str, container: str, custom: Dict[str, Any], compiled: bool) -> Any:
    """The caller has seen to it that any code in the file is trusted."""
    accepted = inspect.signature(keras.models.load_model).parameters
    options = {
        name: value for name, value in (("compile", compiled), ("safe_mode", False)) if name in accepted
    }
    suffix = {"hdf5": ".h5", "archive": ".keras"}.get(container, "")
    with tempfile.TemporaryDirectory() as folder:
        if not path.endswith(suffix):
            path = shutil.copyfile(path, os.path.join(folder, "model" + suffix))
        return keras.models.load_model(path, custom_objects=custom, **options)


def open_model(
    source: Dict[str, Any],
    custom_objects: Optional[str],
    names: List[str],
    writer: Optional[Tuple[str, str]],
    compiled: bool,
) -> Tuple[Any, Any]:
    """The Keras and the model. `compiled` is for an original: a copy is loaded as its user will load it."""
    keras = _closest_to(*writer) if writer else _target()[0]
    if keras.backend.backend() == "tensorflow":
        keras.backend.clear_session()
    with _first_cause():
        return keras, _load(
            keras, source, _custom_objects(custom_objects, names), writer is not None, compiled
        )


def in_order(inputs: bytes) -> List[Any]:
    given = np.load(io.BytesIO(inputs))
    return [given[str(position)] for position in range(len(given.files))]


def run(
    source: Dict[str, Any],
    inputs: bytes,
    custom_objects: Optional[str],
    names: List[str],
    writer: Optional[Tuple[str, str]],
) -> Dict[str, Any]:
    """Inputs and outputs are flat, with those of a dict in the order of its keys."""
    _, model = open_model(source, custom_objects, names, writer, compiled=False)
    if not inputs:
        return {"results": b""}
    arrays = in_order(inputs)
    try:
        results = predict(model, arrays)
        # Only a second prediction shows whether the user's code draws random numbers.
        again = predict(model, arrays) if custom_objects and not writer else results
    except Exception as error:
        return {"error": (type(error).__name__, str(error))}
    packed = io.BytesIO()
    np.savez(packed, *[array.astype(bytes) if array.dtype == object else array for array in results])
    unsteady = [
        position
        for position, (first, second) in enumerate(zip(results, again))
        if first.dtype.kind in "fiub" and not np.allclose(first, second, 1e-4, 1e-5, equal_nan=True)
    ]
    return {"results": packed.getvalue(), "unsteady": unsteady}


def predict(model: Any, arrays: List[Any]) -> List[Any]:
    outputs = model.predict(as_model_takes(model, arrays), batch_size=len(arrays[0]), verbose=0)
    return [np.asarray(each) for each in tf.nest.flatten(outputs)]


def as_model_takes(model: Any, arrays: List[Any]) -> Any:
    if tf.executing_eagerly():
        arrays = [tf.constant(array) if array.dtype.kind in "SU" else array for array in arrays]
    structure = getattr(model, "_inputs_struct", None)
    if structure is None:
        structure = getattr(model, "_nested_inputs", None)
    columns = (
        getattr(model.layers[0], "_feature_columns", None) if structure is None and model.layers else None
    )
    if columns:  # A Sequential of Keras 2 that begins with DenseFeatures.
        structure = {key: 0 for column in columns for key in column.parse_example_spec}
    if isinstance(structure, dict) or len(tf.nest.flatten(structure)) > 1:
        return tf.nest.pack_sequence_as(structure, arrays)
    return arrays if len(arrays) > 1 else arrays[0]


def place_custom_weights(
    config: str, layers: List[str], custom_objects: str, names: List[str]
) -> Dict[str, Any]:
    """Where an archive keeps a layer's weights depends on its attributes, so mark each weight and save."""
    import h5py

    keras = _target()[0]
    with _first_cause():
        model = keras.models.model_from_json(config, custom_objects=_custom_objects(custom_objects, names))
    found = {}
    for layer in model._flatten_layers():
        if layer.name not in layers:
            continue
        weights = layer.trainable_weights + layer.non_trainable_weights
        for number, weight in enumerate(weights):
            weight.assign(np.full(weight.shape, number))
        holder = keras.Model()
        holder.held = layer
        holder.built = True
        paths: Dict[int, str] = {}

        def note(name: str, item: Any, paths: Dict[int, str] = paths) -> None:
            if isinstance(item, h5py.Dataset) and item.size and name.startswith("held/"):
                paths[int(np.ravel(item)[0])] = name[len("held/") :]

        with tempfile.TemporaryDirectory() as folder:
            holder.save_weights(os.path.join(folder, "held.weights.h5"))
            with h5py.File(os.path.join(folder, "held.weights.h5"), "r") as file:
                file.visititems(note)
        found[layer.name] = [(paths[number], tuple(weight.shape)) for number, weight in enumerate(weights)]
    return found
