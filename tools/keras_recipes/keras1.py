"""Models of every layer of Keras 1."""

from .kit import collector

RECIPES = []
recipe = collector(RECIPES)


def compiled(k):
    from keras import constraints, optimizers, regularizers

    penalties = {"W_regularizer": regularizers.l2(0.1), "activity_regularizer": regularizers.activity_l1(0.1)}
    model = k.chain(
        k.L.Dense(4, input_dim=3, init="he_normal", W_constraint=constraints.maxnorm(3), **penalties),
        k.L.Activation("hard_sigmoid"),
        k.L.Dropout(0.2),
        k.L.GaussianNoise(0.1),
        k.L.GaussianDropout(0.1),
        k.L.Dense(2, init="uniform", bias=False, activation="softmax"),
    )
    model.compile(optimizers.SGD(lr=0.1, decay=1e-3), "categorical_crossentropy", metrics=["accuracy"])
    return model, k.floats(3)


recipe(compiled)


@recipe(form=".json")
def beside_json(k):
    return compiled(k)


@recipe(form=".yaml")
def beside_yaml(k):
    return k.chain(k.L.Convolution1D(2, 3, input_shape=(6, 2)), k.L.Flatten()), k.floats(6, 2)


@recipe
def activations(k):
    L = k.L
    layers = [L.LeakyReLU(0.1), L.ELU(0.5), L.ThresholdedReLU(0.3), L.PReLU(), L.Activation("softsign")]
    return k.fan((4, 3), L.ParametricSoftplus(), L.SReLU(), L.Activation("softmax"), *layers)


@recipe
def retired_dense(k):
    return k.fan((4,), k.L.Highway(activation="hard_sigmoid"), k.L.MaxoutDense(3, 2), k.L.RepeatVector(2))


@recipe
def convolution_1d(k):
    L = k.L
    return k.fan(
        (8, 2),
        L.Convolution1D(3, 3),
        L.Convolution1D(3, 4, border_mode="same"),
        L.Convolution1D(2, 3, border_mode="same", subsample_length=2),
        L.AtrousConvolution1D(2, 2, atrous_rate=2),
        L.LocallyConnected1D(2, 3, subsample_length=2),
        L.MaxPooling1D(3, 2),
        L.MaxPooling1D(2, border_mode="same"),
        L.AveragePooling1D(2),
        L.GlobalMaxPooling1D(),
        L.UpSampling1D(3),
        L.ZeroPadding1D(2),
        L.Cropping1D((1, 2)),
        L.TimeDistributedDense(2),
        L.Permute((2, 1)),
    )


def images(k, ordering):
    L, order = k.L, {"dim_ordering": ordering}
    shape = (2, 6, 7) if ordering == "th" else (6, 7, 2)
    return k.fan(
        shape,
        L.Convolution2D(3, 2, 3, activation="relu", **order),
        L.Convolution2D(2, 2, 2, border_mode="same", **order),
        L.Convolution2D(3, 3, 3, border_mode="same", subsample=(2, 2), **order),
        L.AtrousConvolution2D(3, 2, 2, atrous_rate=(2, 2), **order),
        L.LocallyConnected2D(3, 2, 3, subsample=(2, 1), **order),
        L.MaxPooling2D((2, 2), border_mode="same", **order),
        L.AveragePooling2D((3, 3), (2, 2), border_mode="same", **order),
        L.AveragePooling2D((2, 3), **order),
        L.GlobalAveragePooling2D(**order),
        L.ZeroPadding2D((1, 2, 3, 4), **order),
        L.ZeroPadding2D((1, 2), **order),
        L.Cropping2D(((1, 2), (1, 1)), **order),
        L.UpSampling2D((2, 3), **order),
        L.SpatialDropout2D(0.2, **order),
        L.BatchNormalization(axis=1 if ordering == "th" else -1),
        L.Flatten(),
    )


@recipe
def channels_first(k):
    return images(k, "th")


@recipe
def channels_last(k):
    return images(k, "tf")


@recipe
def full_padding(k):
    return k.fan((2, 5, 5), k.L.Convolution2D(2, 3, 2, border_mode="full", dim_ordering="th"))


@recipe
def deconvolution(k):
    layer = k.L.Deconvolution2D(3, 3, 3, (3, 9, 9, 3), subsample=(2, 2), dim_ordering="tf")
    return k.fan((4, 4, 2), layer)


@recipe
def deconvolution_channels_first(k):
    layer = k.L.Deconvolution2D(
        3, 3, 3, (3, 3, 8, 8), subsample=(2, 2), border_mode="same", dim_ordering="th"
    )
    return k.fan((2, 4, 4), layer)


@recipe
def separable(k):
    return k.fan((5, 5, 2), k.L.SeparableConvolution2D(3, 2, 3, depth_multiplier=2, dim_ordering="tf"))


@recipe
def volumes(k):
    L, order = k.L, {"dim_ordering": "th"}
    layers = [L.MaxPooling3D(**order), L.ZeroPadding3D((1, 2, 0), **order), L.UpSampling3D(**order)]
    return k.fan((2, 4, 4, 5), L.Convolution3D(3, 2, 3, 2, **order), *layers)


@recipe
def batch_norm_modes(k):
    layers = [k.L.BatchNormalization(mode=mode, epsilon=0.01) for mode in (0, 1, 2)]
    return k.fan((4, 3), k.L.BatchNormalization(mode=2, axis=1), *layers)


@recipe
def recurrent(k):
    L = k.L
    return k.fan(
        (5, 3),
        L.SimpleRNN(2, activation="hard_sigmoid"),
        L.GRU(2, return_sequences=True),
        L.GRU(2, consume_less="gpu", go_backwards=True),
        L.LSTM(2, dropout_W=0.1, dropout_U=0.1),
        L.LSTM(2, consume_less="gpu", inner_activation="sigmoid"),
        L.Bidirectional(L.LSTM(2, return_sequences=True), merge_mode="sum"),
        L.TimeDistributed(L.Dense(2, activation="hard_sigmoid")),
    )


@recipe
def convolutional_lstm(k):
    return k.fan((3, 4, 4, 2), k.L.ConvLSTM2D(2, 3, 3, border_mode="same", dim_ordering="tf"))


@recipe
def masked(k):
    L = k.L
    embedding = L.Embedding(7, 3, input_length=5, mask_zero=True, dropout=0.2)
    both_ways = L.Bidirectional(L.GRU(2, return_sequences=True))
    return k.chain(embedding, both_ways, L.TimeDistributed(L.Dense(2))), k.tokens(5)


@recipe
def merges(k):
    a, b = k.input(3), k.input(3)
    outputs = [k.L.merge([a, b], mode=mode) for mode in ("sum", "mul", "ave", "max", "concat", "dot", "cos")]
    return k.model([a, b], outputs), [k.floats(3), k.floats(3)]


@recipe
def merged_sequentials(k):
    k.branches = [k.chain(k.L.Dense(2, input_dim=3)), k.chain(k.L.Dense(2, input_dim=4), k.L.Dense(2))]
    return k.chain(k.L.Merge(k.branches, mode="concat"), k.L.Dense(2)), [k.floats(3), k.floats(4)]


@recipe
def nested(k):
    inner = k.chain(k.L.Dense(3, input_dim=3), k.L.BatchNormalization(), k.L.Dense(3))
    x = k.input(3)
    return k.model(x, k.L.Dense(2)(inner(x))), k.floats(3)


@recipe
def nested_sequentials(k):
    inner = k.chain(k.L.Dense(3, input_dim=3), k.L.Dense(3))
    return k.chain(inner, k.chain(k.L.Dense(3, input_dim=3)), k.L.Dense(2)), k.floats(3)
