"""How TensorFlow itself does the jobs of speed.py. Usage: peers.py NAME"""

import sys
from pathlib import Path

import numpy as np
import tensorflow as tf


def list_variables():
    print(len(tf.train.list_variables("a/m")))


def read_all():
    reader = tf.train.load_checkpoint("a/m")
    print(sum(reader.get_tensor(name).size for name in reader.get_variable_to_shape_map()))


def diff():
    a, b = tf.train.load_checkpoint("a/m"), tf.train.load_checkpoint("b/m")
    for name in a.get_variable_to_shape_map():
        old, new = a.get_tensor(name), b.get_tensor(name)
        print(name, np.linalg.norm(new - old) / np.linalg.norm(old))


def import_graph():
    with tf.Graph().as_default():
        tf.graph_util.import_graph_def(
            tf.compat.v1.GraphDef.FromString(Path("graph.pb").read_bytes()), name=""
        )


globals()[sys.argv[1]]()
