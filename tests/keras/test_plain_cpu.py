"""Layers that need oneDNN. Its default depends on the CPU, so each run here switches it on or off."""

import os
import platform
import subprocess
import sys
from pathlib import Path

import keras
import numpy as np
import pytest

import tfdebugkit
from tests.keras.stock import assert_same, load
from tests.support import faults, only_fault

pytestmark = [
    pytest.mark.newest,
    pytest.mark.skipif(platform.machine().lower() not in ("x86_64", "amd64"), reason="needs oneDNN for x86"),
]

FIRST = {"data_format": "channels_first"}
PREDICT_AND_TRAIN = """
import sys
import numpy as np
import tensorflow as tf
import tf_keras
for path in sys.argv[1:]:
    model = (tf_keras if path.endswith(".h5") else tf.keras).models.load_model(path)
    x = np.load("x.npy")
    try:
        outputs = tf.nest.flatten(model(x))
    except tf.errors.OpError:
        continue
    np.savez(path + ".npz", *outputs)
    model.compile("sgd", ["mse"] * len(outputs))
    model.train_on_batch(x, [each + 1 for each in outputs])
"""


def predictions(*paths, onednn):
    """For each model its outputs, or None if a kernel refused it."""
    results = [Path(f"{path}.npz") for path in paths]
    for result in results:
        result.unlink(missing_ok=True)
    environment = os.environ | {"TF_ENABLE_ONEDNN_OPTS": str(int(onednn))}
    subprocess.run([sys.executable, "-c", PREDICT_AND_TRAIN, *paths], env=environment, check=True)
    return [list(np.load(result).values()) if result.exists() else None for result in results]


def saved(name, *branches, library=keras):
    """Each branch is a layer and the shape of its input."""
    x, random = library.Input((240,)), np.random.default_rng(0)
    model = library.Model(x, [layer(library.layers.Reshape(shape)(x)) for layer, shape in branches])
    model.set_weights([random.normal(size=each.shape) / 2 for each in model.get_weights()])
    model.save(name)
    np.save("x.npy", random.normal(size=(2, 240)).astype("float32"))
    return name


def test_transposed_convolutions_predict_and_train_without_onednn(here):
    layers = keras.layers
    shared = layers.Conv2DTranspose(2, (2, 3), dilation_rate=(3, 2), padding="same", trainable=False)
    first = saved(
        "first.keras",
        (layers.Conv1DTranspose(2, 3, 2, **FIRST), (3, 80)),
        (layers.Conv2DTranspose(2, (2, 3), 2, "same", activation="softmax", **FIRST), (3, 8, 10)),
        (layers.Conv2DTranspose(2, 2, activation=layers.LeakyReLU(0.1), **FIRST), (3, 8, 10)),
        (layers.Conv3DTranspose(2, (2, 3, 1), activation="relu", name="last", **FIRST), (3, 4, 4, 5)),
        (layers.TimeDistributed(layers.Conv2DTranspose(2, 2, **FIRST)), (2, 3, 8, 5)),
    )
    dilated = saved(
        "dilated.keras",
        (layers.Conv1DTranspose(2, 2, dilation_rate=3, padding="same"), (80, 3)),
        (layers.Conv2DTranspose(2, (2, 3), dilation_rate=2, use_bias=False, activation="tanh"), (8, 10, 3)),
        (shared, (8, 10, 3)),
        (shared, (10, 8, 3)),
        (layers.Conv3DTranspose(2, (2, 3, 2), dilation_rate=(1, 2, 3), padding="same"), (4, 4, 5, 3)),
    )
    both = saved("both.keras", (layers.Conv2DTranspose(2, (3, 2), dilation_rate=2, **FIRST), (3, 8, 10)))
    assert "last" in only_fault("channels-first", first).facts["layers"]
    assert only_fault("convolution-form", dilated).severity == "warning"
    originals = [first, dilated, both]
    copies = [tfdebugkit.fix(path, Path(path).stem).model for path in originals]
    for_keras_2 = tfdebugkit.fix(dilated, "old", target="2.15", quick=True).model
    without = predictions(*originals, *copies, for_keras_2, onednn=False)
    assert without[:3] == [None] * 3
    for outputs, expected in zip(without[3:], predictions(*originals, dilated, onednn=True), strict=True):
        assert_same(outputs, expected)
    for original, copy in zip(originals, copies, strict=True):
        assert not faults(copy)
        before, after = load(original), load(copy)
        assert after.output_names == before.output_names and after.count_params() == before.count_params()
        assert len(after.trainable_weights) == len(before.trainable_weights)


def test_check_warns_of_plain_convolutions_only_where_they_fail(here):
    path = saved("model.keras", (keras.layers.Conv2D(2, 3, **FIRST), (3, 8, 10)))
    copy = tfdebugkit.fix(path, "fixed").model
    outputs, of_copy = predictions(path, copy, onednn=False)
    assert [each.rule for each in faults(path)] == ["channels-first"] * (outputs is None)
    assert_same(of_copy, predictions(path, onednn=True)[0])


def test_keras_2_gets_channels_last(here):
    import tf_keras

    layers = tf_keras.layers
    path = saved(
        "model.h5",
        (layers.Conv2D(2, 3, activation="softmax", **FIRST), (3, 8, 10)),
        (layers.MaxPooling2D(2, **FIRST), (3, 8, 10)),
        (layers.Conv2DTranspose(2, 2, dilation_rate=3, padding="same"), (8, 10, 3)),
        library=tf_keras,
    )
    (warning,) = (each for each in faults(path, target="2.15") if each.rule == "channels-first")
    assert len(warning.facts["layers"]) == 2
    copies = [
        tfdebugkit.fix(path, "old", target="2.15", quick=True).model,
        tfdebugkit.fix(path, "new", quick=True).model,
    ]
    original, *of_copies = predictions(path, *copies, onednn=False)
    (expected,) = predictions(path, onednn=True)
    assert original is None
    for outputs in of_copies:
        assert_same(outputs, expected)


@pytest.mark.exhaustive
def test_keras_2_gets_no_warning_of_the_layers_that_it_transposes_itself(here):
    import tf_keras

    layers = tf_keras.layers
    path = saved(
        "model.h5",
        (layers.DepthwiseConv2D(2, **FIRST), (3, 8, 10)),
        (layers.MaxPooling1D(2, **FIRST), (3, 80)),
        (layers.AveragePooling1D(2, **FIRST), (3, 80)),
        (layers.MaxPooling3D(2, **FIRST), (3, 4, 4, 5)),
        (layers.AveragePooling3D(2, **FIRST), (3, 4, 4, 5)),
        library=tf_keras,
    )
    copy = tfdebugkit.fix(path, "old", target="2.15", quick=True).model
    outputs, of_copy = predictions(path, copy, onednn=False)
    assert outputs is not None
    assert "channels-first" not in [each.rule for each in faults(path, target="2.15")]
    assert_same(of_copy, outputs)
