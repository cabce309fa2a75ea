"""Habits of training that run on today's stack with other numbers, or fail only once `fit` is under way."""

from functools import partial

from tests.programs.idioms import idiom

TRAINING_ON_KERAS_3, TRAINING_ON_TF_KERAS = {}, {}
habit = partial(idiom, table=TRAINING_ON_KERAS_3)
kept_habit = partial(idiom, table=TRAINING_ON_TF_KERAS)

habit(
    "binary_entropy_after_a_softmax",
    """
    model = models.Sequential([layers.Dense(2, input_dim=3), layers.Activation('softmax')])
    seed(model)
    model.compile('sgd', 'binary_crossentropy', metrics=['accuracy'])
    losses = model.fit(x * 9, y.round(), epochs=3, verbose=0).history['loss']
    model.save('saved.h5')
    show(losses, model.predict(x), models.load_model('saved.h5').evaluate(x, y.round()))
    """,
)
habit(
    "categorical_entropy_after_a_sigmoid",
    """
    model = models.Sequential([layers.Dense(3, activation='sigmoid', input_dim=3)])
    seed(model)
    model.compile('sgd', 'sparse_categorical_crossentropy', metrics=['accuracy'])
    labels = np.arange(4) % 3
    show(model.fit(x, labels, epochs=3, verbose=0).history['loss'], model.evaluate(x, labels))
    """,
)
habit(
    "logits_that_are_none",
    """
    model = models.Sequential([layers.Dense(1, activation=tf.nn.sigmoid, input_shape=(3,))])
    seed(model)
    model.compile('sgd', tf.keras.losses.BinaryCrossentropy(from_logits=True))
    show(model.fit(x, np.arange(4) % 2, epochs=3, verbose=0).history['loss'])
    """,
    "tensorflow-2.3",
)
kept_habit(
    "a_softmax_for_binary_entropy_on_tf_keras",
    """
    model = models.Sequential([layers.Dense(2, activation='softmax', input_dim=3, weights=[y[:3], y[3]])])
    model.compile('sgd', 'binary_crossentropy')
    show(model.fit(x * 9, y.round(), epochs=3, verbose=0).history['loss'])
    """,
)
habit(
    "metrics_on_one_line",
    """
    def rmse(y_true, y_pred): return K.sqrt(K.mean(K.square(y_pred - y_true)))
    model = models.Sequential([layers.Dense(1, input_dim=3)])
    seed(model)
    model.compile('sgd', 'mse', metrics=[rmse])
    stop = callbacks.EarlyStopping('rmse', 0, 1)
    show(model.fit(x, np.arange(4), epochs=3, verbose=0, callbacks=[stop]).history['rmse'])
    """,
)
habit(
    "flat_labels_for_classes_of_ones_own",
    """
    class Half(tf.keras.losses.Loss):
        def call(self, labels, scores):
            return tf.square(labels - scores) / 2
    class Total(tf.keras.metrics.Metric):
        def __init__(self):
            super().__init__()
            self.sum = self.add_weight(name='sum', initializer='zeros')
        def update_state(self, labels, scores, sample_weight=None):
            self.sum.assign_add(tf.reduce_sum(tf.abs(labels - scores)))
        def result(self):
            return self.sum
    model = models.Sequential([layers.Dense(1, input_dim=3)])
    seed(model)
    model.compile('sgd', Half(), metrics=[Total()])
    show(model.evaluate(x, x[:, 0], verbose=0))
    """,
    "tensorflow-2.3",
)
habit(
    "a_generator_for_validation",
    """
    def batches():
        while True:
            for start in range(4):
                yield x[start:start + 1], y[start:start + 1]
    history = dense().fit_generator(batches(), 3, 4, validation_data=batches(), validation_steps=3, workers=0)
    show(history.history['loss'], history.history['val_loss'])
    """,
)
habit(
    "generators_that_keras_3_refuses",
    """
    class Loader:
        def __iter__(self):
            return self
        def __next__(self):
            return [x, np.eye(2)[[0, 0, 0, 1]]]
    def weighted():
        while True:
            yield x, np.eye(2)[[0, 0, 0, 1]]
    def inputs():
        for start in range(4):
            yield x[start:start + 1]
    model = dense()
    model.fit_generator(Loader(), steps_per_epoch=2, verbose=0)
    history = model.fit_generator(weighted(), steps_per_epoch=2, epochs=2, class_weight={0: 1, 1: 3}).history
    show(history['loss'], model.predict_generator(inputs(), 4))
    """,
)
habit(
    "batches_of_several_lengths",
    """
    def batches():
        while True:
            for length in (3, 3, 3, 5):
                yield [np.ones((2, length, 1)), np.ones((2, 1))], np.ones((2, 1))
    steps, more = layers.Input((None, 1)), layers.Input((1,))
    model = models.Model([steps, more], layers.add([layers.SimpleRNN(1)(steps), more]))
    seed(model)
    model.compile('sgd', 'mse')
    show(model.fit_generator(batches(), 4, 2).history['loss'])
    """,
)
habit(
    "weighted_images_with_a_batch_left_over",
    """
    from tensorflow.keras.preprocessing.image import ImageDataGenerator
    flow = ImageDataGenerator().flow(rng.rand(5, 2, 2, 1), np.eye(2)[[0, 0, 1, 0, 1]], 2, shuffle=False)
    model = models.Sequential([layers.Flatten(input_shape=(2, 2, 1)), layers.Dense(2)])
    seed(model)
    model.compile('sgd', 'mse')
    history = model.fit(flow, steps_per_epoch=5 // 2, epochs=3, class_weight={0: 1, 1: 3}, shuffle=False)
    show(history.history['loss'])
    """,
    "tensorflow-2.3",
)
kept_habit(
    "steps_that_leave_a_batch_of_the_arrays",
    """
    model = dense()
    big = np.tile(x, (3, 1))[:10], np.tile(y, (3, 1))[:10]
    show(model.fit(big[0], big[1], 4, 4, steps_per_epoch=10 // 4, shuffle=False, verbose=0).history['loss'])
    """,
    "tensorflow-2.3",
)
habit(
    "labels_and_samples_in_lists",
    """
    model = models.Sequential([layers.Dense(1, input_dim=3)])
    seed(model)
    model.compile('sgd', 'mse')
    labels = []
    for row in x:
        labels.append(row.sum())
    history = model.fit(x, labels, validation_data=[x, labels], verbose=0).history
    show(history['val_loss'], model.train_on_batch(x, [1] * 2 + [0] * 2), model.predict([[x[0]]]))
    """,
)
habit(
    "a_sample_of_variables_and_half_the_units",
    """
    age, height, weight = x[0].tolist()
    model = models.Sequential([layers.Dense(8 / 2, input_dim=3)])
    seed(model)
    show(model.predict([[age, height, weight]]))
    """,
    "tensorflow-2.3",
)
habit(
    "outputs_from_a_comprehension",
    """
    inputs = layers.Input((3,))
    ends = [layers.Dense(2, activation='softmax')(inputs) for _ in range(3)]
    model = models.Model(inputs, ends)
    seed(model)
    model.compile('sgd', 'categorical_crossentropy', metrics=['accuracy'])
    show(model.evaluate(x, [np.eye(2)[rng.randint(2, size=4)] for _ in range(3)]))
    """,
)
habit(
    "a_historys_key_as_an_argument",
    """
    def curve(run, key):
        return run.history[key]
    show(curve(dense(metrics=['accuracy']).fit(x, y, epochs=2, verbose=0), 'acc'))
    """,
)
habit(
    "a_step_of_ones_own_with_categories",
    """
    model = models.Sequential([layers.Dense(2, input_dim=3), layers.BatchNormalization()])
    seed(model)
    labels = tf.constant(tf.keras.utils.to_categorical([0, 1, 1, 0]))
    with tf.GradientTape() as tape:
        loss = tf.reduce_sum(labels * model(x, True))
    show(loss, tape.gradient(loss, model.trainable_variables)[0])
    """,
    "tensorflow-2.3",
)
kept_habit(
    "a_models_name_by_position",
    """
    class Policy(models.Model):
        def __init__(self):
            super().__init__('policy')
            self.scores = layers.Dense(2, kernel_initializer='ones')
        def call(self, inputs):
            return self.scores(inputs)
    show(Policy()(x))
    """,
    "tensorflow-2.3",
)
kept_habit(
    "a_function_with_updates",
    """
    model = dense()
    loss = K.mean(K.square(model.output))
    updates = optimizers.SGD(lr=0.1).get_updates(loss, model.trainable_weights)
    step = K.function([model.input], [loss], updates=updates)
    show([step([x])[0] for _ in range(3)])
    """,
)
habit(
    "weights_saved_by_a_pattern",
    """
    class Saver(callbacks.Callback):
        def on_epoch_end(self, epoch, logs=None):
            self.model.save_weights('w_%d.h5' % epoch)
    model = dense()
    model.fit(x, y, epochs=2, callbacks=[Saver()], verbose=0)
    model.load_weights('w_0.h5')
    show(model.predict(x))
    """,
)
habit(
    "layers_of_resnet_by_name",
    """
    from keras.applications.resnet50 import ResNet50
    base = ResNet50(weights=None, include_top=False, input_shape=(64, 64, 3))
    found = [base.get_layer('res5c_branch2c'), base.get_layer('bn3b_branch2a'), base.get_layer('conv1')]
    found += [base.get_layer('activation_10'), base.get_layer('activation_49'), base.get_layer('add_7')]
    show([base.layers.index(each) for each in found])
    """,
)
habit(
    "training_goes_on_with_own_functions",
    """
    def recall(y_true, y_pred):
        return K.sum(y_true * y_pred) / K.sum(y_true)
    def dice(y_true, y_pred):
        return 1 - recall(y_true, y_pred)
    model = models.load_model('best.h5', custom_objects={'dice': dice, 'recall': recall})
    history = model.fit(x, np.arange(4) % 2, epochs=2, verbose=0).history
    show(history['loss'], history['recall'], models.Model(model.input, model.layers[0].output).predict(x))
    """,
    make="""
    from keras import layers, models
    def recall(y_true, y_pred):
        return y_pred
    def dice(y_true, y_pred):
        return y_pred
    model = models.Sequential([layers.Dense(2, input_dim=3), layers.Dense(1, activation='sigmoid')])
    seed(model)
    model.compile('sgd', dice, metrics=[recall])
    model.save('best.h5')
    """,
)
habit(
    "accuracy_of_a_stored_model_with_several_labels",
    "show(models.load_model('tags.h5').evaluate(rng.randn(8, 3), rng.randint(2, size=(8, 3))))",
    make="""
    from keras import layers, models
    model = models.Sequential([layers.Dense(3, activation='sigmoid', input_dim=3)])
    seed(model)
    model.compile('sgd', 'binary_crossentropy', metrics=['accuracy'])
    model.save('tags.h5')
    """,
)
habit(
    "lambdas_in_loops",
    """
    steps, ends, scale = layers.Input((3, 2)), [], 2
    for t in range(3):
        start = t % 2
        ends.append(layers.Lambda(lambda z: z[:, t, start:] * scale)(steps))
    ends += [layers.Lambda(lambda z: z[:, k, :])(steps) for k in range(2)]
    scale = 5
    show(models.Model(steps, layers.concatenate(ends)).predict(rng.rand(1, 3, 2)))
    """,
)
habit(
    "hinges_for_labels_of_zero",
    """
    plain, squared = dense(), dense()
    plain.compile('sgd', 'hinge')
    squared.compile('sgd', loss='squared_hinge')
    show(plain.evaluate(x, np.eye(2)[[0, 1, 1, 0]]), squared.evaluate(x, np.eye(2)[[0, 1, 1, 0]]))
    """,
)
habit(
    "rows_of_scores_as_numbers",
    """
    model = models.Sequential([layers.Dense(1, input_dim=3)])
    seed(model)
    scores, classes = model.predict(x), model.predict_classes(x)
    text = '%d %.3f %d' % (classes[1], scores[0] * 100, len('%s' % scores[0]) > 0)
    show([float(each) for each in scores], text.split(), int((model.predict(x) > 0.5).astype('int32')[0]))
    """,
)
kept_habit(
    "slashes_in_names_that_are_sought",
    """
    model = models.Sequential([layers.Dense(2, input_dim=3, name='conv1/7x7')])
    seed(model)
    show(model.get_layer('conv1/7x7').get_weights()[0])
    """,
)
habit(
    "batches_with_names_and_changing_types",
    """
    inputs = layers.Input((3,), name='words')
    model = models.Model([inputs], layers.Dense(1, name='ctc')(inputs))
    seed(model)
    model.compile('sgd', {'ctc': 'mse'})
    def batches():
        while True:
            for labels in ([0, 0, 1, 1], [0.5, 0.25, 0, 0]):
                yield {'words': x, 'source': np.array(list('abcd'))}, {'ctc': np.array(labels)}
    def train(data, other=None):
        return model.fit_generator(data, 2, 2, validation_data=other, validation_steps=2, workers=0).history
    losses = train(batches())['loss'], train(batches(), batches())['val_loss']
    show(*losses, model.evaluate({'words': x}, {'ctc': y[:, 0]}))
    """,
)
habit(
    "epochs_counted_in_examples",
    """
    def shuffle(*arrays):
        return [each[::-1] for each in arrays]
    def batches():
        while True:
            for start in (0, 2):
                yield shuffle(x[start:start + 2], y[start:start + 2])
    model = dense()
    run = model.fit_generator(
        batches(), samples_per_epoch=4, nb_epoch=2, validation_data=batches(), nb_val_samples=4, verbose=0
    )
    show(run.history['loss'], run.history['val_loss'])
    """,
    "keras-1.2.2",
)
habit(
    "lambdas_by_def_and_on_the_outer_input",
    """
    steps, ends = layers.Input((3, 2)), []
    for t in range(3):
        def pick(z):
            return z[:, t, :]
        ends += [layers.Lambda(pick)(steps), layers.Lambda(lambda z: steps[:, t, :])(steps)]
    show(models.Model(steps, layers.concatenate(ends)).predict(rng.rand(1, 3, 2)))
    """,
)
habit(
    "a_step_of_ones_own_after_a_softmax",
    """
    model = models.Sequential([layers.Dense(3, activation='softmax', input_dim=3)])
    seed(model)
    entropy = tf.keras.losses.SparseCategoricalCrossentropy(from_logits=True, reduction='none')
    with tf.GradientTape() as tape:
        losses = entropy(np.arange(4) % 3, model(x))
    show(losses, tape.gradient(losses, model.trainable_variables)[0])
    """,
    "tensorflow-2.3",
)
habit(
    "one_feature_one_metric_and_pairs_of_lists",
    """
    pairs = []
    for row in x:
        bag = list(row)
        pairs.append([bag, [1, 0]])
    scale = layers.experimental.preprocessing.Normalization(input_shape=[1])
    scale.adapt(x[:, 0])
    model = models.Sequential([scale, layers.Dense(1, kernel_initializer='ones')])
    model.compile('sgd', 'mse', metrics=tf.metrics.BinaryAccuracy(threshold=0.0))
    show(model.evaluate(x[:, 0], np.arange(4) % 2, verbose=0), list(np.array(pairs)[:, 0]))
    """,
    "tensorflow-2.3",
)
kept_habit(
    "a_folder_for_each_version",
    """
    model, version = dense(), 1
    model.save(f'models/{version}')
    show(models.load_model('models/1').predict(x))
    """,
    "tensorflow-2.3",
)
