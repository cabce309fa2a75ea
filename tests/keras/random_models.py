"""Random models that tf-keras writes. `python -m tests.keras.random_models N [FIRST]` tries N seeds."""

import random
import sys
import tempfile
import traceback
from pathlib import Path

import numpy as np
import tf_keras
from tf_keras import layers

import tfdebugkit
from tests.keras.stock import assert_same, load, outputs_of

ACTIVATIONS = [None, "relu", "tanh", "hard_sigmoid", "swish", "softplus", "elu", "gelu"]


class Builder:
    def __init__(self, seed):
        self.chance = random.Random(seed)
        self.numbers = np.random.default_rng(seed)

    def pick(self, *options):
        return self.chance.choice(options)

    def flag(self):
        return self.pick(True, False)

    def kernel(self):
        return {"activation": self.pick(*ACTIVATIONS), "use_bias": self.flag(), "trainable": self.flag()}

    def any_rank(self, x):
        pick = self.pick
        return pick(
            lambda: layers.Dense(pick(2, 3, 4), **self.kernel()),
            lambda: layers.BatchNormalization(center=self.flag(), scale=self.flag(), trainable=self.flag()),
            lambda: layers.LayerNormalization(epsilon=0.1, center=self.flag()),
            lambda: layers.Activation(pick(*ACTIVATIONS)),
            lambda: layers.LeakyReLU(pick(0.1, 0.4)),
            lambda: layers.PReLU(),
            lambda: layers.Dropout(0.3),
            lambda: layers.GaussianNoise(0.3),
        )()

    def recurrent(self, sequences):
        options = {"return_sequences": sequences, "use_bias": self.flag()}
        gates = {"recurrent_activation": self.pick("sigmoid", "hard_sigmoid")}
        layer = self.pick(
            lambda: layers.SimpleRNN(2, **options),
            lambda: layers.LSTM(3, **gates, **options),
            lambda: layers.GRU(2, reset_after=self.flag(), **gates, **options),
        )()
        return layers.Bidirectional(layer, self.pick("concat", "sum", "mul")) if self.flag() else layer

    def sequence(self, x):
        pick = self.pick
        return pick(
            lambda: self.recurrent(True),
            lambda: self.recurrent(True),
            lambda: layers.TimeDistributed(layers.Dense(3, **self.kernel())),
            lambda: layers.Conv1D(3, pick(1, 2, 3), padding=pick("same", "causal"), **self.kernel()),
            lambda: layers.SpatialDropout1D(0.2),
        )()

    def image(self, x):
        pick = self.pick
        window = {
            "kernel_size": pick(1, 2, (3, 2)),
            "strides": pick(1, 2),
            "padding": "same",
            **self.kernel(),
        }
        return pick(
            lambda: layers.Conv2D(3, **window),
            lambda: layers.Conv2DTranspose(2, **window),
            lambda: layers.DepthwiseConv2D(depth_multiplier=pick(1, 2), **window),
            lambda: layers.SeparableConv2D(3, **window),
            lambda: pick(layers.MaxPooling2D, layers.AveragePooling2D)(pick(2, 3), padding="same"),
            lambda: layers.UpSampling2D(pick(1, 2), interpolation=pick("nearest", "bilinear")),
            lambda: layers.ZeroPadding2D(((0, 1), (2, 0))),
        )()

    def layer(self, x):
        own = {3: self.sequence, 4: self.image}.get(x.shape.rank, self.any_rank)
        return self.pick(own, own, self.any_rank)(x)

    def step(self, x, depth):
        ways = [self.plain] * 4 + [self.merged, self.shared, self.arithmetic] + [self.nested] * (depth < 2)
        ways += [self.attended] * (x.shape.rank == 3)
        return self.pick(*ways)(x, depth)

    def plain(self, x, depth):
        return self.layer(x)(x)

    def merged(self, x, depth):
        merge = self.pick(layers.Add, layers.Multiply, layers.Average, layers.Maximum, layers.Concatenate)
        return merge()([x, layers.Dense(x.shape[-1], **self.kernel())(x)])

    def shared(self, x, depth):
        layer = layers.Dense(x.shape[-1], **self.kernel())
        return layer(layer(x))

    def arithmetic(self, x, depth):
        return self.pick(
            lambda: x * 0.5 + 1, lambda: x[..., ::-1], lambda: layers.Lambda(lambda v: v / 2 - 1)(x)
        )()

    def attended(self, x, depth):
        return layers.Add()([x, layers.MultiHeadAttention(2, 2, dropout=self.pick(0.0, 0.1))(x, x)])

    def nested(self, x, depth):
        inner = tf_keras.Input(x.shape[1:])
        if self.flag():
            first = self.layer(inner)
            model = tf_keras.Sequential([layers.InputLayer(x.shape[1:]), first, self.layer(first(inner))])
        else:
            model = tf_keras.Model(inner, self.step(self.step(inner, depth + 1), depth + 1))
        if not self.pick(0, 1, 2):
            model.trainable = False
        return model(x)

    def model(self):
        shape = self.pick((4,), (5, 3), (5, 6, 2), "tokens", "tokens")
        if shape == "tokens":
            source, data = tf_keras.Input((5,), dtype="int32"), self.numbers.integers(0, 4, (4, 5), "int32")
            data[:, 1] = 1
            x = layers.Embedding(4, 3, mask_zero=self.pick(True, True, False))(source)
        else:
            x = source = tf_keras.Input(shape)
            data = self.numbers.normal(size=(4, *shape)).astype("float32")
        for _ in range(self.pick(2, 3, 4, 5)):
            x = self.step(x, 0)
        if x.shape.rank == 3:
            x = self.pick(layers.Flatten, layers.GlobalAveragePooling1D, lambda: self.recurrent(False))()(x)
        model = tf_keras.Model(source, x)
        for weight in model.weights:
            weight.assign(self.numbers.uniform(0.3 if "variance" in weight.name else -1, 1, weight.shape))
        return model, data


def save(model, form, folder):
    path = folder / f"model{form}"
    if form == ".json":
        path.write_text(model.to_json())
        model.save_weights(folder / "model.h5")
    else:
        model.save(str(path), **{} if form else {"save_traces": False})
    return path


def try_seed(seed, folder):
    tf_keras.backend.clear_session()
    builder = Builder(seed)
    original, data = builder.model()
    path = save(original, builder.pick(".h5", ".h5", ".h5", ".keras", ".keras", ".json", ""), folder)
    report = tfdebugkit.fix(path, folder / "fixed", to="keras", quick=True)
    assert report.model, report
    copy = load(report.model)
    assert_same(outputs_of(copy, [data]), outputs_of(original, [data]))
    sizes = [sorted(np.prod(weight.shape) for weight in each.trainable_weights) for each in (copy, original)]
    assert sizes[0] == sizes[1], "other weights are trainable"


def main(count, first=0):
    failures = 0
    for seed in range(first, first + count):
        with tempfile.TemporaryDirectory() as folder:
            try:
                try_seed(seed, Path(folder))
            except Exception as error:
                failures += 1
                print(
                    f"seed {seed}:", " ".join("".join(traceback.format_exception_only(error)).split())[:400]
                )
    print(f"{count:,} models, {failures} failures")
    return failures > 0


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
