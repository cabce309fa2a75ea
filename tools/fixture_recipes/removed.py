"""Core ops that a GraphDef version removed, or that were deleted outright."""

from pathlib import Path

import numpy as np
import tensorflow as tf

from .writing import Written, checkpoint, named, normal, recipe, run

# The last GraphDef version in which AdjustContrast, the first op to go, was allowed.
PRODUCER_OF_2015 = 1


def raw(op, inputs, outputs, **attrs):
    """Add a node whose Python wrapper is gone or hidden. `attrs` are AttrValue's keyword arguments."""
    attrs = {name: tf.AttrValue(**value) for name, value in attrs.items()}
    inputs = [tf.convert_to_tensor(value) for value in inputs]
    types = [tensor.dtype for tensor in inputs]
    graph = tf.get_default_graph()
    return graph.create_op(op, inputs, outputs, types, attrs=attrs, compute_shapes=False).outputs


def on_floats(op, *inputs, **attrs):
    return raw(op, inputs, [tf.float32], T={"type": tf.float32.as_datatype_enum}, **attrs)[0]


def graph_from_before(producer, inputs, fetches):
    """0.12 has these ops' kernels, but runs them only in a graph that is marked as older.

    frozen.pb has no version, with_producer.pb has `producer`, and too_new.pb has that of 0.12,
    as after an import and export: TensorFlow refuses that one.
    """
    graph = tf.get_default_graph()
    Path("too_new.pb").write_bytes(graph.as_graph_def().SerializeToString())
    graph.graph_def_versions.producer = producer
    graph_def = graph.as_graph_def()
    Path("with_producer.pb").write_bytes(graph_def.SerializeToString())
    graph_def.ClearField("versions")
    Path("frozen.pb").write_bytes(graph_def.SerializeToString())
    return Written("frozen.pb", inputs, run(tf.Session(), inputs, fetches))


@recipe("0.12.1")
def removed_ops_012():
    image = tf.placeholder(tf.float32, [2, 4, 4, 3], name="image")
    matrices = tf.placeholder(tf.float32, [2, 3, 3], name="matrices")
    positive = tf.batch_matmul(matrices, matrices, adj_y=True) + np.eye(3, dtype=np.float32)
    sides, no, yes = normal(2, 3, 2), {"b": False}, {"b": True}
    statistics = normal(3), np.float32([0.5, 1, 2]), normal(3), normal(3)

    def batch_norm(scale):
        attrs = {"variance_epsilon": {"f": 1e-3}, "scale_after_normalization": scale}
        return on_floats("BatchNormWithGlobalNormalization", image, *statistics, **attrs)

    float_type = {"type": tf.float32.as_datatype_enum}
    values, indices = raw("TopK", [matrices], [tf.float32, tf.int32], T=float_type, k={"i": 2}, sorted=yes)
    fetches = named(
        inv=on_floats("Inv", matrices),
        top_values=values,
        top_indices=indices,
        contrast=on_floats("AdjustContrast", image, 1.5, -1.0, 1.0),
        batch_norm=batch_norm(yes),
        batch_norm_unscaled=batch_norm(no),
        inverse=on_floats("BatchMatrixInverse", positive, adjoint=no),
        determinant=on_floats("BatchMatrixDeterminant", positive),
        cholesky=on_floats("BatchCholesky", positive),
        solution=on_floats("BatchMatrixSolve", positive, sides, adjoint=no),
        triangular=on_floats("BatchMatrixTriangularSolve", positive, sides, lower=yes, adjoint=no),
        diagonal=on_floats("BatchMatrixDiag", on_floats("BatchMatrixDiagPart", matrices)),
        band=on_floats("BatchMatrixBandPart", matrices, np.int64(1), np.int64(0)),
    )
    inputs = {"image:0": normal(2, 4, 4, 3), "matrices:0": normal(2, 3, 3)}
    return graph_from_before(PRODUCER_OF_2015, inputs, fetches)


@recipe("0.12.1")
def tensor_array_012():
    """dynamic_rnn as 0.12 built it, on the V2 TensorArray ops."""
    x = tf.placeholder(tf.float32, [None, 5, 3], name="x")
    states, _ = tf.nn.dynamic_rnn(tf.nn.rnn_cell.GRUCell(4), x, dtype=tf.float32)
    return checkpoint({"x:0": normal(2, 5, 3)}, named(y=states))


@recipe("0.12.1")
def tensor_array_v1():
    """The first TensorArray ops, whose handle is a reference to a string."""
    x = tf.placeholder(tf.float32, [3, 2], name="x")
    floats = {"type": tf.float32.as_datatype_enum}

    def new_array():
        return raw(
            "TensorArray", [3], [tf.as_dtype("string_ref")], dtype=floats, clear_after_read={"b": False}
        )[0]

    def read(op, *inputs):
        return raw(op, inputs, [tf.float32], dtype=floats)[0]

    rows, sums = new_array(), new_array()
    unpacked = on_floats("TensorArrayUnpack", rows, x, 0.0)
    total, flow = 0.0, 0.0
    for index in range(3):
        total += read("TensorArrayRead", rows, index, unpacked)
        flow = on_floats("TensorArrayWrite", sums, index, total, flow)
    fetches = named(
        packed=read("TensorArrayPack", sums, flow),
        gathered=read("TensorArrayGather", sums, [2, 0], flow),
        size=raw("TensorArraySize", [sums, flow], [tf.int32])[0],
    )
    return graph_from_before(15, {"x:0": normal(3, 2)}, fetches)


@recipe("1.8.0")
def dataset_18():
    """The training input uses SlideDataset, since deleted. Inference feeds x in its place."""
    windows = tf.data.Dataset.from_tensor_slices(normal(6, 4)).apply(tf.contrib.data.sliding_window_batch(2))
    x = tf.placeholder_with_default(windows.make_initializable_iterator().get_next(), [None, 4], name="x")
    y = tf.layers.dense(x, 2)
    tf.train.GradientDescentOptimizer(0.1).minimize(tf.reduce_mean(tf.square(y)), name="train")
    return checkpoint({"x:0": normal(3, 4)}, named(y=y))
