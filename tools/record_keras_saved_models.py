"""Record SavedModels of tf.keras, with their outputs, for tests/keras_code.

PYTHON tools/record_keras_saved_models.py    with TensorFlow 2.0, 2.2, 2.3 or 2.15
"""

import os
import shutil
import tempfile
from pathlib import Path

import numpy as np
import tensorflow as tf

FOLDER = Path(__file__).resolve().parent.parent / "tests/keras_code/recordings"
RANDOM = np.random.RandomState(0)
keras, layers = tf.keras, tf.keras.layers


def nested():
    inner = keras.Sequential([layers.Dense(3), layers.BatchNormalization()], name="inner")
    x = keras.Input((4, 2))
    y = layers.Bidirectional(layers.SimpleRNN(2, return_sequences=True))(x)
    y = layers.TimeDistributed(layers.Dense(3))(y)
    y = layers.RNN([layers.GRUCell(2), layers.SimpleRNNCell(3)])(y)
    model = keras.Model(x, tf.abs(inner(inner(y))) * 2)
    inner.trainable = False
    model.compile("adam", "mse")
    return model, RANDOM.normal(size=(3, 4, 2)).astype("float32")


def untraced():
    """Saved without traces, and given no input shape before its first call."""
    stack = [layers.Normalization(), layers.LSTM(2), layers.BatchNormalization(), layers.Dense(2)]
    x = RANDOM.normal(size=(3, 4, 2)).astype("float32")
    stack[0].adapt(x)
    return keras.Sequential(stack), x


def vocabularies():
    Path("colours.txt").write_text("red\ngreen\nblue\n")
    words, lengths = layers.TextVectorization(output_sequence_length=3), layers.IntegerLookup()
    weighted = layers.TextVectorization(output_mode="tf_idf")
    for layer in (words, weighted):
        layer.adapt(["the cat sat", "the café", "the cat"])
    lengths.adapt([7, 7, 7, 3, 3, 9])
    x = keras.Input((1,), dtype="string")
    numbers = layers.Hashing(10)(x)
    outputs = [words(x), weighted(x), lengths(numbers), layers.StringLookup(vocabulary="colours.txt")(x)]
    return keras.Model(x, outputs), np.array([["the café sat"], ["blue"], ["cat dog"]])


def plain():
    """The first releases store less of the config."""
    stack = [
        layers.Conv1D(2, 2, input_shape=(4, 3)),
        layers.BatchNormalization(),
        layers.Flatten(),
        layers.Dense(2),
    ]
    return keras.Sequential(stack), RANDOM.normal(size=(2, 4, 3)).astype("float32")


def words():
    """Up to TensorFlow 2.6, the table is in the checkpoint."""
    layer = layers.experimental.preprocessing.TextVectorization(output_sequence_length=3)
    layer.adapt(np.array(["the cat sat", "the dog", "the cat"]))
    x = keras.Input((1,), dtype="string")
    return keras.Model(x, layer(x)), np.array([["the dog sat"], ["blue"], ["cat dog"]])


def subclassed():
    class Scorer(keras.Model):
        def call(self, x):
            return x * 2

    return Scorer(), np.ones((1, 2), "float32")


def record(build):
    model, x = build()
    model.predict(x)
    for weight in model.weights if build in (plain, nested, untraced) else []:
        if weight.name not in ("mean:0", "variance:0", "count:0"):
            weight.assign(RANDOM.uniform(0.1 if "variance" in weight.name else -1, 1, weight.shape))
    name = "saved-{}-{}".format(".".join(tf.__version__.split(".")[:2]), build.__name__)
    model.save(name, **({"save_traces": False} if build is untraced else {}))
    np.savez(name + "/outputs.npz", *tf.nest.flatten(model.predict(x)), x=x)
    shutil.make_archive(str(FOLDER / name), "xztar", name)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        builds = {"2.0": [plain], "2.2": [plain], "2.3": [nested, words]}
        for build in builds.get(
            tf.__version__.rpartition(".")[0], [nested, untraced, vocabularies, subclassed]
        ):
            record(build)
