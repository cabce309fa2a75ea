"""What `inspect` takes for predictions, data inputs and switches."""

import shlex

import numpy as np
import pytest

import tfdebugkit
from tests.support import FIXTURES, command
from tests.training.graphs import PREFIX, classify, data, dense, names, normal, regress, save, tf, variable


def found(build):
    save(build)
    return tfdebugkit.inspect(PREFIX)


def test_logits_and_their_heads_are_the_predictions_and_labels_are_no_input(here):
    def build():
        logits = classify(dense(data(None, 4), 3, "last"))
        tf.argmax(tf.nn.softmax(logits, name="scores"), 1, name="best")

    result = found(build)
    assert names(result.predictions) == ["last/BiasAdd:0", "scores:0", "best:0"]
    assert names(result.data_inputs) == ["x:0"] and "labels:0" in names(result.inputs)


LOSSES = {
    "squared": lambda y, t: tf.reduce_mean(tf.squared_difference(y, t)),
    "absolute": lambda y, t: tf.reduce_sum(tf.abs(t - y)),
    "clipped logarithm": lambda y, t: -tf.reduce_sum(t * tf.log(tf.clip_by_value(y, 1e-9, 1.0))),
    "both logarithms": lambda y, t: -tf.reduce_mean(t * tf.log(y + 1e-9) + (1 - t) * tf.log(1 - y + 1e-9)),
    "picked": lambda y, t: -tf.log(tf.gather(tf.reshape(y, [-1]), tf.cast(t, "int32"))),
    "library": lambda y, t: tf.losses.huber_loss(t, y),
    "decayed": lambda y, t: tf.nn.l2_loss(y - t) + tf.add_n(list(map(tf.nn.l2_loss, tf.global_variables()))),
}


@pytest.mark.parametrize("loss", LOSSES)
def test_the_prediction_is_what_enters_the_loss(here, loss):
    def build():
        y = tf.sigmoid(dense(data(None, 4), 3, "last"), "y")
        tf.train.GradientDescentOptimizer(0.1).minimize(LOSSES[loss](y, data(None, 3, name="t")))

    assert names(found(build).predictions) == ["y:0"]


def test_each_kind_of_switch_gets_its_value_at_inference(here):
    def build():
        x = dense(data(None, 4), 4, "first")
        x = tf.nn.dropout(tf.nn.dropout(x, keep_prob=data(name="p")), rate=data(name="q"))
        x = tf.cond(data(name="flag", dtype="bool"), lambda: x, lambda: tf.nn.dropout(x, rate=0.5))
        regress(dense(x, 1, "last"))

    result = found(build)
    assert {row.name: row.value for row in result.switches} == {"p:0": 1.0, "q:0": 0.0, "flag:0": True}
    assert names(result.data_inputs) == ["x:0"]


def test_an_estimator_takes_its_features_from_the_queue():
    result = tfdebugkit.inspect(FIXTURES / "estimator_115")
    assert [row.dtype for row in result.data_inputs] == ["string", "float32"]
    assert all("Dequeue" in name for name in names(result.data_inputs))
    assert names(result.predictions)[0] == "dnn/logits/BiasAdd:0"


def test_data_in_constants_is_the_input(here):
    def build():
        scaled = tf.constant(normal(20, 4), name="rows") * normal(4)
        classify(dense(scaled, 3, "last"), tf.constant(np.zeros(20, "int64"), name="labels"))

    result = found(build)
    assert names(result.data_inputs) == ["rows:0"] and names(result.predictions) == ["last/BiasAdd:0"]


def test_nodes_are_found_by_name_or_by_op():
    assert names(tfdebugkit.inspect(FIXTURES / "slim_115", find="^maxpool$").found) == ["MaxPool2D/MaxPool"]
    assert names(tfdebugkit.inspect(FIXTURES / "slim_115", find="^phase").found) == ["phase"]
    with pytest.raises(tfdebugkit.UsageError, match="not a regular expression"):
        tfdebugkit.inspect(FIXTURES / "slim_115", find="(")


def test_the_rivals_of_a_gan_are_listed_with_commands_that_work(here):
    def build():
        fake = tf.tanh(dense(data(None, 2, name="noise"), 4, "generator"), "fake")
        judge = variable("judge", 4, 1)
        real_score, fake_score = (tf.sigmoid(tf.matmul(each, judge)) for each in (data(None, 4), fake))
        minimize = tf.train.GradientDescentOptimizer(0.1).minimize
        minimize(-tf.reduce_mean(tf.log(real_score) + tf.log(1 - fake_score)), var_list=[judge])
        minimize(-tf.reduce_mean(tf.log(fake_score)), var_list=tf.trainable_variables("generator"))

    save(build)
    with pytest.raises(tfdebugkit.UsageError, match="more than one model") as refusal:
        tfdebugkit.fix(PREFIX, "out", to="saved-model")
    commands = [line for line in refusal.value.args[0].splitlines() if "tfdebugkit fix" in line]
    generator = next(line for line in commands if "fake:0" in line)
    done = command(*shlex.split(generator)[1:], "--quick")
    assert len(commands) > 1 and done.returncode == 0 and "input noise:0" in done.stdout


def test_an_output_that_a_node_does_not_have_is_refused():
    with pytest.raises(tfdebugkit.UsageError, match="no tensor images:1"):
        tfdebugkit.fix(FIXTURES / "slim_115", "out", to="saved-model", inputs={"images:1": None})
