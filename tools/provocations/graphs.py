"""Shapes, kernels, ops and names that go wrong in a graph, on any version."""

import numpy as np
import tensorflow
from google.protobuf import text_format

tf = getattr(getattr(tensorflow, "compat", None), "v1", tensorflow)
X = 'node { name: "x" op: "Const" attr { key: "dtype" value { type: DT_FLOAT } } '
X += 'attr { key: "value" value { tensor { dtype: DT_FLOAT tensor_shape {} } } } } '
T = 'attr { key: "T" value { type: DT_FLOAT } }'


def run(case):
    with tf.Graph().as_default():
        result = case()
        if isinstance(result, tf.Tensor):
            tf.Session().run(result)


def unknown(*shape):
    """A tensor whose shape TensorFlow learns only when the graph runs."""
    return tf.placeholder_with_default(tf.ones(shape), None)


def known(*shape):
    return tf.ones(shape)


def concat(values):
    return getattr(tf, "concat_v2", tf.concat)(values, 1)


def conv(images, filters, **options):
    return tf.nn.conv2d(images, filters, [1, 1, 1, 1], "VALID", **options)


def sparse_loss(logits, labels):
    return tf.nn.sparse_softmax_cross_entropy_with_logits(logits=logits, labels=tf.cast(labels, tf.int32))


def load(text, name="", **options):
    tf.import_graph_def(text_format.Parse(X + text, tf.GraphDef()), name=name, **options)
    return tf.get_default_graph().get_tensor_by_name("y:0")


def pinned():
    with tf.device("/gpu:0"):
        return tf.add(unknown(2), 1, name="sum")


def twice():
    tf.get_variable("kernel", [2])
    tf.get_variable("kernel", [2])


def from_another_graph():
    with tf.Graph().as_default():
        other = known(2)
    return known(2) + other


def shape_cases(make):
    return {
        "reshape_exact": lambda: tf.reshape(make(6, 28, 28, 3), [6, 784]),
        "reshape_multiple": lambda: tf.reshape(make(5, 8, 8, 64), [-1, 3136]),
        "matmul": lambda: tf.matmul(make(4, 256), make(128, 10)),
        "concat": lambda: concat([make(4, 3), make(5, 3)]),
        "concat_rank": lambda: concat([make(4, 3), make(4, 3, 1)]),
        "broadcast": lambda: make(32, 10) + make(32, 7),
        "rank": lambda: conv(make(28, 28, 1), make(3, 3, 1, 8)),
        "matmul_rank": lambda: tf.matmul(make(4), make(4, 10)),
        "negative_size": lambda: conv(make(1, 2, 2, 1), make(5, 5, 1, 8)),
        "channels": lambda: conv(make(1, 9, 9, 4), make(3, 3, 3, 8)),
        "bias": lambda: tf.nn.bias_add(make(4, 10), make(7)),
        "logits": lambda: tf.nn.softmax_cross_entropy_with_logits(logits=make(24, 10), labels=make(6, 10)),
        "sparse_logits": lambda: sparse_loss(make(24, 10), make(6)),
        "one_hot_labels": lambda: sparse_loss(make(6, 10), make(6, 10)),
        "sigmoid_logits": lambda: (
            tf.nn.sigmoid_cross_entropy_with_logits(make(6, 1), make(6, 2))
            if tf.__version__.startswith("0.")
            else tf.nn.sigmoid_cross_entropy_with_logits(logits=make(6, 1), labels=make(6, 2))
        ),
        "squeeze": lambda: tf.squeeze(make(6, 10), [1]),
        "stack": lambda: tf.stack([make(2, 3), make(2, 4)]),
        "transpose": lambda: tf.transpose(make(2, 3), [0, 2, 1]),
        "slice": lambda: make(2, 3)[:, 5],
        "reduce_axis": lambda: tf.reduce_sum(make(2, 3), 2),
    }


CASES = {
    "feed": lambda: tf.Session().run(
        [], {tf.placeholder(tf.float32, [None, 784], "x"): np.ones((5, 28, 28))}
    ),
    "unfed": lambda: tf.placeholder(tf.float32, [None, 784], "x") + 1,
    "label_range": lambda: sparse_loss(known(2, 10), known(2) * 10),
    "gather_range": lambda: tf.gather(unknown(100, 4), [3, 100]),
    "int_reciprocal": lambda: tf.reciprocal(tf.placeholder_with_default([4, 5], None)),
    "gpu_pin": pinned,
    "nchw_conv": lambda: conv(unknown(1, 3, 9, 9), unknown(3, 3, 3, 8), data_format="NCHW"),
    "nchw_pool": lambda: tf.nn.max_pool(unknown(1, 3, 8, 8), [1, 1, 2, 2], [1, 1, 2, 2], "VALID", "NCHW"),
    "nchw_bias": lambda: tf.nn.bias_add(unknown(1, 3, 8, 8), unknown(3), "NCHW"),
    "unknown_op": lambda: load('node { name: "y" op: "Addons>GatherTree" input: "x" }'),
    "unknown_attr": lambda: load(
        'node { name: "y" op: "Neg" input: "x" %s attr { key: "novel" value { b: true } } }' % T
    ),
    "missing_attr": lambda: load('node { name: "y" op: "Neg" input: "x" }'),
    "extra_input": lambda: load('node { name: "y" op: "Neg" input: "x" input: "x" %s }' % T),
    "removed_op": lambda: load(
        'versions { producer: 17 } node { name: "y" op: "BatchMatrixInverse" input: "x" %s }' % T
    ),
    "frozen_assign": lambda: load('node { name: "y" op: "AssignSub" input: "x" input: "x" %s }' % T),
    "too_new": lambda: load(
        'versions { producer: 9000 min_consumer: 9000 } node { name: "y" op: "Neg" input: "x" %s }' % T
    ),
    "unknown_input": lambda: load('node { name: "y" op: "Neg" input: "absent" %s }' % T),
    "lost_callback": lambda: load(
        'node { name: "y" op: "PyFunc" attr { key: "token" value { s: "pyfunc_99" } } '
        'attr { key: "Tin" value { list {} } } attr { key: "Tout" value { list { type: DT_FLOAT } } } }'
    ),
    "tensor_name": lambda: load(""),
    "op_name": lambda: tf.get_default_graph().get_operation_by_name("import/input"),
    "op_name_for_tensor": lambda: (
        load('node { name: "y" op: "Neg" input: "x" %s }' % T).graph
    ).get_tensor_by_name("y"),
    "return_elements": lambda: load("", return_elements=["logits:0"]),
    "input_map": lambda: load("", name="import", input_map={"images:0": known(1)}),
    "fetch_name": lambda: (known(1), tf.Session().run("logits:0")),
    "feed_name": lambda: tf.Session().run(known(1), {"images:0": 1}),
    "freeze_name": lambda: tf.graph_util.extract_sub_graph(known(1).graph.as_graph_def(), ["logits"]),
    "empty_graph": lambda: tf.Session().run("logits:0"),
    "uninitialised": lambda: tf.Variable(1.0, name="dense/kernel") + 1,
    "variable_twice": twice,
    "another_graph": from_another_graph,
    "nothing_to_train": lambda: tf.train.GradientDescentOptimizer(1).minimize(unknown(1)),
    "library_absent": lambda: tf.load_op_library("./custom_ops.so"),
    "other_bad_image": lambda: tf.image.decode_png(b"no image"),
    "other_numerics": lambda: tf.check_numerics(unknown(1) / 0, "loss"),
    "other_data_file": lambda: tf.read_file("images/cat.jpg"),
}
CASES.update({name + "_built": case for name, case in shape_cases(known).items()})
CASES.update({name + "_run": case for name, case in shape_cases(unknown).items()})
