"""Models that use ops of tf.contrib."""

from pathlib import Path

import numpy as np
import tensorflow as tf

from .writing import Written, checkpoint, frozen, named, normal, recipe, run, started_session

STEPS, BATCH, WIDTH, END = 6, 2, 3, 7


def beam_inputs(lengths):
    """Placeholders for step ids, parent ids and lengths, and a value for each."""
    values = {
        "step_ids": np.random.randint(0, END + 1, (STEPS, BATCH, WIDTH)),
        "parent_ids": np.random.randint(0, WIDTH, (STEPS, BATCH, WIDTH)),
        "lengths": np.array(lengths),
    }
    placeholders = [tf.placeholder(tf.int32, [None] * value.ndim, name) for name, value in values.items()]
    return placeholders, {name + ":0": np.int32(value) for name, value in values.items()}


@recipe("1.2.1")
def gather_tree_12():
    """The form with three inputs: a length per beam, and no end token."""
    from tensorflow.contrib.seq2seq.python.ops.beam_search_ops import gather_tree

    placeholders, inputs = beam_inputs([[6, 4, 5], [1, 6, 3]])
    return frozen(inputs, named(beams=gather_tree(*placeholders)))


@recipe("1.15.5")
def gather_tree_loop_115():
    """GatherTree inside a v1 while loop, each turn reading the last one's beams."""
    (step_ids, parent_ids, lengths), inputs = beam_inputs([6, 4])

    def turn(count, ids):
        return count + 1, tf.contrib.seq2seq.gather_tree(ids, parent_ids, lengths, END)

    _, beams = tf.while_loop(lambda count, _: count < 2, turn, [0, step_ids])
    return frozen(inputs, named(beams=beams))


@recipe("1.15.5")
def beam_saved_115():
    """A SavedModel with variables, a vocabulary as an asset, and a beam search."""
    seq2seq = tf.contrib.seq2seq
    vocabulary = Path("vocabulary.txt")
    vocabulary.write_text("one\ntwo\nthree\nfour\nfive\nsix\nseven\nend\n")
    words = tf.placeholder(tf.string, [None], name="words")
    ids = tf.contrib.lookup.index_table_from_file(str(vocabulary), default_value=0).lookup(words)
    embedding = tf.Variable(normal(END + 1, 4) * 2, name="embedding")
    state = seq2seq.tile_batch(tf.gather(embedding, ids), WIDTH)
    cell, logits = tf.nn.rnn_cell.GRUCell(4), tf.layers.Dense(END + 1, name="logits")
    decoder = seq2seq.BeamSearchDecoder(cell, embedding, tf.to_int32(ids), END, state, WIDTH, logits)
    beams = tf.identity(seq2seq.dynamic_decode(decoder, maximum_iterations=STEPS)[0].predicted_ids, "beams")

    session = started_session()
    session.run(tf.tables_initializer())
    builder = tf.saved_model.Builder("saved_model")
    builder.add_meta_graph_and_variables(
        session,
        ["serve"],
        {"serving_default": tf.saved_model.predict_signature_def({"words": words}, {"beams": beams})},
        tf.get_collection(tf.GraphKeys.ASSET_FILEPATHS),
        main_op=tf.tables_initializer(),
    )
    builder.save()
    vocabulary.unlink()
    inputs = {"words:0": np.array([b"two", b"five", b"unheard"])}
    return Written("saved_model", inputs, run(session, inputs, [beams.name]))


@recipe("1.15.5")
def training_only_115():
    """ZeroInitializer sets up a variable, and only the loss uses BipartiteMatch."""
    x = tf.placeholder(tf.float32, [None, 4], name="x")
    offset = tf.Variable(tf.zeros([3]), name="offset")
    tf.identity(tf.contrib.framework.zero_initializer(offset), name="zero_offset")
    y = tf.layers.dense(x, 3) + offset
    targets = tf.placeholder(tf.float32, [None, 3], name="targets")
    distances = tf.reduce_sum(tf.square(y[:, None] - targets), 2)
    matches, _ = tf.contrib.image.bipartite_match(tf.stop_gradient(distances), -1.0)
    loss = tf.reduce_mean(tf.square(y - tf.gather(targets, matches)))
    train = tf.train.GradientDescentOptimizer(0.1).minimize(loss, name="train")
    session = started_session()
    session.run(train, {x: normal(2, 4), targets: normal(2, 3)})
    return checkpoint({"x:0": normal(2, 4)}, named(y=y), session)


@recipe("1.15.5")
def forest_115():
    """A trained random forest. Its trees are resources that only contrib's kernels can read."""
    from tensorflow.contrib.tensor_forest.python import tensor_forest
    from tensorflow.python.ops import resources

    x = tf.placeholder(tf.float32, [None, 2], name="x")
    labels = tf.placeholder(tf.int32, [None], name="labels")
    settings = tensor_forest.ForestHParams(
        num_classes=2, num_features=2, num_trees=2, max_nodes=10, split_after_samples=10, base_random_seed=1
    )
    forest = tensor_forest.RandomForestGraphs(settings.fill())
    train = forest.training_graph(x, labels)
    fetches = named(y=forest.inference_graph(x)[0])
    session = started_session()
    session.run(resources.initialize_resources(resources.shared_resources()))
    for points in normal(10, 40, 2):
        session.run(train, {x: points, labels: points[:, 0] > 0})
    return checkpoint({"x:0": normal(4, 2)}, fetches, session)
