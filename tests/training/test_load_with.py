"""The lines that `fix` prints must run as they are, up to a prediction."""

import keras
import numpy as np
import pytest
import tensorflow

import tfdebugkit
from tests.support import FIXTURES, freeze
from tests.training.graphs import data, dense, needs_keras_3, normal, regress, save, tf


def outputs_of(path, **options):
    report, scope = tfdebugkit.fix(path, "out", **options), {}
    assert report.ok and "outputs = " in report.load_with, report
    exec(report.load_with, scope)
    found = scope["outputs"]
    values = found.values() if isinstance(found, dict) else found if isinstance(found, list) else [found]
    return [np.shape(each) for each in values]


@pytest.mark.parametrize(
    ("name", "to", "shape"),
    [
        ("slim_115", None, (4, 3)),
        ("slim_115", "saved-model", (1, 3)),
        pytest.param("slim_115", "keras", (1, 3), marks=needs_keras_3),
        ("estimator_115", None, (1, 3)),
        ("estimator_115", "saved-model", (1, 3)),
        ("v1_sharded", None, (1, 3)),
        ("cells_115", None, (1, 5, 2)),
    ],
)
def test_checkpoints_in_each_form(here, name, to, shape):
    assert shape in outputs_of(FIXTURES / name, to=to)


def test_a_frozen_graph_that_leaves_its_shape_open(here):
    freeze("g.pb", lambda tf: tf.placeholder("float32", None, "x") @ normal(7, 2))
    assert outputs_of("g.pb") == [(1, 2)]


@pytest.mark.parametrize("to", [None, "saved-model"])
def test_a_batch_size_that_is_fed(here, to):
    def build():
        x = tf.reshape(data(None, 2, 2), [data(name="batch_size", dtype="int32"), 4])
        regress(dense(x, 3, "last"))

    save(build)
    assert outputs_of("run", to=to) == [(1, 3)]


def test_a_keras_model_with_named_inputs(here):
    inputs = {"a": keras.Input((3,), name="a"), "b": keras.Input((None,), name="b", dtype="int32")}
    words = keras.layers.GlobalAveragePooling1D()(keras.layers.Embedding(5, 2)(inputs["b"]))
    keras.Model(inputs, keras.layers.Concatenate()([inputs["a"], words])).save("m.keras")
    assert outputs_of("m.keras") == [(1, 5)]


def test_a_keras_model_that_takes_text(here):
    text = keras.Input((1,), dtype="string")
    words = keras.layers.TextVectorization(vocabulary=["a", "b"], output_mode="count")(text)
    keras.Model(text, keras.layers.Dense(2)(words)).save("m.keras")
    assert outputs_of("m.keras") == [(1, 2)]


def test_a_saved_model_of_tensorflow_2(here):
    module = tensorflow.Module()
    module.kernel = tensorflow.Variable(normal(4, 2))
    module.serve = tensorflow.function(lambda x: x @ module.kernel)
    signature = module.serve.get_concrete_function(tensorflow.TensorSpec([None, 4]))
    tensorflow.saved_model.save(module, "saved", signature)
    assert outputs_of("saved") == [(1, 2)]


@pytest.mark.parametrize("to", [None, "saved-model"])
@pytest.mark.parametrize("extension", ["jpg", "wav"])
def test_a_graph_that_decodes_a_file_is_run_on_one_and_asks_for_one(here, extension, to):
    def build(tf):
        content = data(dtype="string")
        decoded = tf.io.decode_jpeg(content, 3) if extension == "jpg" else tf.audio.decode_wav(content)[0]
        tf.reduce_mean(tf.cast(decoded, "float32"), 0)

    report = tfdebugkit.fix(freeze("g.pb", build), "out", to=to)
    assert report.verified == "runs" and f'open("your_file.{extension}", "rb").read()' in report.load_with


def test_dropout_that_cannot_be_turned_off_is_pointed_out(here):
    assert "as in training" in tfdebugkit.fix(FIXTURES / "estimator_115", "out").load_with
    assert "as in training" not in tfdebugkit.fix(FIXTURES / "slim_115", "out").load_with
