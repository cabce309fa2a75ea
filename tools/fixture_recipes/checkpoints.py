"""Old checkpoint formats, old variable names, and state that today's ops cannot take back."""

import numpy as np
import tensorflow as tf

from .writing import checkpoint, frozen, named, normal, recipe, started_session


@recipe("0.12.1")
def v1_single():
    x = tf.placeholder(tf.float32, [None, 4], name="x")
    weights, bias = tf.Variable(normal(4, 3), name="weights"), tf.Variable(normal(3), name="bias")
    tf.Variable(np.int64(7), name="global_step", trainable=False)
    fetches = named(y=tf.matmul(x, weights) + bias)
    return checkpoint({"x:0": normal(2, 4)}, fetches, write_version=tf.train.SaverDef.V1)


@recipe("0.12.1")
def v1_sharded():
    """Two shards, one per device, and a variable in three partitions."""
    ids = tf.placeholder(tf.int32, [None], name="ids")
    with tf.device("/cpu:0"):
        table = tf.get_variable("embedding", [10, 4], partitioner=tf.fixed_size_partitioner(3))
    weights = tf.Variable(normal(4, 3), name="weights")
    fetches = named(y=tf.matmul(tf.gather(tf.convert_to_tensor(table), ids), weights))
    return checkpoint(
        {"ids:0": np.int32([0, 4, 9])}, fetches, write_version=tf.train.SaverDef.V1, sharded=True
    )


@recipe("1.0.1", "lstm_10")
@recipe("1.15.5", "lstm_115")
def lstm():
    """One source, two releases: the cell's variables are weights and biases, then kernel and bias."""
    x = tf.placeholder(tf.float32, [None, 5, 3], name="x")
    states, _ = tf.nn.dynamic_rnn(tf.contrib.rnn.BasicLSTMCell(4), x, dtype=tf.float32)
    fetches = named(y=tf.matmul(states[:, -1], tf.get_variable("projection", [4, 2])))
    return checkpoint({"x:0": normal(2, 5, 3)}, fetches)


@recipe("1.8.0")
def hashtable_18():
    """MutableDenseHashTableV2 with one input. Key -2, a tempting deleted_key, is in use."""
    ids = tf.placeholder(tf.int64, [None], name="ids")
    table = tf.contrib.lookup.MutableDenseHashTable(
        tf.int64, tf.float32, default_value=-1.0, empty_key=-1, initial_num_buckets=16, name="table"
    )
    fetches = named(y=table.lookup(ids) * tf.Variable(2.0, name="scale"))
    session = started_session()
    session.run(table.insert(tf.constant([-2, 0, 3, 40], tf.int64), tf.constant([0.5, 1.5, 2.5, 3.5])))
    return checkpoint({"ids:0": np.int64([3, 7, -2, 40, 0])}, fetches, session)


@recipe("1.8.0")
def frozen_batch_norm_18():
    """Freezing leaves RefSwitch and AssignSub on constants. The reference is from before freezing."""
    x = tf.placeholder(tf.float32, [None, 4, 4, 2], name="x")
    training = tf.placeholder(tf.bool, [], name="training")
    y = tf.contrib.layers.batch_norm(
        tf.layers.conv2d(x, 3, 3),
        is_training=training,
        updates_collections=None,
        fused=False,
        param_initializers={
            "moving_mean": tf.constant_initializer(normal(3)),
            "moving_variance": tf.constant_initializer([0.5, 1.0, 2.0]),
        },
    )
    return frozen({"x:0": normal(2, 4, 4, 2), "training:0": np.array(False)}, named(y=y))
