"""Checkpoints saved in the middle of training, by libraries that TensorFlow 2 no longer has."""

import shutil
from pathlib import Path

import numpy as np
import tensorflow as tf

from .writing import Written, checkpoint, normal, recipe, started_session


@recipe("1.15.5")
def slim_115():
    """Batch norm and dropout behind one switch, and a batch of 4."""
    slim = tf.contrib.slim
    images = tf.placeholder(tf.float32, [4, 8, 8, 3], name="images")
    labels = tf.placeholder(tf.int64, [4], name="labels")
    training = tf.placeholder(tf.bool, [], name="phase")
    norm = {"is_training": training, "decay": 0.5}
    net = slim.conv2d(images, 4, 3, normalizer_fn=slim.batch_norm, normalizer_params=norm, scope="stem")
    net += slim.separable_conv2d(net, 4, 3, 1, scope="block")
    net = tf.reshape(slim.max_pool2d(net, 2), [4, 64])
    logits = slim.fully_connected(slim.dropout(net, is_training=training), 3, None, scope="logits")
    loss = tf.losses.sparse_softmax_cross_entropy(labels, logits)
    with tf.control_dependencies(tf.get_collection(tf.GraphKeys.UPDATE_OPS)):
        train = tf.train.MomentumOptimizer(0.01, 0.9).minimize(loss)
    session = started_session()
    for _ in range(3):
        session.run(train, {images: normal(4, 8, 8, 3), labels: [0, 1, 2, 0], training: True})
    return checkpoint({"images:0": normal(4, 8, 8, 3), "phase:0": np.array(False)}, [logits.name], session)


@recipe("1.15.5")
def cells_115():
    """Each kind of cell, with a forget bias that is not the default."""
    cells = tf.nn.rnn_cell
    x = tf.placeholder(tf.float32, [None, 5, 3], name="x")
    stack = cells.MultiRNNCell([cells.LSTMCell(4, forget_bias=0.5), cells.GRUCell(5), cells.BasicRNNCell(6)])
    steps, _ = tf.nn.dynamic_rnn(stack, x, dtype=tf.float32)
    y = tf.layers.dense(steps, 2, name="head")
    session = started_session()
    for variable in tf.global_variables():
        variable.load(normal(*variable.shape.as_list()) / 2, session)
    return checkpoint({"x:0": normal(2, 5, 3)}, [y.name], session)


@recipe("1.15.5")
def estimator_115():
    """Fed by a queue, with dropout and a table. The reference is what the Estimator itself predicts."""
    column = tf.feature_column
    colour = column.indicator_column(
        column.categorical_column_with_vocabulary_list("colour", ["red", "blue"])
    )
    estimator = tf.estimator.DNNClassifier(
        [4], [column.numeric_column("size"), colour], "run", 3, dropout=0.5
    )
    rows = {"size": normal(4), "colour": np.array([b"red", b"blue", b"blue", b"green"])}
    feed = tf.estimator.inputs.numpy_input_fn
    estimator.train(feed(rows, np.array([0, 1, 2, 1]), batch_size=2, num_epochs=2, shuffle=True))
    logits = np.array([each["logits"] for each in estimator.predict(feed(rows, shuffle=False))])
    for path in Path("run").glob("model.ckpt-4.*"):
        path.rename(path.name)
    shutil.rmtree("run")
    return Written("model.ckpt-4", rows, {"logits": logits})
