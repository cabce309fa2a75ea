"""`--to saved-model` on training graphs, judged by stock TensorFlow."""

from pathlib import Path

import keras
import numpy as np
import pytest
import tensorflow

import tfdebugkit
from tests.support import FIXTURES, stock_run
from tests.training.graphs import (
    call,
    classify,
    close,
    data,
    dense,
    export,
    needs_keras_3,
    normal,
    regress,
    save,
    tf,
    variable,
)


def reference(name):
    return np.load(FIXTURES / name / "reference.npz")


@pytest.fixture(scope="module")
def slim(tmp_path_factory):
    return export(FIXTURES / "slim_115", out=tmp_path_factory.mktemp("slim") / "out")


def test_the_switch_is_fixed_and_the_batch_is_freed(slim):
    images, logits = (reference("slim_115")[name] for name in ("images:0", "logits/BiasAdd:0"))
    assert close(call(slim.model, images=images[:3])["logits_BiasAdd"], logits[:3])
    assert "phase:0 is fixed at False" in str(slim) and "which was 4, is now free" in str(slim)


def test_the_v1_loader_and_the_old_names_still_work(slim):
    arrays = reference("slim_115")
    feeds = {name: arrays[name] for name in ("images:0", "phase:0")}
    assert close(stock_run(slim.model, feeds, ["logits/BiasAdd:0"])[0], arrays["logits/BiasAdd:0"])


def test_variables_take_gradients_and_survive_a_second_save(slim, here):
    loaded, images = tensorflow.saved_model.load(slim.model), tf.constant(normal(2, 8, 8, 3))
    serve = loaded.signatures["serving_default"]
    assert (len(loaded.variables), len(serve.trainable_variables)) == (9, 7)
    before = serve(images=images)["logits_BiasAdd"]
    with tensorflow.GradientTape() as tape:
        loss = tf.reduce_sum(serve(images=images)["logits_BiasAdd"] ** 2)
    for each, step in zip(
        serve.trainable_variables, tape.gradient(loss, serve.trainable_variables), strict=True
    ):
        each.assign_sub(0.01 * step)
    after = serve(images=images)["logits_BiasAdd"]
    tensorflow.saved_model.save(loaded, "again", signatures=serve)
    assert not close(after, before) and close(call("again", images=images)["logits_BiasAdd"], after)


@needs_keras_3
def test_keras_sees_the_variables(slim):
    assert len(keras.layers.TFSMLayer(slim.model, call_endpoint="serving_default").trainable_weights) == 7


def test_an_estimator_is_fed_by_feature_and_predicts_without_dropout(here):
    arrays = reference("estimator_115")
    results = call(export(FIXTURES / "estimator_115").model, size=arrays["size"], colour=arrays["colour"])
    assert close(results["dnn_logits_BiasAdd"], arrays["logits"])


def from_queue():
    queue = tf.FIFOQueue(8, ["int64", "float32"], [[], [4]])
    return queue.dequeue_many(6, name="batch")


def from_iterator():
    rows = tf.data.Dataset.from_tensor_slices((np.zeros(6, "int64"), normal(6, 4))).batch(6)
    return tf.data.make_one_shot_iterator(rows).get_next("batch")


@pytest.mark.parametrize("inputs", [None, {"batch:1": None}])
@pytest.mark.parametrize("pipeline", [from_queue, from_iterator])
def test_the_right_output_of_a_pipeline_becomes_the_input(here, pipeline, inputs):
    def build():
        labels, rows = pipeline()
        return classify(dense(rows, 3, "last"), labels)

    want = save(build, {"batch:1": normal(6, 4)})
    assert close(call(export(inputs=inputs).model, batch_1=normal(6, 4)[:2])["last_BiasAdd"], want[:2])


def test_data_in_constants_is_replaced_by_an_input(here):
    want = save(lambda: regress(dense(tf.constant(normal(9, 4), name="rows"), 1, "last"), normal(9, 1)), {})
    assert close(call(export().model, rows=normal(9, 4)[:2])["last_BiasAdd"], want[:2])


def test_the_step_counter_of_an_early_estimator_is_left_behind(here):
    def build():
        step = tf.Variable(0, name="global_step", trainable=False, use_resource=False)
        with tf.control_dependencies([step.initialized_value() + 0]):
            x = tf.identity(data(None, 4))
        regress(dense(x, 1, "last"))

    save(build)
    assert set(tfdebugkit.weights(export().model)) == {"last/kernel", "last/bias"}


def test_the_image_size_of_a_convolutional_net_can_be_freed(here):
    def build(side):
        return regress(tf.nn.conv2d(data(2, side, side, 1), variable("w", 3, 3, 1, 1), 1, "SAME", name="y"))

    want = save(lambda: build(11), {"x:0": normal(2, 11, 11, 1)})
    save(lambda: build(6))
    report = export(inputs={"x": (None, None, None, 1)})
    assert close(call(report.model, x=normal(2, 11, 11, 1))["y"], want)


def test_the_size_that_a_dense_layer_needs_is_not_freed(here):
    with pytest.raises(tfdebugkit.UsageError, match="another size|cannot take"):
        tfdebugkit.fix(
            FIXTURES / "slim_115", "out", to="saved-model", inputs={"images": (None, None, None, 3)}
        )


def test_a_batch_whose_rows_depend_on_each_other_stays_fixed(here):
    def build():
        x = data(4, 3)
        regress(dense(x - tf.reduce_mean(x, 0), 1, "last"))

    save(build)
    assert "the first axis stays 4" in str(export())


def test_a_recurrent_model_goes_on_from_the_state_that_it_gave(here):
    x, want = (reference("cells_115")[name] for name in ("x:0", "head/BiasAdd:0"))
    model = export(FIXTURES / "cells_115", inputs={"x": (None, None, 3)}).model
    specs = tensorflow.saved_model.load(model).signatures["with_state"].structured_input_signature[1]
    states = {key: np.zeros((2, spec.shape[1]), "float32") for key, spec in specs.items() if key != "x"}
    first = call(model, "with_state", x=x[:, :2], **states)
    second = call(model, "with_state", x=x[:, 2:], **{key: first[key] for key in states})
    assert len(states) == 4 and close(second["head_BiasAdd"], want[:, 2:])


def test_vocabularies_of_one_name_stay_apart(here):
    for folder, words in (("src", "cat\ndog\n"), ("tgt", "Katze\nHund\n")):
        Path("run", folder).mkdir(parents=True)
        Path("run", folder, "vocab.txt").write_text(words)

    def build():
        ids = tf.lookup.TextFileInitializer("run/src/vocab.txt", tf.string, -2, tf.int64, -1)
        words = tf.lookup.TextFileInitializer("run/tgt/vocab.txt", tf.int64, -1, tf.string, -2)
        found = tf.lookup.StaticHashTable(ids, -1).lookup(data(None, dtype="string"))
        tf.identity(tf.lookup.StaticHashTable(words, "?").lookup(found), "y")
        variable("unused", 1)

    save(build)
    assert call(export(outputs="y").model, x=["dog", "cat"])["y"].tolist() == [b"Hund", b"Katze"]


def test_tables_from_tensors_and_local_variables_are_initialised(here):
    def build():
        table = tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(["a", "b"], [1, 2]), 0)
        scale = variable("scale", 2, collections=[tf.GraphKeys.LOCAL_VARIABLES], trainable=False)
        rows = tf.gather(variable("table", 3, 2), table.lookup(data(None, dtype="string")))
        return regress(tf.multiply(dense(rows, 2, "last"), scale, "y"))

    want = save(build, {"x:0": ["b", "a", "z"]})
    assert close(call(tfdebugkit.fix("run", "out", to="saved-model").model, x=["b", "a", "z"])["y"], want)


def test_a_v1_checkpoint_loses_its_old_saver(here):
    report = export(FIXTURES / "v1_sharded")
    assert "RestoreSlice" not in tfdebugkit.inspect(report.model).ops
    assert close(
        call(report.model, ids=reference("v1_sharded")["ids:0"])["y"], reference("v1_sharded")["y:0"]
    )


def test_the_export_matches_the_version_that_wrote_it(here, tf1_python):
    assert export(FIXTURES / "slim_115", reference_python=tf1_python).verified == "matches"


def test_an_export_that_differs_from_the_reference_is_not_kept(here):
    arrays = dict(reference("slim_115"))
    np.savez("wrong.npz", **arrays | {"logits/BiasAdd:0": arrays["logits/BiasAdd:0"] + 1})
    report = tfdebugkit.fix(FIXTURES / "slim_115", "out", to="saved-model", reference="wrong.npz")
    assert not report.ok and not Path("out").exists()


def test_the_batch_size_is_kept_if_it_is_asked_for(here):
    report = export(FIXTURES / "slim_115", inputs={"images": (4, 8, 8, 3)})
    assert tfdebugkit.inspect(report.model).signatures[0].inputs["images"].shape == (4, 8, 8, 3)
