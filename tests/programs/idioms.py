"""Short passages that old projects copied from each other. Each failed or differed on today's stack."""

from textwrap import dedent

from tests.programs.tutorials import PINS
from tests.programs.written import scripts

START = """
import tensorflow as tf
from {keras} import backend as K, activations, callbacks, layers, models, optimizers
x, y = rng.rand(4, 3), rng.rand(4, 2)
def dense(optimizer='sgd', loss='mse', metrics=None, **settings):
    model = models.Sequential([layers.Dense(2, input_dim=3, **settings)])
    seed(model)
    model.compile(optimizer, loss, metrics=metrics)
    return model
"""
IDIOMS_ON_KERAS_3, IDIOMS_ON_TF_KERAS = {}, {}


def idiom(name, main, writer="keras-2.2.4", table=IDIOMS_ON_KERAS_3, **others):
    package, version = writer.split("-")
    start = START.format(keras="keras" if package == "keras" else "tensorflow.keras")
    table[name] = (
        writer,
        scripts(start + dedent(main), **others) | {"requirements.txt": PINS[package].format(version)},
    )


idiom(
    "a_callback_with_its_own_history",
    """
    class Rising(callbacks.Callback):
        def __init__(self):
            super(Rising, self).__init__()
            self.history = {}
        def on_batch_end(self, batch, logs=None):
            rate = K.get_value(self.model.optimizer.lr)
            self.history.setdefault('lr', []).append(rate)
            K.set_value(self.model.optimizer.lr, 2 * rate)
    rising = Rising()
    dense().fit(x, y, batch_size=2, verbose=0, callbacks=[rising])
    show(rising.history['lr'])
    """,
)
idiom(
    "products_of_batches",
    """
    found = []
    for left, right, axes in [
        ((2, 3, 4, 5), (2, 3, 5, 6), None), ((2, 3, 5), (2, 3, 4, 5), [2, 3]),
        ((2, 3, 4, 5), (2, 3, 4, 6), 2),
        ((2, 4), (2, 4, 3), 1), ((2, 4), (2, 4), 1), ((2, 4, 3), (2, 4), 1), ((2, 3, 4), (2, 4), [2, 1]),
        ((2, 4, 4), (2, 4, 4), -1), ((2, 3, 4), (2, 4, 5), None),
    ]:
        found.append(K.eval(K.batch_dot(K.constant(rng.rand(*left)), K.constant(rng.rand(*right)), axes)))
    show([size for each in found for size in each.shape], *found)
    """,
)
idiom(
    "a_product_of_symbolic_tensors",
    """
    inputs = layers.Input((2, 3, 4))
    show(models.Model(inputs, K.batch_dot(inputs, inputs, axes=3)).predict(rng.rand(2, 2, 3, 4)))
    """,
    "tensorflow-1.15",
)
idiom(
    "an_orthogonal_kernel",
    """
    def penalty(kernel):
        return 0.1 * K.sum(K.abs(K.dot(K.transpose(kernel), kernel) - K.eye(2)))
    show(dense(kernel_regularizer=penalty).fit(x, y, epochs=3, verbose=0).history['loss'])
    """,
)
idiom(
    "sizes_of_a_model",
    """
    model = dense()
    count = sum(K.count_params(each) for each in set(model.trainable_weights))
    show(count, model.layers[0].get_output_shape_at(0)[1:], model.get_input_shape_at(0)[1:])
    """,
)
idiom(
    "a_score_as_a_number",
    """
    leaky = lambda z: activations.relu(-z, alpha=0.2)
    model = models.Sequential([layers.Dense(1, input_dim=3, activation=leaky)])
    seed(model)
    scores = model.predict(x[:1])
    show(float(scores), int(scores[0]), np.asscalar(scores))
    """,
)
idiom(
    "a_layer_that_adds_a_loss",
    """
    class Distance(layers.Layer):
        def call(self, pair):
            self.add_loss(K.mean(K.square(pair[0] - pair[1])), inputs=pair)
            return pair[0]
    inputs = layers.Input((3,))
    model = models.Model(inputs, Distance()([inputs, layers.Dense(3)(inputs)]))
    seed(model)
    model.compile('sgd', loss=None)
    show(model.fit(x, epochs=2, verbose=0).history['loss'])
    """,
)
idiom(
    "zipped_batches",
    """
    import itertools
    model, batches = dense(), zip(itertools.cycle([x[:2], x[2:]]), itertools.cycle([y[:2], y[2:]]))
    show(model.fit_generator(batches, steps_per_epoch=2, epochs=2, verbose=0).history['loss'])
    """,
)
idiom(
    "ops_on_unpacked_tensors",
    """
    inputs = layers.Input((2, 4))
    steps, last = layers.SimpleRNN(2, return_sequences=True, return_state=True)(inputs)
    left, right = tf.split(last, 2, axis=-1)
    model = models.Model(inputs, tf.concat([right, left], -1))
    seed(model)
    show(model.predict(rng.rand(3, 2, 4)), model.layers[0].input_shape[0][1:])
    """,
    "tensorflow-2.3",
)
idiom(
    "a_metric_by_numpy",
    """
    def worst(labels, scores):
        return tf.py_func(lambda a, b: np.abs(a - b).max(), [labels, scores], tf.float32)
    model = dense()
    model.compile('sgd', 'mse', metrics=[worst])
    show(model.evaluate(x, y, verbose=0))
    """,
    table=IDIOMS_ON_TF_KERAS,
)
idiom(
    "a_clone_with_a_lambda",
    """
    model = dense()
    model.add(layers.Lambda(lambda z: 2 * z))
    twin = models.clone_model(model)
    twin.set_weights(model.get_weights())
    show(twin.predict(x))
    """,
    table=IDIOMS_ON_TF_KERAS,
)
idiom(
    "nadam_and_rmsprop_by_name",
    """
    fast, by_name, faint = dense(), dense(), dense()
    fast.compile(optimizers.Nadam(lr=0.02), 'mse')
    by_name.compile('nadam', 'mse')
    faint.compile('rmsprop', lambda labels, scores: 1e-4 * (labels - scores) ** 2)
    for model in (fast, by_name, faint):
        model.fit(x, y, epochs=30, verbose=0)
    show(*[model.get_weights()[0] for model in (fast, by_name, faint)])
    """,
    "tensorflow-1.15",
    IDIOMS_ON_TF_KERAS,
)
idiom(
    "a_star_import_that_rebinds_a_name",
    """
    import keras as K
    from keras.layers import *
    show(dense(loss=lambda labels, scores: K.sqrt(K.mean(K.square(scores - labels), axis=-1))).evaluate(x, y))
    """,
    "keras-2.1.6",
)
idiom(
    "a_layer_with_a_decorator_of_keras",
    """
    from keras.legacy import interfaces
    class Twice(layers.Dense):
        @interfaces.legacy_dense_support
        def __init__(self, units, **settings):
            super().__init__(2 * units, **settings)
    model = models.Sequential([Twice(2, input_dim=3)])
    seed(model)
    show(model.predict(x))
    """,
)
idiom(
    "a_merge_by_a_method",
    """
    class Metric:
        def distance(self, pair):
            return K.sum(K.square(pair[0] - pair[1]), axis=1, keepdims=True)
        def build(self):
            a, b = layers.Input((3,)), layers.Input((3,))
            return models.Model([a, b], layers.Merge(mode=self.distance, output_shape=(1,))([a, b]))
    show(Metric().build().predict([x, x[::-1]]))
    """,
    "keras-2.0.8",
)
idiom(
    "modes_of_batch_normalization",
    """
    images, numbers = rng.rand(4, 2, 3, 3), []
    for layer, data in [
        (layers.BatchNormalization(mode=1, input_shape=(3,)), x),
        (layers.BatchNormalization(mode=2, input_shape=(3,)), x),
        (layers.BatchNormalization(mode=2, axis=1, input_shape=(2, 3, 3)), images),
    ]:
        model = models.Sequential([layer])
        seed(model)
        model.compile('sgd', 'mse')
        numbers += [model.train_on_batch(data, data), model.predict(data)]
    show(*numbers)
    """,
    "keras-1.2.2",
)
idiom(
    "an_embedding_that_drops_words",
    """
    words = np.arange(4000).reshape(1, -1).repeat(2, axis=0)
    model = models.Sequential([layers.Embedding(4000, 1, dropout=0.25, input_length=4000, init='one')])
    model.compile(optimizers.SGD(lr=0.0), lambda labels, scores: K.square(scores[:1] - scores[1:]))
    between_rows = model.train_on_batch(words, np.ones((2, 4000, 1)))
    model.compile(optimizers.SGD(lr=0.0), 'mse')
    variance = model.train_on_batch(words, np.ones((2, 4000, 1)))
    show(between_rows, abs(variance - 1 / 3) < 0.05, model.predict(words)[0, :5])
    """,
    "keras-1.2.2",
)
idiom(
    "a_policy_with_a_loss_scale",
    """
    from tensorflow.keras.mixed_precision import experimental as mixed
    show(mixed.Policy('mixed_float16', loss_scale='dynamic').compute_dtype == 'float16')
    """,
    "tensorflow-2.3",
)
idiom(
    "private_paths_beside_a_session",
    """
    from tensorflow.python.keras.layers import LSTM, BatchNormalization
    from tensorflow.python.keras.utils import Sequence
    model = models.Sequential([BatchNormalization(input_shape=(3, 1))])
    model.add(LSTM(2, recurrent_activation='sigmoid'))
    seed(model)
    model.add_loss(K.mean(model.output))
    modes = tf.estimator.ModeKeys
    show(model.predict(x[..., None]), [modes.TRAIN, modes.EVAL, modes.PREDICT] == ['train', 'eval', 'infer'])
    """,
    "tensorflow-1.15",
    IDIOMS_ON_TF_KERAS,
)
