"""Has TensorFlow write one input of speed.py into the working folder. Usage: inputs.py NAME SCALE"""

import shutil
import sys
from pathlib import Path

import numpy as np
import tensorflow as tf

v1 = tf.compat.v1


def save(prefix, values):
    Path(prefix).parent.mkdir()
    tf.raw_ops.SaveV2(
        prefix=prefix,
        tensor_names=list(values),
        shape_and_slices=[""] * len(values),
        tensors=list(values.values()),
    )


def small(scale):
    layers = tf.keras.layers
    model = tf.keras.Sequential(
        [tf.keras.Input((28, 28, 1)), layers.Conv2D(8, 3), layers.Flatten(), layers.Dense(10)]
    )
    model.export("saved", verbose=False)
    Path("a").mkdir()
    with tf.Graph().as_default(), v1.Session() as session:
        x = v1.placeholder("float32", [None, 64])
        for _ in range(3):
            x = tf.nn.relu(x @ tf.Variable(tf.random.normal([64, 64])))
        v1.train.AdamOptimizer().minimize(tf.reduce_sum(x))
        session.run(v1.global_variables_initializer())
        v1.train.Saver(save_relative_paths=True).save(session, "a/m")


def weights(scale):
    for folder in "ab":
        save(
            f"{folder}/m",
            {f"layer{n}/kernel": tf.random.uniform([int(2500 * scale), 10_000]) for n in range(20)},
        )


def tensors(scale):
    value = tf.ones([4, 4])
    save("a/m", {f"block{n // 100}/layer{n % 100}/kernel": value for n in range(int(100_000 * scale))})


def write(graph):
    Path("graph.pb").write_bytes(graph.SerializeToString())


def chain(scale):
    graph = v1.GraphDef()
    graph.node.add(name="n0", op="Placeholder").attr["dtype"].type = 1
    for n in range(1, int(100_000 * scale)):
        op, inputs = [
            ("Tanh", [f"n{n - 1}"]),
            ("AddV2", [f"n{n - 1}", "n0"]),
            ("MatMul", [f"n{n - 1}", "n0"]),
        ][n % 3]
        graph.node.add(name=f"n{n}", op=op, input=inputs).attr["T"].type = 1
    write(graph)


def frozen(scale):
    with tf.Graph().as_default() as graph:
        x = v1.placeholder("float32", [None, 1118])
        for _ in range(int(100 * scale)):
            x = x @ np.random.default_rng().random((1118, 1118), "float32")
    write(graph.as_graph_def())


def renamed(scale):
    names = [f"block{n // 100}/layer{n % 100}/kernel" for n in range(int(10_000 * scale))]
    save("a/m", dict.fromkeys(names, tf.ones([4, 4])))
    with tf.Graph().as_default() as graph:
        for name in names:
            tf.raw_ops.VariableV2(shape=[4, 4], dtype=tf.float32, name=f"tower_0/{name}")
    write(graph.as_graph_def())


def tree(scale):
    small(scale)
    for n in range(int(1000 * scale)):
        shutil.copytree("saved" if n % 2 else "a", f"tree/{n}")


globals()[sys.argv[1]](float(sys.argv[2]))
