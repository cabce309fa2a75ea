"""Models of every layer of Keras 2, most of which Keras 3 can build too."""

from .kit import collector

RECIPES = []
recipe = collector(RECIPES)
FIRST = {"data_format": "channels_first"}


@recipe
def plain(k):
    x = k.input(3)
    return k.model(x, k.L.Dense(2, activation="relu")(x)), k.floats(3)


@recipe
def compiled(k):
    keras = k.keras
    penalties = {"kernel_regularizer": keras.regularizers.l2(0.1), "bias_constraint": "non_neg"}
    model = k.chain(
        k.L.Dense(4, input_shape=(3,), kernel_initializer="he_normal", **penalties),
        k.L.Dropout(0.2),
        k.L.Dense(2, kernel_initializer="random_uniform", use_bias=False, activation="softmax"),
    )
    model.compile("adam", "categorical_crossentropy", metrics=["accuracy", "mae"])
    model.train_on_batch(k.floats(3), abs(k.floats(2)))
    return model, k.floats(3)


@recipe
def compiled_with_objects(k):
    keras, x = k.keras, k.input(3)
    model = k.model(x, [k.L.Dense(1, name="a")(x), k.L.Dense(1, name="b", activation="sigmoid")(x)])
    rate = keras.optimizers.schedules.ExponentialDecay(0.1, 10, 0.5)
    losses = {"a": keras.losses.Huber(2.0), "b": "binary_crossentropy"}
    metrics = {"b": [keras.metrics.AUC(), "accuracy"]}
    model.compile(keras.optimizers.RMSprop(rate), losses, metrics=metrics, loss_weights={"a": 2, "b": 1})
    return model, k.floats(3)


@recipe(form=".json")
def beside_json(k):
    return k.chain(k.L.Conv1D(2, 3, input_shape=(6, 2)), k.L.Flatten(), k.L.Dense(2)), k.floats(6, 2)


@recipe(form=".yaml")
def beside_yaml(k):
    x = k.input(6, 2)
    return k.model(x, k.L.BatchNormalization()(k.L.Conv1D(2, 3)(x))), k.floats(6, 2)


@recipe
def no_input_shape(k):
    model = k.chain(k.L.Flatten(), k.L.Dense(4), k.L.BatchNormalization(), k.L.Dense(2))
    model.predict(k.floats(3, 2))
    return model, k.floats(3, 2)


@recipe
def activations(k):
    L, names = k.L, "elu selu softplus softsign sigmoid softmax".split()
    layers = [L.LeakyReLU(0.1), L.ELU(0.5), L.PReLU(shared_axes=[1]), L.AlphaDropout(0.1), L.GaussianNoise(1)]
    return k.fan((4, 3), *layers, *[L.Activation(name) for name in names])


@recipe
def later_activations(k):
    L = k.L
    return k.fan((4, 3), L.ReLU(1.0, 0.1, 0.2), L.Softmax(axis=1), L.Activation("exponential"))


@recipe
def latest_activations(k):
    L = k.L
    return k.fan((3,), L.Dense(2, "swish"), L.Dense(2, "gelu"), L.Dense(2, L.LeakyReLU(0.1)))


@recipe
def activation_with_weights(k):
    return k.fan((3,), k.L.Dense(2, k.L.PReLU()))


@recipe
def thresholded(k):
    return k.fan((6,), k.L.ThresholdedReLU(0.3))


@recipe
def hard_sigmoid(k):
    L, hard = k.L, {"activation": "hard_sigmoid"}
    return k.fan((5, 3), L.Dense(2, **hard), L.Conv1D(2, 2, **hard), L.Activation("hard_sigmoid"))


@recipe
def hard_sigmoid_wrapped(k):
    L, hard = k.L, {"activation": "hard_sigmoid"}
    gates = {"recurrent_activation": "hard_sigmoid"}
    wrapped = L.TimeDistributed(L.Activation("hard_sigmoid"))
    return k.fan((5, 3), wrapped, L.GRU(2, **hard), L.SimpleRNN(2, **hard), L.LSTM(2, **gates))


@recipe
def convolution_1d(k):
    L = k.L
    return k.fan(
        (8, 2),
        L.Conv1D(3, 4, padding="same"),
        L.Conv1D(2, 3, padding="same", strides=2),
        L.Conv1D(2, 3, padding="causal", dilation_rate=2),
        L.MaxPooling1D(3, 2, padding="same"),
        L.AveragePooling1D(2, padding="same"),
        L.GlobalMaxPooling1D(),
        L.GlobalAveragePooling1D(),
        L.UpSampling1D(3),
        L.ZeroPadding1D((1, 2)),
        L.Cropping1D((1, 2)),
        L.Permute((2, 1)),
        L.Reshape((-1, 4)),
    )


@recipe
def convolution_2d(k):
    L = k.L
    return k.fan(
        (6, 7, 2),
        L.Conv2D(3, (2, 3), activation="relu"),
        L.Conv2D(3, 3, strides=2, padding="same"),
        L.Conv2D(2, 2, dilation_rate=2, padding="same", use_bias=False),
        L.MaxPooling2D(2, padding="same"),
        L.AveragePooling2D(3, 2, padding="same"),
        L.GlobalAveragePooling2D(),
        L.ZeroPadding2D(((1, 2), (3, 4))),
        L.Cropping2D(((1, 2), (1, 1))),
        L.UpSampling2D((2, 3)),
        L.BatchNormalization(scale=False),
        L.Flatten(),
    )


@recipe
def spatial_dropout(k):
    return k.fan((3, 3, 2), k.L.SpatialDropout2D(0.2), k.L.TimeDistributed(k.L.SpatialDropout1D(0.2)))


@recipe
def channels_first(k):
    L = k.L
    layers = [L.ZeroPadding2D(1, **FIRST), L.GlobalMaxPooling2D(**FIRST), L.UpSampling2D(2, **FIRST)]
    return k.fan((2, 5, 6), L.Conv2D(3, (2, 3), **FIRST), L.BatchNormalization(axis=1), L.Flatten(), *layers)


@recipe
def flatten_channels_first(k):
    return k.fan((2, 3, 4), k.L.Flatten(**FIRST))


@recipe
def transposed(k):
    make = k.L.Conv2DTranspose
    return k.fan((4, 3, 2), make(3, 3, strides=2, padding="same"), make(3, (2, 3), strides=2), make(1, 3))


@recipe
def separable(k):
    return k.fan((5, 6, 2), k.L.SeparableConv2D(3, (2, 3), depth_multiplier=2, activation="hard_sigmoid"))


@recipe
def depthwise(k):
    L = k.L
    return k.fan((6, 6, 2), L.DepthwiseConv2D((2, 3), depth_multiplier=2), L.DepthwiseConv2D(3, 2, "same"))


@recipe
def later_convolutions(k):
    L = k.L
    return k.fan((6, 4), L.SeparableConv1D(2, 3), L.Conv1DTranspose(2, 3, 2), L.DepthwiseConv1D(2))


@recipe
def volumes(k):
    L = k.L
    return k.fan((4, 4, 5, 2), L.Conv3D(3, (2, 3, 2)), L.MaxPooling3D(2), L.ZeroPadding3D(), L.UpSampling3D())


@recipe
def bilinear(k):
    return k.fan(
        (3, 4, 2), *[k.L.UpSampling2D(size, interpolation="bilinear") for size in (2, (3, 4), (1, 2))]
    )


@recipe
def locally_connected(k):
    L = k.L
    x = k.input(5, 6, 2)
    outputs = [
        L.LocallyConnected2D(3, (2, 3), strides=(2, 1))(x),
        L.LocallyConnected2D(2, (2, 1), **FIRST)(x),
    ]
    outputs.append(L.LocallyConnected1D(2, 3, activation="relu")(L.Reshape((10, 6))(x)))
    return k.model(x, outputs), k.floats(5, 6, 2)


@recipe
def merges(k):
    L, a, b = k.L, k.input(4, 3), k.input(4, 3)
    merging = [L.Add(), L.Multiply(), L.Average(), L.Maximum(), L.Concatenate(1), L.Dot(2, normalize=True)]
    return k.model([a, b], [layer([a, b]) for layer in merging]), [k.floats(4, 3), k.floats(4, 3)]


@recipe
def recurrent(k):
    L = k.L
    layers = [L.GRU(2, return_sequences=True, go_backwards=True), L.LSTM(2, return_state=True, dropout=0.1)]
    return k.fan((5, 3), L.SimpleRNN(2), L.LSTM(2, unroll=True, use_bias=False), *layers)


@recipe
def reset_after(k):
    return k.fan((5, 3), k.L.GRU(2, reset_after=True), k.L.GRU(2, reset_after=False))


@recipe
def time_major(k):
    return k.fan((3, 2), k.L.LSTM(2, time_major=True, return_sequences=True), k.L.GRU(2, time_major=True))


@recipe
def cells(k):
    L = k.L
    return k.fan((5, 3), L.RNN(L.GRUCell(2)), L.RNN([L.LSTMCell(3), L.LSTMCell(2), L.SimpleRNNCell(2)]))


@recipe
def bidirectional(k):
    L = k.L
    layers = [L.Bidirectional(L.GRU(2, return_sequences=True), merge_mode=mode) for mode in ("ave", None)]
    return k.fan((5, 3), L.Bidirectional(L.LSTM(2)), *layers)


@recipe
def time_distributed(k):
    return k.fan((5, 3), k.L.TimeDistributed(k.L.Dense(2)))


@recipe
def time_distributed_model(k):
    inner = k.chain(k.L.Dense(3, input_shape=(3,)), k.L.BatchNormalization(), k.L.Dense(2))
    return k.fan((5, 3), k.L.TimeDistributed(inner))


@recipe
def initial_state(k):
    L, a, b = k.L, k.input(5, 3), k.input(4, 3)
    _, *states = L.LSTM(2, return_state=True)(a)
    y = L.LSTM(2, return_sequences=True)(b, initial_state=states)
    return k.model([a, b], y), [k.floats(5, 3), k.floats(4, 3)]


@recipe
def stateful(k):
    x = k.L.Input(batch_shape=(3, 4, 2))
    return k.model(x, k.L.LSTM(2, stateful=True)(x)), k.floats(4, 2)


@recipe
def convolutional_lstm(k):
    return k.fan((3, 5, 5, 2), k.L.ConvLSTM2D(2, 3, padding="same"), k.L.ConvLSTM2D(1, (2, 3)))


@recipe
def embedding(k):
    return k.chain(k.L.Embedding(7, 3, input_shape=(5,)), k.L.Flatten(), k.L.Dense(2)), k.tokens(5)


def masked_tokens(k):
    x = k.input(5, dtype="int32")
    return x, k.L.Embedding(7, 3, mask_zero=True)(x)


def gru(k, **options):
    return k.L.GRU(2, recurrent_activation="sigmoid", **options)


@recipe
def masked(k):
    x, y = masked_tokens(k)
    return k.model(x, [gru(k)(k.L.Dense(2)(y)), gru(k, return_sequences=True)(y)]), k.tokens(5)


@recipe
def masked_stack(k):
    L = k.L
    embedding = L.Embedding(7, 3, mask_zero=True, input_shape=(5,))
    both_ways = L.Bidirectional(gru(k, return_sequences=True))
    return k.chain(embedding, both_ways, L.Dropout(0.1), gru(k, return_sequences=True), gru(k)), k.tokens(5)


@recipe
def masked_initial_state(k):
    (x, y), state = masked_tokens(k), k.input(2)
    return k.model([x, state], gru(k)(y, initial_state=state)), [k.tokens(5), k.floats(2)]


@recipe
def masked_transformer(k):
    L, (x, y) = k.L, masked_tokens(k)
    y = L.LayerNormalization()(L.Add()([y, L.MultiHeadAttention(2, 2, dropout=0.1)(y, y)]))
    return k.model(x, [L.GlobalAveragePooling1D()(y), y]), k.tokens(5)


@recipe
def masked_both_ways(k):
    x, y = masked_tokens(k)
    return k.model(x, k.L.Bidirectional(gru(k, return_sequences=True))(y)), k.tokens(5)


@recipe
def masked_merges(k):
    (x, y), other = masked_tokens(k), k.input(5, 3)
    second = k.L.Masking()(other)
    joined = [k.L.Concatenate()([y, other]), k.L.Add()([y, other]), k.L.Add()([y, second])]
    values = k.floats(5, 3)
    values[:, 1] = 0
    outputs = [gru(k)(each) for each in joined] + [k.L.Multiply()([y, other]), k.L.Maximum()([y, second])]
    return k.model([x, other], outputs), [k.tokens(5), values]


@recipe
def masked_time_distributed(k):
    x, y = masked_tokens(k)
    return k.model(x, gru(k)(k.L.TimeDistributed(k.L.Dense(2))(y))), k.tokens(5)


@recipe
def masked_characters(k):
    L, x = k.L, k.input(4, 5, dtype="int32")
    letters = L.TimeDistributed(L.Embedding(7, 3, mask_zero=True))(x)
    tokens = k.tokens(4, 5)
    tokens[:, -1] = 0
    return k.model(x, gru(k)(L.TimeDistributed(gru(k))(letters))), tokens


@recipe
def masked_average(k):
    x, y = masked_tokens(k)
    return k.model(x, k.L.GlobalAveragePooling1D()(y)), k.tokens(5)


@recipe
def masked_nested(k):
    L, x = k.L, k.input(5, dtype="int32")
    words = k.chain(L.Embedding(7, 3, mask_zero=True, input_shape=(5,)), L.TimeDistributed(L.Dense(2)))
    return k.model(x, gru(k)(words(x))), k.tokens(5)


@recipe
def masked_attention(k):
    x, y = masked_tokens(k)
    y = k.L.Add()([y, k.L.Embedding(7, 3)(x)])
    return k.model(x, [k.L.MultiHeadAttention(2, 2)(y, y), k.L.Attention()([y, y])]), k.tokens(5)


@recipe
def attention(k):
    L, a, b = k.L, k.input(4, 3), k.input(5, 3)
    outputs = [L.Attention(use_scale=True)([a, b]), L.AdditiveAttention()([a, b])]
    return k.model([a, b], outputs), [k.floats(4, 3), k.floats(5, 3)]


@recipe
def causal_attention(k):
    x = k.input(4, 3)
    layer = k.L.Attention(causal=True)
    assert "causal" in layer.get_config(), "later releases leave it out of the file"
    return k.model(x, layer([x, x])), k.floats(4, 3)


@recipe
def multi_head_attention(k):
    L, a, b = k.L, k.input(4, 3), k.input(5, 2)
    y, scores = L.MultiHeadAttention(2, 3, value_dim=4)(a, b, b, return_attention_scores=True)
    plain = L.MultiHeadAttention(1, 2, use_bias=False)(a, a, use_causal_mask=True)
    return k.model([a, b], [y, scores, plain]), [k.floats(4, 3), k.floats(5, 2)]


@recipe
def layer_norm(k):
    return k.fan(
        (4, 3), k.L.LayerNormalization(epsilon=0.1), k.L.LayerNormalization(axis=[1, 2], center=False)
    )


@recipe
def later_norms(k):
    L = k.L
    einsum = L.EinsumDense("abc,cd->abd", (None, 2), bias_axes="d")
    return k.fan((3, 4), L.GroupNormalization(2), L.UnitNormalization(), L.Identity(), einsum)


@recipe
def spectral_norm(k):
    return k.fan((3,), k.L.SpectralNormalization(k.L.Dense(2)))


@recipe
def renorm(k):
    return k.fan((3,), k.L.BatchNormalization(renorm=True))


def block(k):
    L, x = k.L, k.input(3)
    y = L.Dense(3)(L.BatchNormalization()(L.Dense(3)(x)))
    return k.model(x, L.Dense(3)(L.BatchNormalization()(y)))


@recipe
def nested(k):
    return k.fan((3,), block(k))


@recipe
def nested_and_shared(k):
    inner, shared, a, b = block(k), k.L.Dense(3), k.input(3), k.input(3)
    y = k.L.Concatenate()([inner(shared(a)), inner(shared(b))])
    return k.model([a, b], y), [k.floats(3), k.floats(3)]


@recipe
def nested_partly_frozen(k):
    inner = block(k)
    for layer in inner.layers[:3]:
        layer.trainable = False
    return k.chain(inner, k.L.Dense(2)), k.floats(3)


@recipe
def nested_frozen(k):
    inner = block(k)
    inner.trainable = False
    return k.chain(inner, k.L.Dense(2)), k.floats(3)


@recipe
def nested_sequential(k):
    inner, x = k.chain(k.L.Dense(3, input_shape=(3,)), k.L.Dense(3)), k.input(3)
    return k.model(x, k.L.Dense(2)(inner(x))), k.floats(3)


@recipe
def layer_in_two_models(k):
    shared, a, b, x = k.L.Dense(3), k.input(3), k.input(3), k.input(3)
    first, second = k.model(a, shared(a)), k.model(b, k.L.Dense(2)(shared(b)))
    return k.model(x, second(first(x))), k.floats(3)


@recipe
def slashes(k):
    return k.fan((3,), k.L.Dense(2, name="block/dense"), k.L.Dense(2, name="block_dense"))


@recipe
def named_ends(k):
    inputs = {"b": k.input(3, name="b"), "a": k.input(2, name="a")}
    model = k.model(inputs, {"y": k.L.Dense(2)(inputs["a"]), "x": k.L.Dense(1)(inputs["b"])})
    return model, {"b": k.floats(3), "a": k.floats(2)}


@recipe
def double_precision(k):
    x = k.input(3, dtype="float64")
    return k.model(x, k.L.Dense(2, dtype="float64")(x)), k.floats(3).astype("float64")


@recipe
def normalization(k):
    by_feature, overall = k.layer("Normalization")(), k.layer("Normalization")(axis=None)
    by_feature.adapt(k.floats(3))
    overall.adapt(k.floats(3))
    return k.fan((3,), by_feature, overall)


@recipe
def given_normalization(k):
    return k.fan((2,), k.layer("Normalization")(mean=[1.0, 2.0], variance=[3.0, 4.0]))


@recipe
def image_preprocessing(k):
    make = k.layer
    layers = [make("Rescaling")(0.5), make("Resizing")(4, 9), make("CenterCrop")(3, 4), make("RandomFlip")()]
    layers += [make("RandomRotation")(0.1), make("RandomZoom")(0.1), make("RandomTranslation")(0.1, 0.1)]
    return k.fan((6, 7, 3), make("RandomContrast")(0.1), *layers)


@recipe
def random_flip(k):
    return k.fan((3, 3, 1), *[k.layer("RandomFlip")() for _ in range(4)])


@recipe
def random_crop(k):
    return k.fan((6, 9, 3), k.layer("RandomCrop")(4, 4))


@recipe
def random_height(k):
    return k.fan((4, 4, 3), k.layer("RandomHeight")(0.1), k.layer("RandomWidth")(0.1))


@recipe
def text(k):
    texts = k.words("the cat sat", "The dog, the cat", "a bird")
    x, outputs = k.input(1, dtype="string"), []
    for options in ({"output_sequence_length": 4}, {"output_mode": "tf_idf"}, {"output_mode": "multi_hot"}):
        layer = k.layer("TextVectorization")(**options)
        layer.adapt(texts[:2])
        outputs.append(layer(x))
    return k.model(x, outputs), texts


@recipe
def lookups(k):
    words, numbers = k.input(1, dtype="string"), k.input(5, dtype="int64")
    adapted = k.layer("IntegerLookup")()
    adapted.adapt(k.tokens(5)[:1])
    outputs = [k.layer("StringLookup")(vocabulary=["a", "b"])(words), adapted(numbers)]
    outputs += [k.layer("Hashing")(5)(words), k.layer("CategoryEncoding")(8, "multi_hot")(numbers)]
    return k.model([words, numbers], outputs), [k.words("a", "c", "b"), k.tokens(5).astype("int64")]


@recipe
def discretization(k):
    return k.fan((4,), k.layer("Discretization")([-0.5, 0.0, 1.0]))


@recipe
def operations(k):
    ops, x = k.keras.ops, k.input(4, 3)
    y = ops.concatenate([x[:, 1:, 0] * 2 + 1, ops.mean(ops.relu(x), axis=1)], axis=-1)
    return k.model(x, k.L.Dense(2)(1 - y)), k.floats(4, 3)
