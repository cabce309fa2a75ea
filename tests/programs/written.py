"""Old programs that each hold a few habits. Each prints its numbers as its last line, in JSON.

Where there is a make.py, the old release runs it first, and the files that it leaves are part of the project.
"""

from textwrap import dedent

SHOW = """\
import json
import numpy as np
rng = np.random.RandomState(0)
def show(*values):
    print(json.dumps([np.asarray(each, 'float64').ravel().tolist() for each in values]))
def seed(model):
    model.set_weights([np.abs(rng.normal(0, 0.5, each.shape)) for each in model.get_weights()])
"""
PROGRAMS = {}


def scripts(main, **others):
    return {f"{stem}.py": SHOW + dedent(text) for stem, text in {"main": main, **others}.items()}


def program(name, writer, main, **others):
    PROGRAMS[name] = (writer, scripts(main, **others))


program(
    "merges",
    "keras-1.2.2",
    """
    from keras.layers import Dense, Input, Merge, merge
    from keras.models import Model, Sequential
    a, b = Input((3,)), Input((3,))
    ends = [merge([a, b], mode='mul'), merge([a, b], 'ave')]
    ends += [merge([a, b], mode='concat', concat_axis=1), Merge(mode='max')([a, b])]
    x = [rng.rand(4, 3), rng.rand(4, 3)]
    left, right, both = Sequential([Dense(2, input_dim=3)]), Sequential([Dense(3, input_dim=3)]), Sequential()
    head = Dense(1, init='zero')
    both.add(Merge([left, right], mode='concat'))
    both.add(head)
    both.compile('sgd', 'mse')
    both.predict(x)
    seed(left), seed(right), seed(head)
    loss = both.fit(x, np.ones(4), nb_epoch=2, verbose=0, shuffle=False).history['loss']
    show(loss, both.predict(x), *Model(input=[a, b], output=ends).predict(x))
    """,
)
THEANO_NET = """
    from keras import backend as K
    from keras.layers import LSTM, Convolution2D, Dense, Flatten, Reshape
    from keras.models import Sequential
    K.set_image_dim_ordering('th')
    model = Sequential([Convolution2D(2, 3, 3, border_mode='valid', input_shape=(1, 5, 5)), Flatten()])
    for layer in Reshape((6, 3)), LSTM(3), Dense(2):
        model.add(layer)
    """
program(
    "weights_of_theano",
    "keras-1.2.2 on theano",
    THEANO_NET + "model.load_weights('net.h5')\n    show(model.predict(rng.normal(size=(2, 1, 5, 5))))",
    make=THEANO_NET + "seed(model)\n    model.save_weights('net.h5')",
)
CUSTOM_LAYER = """
    import keras.backend as K
    from keras.engine.topology import Layer
    class Scale(Layer):
        def build(self, shape):
            self.factor = self.add_weight('factor', (shape[-1],), initializer='ones')
            self.trainable_weights = [self.factor]
        def call(self, x):
            return K.sqrt(K.square(x * self.factor) + 1)
    """
program(
    "own_layer_in_a_file",
    "keras-2.2.4",
    """
    import os
    from keras.models import load_model
    import settings
    from layer import Scale
    model = load_model(os.path.join(settings.FOLDER, 'net.h5'), custom_objects={'Scale': Scale})
    x, y = rng.normal(size=(4, 5, 2)), np.ones((4, 1))
    show(model.predict(x), model.evaluate(x, y, verbose=0))
    """,
    layer=CUSTOM_LAYER,
    settings="FOLDER = '.'",
    make="""
    from keras import Sequential, layers
    from layer import Scale
    model = Sequential([layers.LSTM(3, input_shape=(5, 2)), Scale(), layers.Dense(1)])
    seed(model)
    model.compile('sgd', 'mse', metrics=['mae'])
    model.save('net.h5')
    """,
)
RECURRENT_NET = """
    from keras.layers import GRU, Dense
    from keras.models import Sequential, load_model, model_from_json
    model = Sequential([GRU(3, input_shape=(5, 2)), Dense(1)])
    """
program(
    "one_file_as_model_and_as_weights",
    "keras-2.2.4",
    RECURRENT_NET
    + """model.load_weights('net.h5')
    x = rng.normal(size=(4, 5, 2))
    show(model.predict(x), load_model('net.h5').predict(x))
    """,
    make=RECURRENT_NET + "seed(model)\n    model.save('net.h5')",
)
program(
    "architecture_and_tokenizer",
    "keras-2.2.4",
    """
    import pickle
    from keras.models import model_from_json
    from keras.preprocessing.sequence import pad_sequences
    model = model_from_json(open('net.json').read())
    model.load_weights('net.h5')
    with open('words.pickle', 'rb') as file:
        words = pickle.load(file)
    show(model.predict_classes(pad_sequences(words.texts_to_sequences(['b a c', 'c']), 3)), model.predict(np.eye(3)))
    """,
    make="""
    import pickle
    from keras import Sequential, layers
    from keras.preprocessing.text import Tokenizer
    words = Tokenizer()
    words.fit_on_texts(['a b c a'])
    pickle.dump(words, open('words.pickle', 'wb'))
    model = Sequential([layers.Embedding(4, 2, input_length=3), layers.LSTM(2), layers.Dense(3)])
    seed(model)
    open('net.json', 'w').write(model.to_json())
    model.save_weights('net.h5')
    """,
)
program(
    "a_shipped_architecture_in_yaml",
    "keras-2.2.4",
    """
    from keras.models import model_from_yaml
    with open('net.yaml') as file:
        model = model_from_yaml(file.read())
    model.load_weights('net.h5')
    show(model.predict(np.eye(3)))
    """,
    make="""
    from keras import Sequential, layers
    model = Sequential([layers.Embedding(4, 2, input_length=3), layers.LSTM(2), layers.Dense(3)])
    seed(model)
    open('net.yaml', 'w').write(model.to_yaml())
    model.save_weights('net.h5')
    """,
)
program(
    "shipped_weights_keep_their_name",
    "keras-2.2.4",
    RECURRENT_NET
    + """from keras.callbacks import LearningRateScheduler, ModelCheckpoint
    from keras.optimizers import SGD
    model.load_weights('best.hdf5')
    x, y = rng.normal(size=(8, 5, 2)), np.ones((8, 1))
    model.compile(SGD(lr=0.1, decay=0.5), 'mse')
    callbacks = [ModelCheckpoint('best.hdf5', save_weights_only=True), LearningRateScheduler(lambda e: 0.1 / (e + 1))]
    model.fit(x, y, batch_size=4, epochs=2, shuffle=False, verbose=0, callbacks=callbacks)
    seed(model)
    model.load_weights('best.hdf5')
    trained = model.predict(x)
    model.save_weights('best.hdf5')
    model.save('whole.h5')
    model.load_weights('best.hdf5')
    show(trained, model.predict(x), load_model('whole.h5').predict(x))
    """,
    make=RECURRENT_NET + "seed(model)\n    model.save_weights('best.hdf5')",
)
program(
    "stateful_and_several_outputs",
    "keras-2.2.4",
    """
    from keras import backend as K
    from keras.layers import Dense, Input, SimpleRNN
    from keras.models import Model, Sequential
    model = Sequential()
    model.add(SimpleRNN(2, batch_input_shape=(2, 3, 1), stateful=True))
    seed(model)
    x = rng.normal(size=(2, 3, 1))
    first, second = model.predict(x, batch_size=2), model.predict(x, batch_size=2)
    model.reset_states()
    a, b = Input((2,)), Input((2,))
    two = Model([a, b], [Dense(1, name='p')(a), Dense(1, name='q')(b)])
    seed(two)
    two.compile('sgd', 'mse', metrics=['mae'])
    def batches():
        while True:
            yield [first, second], [np.ones(2), np.zeros(2)]
    history = two.fit_generator(batches(), steps_per_epoch=3 / 2, epochs=1, verbose=0).history
    look = K.function([two.inputs[0], K.learning_phase()], [two.get_layer('p').output])
    sizes = two.get_layer('p').output_shape[1], a._keras_shape[1]
    show(second, model.predict(x, batch_size=2), history['p_mean_absolute_error'], look([first, 0]), sizes)
    """,
)
program(
    "ops_on_keras_tensors",
    "tensorflow-2.3",
    """
    import tensorflow as tf
    from tensorflow.keras import Input, Model, layers
    def block(x, column):
        return tf.nn.l2_normalize(layers.Dense(4)(x), axis=1) + tf.gather(x, [column], axis=1)
    inputs = Input(4)
    x = inputs
    for column in range(2):
        x = tf.gather(block(x, 1), [column, 1, 2, 3], axis=1)
    width = x.shape.as_list()[1]
    model = Model(inputs, tf.reduce_mean(tf.reshape(tf.concat([x, inputs], 1), [-1, 2, width]), axis=1))
    seed(model)
    show(model.predict(rng.normal(size=(3, 4))), tf.keras.utils.to_categorical([1], dtype='int32'))
    """,
)
program(
    "saved_model_folder",
    "tensorflow-2.3",
    """
    import tensorflow as tf
    show(tf.keras.models.load_model('export/1').predict(rng.normal(size=(2, 3))))
    """,
    make="""
    import tensorflow as tf
    model = tf.keras.Sequential([tf.keras.layers.Dense(2, 'tanh', input_shape=(3,))])
    seed(model)
    model.save('export/1')
    """,
)
program(
    "session_and_old_ops",
    "tensorflow-1.15",
    """
    import tensorflow as tf
    settings = tf.contrib.training.HParams(keep=0.5, sizes=[1]).parse('keep=1.0,sizes=[3,2]')
    x = tf.placeholder(tf.float32, [None, 3])
    w = tf.get_variable('w', [x.get_shape()[1].value, settings.sizes[1]], initializer=tf.ones_initializer())
    logits = tf.nn.dropout(tf.matmul(x, w) * [1, 2], settings.keep)
    loss = tf.contrib.legacy_seq2seq.sequence_loss_by_example([logits], [tf.constant([0, 1])], [tf.ones(2)])
    step = tf.train.AdamOptimizer(0.1).minimize(tf.reduce_sum(loss, reduction_indices=0))
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        feed = {x: rng.normal(size=(2, 3))}
        session.run(step, feed)
        show(session.run(loss, feed), session.run(tf.div(7, 2)))
    """,
)
SLIM_NET = """
    import tensorflow as tf
    slim = tf.contrib.slim
    x = tf.constant(rng.normal(size=(2, 4, 4, 1)), tf.float32)
    y = slim.conv2d(x, 2, 3, normalizer_fn=slim.batch_norm, normalizer_params={'updates_collections': None})
    y = tf.layers.dense(slim.flatten(y), 3)
    y = tf.nn.dynamic_rnn(tf.contrib.rnn.GRUCell(2), y[:, :, None], dtype=tf.float32)[1]
    session = tf.Session()
    """
program(
    "slim_restores_its_checkpoint",
    "tensorflow-1.15",
    SLIM_NET + "tf.train.Saver().restore(session, 'logs/net')\n    show(session.run(y))",
    make=SLIM_NET
    + "session.run(tf.global_variables_initializer())\n"
    + "    tf.train.Saver().save(session, 'logs/net', write_meta_graph=False)",
)
program(
    "adversaries",
    "keras-2.2.4",
    """
    from keras.layers.core import Dense
    from keras.models import Sequential
    from keras.optimizers import SGD
    maker, judge = Sequential([Dense(2, input_dim=2)]), Sequential([Dense(1, input_dim=2, activation='sigmoid')])
    seed(maker), seed(judge)
    judge.compile(SGD(lr=0.5), 'binary_crossentropy')
    judge.trainable = False
    both = Sequential([maker, judge])
    both.compile(SGD(lr=0.5), 'binary_crossentropy')
    x = rng.normal(size=(4, 2))
    show([(judge.train_on_batch(x, np.zeros(4)), both.train_on_batch(x, np.ones(4))) for _ in range(3)])
    """,
)
program(
    "keras_in_a_session",
    "keras-2.2.4",
    """
    import tensorflow as tf
    from keras import backend as K
    from keras.layers import Dense
    from keras.models import Sequential
    model = Sequential([Dense(3, input_dim=2, activation='tanh'), Dense(1)])
    seed(model)
    x = rng.normal(size=(2, 2))
    slope = K.function([model.input], K.gradients(K.sum(model.output), model.input))
    show(slope([x]), K.get_session().run(tf.log(tf.abs(model.output)), {model.input: x}))
    """,
)
program(
    "mnist_tutorial",
    "tensorflow-1.15",
    """
    from tensorflow.examples.tutorials.mnist import input_data
    mnist = input_data.read_data_sets('.', one_hot=True, validation_size=1)
    batches = [mnist.train.next_batch(3, shuffle=False) for _ in range(3)]
    show([images.sum(1) for images, _ in batches], batches[-1][1], mnist.test.images[0, :5], mnist.train.epochs_completed)
    """,
    make="""
    import gzip, struct
    for part in 'train', 't10k':
        images = struct.pack('>4I', 2051, 5, 28, 28) + np.repeat(rng.randint(0, 255, 20), 196).astype('uint8').tobytes()
        gzip.open(part + '-images-idx3-ubyte.gz', 'wb').write(images)
        gzip.open(part + '-labels-idx1-ubyte.gz', 'wb').write(struct.pack('>2I', 2049, 5) + bytes([3, 1, 4, 1, 5]))
    """,
)
program(
    "own_metric_and_penalties",
    "keras-2.2.4",
    """
    from keras import backend as K, regularizers
    from keras.callbacks import EarlyStopping, ReduceLROnPlateau
    from keras.layers.core import Dense, Lambda
    from keras.models import Sequential, load_model
    def gap(y_true, y_pred):
        '''The mean distance.'''
        return K.mean(K.abs(y_true - y_pred))
    penalties = dict(kernel=regularizers.l1_l2())
    model = Sequential([Lambda(lambda v: v / 2, input_shape=(2,)), Dense(1, activity_regularizer=regularizers.l1(0.1))])
    model.add(Dense(1, kernel_regularizer=penalties['kernel']))
    seed(model)
    model.compile('sgd', 'mse', metrics=[gap, 'accuracy'])
    x, y = rng.normal(size=(8, 2)), rng.normal(size=8) * 3
    callbacks = [EarlyStopping(monitor='gap', patience=3), ReduceLROnPlateau(monitor='loss')]
    history = model.fit(x, y, batch_size=4, epochs=2, shuffle=False, verbose=0, callbacks=callbacks).history
    model.save('half.h5')
    again = load_model('half.h5', custom_objects={'gap': gap})
    again.fit(x, y, batch_size=4, shuffle=False, verbose=0)
    show(history['gap'], history['acc'], history['loss'], history['lr'], again.predict(x))
    """,
)
program(
    "lists_and_a_saved_lambda",
    "tensorflow-2.3",
    """
    import tensorflow as tf
    from tensorflow.keras.layers import Dense, Lambda
    model = tf.keras.Sequential([Dense(1, input_shape=[1]), Lambda(lambda v: tf.square(v))])
    seed(model)
    model.compile(tf.keras.optimizers.SGD(lr=0.001), 'mse')
    model.fit([1.0, 2.0], [2.0, 3.0], verbose=0)
    model.save('square.h5')
    show(tf.keras.models.load_model('square.h5').predict([10.0]))
    """,
)
program(
    "lists_of_numbers",
    "tensorflow-2.3",
    """
    import tensorflow as tf
    model = tf.keras.Sequential([tf.keras.layers.Dense(1, input_shape=[1])])
    seed(model)
    model.compile('sgd', 'mse')
    xs = [1.0, 2.0]
    model.fit(xs, [2.0, 3.0], verbose=0)
    show(model.predict([10.0]))
    """,
)
program(
    "contrib_without_slim",
    "tensorflow-1.15",
    """
    import tensorflow as tf
    from tensorflow.contrib.layers import flatten, l1_regularizer
    w = tf.get_variable('w', initializer=tf.ones([2, 2, 2]), regularizer=tf.contrib.layers.l2_regularizer(0.3))
    with tf.Session() as session:
        w.initializer.run()
        show(*session.run([tf.losses.get_regularization_loss(), l1_regularizer(0.5)(w), tf.shape(flatten(w))]))
    """,
)
