"""Load a model the way its users would, and run it. This works on TensorFlow 0.12 and later."""

import contextlib
import glob
import importlib
import io
import os
from typing import Any, Dict, List, Optional

import numpy as np
import tensorflow
from google.protobuf import text_format
from tensorflow.core.protobuf import meta_graph_pb2

tf = getattr(getattr(tensorflow, "compat", None), "v1", tensorflow)


def register_extra_ops() -> None:
    """What the program that wrote an old model had imported: tf.contrib and Addons load their ops late."""
    for package in ("tensorflow.contrib", "tensorflow_addons"):
        try:
            module = importlib.import_module(package)
        except ImportError:
            continue
        folder = os.path.dirname(str(module.__file__))
        for library in sorted(glob.glob(os.path.join(glob.escape(folder), "**", "_*.so"), recursive=True)):
            # A library that does not load shows as a missing op, if the model needs it.
            with contextlib.suppress(Exception):
                if "pywrap" not in library:
                    tensorflow.load_op_library(library)


def read_checkpoint(prefix: str, names: List[str]) -> None:
    reader = tf.train.NewCheckpointReader(prefix)
    for name in names:
        reader.get_tensor(name)


def load_as_object(folder: str, tags: List[str]) -> None:
    if hasattr(tf.saved_model, "load_v2") and tensorflow.executing_eagerly():
        tf.saved_model.load_v2(folder, tags=tags)


def run(model: Dict[str, Any], feeds: Optional[bytes] = None, fetches: Any = ()) -> bytes:
    """Feeds and results are .npz files, the one form that every NumPy reads."""
    with tf.Graph().as_default(), tf.Session() as session:
        _load(session, **model)
        # A session finds kernels and devices for the whole graph at its first run.
        session.run(tf.no_op())
        given = dict(np.load(io.BytesIO(feeds))) if feeds else {}
        results = session.run(list(fetches), given) if fetches else []
    packed = io.BytesIO()
    np.savez(packed, **{name: _plain(value) for name, value in zip(fetches, results)})
    return packed.getvalue()


def _load(
    session: Any,
    form: str,
    path: str,
    text: bool,
    tags: List[str],
    prefix: Optional[str],
    restore: Optional[List[str]],
) -> None:
    if form == "SavedModel":
        tf.saved_model.loader.load(session, tags, path)
        return
    proto = meta_graph_pb2.MetaGraphDef() if form == "MetaGraphDef" else tf.GraphDef()
    with open(path, "rb") as file:
        if text:
            text_format.Merge(file.read().decode("utf-8"), proto)
        else:
            proto.ParseFromString(file.read())
    if form == "MetaGraphDef":
        saver = tf.train.import_meta_graph(proto)
        if saver and prefix:
            saver.restore(session, prefix)
        session.run(tf.get_collection(tf.GraphKeys.TABLE_INITIALIZERS))
    else:
        tf.import_graph_def(proto, name="")
        if restore and prefix:
            session.run(restore[0], {restore[1]: prefix})


def _plain(value: Any) -> Any:
    array = np.asarray(value)
    if array.dtype == object:
        return np.array(array.tolist(), dtype=bytes).reshape(array.shape)
    return array.astype(np.float32) if array.dtype.name == "bfloat16" else array
