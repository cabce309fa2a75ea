"""`weights` and `--to npz`."""

import subprocess
import sys

import keras
import numpy as np
import pytest

import tfdebugkit
from tests.support import (
    DATA,
    FIXTURES,
    edit,
    flip,
    freeze,
    same_values,
    save_variables,
    some_weights,
    stock_run,
)
from tests.training.graphs import data, export, normal, save, tf


def test_weights_and_the_npz_hold_what_was_saved(here):
    prefix = save_variables("run/m", some_weights())
    assert same_values(dict(tfdebugkit.weights(prefix)), some_weights())
    report = export(prefix, "npz")
    assert same_values(dict(np.load(report.model)), some_weights())
    assert same_values(dict(tfdebugkit.weights(report.model)), some_weights())


def test_slices_are_joined(here):
    def build():
        parts = tf.fixed_size_partitioner(3)
        return tf.convert_to_tensor(tf.get_variable("table", [10, 4], partitioner=parts))

    whole = save(build, {})
    assert np.array_equal(tfdebugkit.weights("run")["table"], whole)


def test_slices_of_a_v1_checkpoint_are_joined():
    weights, arrays = (
        tfdebugkit.weights(FIXTURES / "v1_sharded"),
        np.load(FIXTURES / "v1_sharded/reference.npz"),
    )
    assert np.allclose(weights["embedding"][arrays["ids:0"]] @ weights["weights"], arrays["y:0"], atol=1e-5)


def test_a_frozen_graph_gives_its_constants(here):
    freeze("g.pb", lambda tf: tf.reshape(data(None, 4) @ tf.constant(normal(4, 2), name="w"), [-1]))
    assert same_values(dict(tfdebugkit.weights("g.pb")), {"w": stock_run("g.pb", fetches=["w:0"])[0]})


@pytest.mark.parametrize("name", ["m.keras", "m.h5", "m.weights.h5"])
def test_keras_files_give_their_weights(here, name):
    model = keras.Sequential([keras.Input((3,)), keras.layers.Dense(2)])
    (model.save_weights if "weights" in name else model.save)(name)
    found = sorted(tfdebugkit.weights(name).values(), key=np.ndim, reverse=True)
    assert same_values(dict(enumerate(found)), dict(enumerate(model.get_weights())))


def test_damage_is_reported_for_the_array_that_it_hit(here):
    prefix = save_variables("run/m", some_weights())
    edit(prefix + DATA, flip)
    weights = tfdebugkit.weights(prefix)
    assert np.array_equal(weights["a/kernel"], some_weights()["a/kernel"])
    with pytest.raises(tfdebugkit.UsageError, match="b/kernel fails its checksum"):
        weights["b/kernel"]


def test_tensorflow_is_not_imported():
    code = "import sys, tfdebugkit as t; dict(t.weights(sys.argv[1])); assert 'tensorflow' not in sys.modules"
    subprocess.run([sys.executable, "-c", code, FIXTURES / "slim_115"], check=True, timeout=120)
