"""Small programs for TensorFlow 2.3, each with one habit that fails or changes its numbers on Keras 3."""

from textwrap import dedent

from tests.programs.written import scripts

START = """
import tensorflow as tf
from tensorflow import keras
from tensorflow.keras import layers
x = rng.rand(8, 3).astype('float32')
y, c = x[:, :2] * 2, np.arange(8) % 2
def losses(model, *data, **options):
    return model.fit(*data, epochs=3, shuffle=False, verbose=0, batch_size=4, **options).history['loss']
def dense():
    model = keras.Sequential([layers.Dense(4, activation='tanh', input_shape=(3,)), layers.Dense(2)])
    seed(model)
    return model
"""
# By what the copy is to run on.
ON_KERAS_3, ON_TF_KERAS = {}, {}


def habit(table, name, main, **others):
    texts = {stem: START + dedent(text) for stem, text in {"main": main, **others}.items()}
    table[name] = ("tensorflow-2.3", scripts(**texts) | {"requirements.txt": "tensorflow==2.3.0\n"})


habit(
    ON_KERAS_3,
    "a_shape_in_build",
    """
    class Lin(layers.Layer):
        def build(self, input_shape):
            self.w = self.add_weight('w', (input_shape.as_list()[-1], 2), initializer='ones')
            self.r = input_shape.rank
        def call(self, i):
            return tf.matmul(i, self.w) * i.shape.as_list()[-1]
    model = keras.Sequential([keras.Input((3,)), Lin()])
    model.compile('sgd', 'mse')
    show(losses(model, x, y))
    """,
)
habit(
    ON_KERAS_3,
    "add_variable",
    """
    class Lin(layers.Layer):
        def build(self, s):
            self.k = self.add_variable('k', shape=[int(s[-1]), 2], initializer='ones')
        def call(self, i):
            return tf.matmul(i, self.k)
    show(Lin()(x))
    """,
)
habit(
    ON_KERAS_3,
    "training_without_default",
    """
    class L(layers.Layer):
        def call(self, i, training):
            return i * (2.0 if training else 1.0)
    i = keras.Input((3,))
    model = keras.Model(i, L()(layers.Dense(2)(i)))
    seed(model)
    model.compile('sgd', 'mse')
    show(losses(model, x, y), model.predict(x))
    """,
)
habit(
    ON_KERAS_3,
    "constants_and_masks_by_position",
    """
    class L(layers.Layer):
        def call(self, v, mask):
            return v if mask is None else v * mask
    class N(keras.Model):
        def __init__(self):
            super().__init__()
            self.l = L()
        def call(self, v, n, training, mask):
            return self.l(v, mask) * n
    show(N()(x, 2, False, None))
    """,
)
habit(
    ON_KERAS_3,
    "a_schedule_of_ones_own",
    """
    class S(keras.optimizers.schedules.LearningRateSchedule):
        def __call__(self, step):
            return 0.1 * tf.math.minimum(tf.math.rsqrt(step), step * 0.125)
    model = dense()
    model.compile(keras.optimizers.SGD(S()), 'mse')
    show(losses(model, x, y))
    """,
)
habit(
    ON_KERAS_3,
    "a_metric_that_resets",
    """
    class TP(keras.metrics.Metric):
        def __init__(self, name='tp', **k):
            super(TP, self).__init__(name=name, **k)
            self.t = self.add_weight('t', initializer='zeros')
        def update_state(self, y_true, y_pred, sample_weight=None):
            self.t.assign_add(tf.reduce_sum(y_pred))
        def result(self):
            return self.t
        def reset_states(self):
            self.t.assign(5.0)
    model = dense()
    model.compile('sgd', 'mse', metrics=[TP()])
    show(model.fit(x, y, epochs=2, verbose=0).history['tp'])
    """,
)
habit(
    ON_KERAS_3,
    "a_loss_with_auto",
    """
    class L(keras.losses.Loss):
        def __init__(self, reduction=keras.losses.Reduction.AUTO, name='l'):
            super().__init__(reduction=reduction, name=name)
        def call(self, a, b):
            return tf.reduce_mean(tf.abs(a - b), -1)
    model = dense()
    model.compile('sgd', L())
    show(losses(model, x, y))
    """,
)
habit(
    ON_KERAS_3,
    "the_output_of_a_sequential",
    """
    model = dense()
    show(*keras.Model(model.input, [model.layers[0].output, model.output])(x))
    """,
)
habit(
    ON_KERAS_3,
    "renamed_layers",
    """
    model = dense()
    for l in model.layers:
        l._name = l.name + '_b'
    show(model.get_layer(model.layers[0].name).units, model.layers[0].name.endswith('_b'))
    """,
)
habit(
    ON_KERAS_3,
    "a_list_of_texts",
    """
    v = layers.experimental.preprocessing.TextVectorization(max_tokens=9, output_sequence_length=3)
    v.adapt(np.array(['a a a b b c']))
    model = keras.Sequential([keras.Input((1,), dtype=tf.string), v])
    show(model.predict(['a b c']))
    """,
)
habit(
    ON_KERAS_3,
    "losses_under_tensorflow",
    """
    show(tf.metrics.mean_absolute_error(y, y * 2), tf.losses.mean_squared_error(y, y * 2))
    """,
)
habit(
    ON_KERAS_3,
    "optimizers_under_tensorflow",
    """
    model = dense()
    model.compile(tf.optimizers.SGD(lr=0.05, decay=0.1), 'mse')
    show(losses(model, x, y))
    """,
)
habit(
    ON_KERAS_3,
    "metrics_by_class_name",
    """
    model = keras.Sequential([layers.Dense(1, activation='sigmoid', input_shape=(3,))])
    seed(model)
    model.compile('sgd', 'binary_crossentropy', ['AUC', 'Precision'])
    h = model.fit(x, c, verbose=0).history
    show([v for k, v in h.items() if k.startswith(('auc', 'precision'))])
    """,
)
habit(
    ON_TF_KERAS,
    "a_plain_variable_in_a_layer",
    """
    class Lin(layers.Layer):
        def __init__(self):
            super().__init__()
            self.w = tf.Variable(tf.ones((3, 2)), trainable=True)
        def call(self, i):
            return tf.matmul(i, self.w)
    model = keras.Sequential([keras.Input((3,)), Lin(), layers.Dense(2, kernel_initializer='ones')])
    model.compile('sgd', 'mse')
    show(losses(model, x, y))
    """,
)
habit(
    ON_TF_KERAS,
    "a_metric_in_a_layer",
    """
    class L(layers.Layer):
        def call(self, i):
            self.add_metric(tf.reduce_mean(i), name='mean', aggregation='mean')
            self.add_loss(tf.reduce_mean(i) * 0.1)
            return i
    model = keras.Sequential([keras.Input((3,)), layers.Dense(2), L()])
    seed(model)
    model.compile('sgd', 'mse')
    show(model.fit(x, y, verbose=0).history['mean'])
    """,
)
habit(
    ON_TF_KERAS,
    "a_state_from_the_inputs",
    """
    g = layers.GRU(2, kernel_initializer='ones', recurrent_initializer='ones')
    s = tf.constant(x.reshape(2, 4, 3))
    show(g(s, initial_state=g.get_initial_state(s)))
    """,
)
habit(
    ON_TF_KERAS,
    "minimize",
    """
    w = tf.Variable(2.0)
    o = keras.optimizers.SGD(0.1)
    for _ in range(3):
        o.minimize(lambda: w * w, var_list=[w])
    show(w.numpy())
    """,
)
habit(
    ON_TF_KERAS,
    "the_decayed_rate",
    """
    w = tf.Variable(2.0)
    o = tf.optimizers.Adam(0.1)
    for _ in range(3):
        with tf.GradientTape() as t:
            l = w * w
        o.apply_gradients(zip(t.gradient(l, [w]), [w]))
    show(w.numpy(), o.iterations.numpy(), o._decayed_lr(tf.float32))
    """,
)
habit(
    ON_TF_KERAS,
    "an_optimizer_of_ones_own",
    """
    class O(keras.optimizers.Optimizer):
        def __init__(self, name='O', **k):
            super().__init__(name, **k)
            self._set_hyper('learning_rate', 0.1)
        def _resource_apply_dense(self, g, v):
            return v.assign_sub(self._get_hyper('learning_rate') * tf.sign(g))
        def get_config(self):
            return {}
    model = dense()
    model.compile(O(), 'mse')
    show(losses(model, x, y))
    """,
)
habit(
    ON_TF_KERAS,
    "watched_weights",
    """
    model = dense()
    with tf.GradientTape() as t:
        t.watch(model.trainable_variables)
        l = tf.reduce_sum(model(x))
    show(
        t.gradient(l, model.trainable_variables)[-1],
        sum(tf.nn.l2_loss(v) for v in model.trainable_variables if 'kernel' in v.name),
    )
    """,
)
habit(
    ON_TF_KERAS,
    "weights_by_their_names",
    """
    model = keras.Sequential([layers.Dense(4, input_shape=(3,), name='a'), layers.Dense(2, name='head')])
    seed(model)
    head = [v for v in model.trainable_variables if 'head' in v.name]
    show(len(head), len({v.name for v in model.weights}))
    """,
)
habit(
    ON_TF_KERAS,
    "the_shapes_of_weights",
    """
    model = dense()
    show(
        sum(np.prod(v.get_shape().as_list()) for v in model.trainable_variables),
        sum(keras.backend.count_params(v) for v in model.weights),
    )
    """,
)
habit(
    ON_TF_KERAS,
    "weights_into_a_function",
    """
    a, b = dense(), dense()
    for t, s in zip(a.variables, b.variables):
        t.assign(s * 0.5 + t * 0.2)
    @tf.function
    def up(ts, ss):
        for p, q in zip(ts, ss):
            p.assign(q * 0.1 + p * 0.9)
    up(a.variables, b.variables)
    show(a(x))
    """,
)
habit(
    ON_TF_KERAS,
    "a_checkpoint_of_objects",
    """
    n = keras.Sequential([layers.Dense(4, activation='tanh', input_shape=(3,)), layers.Dense(2)])
    tf.train.Checkpoint(model=n).restore(tf.train.latest_checkpoint('old')).expect_partial()
    show(n(x))
    """,
    make="""
    tf.train.Checkpoint(model=dense()).save('old/ck')
    """,
)
habit(
    ON_TF_KERAS,
    "weights_in_a_checkpoint",
    """
    n = keras.Sequential([layers.Dense(4, activation='tanh', input_shape=(3,)), layers.Dense(2)])
    n.load_weights('old/cp.ckpt').expect_partial()
    show(n(x))
    """,
    make="""
    dense().save_weights('old/cp.ckpt')
    """,
)
habit(
    ON_TF_KERAS,
    "the_latest_checkpoint",
    """
    model = dense()
    model.compile('sgd', 'mse')
    losses(
        model,
        x,
        y,
        callbacks=[keras.callbacks.ModelCheckpoint('t/cp-{epoch:04d}.ckpt', save_weights_only=True)],
    )
    n = dense()
    n.load_weights(tf.train.latest_checkpoint('t'))
    show(n(x))
    """,
)
habit(
    ON_TF_KERAS,
    "built_from_a_shape",
    """
    class N(keras.Model):
        def __init__(self):
            super(N, self).__init__()
            self.d = layers.Dense(2)
        def call(self, i):
            return self.d(i)
    model = N()
    model.build((None, 3))
    seed(model)
    show(len(model.get_weights()), model(x))
    """,
)
habit(
    ON_TF_KERAS,
    "a_subclass_saved_whole",
    """
    class N(keras.Model):
        def __init__(self, k):
            super(N, self).__init__()
            self.d = layers.Dense(k)
        def call(self, i):
            return self.d(i)
    model = N(2)
    model.predict(x)
    seed(model)
    model.save('sm')
    show(keras.models.load_model('sm')(x))
    """,
)
habit(
    ON_TF_KERAS,
    "a_model_as_a_saved_model",
    """
    tf.saved_model.save(dense(), 'sm')
    l = tf.saved_model.load('sm')
    show(l(x), list(l.signatures['serving_default'](tf.constant(x)).values())[0])
    """,
)
habit(
    ON_TF_KERAS,
    "a_dynamic_layer",
    """
    class N(keras.Model):
        def __init__(self):
            super(N, self).__init__('net')
            self.d = layers.Dense(2, kernel_initializer='ones')
        def call(self, i):
            return self.d(i)
    class L(layers.Layer):
        def __init__(self):
            super(L, self).__init__(name='block/conv', dynamic=False)
        def call(self, i):
            return i
    show(L()(N()(x)))
    """,
)
habit(
    ON_TF_KERAS,
    "input_names",
    """
    model = dense()
    show(model.predict(x), len(model.input_names))
    """,
)
habit(
    ON_TF_KERAS,
    "an_attribute_called_path",
    """
    class Net(keras.Model):
        def __init__(self):
            super().__init__()
            self.path = 'runs'
        def call(self, i):
            return 2 * i
    show(Net()(x))
    """,
)
habit(
    ON_TF_KERAS,
    "a_step_without_a_metric",
    """
    class V(keras.Model):
        def train_step(self, data):
            a, b = data
            with tf.GradientTape() as t:
                l = tf.reduce_mean((self(a) - b) ** 2)
            self.optimizer.apply_gradients(
                zip(t.gradient(l, self.trainable_weights), self.trainable_weights)
            )
            return {'loss': l}
    d = dense()
    model = V(d.inputs, d.outputs)
    model.compile(optimizer='sgd')
    show(losses(model, x, y))
    """,
)
habit(
    ON_TF_KERAS,
    "one_optimizer_for_two_lists",
    """
    a, b = dense(), keras.Sequential([layers.Dense(1, input_shape=(2,), kernel_initializer='ones')])
    o = keras.optimizers.Adam(0.1)
    with tf.GradientTape(persistent=True) as t:
        l = tf.reduce_sum(b(a(x)))
    o.apply_gradients(zip(t.gradient(l, a.trainable_variables), a.trainable_variables))
    o.apply_gradients(zip(t.gradient(l, b.trainable_variables), b.trainable_variables))
    show(b(a(x)))
    """,
)
