"""Habits of TensorFlow 0.12 and 1 in programs with sessions."""

from textwrap import dedent

from tests.programs.written import scripts

GRAPHS_ON_COMPAT, GRAPHS_ON_TF_KERAS = {}, {}
RUN = """
def run(values):
    session = tf.Session()
    session.run(tf.global_variables_initializer())
    for variable in tf.trainable_variables():
        session.run(variable.assign(rng.normal(size=variable.get_shape().as_list())))
    return session, session.run(values)
"""


def graph(
    name, version, main, table=GRAPHS_ON_COMPAT, start="import tensorflow as tf", is_pinned=True, **others
):
    texts = {stem: start + RUN + dedent(text) for stem, text in {"main": main, **others}.items()}
    pin = {"requirements.txt": f"tensorflow=={version}"} if is_pinned else {}
    table[name] = (f"tensorflow-{version}", scripts(**texts) | pin)


graph(
    "arguments_of_2016",
    "0.12",
    """
    scores, truth = tf.constant([2.0, -1.0]), tf.constant([1.0, 0.0])
    table, words = tf.constant(rng.rand(6, 3), tf.float32), tf.constant([[1], [2]], tf.int64)
    sampled = tf.nn.nce_loss(table, tf.zeros([6]), tf.ones([2, 3]), words, 2, 6)
    show(*run([
        tf.nn.weighted_cross_entropy_with_logits(scores, truth, 2.0),
        tf.reverse(tf.constant([[1, 2], [3, 4]]), [False, True]),
        tf.shape(sampled),
        tf.get_variable('b', initializer=tf.zeros_initializer([2]), trainable=False),
        tf.concat_v2([[1], [2]], 0) if 'concat_v2' in dir(tf) else tf.constant([1, 2]),
    ])[1])
    """,
)
graph(
    "flags_of_2016",
    "0.12",
    """
    flags = tf.app.flags
    flags.DEFINE_integer('train_size', np.inf, '')
    flags.DEFINE_integer('steps', 3, '')
    flags.DEFINE_string('log_dir', 'logs', '')
    FLAGS = flags.FLAGS
    FLAGS._parse_flags()
    FLAGS.words = 7
    steps = [value for name, value in sorted(FLAGS.__flags.items()) if name == 'steps']
    show(FLAGS.train_size > 9, steps, len(FLAGS.log_dir), FLAGS.words, run(tf.ones([1]))[1])
    """,
    is_pinned=False,
)
CELLS = """
    keep = tf.placeholder_with_default(1.0, [])
    steps = tf.constant(np.arange(6).reshape(1, 2, 3) / 6, tf.float32)
    cell = tf.nn.rnn_cell.DropoutWrapper(tf.nn.rnn_cell.BasicLSTMCell(2), output_keep_prob=keep)
    first, _ = tf.nn.dynamic_rnn(tf.nn.rnn_cell.MultiRNNCell([cell] * 2), steps, dtype=tf.float32)
    pair = tf.nn.rnn_cell.GRUCell(2), tf.nn.rnn_cell.LSTMCell(2)
    second, _ = tf.nn.bidirectional_dynamic_rnn(pair[0], pair[1], steps, [2], dtype=tf.float32)
    saver = tf.train.Saver()
"""
RESTORE = """
    session = tf.Session()
    saver.restore(session, './model')
    show(*session.run([first, second]))
"""
SAVE = """
    saver.save(run([])[0], './model', write_meta_graph=False, write_state=False)
"""
graph(
    "cells_of_2016_and_their_checkpoint",
    "0.12",
    CELLS + RESTORE,
    GRAPHS_ON_TF_KERAS,
    is_pinned=False,
    make=CELLS + SAVE,
)
WRAPPED = """
    from tensorflow.contrib import layers, rnn
    steps = layers.embed_sequence([[1, 2]], 4, 3)
    cell = rnn.OutputProjectionWrapper(rnn.BasicRNNCell(3), output_size=1)
    first, _ = tf.nn.dynamic_rnn(cell, steps, dtype=tf.float32)
    second = tf.contrib.keras.layers.LSTM(2, recurrent_activation='sigmoid')(steps)
    saver = tf.train.Saver()
"""
graph(
    "wrapped_cells_and_their_checkpoint", "1.15", WRAPPED + RESTORE, GRAPHS_ON_TF_KERAS, make=WRAPPED + SAVE
)
graph(
    "compat_without_the_switch",
    "1.15",
    """
    x = tf.placeholder(tf.float32, [None])
    show(tf.Session().run(x * 2, {x: [1]}))
    """,
    start="import tensorflow.compat.v1 as tf",
)
graph(
    "old_numpy_and_python_beside_a_session",
    "1.15",
    """
    import collections
    import time
    def batches(data):
        return np.array(data)[[2, 0]]
    state, reward = run(tf.ones([3]))[1], 0.5
    step = np.array([state, 1, reward, state, False])
    x, y = zip(*batches(list(zip(rng.rand(3, 4), rng.rand(3, 2)))))
    settings = tf.contrib.training.HParams(a=1).parse_json('{"a": 7}')
    words = tf.contrib.lookup.index_table_from_tensor(tf.constant(['a', 'b']))
    session = tf.Session()
    session.run(tf.tables_initializer())
    show(x, y, step[0], time.clock() > 0, isinstance([], collections.Iterable), np.in1d([[1, 5]], [1]),
         np.vstack(state for _ in 'ab'), np.stack((state for _ in 'ab'), 1), settings.a, np.trapz(state),
         session.run(words.lookup(tf.constant(['b']))),
         session.run(tf.contrib.metrics.confusion_matrix([1, 0], [1, 1])))
    """,
)
