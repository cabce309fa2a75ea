"""What the recipes share: their registry, and ways to run a graph and save it."""

from collections import namedtuple
from pathlib import Path

import numpy as np
import tensorflow as tf

RECIPES = {}
Written = namedtuple("Written", "model inputs outputs")


def recipe(version, name=None):
    def register(function):
        RECIPES[name or function.__name__] = version, function
        return function

    return register


def normal(*shape):
    return np.random.randn(*shape).astype(np.float32)


def named(**tensors):
    """Give each output its name; return the tensor names."""
    return [tf.identity(tensor, name=name).name for name, tensor in sorted(tensors.items())]


def started_session():
    session = tf.Session()
    session.run(tf.global_variables_initializer())
    return session


def run(session, inputs, fetches):
    # Old releases take bytes only as an object array, which an .npz file could not hold unpickled.
    feeds = {
        name: value.astype(object) if value.dtype.kind == "S" else value for name, value in inputs.items()
    }
    return dict(zip(fetches, session.run(fetches, feeds)))


def checkpoint(inputs, fetches, session=None, **saver_options):
    session = session or started_session()
    prefix = tf.train.Saver(**saver_options).save(session, "./model.ckpt")
    return Written(Path(prefix).name, inputs, run(session, inputs, fetches))


def frozen(inputs, fetches, with_producer=False):
    """Write frozen.pb, which like most frozen graphs has no version, and a twin that has one if asked."""
    session = started_session()
    nodes = [name.partition(":")[0] for name in fetches]
    graph = tf.graph_util.convert_variables_to_constants(session, session.graph_def, nodes)
    graph.ClearField("versions")
    Path("frozen.pb").write_bytes(graph.SerializeToString())
    if with_producer:
        graph.versions.producer = tf.GRAPH_DEF_VERSION
        Path("with_producer.pb").write_bytes(graph.SerializeToString())
    return Written("frozen.pb", inputs, run(session, inputs, fetches))
