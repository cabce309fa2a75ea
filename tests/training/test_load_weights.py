"""`load_weights`: the filled model must compute what the stored one did."""

import keras
import numpy as np
import pytest
import tensorflow
from keras import layers

import tfdebugkit
from tests.support import FIXTURES, only_fault, save_variables
from tests.training.graphs import (
    PREFIX,
    close,
    data,
    dense,
    needs_keras_3,
    normal,
    regress,
    save,
    tf,
    variable,
)

X = normal(3, 4)


def chain(*sizes, names=None):
    names = names or [None] * len(sizes)
    stack = [layers.Dense(size, "tanh", name=name) for size, name in zip(sizes, names, strict=True)]
    model = keras.Sequential([keras.Input((4,)), *stack])
    model.set_weights([np.random.default_rng().normal(size=each.shape) for each in model.get_weights()])
    return model


def save_chain(*names):
    def build():
        x = data(None, 4)
        for name in names:
            x = tf.tanh(dense(x, 4, name))
        return regress(x)

    return save(build, {"x:0": X})


def test_names_pair_first_and_optimizer_slots_are_passed_over(here):
    want, model = save_chain("z", "a"), chain(4, 4, names=["z", "a"])
    result = tfdebugkit.load_weights(model, "run")
    assert close(model(X), want) and {pair.by for pair in result.pairs} == {"name"}
    assert not result.unfilled and not result.unused and "z/kernel/Adam" in result.passed_over


def test_the_order_is_the_graph_s_and_not_the_alphabet_s(here):
    want, model = save_chain("z", "m", "a"), chain(4, 4, 4)
    assert {pair.by for pair in tfdebugkit.load_weights(model, PREFIX).pairs} == {"order"}
    assert close(model(X), want)


def test_variables_with_no_names_pair_by_shape_and_use(here):
    def build():
        second, first = variable("Variable", 4, 4), variable("Variable_1", 4, 4)
        hidden = tf.tanh(data(None, 4) @ first + variable("Variable_2", 4))
        return regress(tf.tanh(hidden @ second + variable("Variable_3", 4)))

    want, model = save(build, {"x:0": X}), chain(4, 4)
    tfdebugkit.load_weights(model, PREFIX)
    assert close(model(X), want)


def test_an_ambiguous_pairing_changes_nothing_until_pairs_are_given(here):
    want = save_chain("left", "right")
    prefix = save_variables("bare/m", dict(tfdebugkit.weights("run")), meta=False)
    model = chain(4, 4, names=["one", "two"])
    before = model(X)
    with pytest.raises(tfdebugkit.UsageError, match="one.*two could take left.*right"):
        tfdebugkit.load_weights(model, prefix)
    assert close(model(X), before)
    tfdebugkit.load_weights(model, prefix, pairs={"one": "left"})
    assert close(model(X), want)


def test_parallel_layers_are_not_paired_by_order(here):
    save_chain("first", "second")
    x = keras.Input((4,))
    with pytest.raises(tfdebugkit.UsageError, match="ambiguous"):
        tfdebugkit.load_weights(keras.Model(x, [layers.Dense(4)(x), layers.Dense(4)(x)]), PREFIX)


def test_a_new_head_is_left_over_on_both_sides(here):
    save_chain("body", "old")
    result = tfdebugkit.load_weights(chain(4, 7, names=["body", "new"]), PREFIX)
    assert result.unfilled == ["new/kernel", "new/bias"] and set(result.unused) == {"old/kernel", "old/bias"}
    assert "filled 2 of 4" in repr(result) and "not used: old/kernel" in repr(result)


@pytest.mark.parametrize(
    ("pairs", "says"),
    [
        ({"nobody": "a"}, "must name one layer"),
        ({"one": "nothing"}, "no layer 'nothing'"),
        ({"one/bias": "a/kernel"}, "has the shape"),
        (["one"], "pairs maps"),
    ],
)
def test_wrong_pairs_are_refused(here, pairs, says):
    save_chain("a")
    with pytest.raises(tfdebugkit.UsageError, match=says):
        tfdebugkit.load_weights(chain(4, names=["one"]), PREFIX, pairs=pairs)


def cells(**gru):
    recurrent = [layers.LSTM, lambda *a, **k: layers.GRU(*a, **k, **gru), layers.SimpleRNN]
    stack = [kind(size, return_sequences=True) for size, kind in enumerate(recurrent, 4)]
    return keras.Sequential([keras.Input((5, 3)), *stack, layers.Dense(2)])


def test_the_cells_of_tensorflow_1_are_converted():
    arrays, model = np.load(FIXTURES / "cells_115" / "reference.npz"), cells(reset_after=False)
    result = tfdebugkit.load_weights(model, FIXTURES / "cells_115")
    assert close(model(arrays["x:0"]), arrays["head/BiasAdd:0"]) and not result.unused
    assert "forget_bias of 0.5" in repr(result)


def test_a_gru_that_cannot_compute_the_old_cell_is_refused():
    with pytest.raises(tfdebugkit.UsageError, match="reset_after=False"):
        tfdebugkit.load_weights(cells(), FIXTURES / "cells_115")


def test_a_slim_model_fills_its_rewrite_in_keras():
    images = keras.Input((8, 8, 3))
    x = layers.ReLU()(
        layers.BatchNormalization()(layers.Conv2D(4, 3, padding="same", use_bias=False)(images))
    )
    x = layers.MaxPooling2D()(x + layers.SeparableConv2D(4, 3, padding="same", activation="relu")(x))
    model = keras.Model(images, layers.Dense(3)(layers.Flatten()(x)))
    tfdebugkit.load_weights(model, FIXTURES / "slim_115")
    arrays = np.load(FIXTURES / "slim_115" / "reference.npz")
    assert close(model(arrays["images:0"]), arrays["logits/BiasAdd:0"])


@pytest.mark.parametrize("name", ["m.keras", "m.h5", "m.weights.h5", "checkpoint"])
def test_every_keras_file_and_checkpoints_by_object_fill_a_twin(here, name):
    stored, model = chain(*[4] * 11), chain(*[4] * 11)
    if name == "checkpoint":
        name = tensorflow.train.Checkpoint(model=stored).save("run/ckpt")
    else:
        (stored.save_weights if "weights" in name else stored.save)(name)
    assert not tfdebugkit.load_weights(model, name).unfilled and close(model(X), stored(X))


@needs_keras_3
def test_a_checkpoint_of_keras_2_fills_keras_3(here):
    old = pytest.importorskip("tf_keras")

    def build(library):
        parts = library.layers
        both = parts.Bidirectional(parts.LSTM(3, return_sequences=True))
        stack = [both, parts.BatchNormalization(), parts.GRU(4), parts.Dense(4), parts.Dense(4)]
        return library.Sequential([library.Input((5, 3)), *stack])

    stored, model = build(old), build(keras)
    stored.compile("adam", "mse", run_eagerly=True)
    stored.train_on_batch(normal(2, 5, 3), normal(2, 4))
    stored.save_weights("run/ckpt")
    result = tfdebugkit.load_weights(model, "run")
    assert close(model(normal(2, 5, 3)), stored(normal(2, 5, 3))) and not result.unused


def test_default_names_that_are_shifted_do_not_pair(here):
    stored = chain(4, 4, 4, names=["dense", "dense_1", "dense_2"])
    model = chain(4, 4, 4, names=["dense_1", "dense_2", "dense_3"])
    stored.save("m.h5")
    tfdebugkit.load_weights(model, "m.h5")
    assert close(model(X), stored(X))


def test_what_is_no_built_model_or_fits_nothing_is_refused():
    for model, says in (
        (None, "not NoneType"),
        (layers.Dense(2), "no weights yet"),
        (chain(9), "nothing in"),
    ):
        with pytest.raises(tfdebugkit.UsageError, match=says):
            tfdebugkit.load_weights(model, FIXTURES / "slim_115")


def test_the_advice_of_check_restores_the_weights(here):
    want, model = save_chain("z", "a"), chain(4, 4)
    finding = only_fault("variable-mismatch", model, checkpoint=PREFIX)
    exec(finding.help.splitlines()[1], {"tfdebugkit": tfdebugkit, "model": model})
    assert close(model(X), want)


def test_a_net_that_takes_examples_as_columns_is_transposed(here):
    def build():
        x = data(4, None)
        for number in "12":
            x = tf.tanh(variable(f"W{number}", 4, 4) @ x + variable(f"b{number}", 4, 1))
        return regress(x)

    want, model = save(build, {"x:0": X.T}), chain(4, 4)
    assert "transposed" in repr(tfdebugkit.load_weights(model, PREFIX)) and close(model(X), want.T)


def test_unnamed_biases_that_are_rows_and_the_slopes_of_prelu_are_told_apart(here):
    def build():
        x = data(None, 4) @ variable("Variable", 4, 5) + variable("Variable_1", 1, 5)
        return regress(tf.nn.relu(x) + variable("Variable_2", 5) * tf.minimum(x, 0))

    want = save(build, {"x:0": X})
    model = keras.Sequential([keras.Input((4,)), layers.Dense(5), layers.PReLU()])
    assert not tfdebugkit.load_weights(model, PREFIX).unfilled and close(model(X), want)


@pytest.mark.parametrize("extra", ["w_f_diag", "projection/kernel"])
def test_a_cell_with_peepholes_or_a_projection_fills_no_lstm(here, extra):
    arrays = {"kernel": normal(7, 16), "bias": normal(16), extra: normal(4)}
    prefix = save_variables("run/m", {f"rnn/lstm_cell/{name}": each for name, each in arrays.items()})
    with pytest.raises(tfdebugkit.UsageError, match="nothing in"):
        tfdebugkit.load_weights(keras.Sequential([keras.Input((5, 3)), layers.LSTM(4)]), prefix)
