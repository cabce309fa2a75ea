"""Types and shapes that ops refuse, in a graph, from TensorFlow 1.15 on."""

import runpy
from pathlib import Path

import numpy as np

graphs = runpy.run_path(str(Path(__file__).with_name("graphs.py")))
tf, run, known, unknown, load = (graphs[name] for name in ("tf", "run", "known", "unknown", "load"))
T, ONES = graphs["T"], [1, 1, 1, 1]


def integers(*shape):
    return tf.ones(shape, tf.int32)


def transposed(images, filters, output_shape):
    return tf.nn.conv2d_transpose(images, filters, output_shape, [1, 2, 2, 1], "SAME")


def growing_loop():
    return tf.while_loop(lambda x: tf.size(x) < 9, lambda x: tf.concat([x, x], 0), [known(2)])


def from_queue(shapes):
    queue = tf.FIFOQueue(2, [tf.float32], shapes)
    tf.Session().run(queue.enqueue([unknown(3)]))


def from_generator():
    data = tf.data.Dataset.from_generator(lambda: iter([np.ones(3)]), tf.float32, [4])
    return tf.data.make_one_shot_iterator(data).get_next()


def listed(written, stacked):
    array = tf.raw_ops.TensorListFromTensor(tensor=unknown(3, 8), element_shape=written)
    return tf.raw_ops.TensorListStack(
        input_handle=array, element_shape=-1, element_dtype=tf.float32, num_elements=stacked
    )


def array_of(first, second):
    return tf.TensorArray(tf.float32, 2).write(0, first).write(1, second).stack()


def shared(name, shape):
    tf.get_variable("kernel", [2])
    with tf.variable_scope("", reuse=True):
        tf.get_variable(name, shape)


def in_table():
    table = tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(["a"], [1]), -1)
    return table.lookup(tf.constant("a"))


def colocated():
    with tf.device("/cpu:0"):
        first = unknown(2)
    second = tf.identity(first, "second")
    second.op._set_attr("_class", tf.AttrValue(list={"s": [b"loc:@" + first.op.name.encode()]}))
    second.op._set_device("/gpu:0")
    return second


def callable_with(feed, fetch):
    tf.negative(tf.placeholder(tf.float32, name="x"), "y")
    options = tf.RunOptions.DESCRIPTOR.file.message_types_by_name["CallableOptions"]._concrete_class
    tf.Session()._make_callable_from_options(options(feed=[feed], fetch=[fetch]))(np.ones(1, "float64"))


def cases():
    noted = 'attr { key: "_output_shapes" value { list { shape { dim { size: 3 } } } } }'
    return {
        "type_add": lambda: integers(2) + known(2),
        "type_matmul": lambda: tf.matmul(known(2, 2), tf.ones([2, 2], tf.float64)),
        "type_concat": lambda: tf.concat([integers(2), known(2)], 0),
        "type_convert": lambda: tf.convert_to_tensor(integers(2), tf.float32),
        "type_constant": lambda: integers(2) * 0.5,
        "type_divide": lambda: integers(2) / known(2),
        "type_fixed": lambda: tf.logical_not(known(2)),
        "type_not_allowed": lambda: tf.nn.conv2d(
            tf.ones([1, 4, 4, 1], tf.uint8), known(2, 2, 1, 1), ONES, "SAME"
        ),
        "type_fed": lambda: callable_with("x:0", "y:0"),
        "type_in_graph": lambda: load(
            'node { name: "y" op: "Neg" input: "x" %s }' % T.replace("FLOAT", "INT32")
        ),
        "type_attribute": lambda: load(
            'node { name: "y" op: "Softmax" input: "x" %s }' % T.replace("FLOAT", "INT32")
        ),
        "op_transposed_size": lambda: transposed(unknown(1, 4, 4, 8), unknown(3, 3, 2, 8), [1, 11, 11, 2]),
        "op_transposed_batch": lambda: transposed(unknown(3, 4, 4, 8), unknown(3, 3, 2, 8), [1, 8, 8, 2]),
        "op_transposed_depth": lambda: transposed(unknown(1, 4, 4, 8), unknown(3, 3, 2, 8), [1, 8, 8, 5]),
        "op_transposed_input": lambda: transposed(unknown(1, 4, 4, 6), unknown(3, 3, 2, 8), [1, 8, 8, 2]),
        "op_convolution_channels": lambda: tf.nn.convolution(known(1, 9, 9, 4), known(3, 3, 3, 8), "SAME"),
        "op_grouped": lambda: tf.nn.conv2d(unknown(1, 9, 9, 4), unknown(3, 3, 2, 8), ONES, "SAME"),
        "op_grouped_3d": lambda: tf.nn.conv3d(
            unknown(1, 3, 3, 3, 4), unknown(2, 2, 2, 2, 8), [1] * 5, "SAME"
        ),
        "op_dilated": lambda: tf.raw_ops.Conv2DBackpropInput(
            input_sizes=[1, 8, 8, 2],
            filter=unknown(3, 3, 2, 8),
            out_backprop=unknown(1, 8, 8, 8),
            strides=ONES,
            padding="SAME",
            dilations=[1, 2, 2, 1],
        ),
        "op_depthwise_nchw": lambda: tf.nn.depthwise_conv2d(
            unknown(1, 3, 9, 9), known(3, 3, 3, 1), ONES, "SAME", data_format="NCHW"
        ),
        "op_broadcast_to": lambda: tf.broadcast_to(unknown(3), [2, 4]),
        "op_broadcast_rank": lambda: tf.broadcast_to(unknown(2, 3), [3]),
        "op_broadcast_many_axes": lambda: unknown(*[2, 1] * 4) + unknown(*[1, 2] * 4),
        "op_broadcast_weights": lambda: tf.losses.mean_squared_error(known(4, 3), known(4, 3), known(5)),
        "op_broadcast_metric": lambda: tf.metrics.mean(known(4, 3), known(4, 2)),
        "op_select": lambda: tf.raw_ops.Select(condition=unknown(2) > 0, x=unknown(2), y=unknown(3)),
        "op_add_n": lambda: tf.add_n([unknown(2), unknown(3)]),
        "op_add_n_rank": lambda: tf.add_n([known(2), known(2, 3)]),
        "op_with_rank": lambda: known(2, 3).shape.with_rank(3),
        "op_same_rank": lambda: known(2, 3).shape.assert_same_rank(tf.TensorShape([2])),
        "op_index_rank": lambda: known(2)[0, 0],
        "op_slice_size": lambda: tf.slice(unknown(2, 3), [0, 0], [2, 5]),
        "op_loop": growing_loop,
        "op_too_many_values": lambda: tf.constant([1, 2, 3], shape=[2]),
        "op_tile": lambda: tf.tile(unknown(2, 3), [2]),
        "op_scatter": lambda: tf.scatter_nd(tf.cast(unknown(2, 1), tf.int32), unknown(3), [4]),
        "op_unstack": lambda: tf.unstack(unknown(2, 3)),
        "op_resize": lambda: tf.image.resize_images(unknown(4, 4, 3), [2, 2]),
        "op_empty_reshape": lambda: tf.reshape(unknown(0, 3), tf.cast(unknown(2), tf.int32) * [0, -1]),
        "op_initial_value": lambda: tf.get_variable("w", [2], initializer=tf.constant_initializer([1, 2, 3])),
        "op_open_variable": lambda: tf.get_variable("w", [None, 3]),
        "op_open_batching": lambda: tf.train.batch([tf.placeholder(tf.float32, [None, 3])], 2),
        "op_open_shape": lambda: tf.TensorShape([None, 3]).assert_is_fully_defined(),
        "op_open_zeros": lambda: tf.zeros(tf.TensorShape([None, 3])),
        "op_unknown_rank": lambda: unknown(2).shape.as_list(),
        "op_queue": lambda: from_queue([[4]]),
        "op_generator": from_generator,
        "op_list_shape": lambda: listed([4], 3),
        "op_list_length": lambda: listed([8], 5),
        "op_array": lambda: array_of(known(2), known(3)),
        "op_sparse_labels": lambda: tf.raw_ops.SparseSoftmaxCrossEntropyWithLogits(
            features=unknown(6, 10), labels=tf.cast(unknown(6, 10), tf.int32)
        )[0],
        "op_top_k": lambda: tf.nn.in_top_k(unknown(6, 10), tf.cast(unknown(6, 10), tf.int32), 1),
        "op_shared_shape": lambda: shared("kernel", [3]),
        "op_shared_absent": lambda: shared("bias", [2]),
        "op_same_name": lambda: tf.train.Saver([tf.Variable(1.0, name="w"), *twin()]),
        "op_same_node": lambda: load('node { name: "x" op: "NoOp" }'),
        "op_table": in_table,
        "op_resource": lambda: tf.Variable(1.0, name="w", use_resource=True) + 1,
        "op_not_ready": lambda: (
            tf.Variable(1.0, name="w"),
            tf.train.MonitoredTrainingSession(scaffold=tf.train.Scaffold(init_op=tf.no_op())),
        ),
        "op_foreign_fetch": lambda: (lambda x: tf.Session(graph=with_a_node()).run(x))(known(1)),
        "op_colocated": colocated,
        "op_colocated_unknown": lambda: load(
            'node { name: "y" op: "NoOp" attr { key: "_class" value { list { s: "loc:@gone" } } } }'
        ),
        "op_noted_shapes": lambda: load('node { name: "y" op: "Neg" input: "x" %s %s }' % (T, noted)),
        "op_bad_consumer": lambda: load("versions { producer: 27 bad_consumers: %d }" % tf.GRAPH_DEF_VERSION),
        "op_feed_absent": lambda: callable_with("absent:0", "x:0"),
        "op_invalid_name": lambda: tf.get_default_graph().get_tensor_by_name("_logits"),
        "op_matrix": lambda: tf.raw_ops.MatMul(a=unknown(4), b=unknown(4, 10)),
        "op_open_initial_value": lambda: tf.Variable(unknown(2), use_resource=False),
        "op_transposed_built": lambda: transposed(known(1, 4, 4, 8), known(3, 3, 2, 8), [1, 8, 8, 5]),
        "op_large_filter": lambda: tf.nn.depthwise_conv2d(
            known(1, 2, 2, 1), known(5, 5, 1, 1), ONES, "VALID"
        ),
        "op_other_graph": on_another_graph,
        "op_duplicate": lambda: [tf.get_default_graph().create_op("NoOp", [], [], name="a/") for _ in "12"],
        "op_merge": lambda: array_with_shape().write(0, unknown(3)).stack(),
        "op_set_shape": lambda: known(3).set_shape([4]),
        "op_old_concat": lambda: tf.concat(1, [known(2, 2), known(2, 2)]),
        "op_old_split": lambda: tf.split(0, 2, known(2, 2)),
        "op_old_loss": lambda: tf.nn.softmax_cross_entropy_with_logits(known(2, 2), known(2, 2)),
    }


def with_a_node():
    with tf.Graph().as_default() as graph:
        known(1)
    return graph


def on_another_graph():
    from tensorflow.python.framework import ops

    ops._get_graph_from_inputs([known(1)], with_a_node())


def array_with_shape():
    return tf.TensorArray(tf.float32, 1, element_shape=[4])


def twin():
    with tf.Graph().as_default():
        return [tf.Variable(1.0, name="w")]


CASES = cases() if hasattr(tf, "raw_ops") else {}
