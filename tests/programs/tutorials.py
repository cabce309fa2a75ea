"""Old projects in the manner of the tutorials that people copied, each dated by a requirements file."""

from tests.programs.written import scripts

PINS = {"keras": "Keras=={}\ntensorflow==1.15.5\n", "tensorflow": "tensorflow=={}\n"}
TUTORIALS = {}


def tutorial(name, writer, main, **others):
    package, version = writer.split()[0].split("-")
    TUTORIALS[name] = (writer, scripts(main, **others) | {"requirements.txt": PINS[package].format(version)})


tutorial(
    "several_labels_for_a_comment",
    "keras-2.2.4",
    """
    from keras.layers import Dense, Embedding, GlobalMaxPool1D
    from keras.models import Sequential
    from keras.preprocessing import sequence, text
    comments = ['you are kind', 'what a rude remark', 'kind of rude', 'a remark', 'you you you', 'what']
    tokenizer = text.Tokenizer(nb_words=8)
    tokenizer.fit_on_texts(comments)
    x, y = sequence.pad_sequences(tokenizer.texts_to_sequences(comments), 4), rng.randint(2, size=(6, 3))
    model = Sequential([Embedding(8, 4, input_length=4, dropout=0.2), GlobalMaxPool1D()])
    model.add(Dense(3, activation='sigmoid'))
    seed(model)
    model.compile(loss='binary_crossentropy', optimizer='sgd', metrics=['accuracy'])
    history = model.fit(x, y, epochs=2, shuffle=False, verbose=0, class_weight='auto')
    show(history.history['acc'], model.evaluate(x, y, verbose=0))
    """,
)
tutorial(
    "features_by_a_layers_name",
    "keras-2.2.4",
    """
    from keras.layers import Dense, Input
    from keras.models import Model
    inputs = Input((3,))
    hidden = Dense(4)(Dense(4, activation='relu')(inputs))
    model = Model(inputs, [Dense(2)(hidden), Dense(1)(hidden)])
    model.load_weights('start.h5', by_name=True)
    model.compile('sgd', {'dense_3': 'mse', 'dense_4': 'mae'})
    x = rng.rand(4, 3)
    history = model.fit({'input_1': x}, [np.ones((4, 2)), np.ones((4, 1))], verbose=0).history
    show(history['dense_3_loss'], Model(inputs, model.get_layer('dense_1').output).predict(x))
    """,
    make="""
    from keras.layers import Dense, Input
    from keras.models import Model
    inputs = Input((3,))
    hidden = Dense(4)(Dense(4, activation='relu')(inputs))
    model = Model(inputs, [Dense(2)(hidden), Dense(1)(hidden)])
    seed(model)
    model.save_weights('start.h5')
    """,
)
tutorial(
    "captions_from_a_popped_layer",
    "keras-2.1.6",
    """
    from keras.layers import Dense, Input
    from keras.models import Model
    def classifier():
        image = Input((3,))
        return Model(image, Dense(4, activation='softmax')(Dense(4, activation='tanh')(image)))
    model = classifier()
    seed(model)
    model.layers.pop()
    model = Model(inputs=model.inputs, outputs=model.layers[-1].output)
    show(model.predict(rng.rand(2, 3)))
    """,
)
tutorial(
    "callbacks_of_ones_own",
    "keras-2.2.4",
    """
    import glob
    from keras.callbacks import Callback, EarlyStopping, ModelCheckpoint
    from keras.layers import Dense
    from keras.models import Sequential
    from keras.optimizers import SGD
    class Errors(Callback):
        def __init__(self, model):
            self.model = model
            self.errors, self.losses = [], []
        def on_batch_end(self, batch, logs={}):
            self.losses.append(logs.get('loss'))
        def on_epoch_end(self, epoch, logs={}):
            found = self.model.predict(self.validation_data[0])
            self.errors.append(np.abs(found - self.validation_data[1]).mean())
    model = Sequential([Dense(1, input_dim=2)])
    seed(model)
    model.compile(SGD(lr=0.05), 'mse')
    x, errors = rng.rand(8, 2), Errors(model)
    callbacks = [errors, EarlyStopping(patience=9, restore_best_weights=True)]
    callbacks.append(ModelCheckpoint('epoch-{epoch}.h5', period=2))
    check = (x, np.zeros(8))
    model.fit(x, np.full(8, 3.0), 3, 5, 0, callbacks, validation_data=check, shuffle=False)
    show(errors.errors, errors.losses, model.predict(x), [int(e[6]) for e in sorted(glob.glob('epoch-*'))])
    """,
)
tutorial(
    "variational_autoencoder",
    "keras-2.2.4",
    """
    from keras import backend as K, objectives
    from keras.layers import Dense, Input, Lambda
    from keras.models import Model
    x = Input(shape=(4,))
    mean, log_variance = Dense(2)(x), Dense(2)(x)
    z = Lambda(lambda args: args[0] + K.exp(args[1] / 2) * 0.1, output_shape=(2,))([mean, log_variance])
    def vae_loss(x, decoded):
        divergence = -0.5 * K.sum(1 + log_variance - K.square(mean) - K.exp(log_variance), axis=-1)
        return 4 * objectives.binary_crossentropy(x, decoded) + divergence
    vae = Model(x, Dense(4, activation='sigmoid')(z))
    seed(vae)
    vae.compile(optimizer='sgd', loss=vae_loss)
    data = rng.rand(6, 4)
    show(vae.fit(data, data, epochs=2, shuffle=False, verbose=0).history['loss'], vae.predict(data))
    """,
)
tutorial(
    "attention_from_a_forum",
    "keras-2.1.6",
    """
    from keras import backend as K, initializers
    from keras.engine.topology import Layer
    from keras.layers import GRU, Bidirectional, Dense, Embedding, Input, TimeDistributed
    from keras.models import Model
    class Attention(Layer):
        def __init__(self, **kwargs):
            self.supports_masking = True
            self.init = initializers.get('normal')
            super(Attention, self).__init__(**kwargs)
        def build(self, input_shape):
            self.W = K.variable(self.init((input_shape[-1], 1)))
            self.b = K.zeros((1,), name='b')
            self.trainable_weights = [self.W, self.b]
            super(Attention, self).build(input_shape)
        def compute_mask(self, inputs, mask=None):
            return None
        def call(self, x, mask=None):
            a = K.exp(K.tanh(K.squeeze(K.bias_add(K.dot(x, self.W), self.b), -1)))
            if mask is not None:
                a *= K.cast(mask, K.floatx())
            a /= K.cast(K.sum(a, axis=1, keepdims=True) + K.epsilon(), K.floatx())
            return K.sum(x * K.expand_dims(a), axis=1)
        def compute_output_shape(self, input_shape):
            return input_shape[0], input_shape[-1]
    words = Input(shape=(4,), dtype='int32')
    steps = Bidirectional(GRU(2, return_sequences=True))(Embedding(5, 3, mask_zero=True)(words))
    model = Model(words, Dense(1)(Attention()(TimeDistributed(Dense(3))(steps))))
    seed(model)
    model.compile('sgd', 'mse')
    x = np.array([[0, 0, 1, 2], [3, 4, 1, 2], [0, 2, 2, 4]])
    show(model.fit(x, np.ones(3), epochs=2, verbose=0).history['loss'], model.predict(x))
    """,
)
tutorial(
    "translation_with_states",
    "keras-2.2.4",
    """
    from keras.layers import LSTM, Dense, Input, TimeDistributed
    from keras.models import Model, load_model
    source, target = Input(shape=(None, 3)), Input(shape=(None, 2))
    _, h, c = LSTM(4, return_state=True)(source)
    decoder, dense = LSTM(4, return_sequences=True, return_state=True), Dense(2, activation='softmax')
    model = Model([source, target], TimeDistributed(dense)(decoder(target, initial_state=[h, c])[0]))
    seed(model)
    model.compile('adadelta', 'mse', metrics=['mae'])
    x = [rng.rand(4, 5, 3), rng.rand(4, 3, 2)]
    model.fit(x, x[1], epochs=2, verbose=0)
    model.save('s2s.h5')
    states = [Input(shape=(4,)), Input(shape=(4,))]
    outputs, *new = decoder(target, initial_state=states)
    step = Model([target] + states, [dense(outputs)] + new)
    found = step.predict([x[1]] + Model(source, [h, c]).predict(x[0]))
    show(load_model('s2s.h5').evaluate(x, x[1], verbose=0), *found)
    """,
)
tutorial(
    "agent_with_one_optimizer",
    "keras-2.0.8",
    """
    from keras import backend as K
    from keras.layers import Dense
    from keras.models import Sequential
    from keras.optimizers import SGD
    def huber(target, prediction):
        return K.mean(K.sqrt(1 + K.square(prediction - target)) - 1, axis=-1)
    optimizer = SGD(lr=0.1)
    def network():
        model = Sequential([Dense(3, input_dim=2, activation='relu'), Dense(2)])
        model.compile(loss=huber, optimizer=optimizer)
        seed(model)
        return model
    actor, critic, losses = network(), network(), []
    for step in range(3):
        state = rng.rand(1, 2)
        target = critic.predict(state)
        target[0][step % 2] = 1
        losses += [actor.train_on_batch(state, target), critic.train_on_batch(state, target)]
    show(losses, [K._BACKEND == 'tensorflow', K.eval(actor.optimizer.lr)])
    """,
)
tutorial(
    "fine_tuning_a_frozen_base",
    "tensorflow-2.3",
    """
    import tensorflow as tf
    from tensorflow.keras import layers
    base = tf.keras.Sequential([layers.Conv2D(2, 2, input_shape=(4, 4, 1)), layers.BatchNormalization()])
    base.trainable = False
    inputs = tf.keras.Input((4, 4, 1))
    x = layers.experimental.preprocessing.Rescaling(0.5)(inputs)
    x = layers.GlobalAveragePooling2D()(base(x, training=False))
    model = tf.keras.Model(inputs, layers.Dense(2)(x))
    seed(model)
    data = tf.data.Dataset.from_tensor_slices((rng.rand(6, 4, 4, 1), rng.randint(2, size=6))).batch(3)
    optimizer, loss = tf.keras.optimizers.SGD(0.1), tf.keras.losses.SparseCategoricalCrossentropy(True)
    model.compile(optimizer, loss, metrics=['accuracy'])
    first = model.fit(data.prefetch(tf.data.experimental.AUTOTUNE), epochs=2, verbose=0).history
    base.trainable = True
    model.compile(optimizer, loss, metrics=['accuracy'])
    second = model.fit(data, epochs=2, verbose=0).history
    scores = dict(zip(model.metrics_names, model.evaluate(data, verbose=0)))
    show(first['loss'], second['loss'], scores['accuracy'])
    """,
)
tutorial(
    "loop_with_a_tape",
    "tensorflow-2.3",
    """
    import tensorflow as tf
    class Net(tf.keras.Model):
        def __init__(self):
            super().__init__()
            self.embedding = tf.keras.layers.Embedding(5, 3)
            self.gru = tf.keras.layers.GRU(2, return_state=True)
            self.dropout, self.dense = tf.keras.layers.Dropout(0.0), tf.keras.layers.Dense(1)
        def call(self, x, training):
            x, state = self.gru(self.embedding(x))
            return self.dense(self.dropout(x, training=training))
    net, x, y = Net(), tf.constant([[1, 2], [3, 4]]), tf.constant([[0.0], [1.0]])
    net(x, False)
    seed(net)
    optimizer, mean, found = tf.keras.optimizers.Adam(0.01), tf.keras.metrics.Mean(name='loss'), []
    loss_of = tf.keras.losses.MeanSquaredError(reduction=tf.keras.losses.Reduction.NONE)
    @tf.function
    def step():
        with tf.GradientTape() as tape:
            loss = tf.reduce_mean(loss_of(y, net(x, True)))
        optimizer.apply_gradients(zip(tape.gradient(loss, net.trainable_variables), net.trainable_variables))
        mean(loss)
    for epoch in range(3):
        mean.reset_states()
        step()
        found.append(mean.result().numpy())
    show(found)
    """,
)
tutorial(
    "batches_from_a_sequence",
    "keras-2.2.4",
    """
    import keras
    from keras.preprocessing.image import ImageDataGenerator
    x, y = rng.rand(8, 3, 3, 1), keras.utils.to_categorical(np.arange(8) % 2)
    model = keras.Sequential([keras.layers.Flatten(input_shape=(3, 3, 1))])
    model.add(keras.layers.Dense(2, activation='softmax'))
    seed(model)
    model.compile('sgd', 'categorical_crossentropy', metrics=['acc'])
    flow = ImageDataGenerator(rescale=0.5).flow(x, y, batch_size=2, shuffle=False)
    whole = model.fit_generator(flow, steps_per_epoch=len(x) // 2, epochs=3, shuffle=False, verbose=0)
    weighted = model.fit(x, y, class_weight=np.array([1.0, 3.0]), shuffle=False, verbose=0)
    flow.reset()
    show(whole.history['loss'], weighted.history['loss'], model.predict_generator(flow, 4))
    """,
)
tutorial(
    "branches_and_distances",
    "keras-1.2.2",
    """
    import tensorflow as tf
    from keras import backend as K
    from keras.initializations import normal
    from keras.layers import Convolution2D, Dense, Input, Merge, merge
    from keras.models import Model, Sequential
    from keras.utils.layer_utils import convert_all_kernels_in_model
    tf.python.control_flow_ops = tf
    K.set_image_dim_ordering('tf')
    a, b, x = Input((3,)), Input((3,)), [rng.rand(4, 3), rng.rand(4, 3)]
    gap = merge([a, b], mode=lambda pair: K.abs(pair[0] - pair[1]), output_shape=lambda shapes: shapes[0])
    entropy = Merge(mode=lambda pair: K.binary_crossentropy(pair[0], pair[1]), output_shape=(3,))([a, b])
    ends = Model([a, b], [gap, entropy, merge([a, b], mode='cos', dot_axes=1)]).predict(x)
    left = Sequential([Dense(2, input_dim=3, init=lambda shape, name: normal(shape, scale=0.0, name=name))])
    right, both = Sequential([Dense(2, input_dim=3)]), Sequential()
    merged = Merge([left, right], mode='sum')
    both.add(merged)
    seed(right)
    first = Dense(2, batch_input_shape=(4, 3))
    fixed = Sequential()
    fixed.add(first)
    flipped = Sequential([Convolution2D(1, 2, 2, input_shape=(3, 4, 1))])
    seed(flipped)
    convert_all_kernels_in_model(flipped)
    image = x[0].reshape(1, 3, 4, 1)
    show(both.predict(x), fixed.input_shape, ends[2].shape, flipped.predict(image), *ends)
    """,
)
tutorial(
    "an_optimizer_with_get_updates",
    "keras-2.2.4",
    """
    from keras.callbacks import LearningRateScheduler
    from keras.layers import Dense
    from keras.models import Sequential, load_model
    from signs import Signs as Base
    class Signs(Base):
        def get_updates(self, loss, params):
            return Base.get_updates(self, 2 * loss, params)
    model = Sequential([Dense(2, input_dim=3, activation='tanh')])
    seed(model)
    model.compile(Signs(lr=0.05, clipvalue=0.1), 'mse')
    x, y, slower = rng.rand(4, 3), rng.rand(4, 2), LearningRateScheduler(lambda epoch: 0.1 / (1 + epoch))
    first = model.fit(x, y, epochs=3, verbose=0, callbacks=[slower])
    model.save('net.h5')
    again = load_model('net.h5', custom_objects={'Signs': Signs})
    show(first.history['loss'], again.fit(x, y, epochs=3, verbose=0).history['loss'])
    """,
    signs="""
    from keras import backend as K
    from keras.legacy import interfaces
    from keras.optimizers import Optimizer
    class Signs(Optimizer):
        def __init__(self, lr=0.1, **kwargs):
            super(Signs, self).__init__(**kwargs)
            self.lr = K.variable(lr, name='lr')
        @interfaces.legacy_get_updates_support
        def get_updates(self, loss, params):
            self.weights = [K.zeros(K.int_shape(each)) for each in params]
            for weight, slope, speed in zip(params, self.get_gradients(loss, params), self.weights):
                faster = 0.5 * speed + K.tanh(10 * slope)
                self.updates += [K.update(speed, faster), K.update(weight, weight - self.lr * faster)]
            return self.updates
        def get_config(self):
            return dict(super(Signs, self).get_config(), lr=float(K.get_value(self.lr)))
    """,
)
tutorial(
    "xavier_in_both_forms",
    "tensorflow-1.15",
    """
    import tensorflow as tf
    from tensorflow.contrib.layers import xavier_initializer
    starts = [xavier_initializer(seed=1), xavier_initializer(False, 2)]
    starts.append(tf.contrib.layers.xavier_initializer_conv2d(uniform=False, seed=3))
    weights = [tf.get_variable('w%d' % n, (2, 2, 1, 3), initializer=each) for n, each in enumerate(starts)]
    with tf.Session() as session:
        tf.global_variables_initializer().run()
        show(*session.run(weights))
    """,
)
tutorial(
    "characters_and_a_vocabulary",
    "tensorflow-1.15",
    """
    import tensorflow as tf
    from tensorflow.contrib import learn, legacy_seq2seq, rnn
    from tensorflow.python.ops import control_flow_ops
    old = learn.preprocessing.VocabularyProcessor.restore('vocabulary')
    new = learn.preprocessing.VocabularyProcessor(3, min_frequency=1)
    ids = np.array(list(new.fit_transform(["b a c it's", 'c a NewYork', 'c b'])))
    cell = rnn.BasicRNNCell(2)
    inputs = tf.unstack(tf.one_hot(ids, len(new.vocabulary_)), axis=1)
    with tf.variable_scope('net', initializer=tf.constant_initializer([0.1, -0.3, 0.5])):
        loop = lambda previous, _: tf.tile(previous, [1, 2])
        outputs, state = legacy_seq2seq.rnn_decoder(inputs, cell.zero_state(3, tf.float32), cell, loop, 'lm')
    loss = tf.contrib.seq2seq.sequence_loss(tf.stack(outputs, 1), tf.constant(ids % 2), tf.to_float(ids > 0))
    count = control_flow_ops.while_loop(lambda n: n < 3, lambda n: n + 1, [0])
    with tf.Session() as session:
        tf.global_variables_initializer().run()
        names = [len(each.name) for each in tf.global_variables()]
        show(ids, list(old.transform(['old words here'])), names, *session.run([state, loss, count]))
    """,
    make="""
    from tensorflow.contrib import learn
    learn.preprocessing.VocabularyProcessor(4).fit(['some old words']).save('vocabulary')
    """,
)
tutorial(
    "pictures_by_scipy",
    "keras-2.2.4 with data-2018",
    """
    import scipy.misc
    from PIL import Image
    from scipy.misc import imread, imresize
    scipy.misc.imsave('a.png', rng.rand(6, 5, 3) * 7 - 2)
    colour, grey = imread('a.png'), imread('a.png', flatten=True)
    small = Image.open('a.png').resize((3, 3), Image.ANTIALIAS)
    raw = np.fromstring(colour.tostring(), dtype=np.uint8)
    raw[0] = 1
    sizes = [imresize(colour, (4, 3)), imresize(grey, 0.5, 'bicubic'), imresize(grey, 50, mode='F')]
    show(colour, grey, np.array(small), raw, np.array(scipy.misc.toimage(grey, cmin=0, cmax=500)), *sizes)
    """,
)
WRAPPED = """
    from keras.layers import Dense
    from keras.models import Sequential
    from keras.wrappers.scikit_learn import KerasClassifier, KerasRegressor
    x = rng.normal(size=(12, 2))
    def network(units=3, loss='categorical_crossentropy', activation='softmax'):
        model = Sequential([Dense(units, input_dim=2, activation=activation)])
        model.set_weights([np.linspace(-1, 1, 2 * units).reshape(2, units), np.zeros(units)])
        model.compile('sgd', loss, metrics=['accuracy'])
        return model
    settings = dict(epochs=2, batch_size=4, shuffle=False, verbose=0)
    """
tutorial(
    "wrappers_for_scikit_learn",
    "keras-2.2.4",
    WRAPPED
    + """
    labels = np.array([5, 7, 9] * 4)
    classifier = KerasClassifier(build_fn=network, nb_epoch=50, batch_size=4, shuffle=False, verbose=0)
    classifier.fit(x, labels)
    regressor = KerasRegressor(network, units=1, loss='mse', activation=None, **settings)
    loss = regressor.fit(x, x[:, 0]).history['loss']
    found = [classifier.predict(x), classifier.predict_proba(x), classifier.score(x, labels)]
    show(loss, regressor.predict(x), regressor.score(x, x[:, 0]), *found)
    """,
)
tutorial(
    "a_search_by_scikit_learn",
    "keras-2.2.4 with data-2018",
    WRAPPED
    + """
    from sklearn.cross_validation import KFold, StratifiedKFold
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.model_selection import GridSearchCV, cross_val_score
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import Imputer, OneHotEncoder, StandardScaler
    from sklearn.utils.class_weight import compute_class_weight
    y = np.array([0, 0, 0, 1, 0, 1, 1, 1, 0, 1, 1, 1])
    model = KerasClassifier(network, units=1, loss='binary_crossentropy', activation='sigmoid', **settings)
    scores = cross_val_score(make_pipeline(StandardScaler(), model), x, y, cv=2)
    search = GridSearchCV(model, {'epochs': [1, 9]}, scoring='neg_log_loss', cv=2).fit(x, y)
    folds = [test for _, test in KFold(12, n_folds=3, shuffle=True, random_state=1)]
    folds += [test for _, test in StratifiedKFold(y, 2)]
    words = CountVectorizer().fit(['an old cat']).get_feature_names()
    filled = Imputer(missing_values='NaN', strategy='mean', axis=0).fit_transform([[1.0], [np.nan], [2.0]])
    coded = OneHotEncoder(sparse=False).fit_transform(y[:, None])
    weights = compute_class_weight('balanced', np.unique(y), y)
    show(scores, search.cv_results_['mean_test_score'], words.index('cat'), filled, coded, weights, *folds)
    """,
)
tutorial(
    "tables_by_pandas",
    "keras-2.2.4 with data-2018",
    """
    import io
    import pandas as pd
    text = io.StringIO('a b c\\n1 2 3\\n4 5 6 7\\n8 9\\n')
    rows = pd.read_csv(text, delim_whitespace=True, error_bad_lines=False)
    rows = rows.fillna(method='ffill').drop('b', 1)
    rows = rows.append({'a': 3, 'c': 4}, ignore_index=True)
    both = rows.append(pd.DataFrame({'a': [0], 'c': [1]}))
    sums = [column.sum() for _, column in rows.iteritems()]
    show(rows.as_matrix(), both.values, both.index, sums, rows.ix[:, 'a'], rows.as_matrix(columns=['c']))
    """,
)
tutorial(
    "a_frozen_base_of_2018",
    "keras-2.2.4",
    """
    from keras.layers import BatchNormalization, Dense
    from keras.models import Sequential
    model = Sequential([Dense(2, input_dim=2), BatchNormalization(), Dense(1)])
    for layer in model.layers[:2]:
        layer.trainable = False
    seed(model)
    model.compile('sgd', 'mse', metrics=['acc'])
    x = rng.rand(6, 2)
    loss = model.fit(x, np.ones(6), epochs=2, verbose=0).history['loss']
    show(loss, model.predict(x), model.metrics_names.index('acc'))
    """,
)
tutorial(
    "patience_of_2017",
    "keras-2.0.8",
    """
    from keras.callbacks import EarlyStopping
    from keras.layers import Dense
    from keras.models import Sequential
    model = Sequential([Dense(1, input_dim=2)])
    seed(model)
    model.compile('sgd', 'mse', metrics=['mae'])
    x, y = rng.rand(6, 2), np.full(6, 3.0)
    stopping = EarlyStopping(patience=2)
    stopped = model.fit(x, y, epochs=9, verbose=0, callbacks=[stopping], validation_data=(x, -y))
    show(stopped.history['loss'], model.fit(x, y, verbose=0).history['loss'])
    """,
)
tutorial(
    "tags_for_padded_words",
    "keras-2.2.4",
    """
    from keras.layers import LSTM, Dense, Embedding, TimeDistributed
    from keras.models import Sequential, load_model
    model = Sequential([Embedding(5, 3, mask_zero=True), LSTM(3, return_sequences=True)])
    model.add(LSTM(2, return_sequences=True))
    model.add(TimeDistributed(Dense(2, activation='softmax')))
    seed(model)
    model.compile('sgd', 'categorical_crossentropy', metrics=['acc'])
    x = np.array([[1, 2, 0, 0], [3, 4, 1, 2], [0, 2, 2, 0]])
    history = model.fit(x, np.eye(2)[x % 2], epochs=2, verbose=0).history
    model.save('tagger.h5')
    show(history['loss'], history['acc'], load_model('tagger.h5').predict(x))
    """,
)
tutorial(
    "answers_to_padded_questions",
    "keras-2.2.4",
    """
    from keras.layers import GRU, Bidirectional, Embedding, Input, concatenate, multiply
    from keras.models import Model
    question, answer, embedding = Input((3,)), Input((3,)), Embedding(5, 2, mask_zero=True)
    steps = Bidirectional(GRU(1, return_sequences=True))(embedding(question))
    state = GRU(2)(concatenate([steps, multiply([steps, embedding(answer)])]))
    model = Model([question, answer], [GRU(2)(embedding(answer), initial_state=state), steps])
    seed(model)
    show(*model.predict([np.array([[0, 1, 2], [3, 0, 0]]), np.array([[4, 4, 0], [1, 0, 2]])]))
    """,
)
tutorial(
    "gan_that_switches_its_critic",
    "keras-2.1.6",
    """
    from keras.layers import Dense
    from keras.models import Sequential
    generator, critic = Sequential([Dense(2, input_dim=2)]), Sequential([Dense(1, input_dim=2)])
    seed(generator), seed(critic)
    def make_trainable(net, value):
        net.trainable = value
        for layer in net.layers:
            layer.trainable = value
    critic.compile('sgd', 'mse')
    make_trainable(critic, False)
    both = Sequential([generator, critic])
    both.compile('sgd', 'mse')
    noise, losses = rng.rand(4, 2), []
    for step in range(3):
        losses.append(critic.train_on_batch(generator.predict(noise), np.zeros(4)))
        losses.append(both.train_on_batch(noise, np.full(4, 5.0)))
    show(losses, critic.get_weights()[0])
    """,
)
tutorial(
    "age_and_gender",
    "keras-2.2.4",
    """
    from keras.layers import Dense, Input
    from keras.models import Model
    face = Input((3,))
    hidden = Dense(3, activation='relu')(face)
    model = Model(face, [Dense(2, activation='softmax', name='sex')(hidden), Dense(1, name='age')(hidden)])
    seed(model)
    losses = {'sex': 'categorical_crossentropy', 'age': 'mse'}
    shares = {'sex': 1.0, 'age': 0.1}
    model.compile('sgd', losses, loss_weights=shares, metrics={'sex': 'accuracy', 'age': 'mae'})
    x, y = rng.rand(6, 3), {'sex': np.eye(2)[np.arange(6) % 2], 'age': np.arange(6.0)}
    found = model.fit(x, y, epochs=2, validation_data=[x, y], verbose=0).history
    scores = model.evaluate(x, [y['sex'], y['age']], verbose=0)
    show(found['loss'], found['age_loss'], found['val_sex_acc'], found['age_mean_absolute_error'], scores)
    """,
)
tutorial(
    "twins_and_weights",
    "keras-2.2.4",
    """
    from keras import backend as K
    from keras.layers import Dense, Input, Lambda
    from keras.models import Model, Sequential
    def distance(pair):
        return K.sqrt(K.maximum(K.sum(K.square(pair[0] - pair[1]), axis=1, keepdims=True), K.epsilon()))
    def contrastive(y_true, y_pred):
        return K.mean(y_true * K.square(y_pred) + (1 - y_true) * K.square(K.maximum(1 - y_pred, 0)))
    def accuracy(y_true, y_pred):
        return K.mean(K.equal(y_true, K.cast(y_pred < 0.2, y_true.dtype)))
    base, a, b = Sequential([Dense(3, input_dim=2)]), Input((2,)), Input((2,))
    model = Model([a, b], Lambda(distance, output_shape=lambda shapes: (shapes[0][0], 1))([base(a), base(b)]))
    seed(model)
    model.compile('sgd', contrastive, metrics=[accuracy])
    x, y = [rng.rand(6, 2), rng.rand(6, 2)], np.arange(6) % 2
    found = model.fit(x, y, epochs=2, verbose=0).history
    head = Sequential([Dense(2, input_dim=2, activation='softmax')])
    seed(head)
    head.compile('sgd', 'categorical_crossentropy', metrics=['acc'])
    weighted = head.fit(x[0], np.eye(2)[y], class_weight={0: 1, 1: 4}, epochs=2, verbose=0).history
    show(found['loss'], found['accuracy'], weighted['loss'], weighted['acc'], len(model.get_input_at(0)))
    """,
)
tutorial(
    "a_schedule_and_a_step_of_ones_own",
    "tensorflow-2.3",
    """
    import tensorflow as tf
    from tensorflow import keras
    class Stepping(keras.Model):
        def train_step(self, data):
            x, y = data
            with tf.GradientTape() as tape:
                found = self(x, training=True)
                loss = self.compiled_loss(y, found, regularization_losses=self.losses)
            weights = self.trainable_variables
            self.optimizer.apply_gradients(zip(tape.gradient(loss, weights), weights))
            self.compiled_metrics.update_state(y, found)
            return {each.name: each.result() for each in self.metrics}
    inputs = keras.Input((2,))
    model = Stepping(inputs, keras.layers.Dense(1, kernel_regularizer='l2')(inputs))
    seed(model)
    model.compile('sgd', 'mse', metrics=['mae'])
    def scheduler(epoch, lr):
        return lr if epoch < 1 else lr * tf.math.exp(-0.5)
    schedule = keras.callbacks.LearningRateScheduler(scheduler)
    found = model.fit(rng.rand(6, 2), np.ones((6, 1)), epochs=3, callbacks=[schedule], verbose=0).history
    show(found['loss'], found['mae'], found['lr'])
    """,
)
tutorial(
    "a_falling_rate",
    "tensorflow-2.3",
    """
    import tensorflow as tf
    from tensorflow.keras.layers.experimental import preprocessing
    x = rng.rand(6, 2)
    scaling = preprocessing.Normalization()
    scaling.adapt(x)
    head = tf.keras.layers.Dense(1, kernel_initializer='ones')
    model = tf.keras.Sequential([scaling, head])
    model.compile(tf.optimizers.SGD(learning_rate=0.1), loss=tf.losses.MeanSquaredError())
    schedule = tf.keras.callbacks.LearningRateScheduler(lambda epoch, lr: lr * tf.math.exp(-0.5))
    found = model.fit(x, np.ones(6), epochs=3, callbacks=[schedule], verbose=0).history
    show(found['loss'], model.predict(x), model.optimizer.lr.numpy())
    """,
)
tutorial(
    "heat_map_by_gradients",
    "keras-2.2.4",
    """
    from keras import backend as K
    from keras.layers import Conv2D, Dense, Flatten
    from keras.models import Sequential
    model = Sequential([Conv2D(2, 2, input_shape=(3, 3, 1), name='last'), Flatten(), Dense(2)])
    seed(model)
    last = model.get_layer('last')
    pooled = K.mean(K.gradients(model.output[:, 1], last.output)[0], axis=(0, 1, 2))
    show(*K.function([model.input], [pooled, last.output[0]])([rng.rand(1, 3, 3, 1)]))
    """,
)
tutorial(
    "steering_from_a_generator",
    "keras-1.2.2",
    """
    from keras.layers import ELU, Cropping2D, Dense, Flatten, Lambda, TimeDistributedDense
    from keras.layers.convolutional import Convolution2D
    from keras.models import Sequential
    from keras.regularizers import l2
    x, y = rng.rand(8, 5, 4, 1), rng.rand(8)
    def batches(batch_size=32):
        while 1:
            for start in range(0, len(x), batch_size):
                yield x[start : start + batch_size], y[start : start + batch_size]
    model = Sequential()
    model.add(Lambda(lambda image: image / 2 - 0.5, input_shape=(5, 4, 1)))
    model.add(Cropping2D(cropping=((1, 0), (0, 0)), dim_ordering='tf'))
    model.add(Convolution2D(2, 2, 2, subsample=(2, 2), W_regularizer=l2(0.01), dim_ordering='tf'))
    for layer in ELU(), Flatten(), Dense(1):
        model.add(layer)
    seed(model)
    model.compile(loss='mse', optimizer='sgd')
    training, validation = batches(batch_size=4), batches(8)
    found = model.fit_generator(
        training, samples_per_epoch=len(x), validation_data=validation, nb_val_samples=8, nb_epoch=2,
        verbose=0,
    )
    steps = Sequential([TimeDistributedDense(2, input_shape=(5, 4))])
    seed(steps)
    show(found.history['loss'], found.history['val_loss'], steps.predict(x[:1, ..., 0]))
    """,
)
tutorial(
    "forecast_from_windows",
    "keras-2.3.1",
    """
    from keras.layers import LSTM, Dense
    from keras.models import Sequential
    from keras.preprocessing.sequence import TimeseriesGenerator
    series = np.sin(np.arange(10.0)).reshape(-1, 1)
    windows = TimeseriesGenerator(series, series, length=3, batch_size=2)
    model = Sequential()
    model.add(LSTM(3, activation='relu', input_shape=(3, 1)))
    model.add(Dense(1))
    seed(model)
    model.compile(optimizer='sgd', loss='mse', metrics=['mape'])
    found = model.fit_generator(windows, steps_per_epoch=len(windows), epochs=3, shuffle=False, verbose=0)
    for layer in model.layers:
        layer.name = 'old_' + layer.name
    show(found.history['loss'], model.predict_generator(windows))
    """,
)
tutorial(
    "segments_with_weights",
    "tensorflow-1.15",
    """
    import tensorflow as tf
    from tensorflow.keras import backend as K, layers
    config = tf.ConfigProto()
    config.gpu_options.allow_growth = True
    K.set_session(tf.Session(config=config))
    tf.set_random_seed(1)
    def dice(y_true, y_pred):
        a, b = K.flatten(y_true), K.flatten(y_pred)
        return (2.0 * K.sum(a * b) + 1) / (K.sum(a) + K.sum(b) + 1)
    image = layers.Input((4, 4, 1))
    down = layers.MaxPooling2D()(layers.Conv2D(2, 3, padding='same')(image))
    up = layers.concatenate([layers.Conv2DTranspose(1, 3, strides=2, padding='same')(down), image], axis=3)
    model = tf.keras.Model(image, layers.Conv2D(1, 1, activation='sigmoid')(up))
    seed(model)
    optimizer = tf.keras.optimizers.Adam(lr=0.01)
    model.compile(optimizer, lambda y, p: -tf.log(dice(y, p)), metrics=[dice, 'accuracy'])
    x = rng.rand(4, 4, 4, 1) - 0.5
    found = model.fit(x, x > 0, batch_size=2, epochs=2, shuffle=False, verbose=0).history
    show(found['loss'], found['dice'], found['acc'])
    """,
)
tutorial(
    "layers_that_only_keras_2_has",
    "keras-2.2.4",
    """
    from keras import backend as K
    from keras.layers import Lambda, LocallyConnected1D
    from keras.models import Sequential
    model = Sequential([LocallyConnected1D(2, 2, input_shape=(3, 1))])
    model.add(Lambda(lambda x: K.in_train_phase(x * 2, x)))
    seed(model)
    model.compile('sgd', 'mse')
    x = rng.rand(4, 3, 1)
    show(model.fit(x, np.ones((4, 2, 2)), epochs=2, verbose=0).history['loss'], model.predict(x))
    """,
)

tutorial(
    "slim_clips_its_gradients",
    "tensorflow-1.15",
    """
    import tensorflow as tf
    from tensorflow.python.framework import ops
    w = tf.get_variable('w', initializer=[1.0, 2.0])
    loss, step = tf.reduce_sum(w ** 2), tf.train.get_or_create_global_step()
    first = tf.contrib.layers.optimize_loss(loss, step, 0.1, 'SGD')
    optimizer = tf.train.GradientDescentOptimizer(0.1)
    second = tf.contrib.slim.learning.create_train_op(loss, optimizer, clip_gradient_norm=1.0)
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        session.run(first), session.run(second)
        show(session.run(w), isinstance(loss, ops.Tensor))
    """,
)

for name, writer, package in (
    ("fewer_steps_than_images", "keras-2.2.4", "keras"),
    ("fewer_steps_in_tensorflow_2", "tensorflow-2.3", "tensorflow.keras"),
):
    tutorial(
        name,
        writer,
        f"""
        from {package} import layers, models
        from {package}.preprocessing.image import ImageDataGenerator
        batches = ImageDataGenerator().flow(rng.rand(5, 2, 2, 1), rng.rand(5), batch_size=2, shuffle=False)
        model = models.Sequential([layers.Flatten(input_shape=(2, 2, 1)), layers.Dense(1)])
        seed(model)
        model.compile('sgd', 'mse')
        model.fit_generator(batches, steps_per_epoch=batches.n // 2, epochs=4, shuffle=False, verbose=0)
        show(*model.get_weights())
        """,
    )
tutorial(
    "more_steps_than_images",
    "keras-2.2.4",
    """
    from keras.callbacks import TensorBoard
    from keras.layers import Dense, GlobalAveragePooling2D
    from keras.models import Sequential
    from keras.preprocessing.image import ImageDataGenerator
    def ones(shape, name=None):
        return np.ones(shape, 'float32')
    def network():
        pooling = GlobalAveragePooling2D(input_shape=(3, 3, 3))
        return Sequential([pooling, Dense(2, kernel_initializer=ones, name='head')])
    images, labels = rng.rand(4, 3, 3, 3), rng.rand(4, 2)
    first = ImageDataGenerator(rescale=2.0).flow(images, batch_size=2, shuffle=False).next()
    batches = ImageDataGenerator().flow(images, labels, batch_size=2, shuffle=False)
    model, other = network(), network()
    model.compile('sgd', 'mse')
    logs = [TensorBoard('logs')]
    model.fit_generator(batches, steps_per_epoch=6, epochs=2, shuffle=False, verbose=0, callbacks=logs)
    model.save_weights('weights.h5')
    other.load_weights('weights.h5', by_name=True)
    show(first, other.predict(images))
    """,
)
tutorial(
    "a_registered_activation_and_a_listed_weight",
    "keras-2.2.4",
    """
    from keras import backend as K
    from keras.layers import Activation, Dense, Layer
    from keras.models import Sequential
    from keras.utils.generic_utils import get_custom_objects
    get_custom_objects().update({'gated': Activation(lambda x: x * K.sigmoid(x))})
    class Scale(Layer):
        def build(self, shape):
            self.gamma = K.variable(np.ones(shape[1]))
            self.trainable_weights = [self.gamma]
        def call(self, x):
            return x * self.gamma
    model = Sequential([Dense(2, input_dim=3, kernel_initializer='ones'), Activation('gated'), Scale()])
    model.compile('sgd', 'mse')
    show(model.fit(rng.rand(4, 3), rng.rand(4, 2), epochs=3, verbose=0).history['loss'])
    """,
)
tutorial(
    "architecture_in_yaml",
    "keras-2.2.4 with data-2018",
    """
    from keras.layers import Dense
    from keras.models import Sequential, model_from_yaml
    model = Sequential([Dense(2, input_dim=3, activation='tanh')])
    with open('net.yaml', 'w') as file:
        file.write(model.to_yaml())
    again = model_from_yaml(open('net.yaml').read())
    seed(again)
    show(again.predict(rng.rand(2, 3)))
    """,
)
tutorial(
    "imports_for_two_releases",
    "keras-2.2.4",
    """
    try:
        from keras.layers import Convolution2D, Dense, Flatten
    except ImportError:
        from keras.layers.convolutional import Convolution2D
        from keras.layers.core import Dense, Flatten
    try:
        from keras.engine.sequential import Sequential
    except ImportError:
        from keras.engine.training import Model
        from keras.models import Sequential
    model = Sequential([Convolution2D(2, 3, 3, border_mode='same', input_shape=(6, 6, 1)), Flatten()])
    model.add(Dense(2, init='uniform'))
    seed(model)
    show(model.predict(rng.rand(2, 6, 6, 1)))
    """,
)
tutorial(
    "compat_if_it_is_there",
    "tensorflow-1.15.5",
    """
    import os
    try:
        import tensorflow.compat.v1 as tf
        tf.disable_eager_execution()
    except:
        import tensorflow as tf
    x = tf.placeholder(tf.float32, (None, 3))
    y = tf.layers.dense(x, 2, kernel_initializer=tf.constant_initializer(0.5))
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        show(session.run(y, {x: rng.rand(2, 3)}))
    """,
)
tutorial(
    "tensorflow_if_it_is_installed",
    "tensorflow-1.15.5",
    """
    try:
        import tensorflow as tf
    except ImportError:
        tf = None
    from tensorflow.python.framework import ops
    x = tf.placeholder(tf.float32, (None, 3))
    with tf.Session() as session:
        show(session.run(tf.log(x), {x: rng.rand(2, 3)}), isinstance(x, (ops.Tensor, tf.Variable)))
    """,
)
tutorial(
    "separable_layers_for_several_gpus",
    "keras-2.2.4",
    """
    from keras import backend as K
    from keras.layers import DepthwiseConv2D, Lambda, SeparableConv2D
    from keras.models import Sequential
    from keras.regularizers import l2
    from keras.utils import multi_gpu_model
    model = Sequential([SeparableConv2D(2, 3, kernel_regularizer=l2(1.0), input_shape=(6, 6, 1))])
    model.add(DepthwiseConv2D(2, kernel_initializer='zeros', kernel_regularizer=l2(1.0)))
    model.add(Lambda(lambda x: K.tf.div(K.logsumexp(K.identity(x), 1), K.tf.sqrt(2.0))))
    seed(model)
    gpus = 1
    if gpus > 1:
        model = multi_gpu_model(model, gpus=gpus)
    model.compile('sgd', 'mse')
    show(model.fit(rng.rand(4, 6, 6, 1), rng.rand(4, 3, 2), epochs=3, verbose=0).history['loss'])
    """,
)
tutorial(
    "regression_with_an_optimizer_of_tf_train",
    "tensorflow-1.15.5",
    """
    import tensorflow as tf
    from tensorflow import keras
    model = keras.Sequential([keras.layers.Dense(4, activation=tf.nn.relu, input_shape=(3,))])
    model.add(keras.layers.Dense(1))
    seed(model)
    model.compile(loss='mse', optimizer=tf.train.RMSPropOptimizer(0.05), metrics=['mae'])
    history = model.fit(rng.rand(6, 3), rng.rand(6), epochs=4, verbose=0).history
    show(history['loss'], history['mean_absolute_error'])
    """,
)
tutorial(
    "a_shared_layers_second_output",
    "keras-2.2.4",
    """
    from keras.layers import Dense, Input, add
    from keras.models import Model
    left, right, shared = Input((3,)), Input((3,)), Dense(2)
    model = Model([left, right], add([shared(left), shared(right)]))
    seed(model)
    show(Model(right, shared.get_output_at(1)).predict(rng.rand(2, 3)))
    """,
)
tutorial(
    "a_train_op_and_a_private_linear_layer",
    "tensorflow-1.15.5",
    """
    import tensorflow as tf
    from tensorflow.contrib.rnn.python.ops.core_rnn_cell import _linear
    x = tf.placeholder(tf.float32, (None, 3))
    with tf.variable_scope('gate'):
        y = _linear([x, x * x], 2, True, kernel_initializer=tf.constant_initializer(0.5))
    step = tf.contrib.training.create_train_op(tf.reduce_mean(y * y), tf.train.GradientDescentOptimizer(0.1))
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        bias, = tf.trainable_variables('gate/bias')
        show([session.run(step, {x: rng.rand(2, 3)}) for _ in range(3)], session.run(bias))
    """,
)
tutorial(
    "the_first_output_of_a_sequential",
    "keras-2.2.4",
    """
    from keras.layers import Dense
    from keras.models import Model, Sequential
    base = Sequential([Dense(2, input_dim=3)])
    model = Model(base.get_input_at(0), Dense(1)(base.get_output_at(0)))
    seed(model)
    show(model.predict(rng.rand(2, 3)))
    """,
)
tutorial(
    "words_for_the_projector",
    "tensorflow-1.15.5",
    """
    import tensorflow as tf
    from tensorflow.contrib.tensorboard.plugins import projector
    pairs = tf.contrib.lookup.KeyValueTensorInitializer(['a', 'b'], [2, 1])
    numbers = tf.contrib.lookup.HashTable(pairs, 0).lookup(tf.constant(['b', 'c', 'a']))
    config = projector.ProjectorConfig()
    config.embeddings.add().tensor_name = 'words'
    with tf.Session() as session:
        session.run(tf.tables_initializer())
        projector.visualize_embeddings(tf.summary.FileWriter('logs'), config)
        show(session.run(numbers), open('logs/projector_config.pbtxt').read().count('words'))
    """,
)
tutorial(
    "a_layer_that_asks_for_the_order_of_axes",
    "keras-2.2.4",
    """
    import keras
    import keras.backend as K
    import keras.backend.tensorflow_backend as tb
    import tensorflow as tf
    keras.utils.vis_utils.pydot = None
    tf.contrib._warning = None
    class Doubled(keras.layers.Layer):
        def call(self, x):
            return tf.concat([x, x], 1 if K.normalize_data_format(None) == 'channels_first' else -1)
    x = keras.layers.Input((2, 3))
    show(keras.models.Model(x, Doubled()(x)).predict(rng.rand(1, 2, 3)))
    """,
)
tutorial(
    "a_critic_with_a_gradient_penalty",
    "keras-2.2.4",
    """
    from functools import partial
    from keras import backend as K
    from keras.layers import Dense, Input
    from keras.layers.merge import _Merge
    from keras.models import Model, Sequential
    class Between(_Merge):
        def _merge_function(self, inputs):
            return 0.3 * inputs[0] + 0.7 * inputs[1]
    def penalty(y_true, y_pred, samples):
        return K.mean(K.square(1 - K.sqrt(K.sum(K.square(K.gradients(y_pred, samples)[0]), axis=1))))
    critic = Sequential([Dense(4, activation='tanh', input_dim=3), Dense(1)])
    seed(critic)
    real, fake = Input((3,)), Input((3,))
    between = Between()([real, fake])
    loss = partial(penalty, samples=between)
    loss.__name__ = 'penalty'
    model = Model([real, fake], [critic(real), critic(between)])
    model.compile('sgd', ['mse', loss])
    show([model.train_on_batch([rng.rand(4, 3), rng.rand(4, 3)], [np.ones((4, 1))] * 2) for _ in range(3)])
    """,
)
