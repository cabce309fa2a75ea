import shutil
from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf

import tfdebugkit
from tests.support import (
    DATA,
    FIXTURES,
    faults,
    matches_reference,
    only_fault,
    repaired,
    same_values,
    save_variables,
    session,
    stock_run,
    stock_values,
    v1,
)


def filled(**shapes):
    random = np.random.default_rng(len(shapes))
    return {name.replace("__", "/"): random.normal(size=shape).astype("f") for name, shape in shapes.items()}


def mismatch(wanted, stored):
    """A .meta that asks for one set of variables, beside the weights of another."""
    save_variables("graph/m", wanted)
    save_variables("run/m", stored)
    assert not faults("run")
    shutil.copy("graph/m.meta", "run/m.meta")
    with pytest.raises(tf.errors.OpError):
        stock_run("run/m")
    return only_fault("variable-mismatch", "run")


def test_tensorflows_own_rnn_renames_are_safe(here):
    graph, weights = FIXTURES / "lstm_115" / "model.ckpt.meta", FIXTURES / "lstm_10"
    finding = only_fault("variable-mismatch", graph, checkpoint=weights)
    assert "kernel and bias" in finding.message and finding.fix.safe
    model = repaired(graph, checkpoint=weights)
    assert matches_reference(model, weights)
    assert Path(model + DATA).read_bytes() == (weights / f"model.ckpt{DATA}").read_bytes()


@pytest.mark.parametrize(
    ("wanted", "stored", "reason"),
    [
        (["tower/a/w", "tower/b/w"], ["a/w", "b/w"], "scope was added"),
        (["a/w", "b/w"], ["model/a/w", "model/b/w"], "scope was dropped"),
        (["new/a/w", "new/b/w"], ["old/a/w", "old/b/w"], "scope was renamed"),
        (["dense_2/w", "dense_3/w"], ["dense/w", "dense_1/w"], "built twice"),
        (["dense/w", "dense_1/w"], ["dense_1/w", "dense_2/w"], "built twice"),
        (["dense_1/w", "dense_2/w"], ["dense/w", "dense_1/w"], "built twice"),
        (["fc/kernel", "fc/bias"], ["fc/weights", "fc/biases"], "another library"),
    ],
)
def test_an_inferred_mapping_needs_unsafe(here, wanted, stored, reason):
    values = [np.full(3, number, "f") for number in range(2)]
    finding = mismatch(dict(zip(wanted, values, strict=True)), dict(zip(stored, values, strict=True)))
    assert reason in finding.message and sorted(finding.facts["variables"]) == sorted(wanted)
    assert tfdebugkit.fix("run", "out").model is None
    assert same_values(stock_values(repaired("run", unsafe=True)), dict(zip(wanted, values, strict=True)))


@pytest.mark.parametrize(
    ("wanted", "stored", "reason"),
    [
        (filled(w=(4, 5), b=(5,)), filled(w=(4, 3), b=(3,)), "number of classes"),
        (filled(w=(4, 3)), filled(w=(3, 4)), "transposed"),
        ({"w": np.ones(2, "float64")}, filled(w=(2,)), "type changed"),
        (filled(w=(2,), w__Adam=(2,), beta1_power=()), filled(w=(2,)), "optimizer"),
        (filled(w=(2,), w_1=(2,)), filled(w=(2,)), "built twice"),
        (filled(conv1__w=(2,), conv2__w=(2,)), filled(conv2__w=(2,), conv3__w=(2,)), "1 missing, 1 unused"),
        (filled(d_2__w=(2,), d_3__w=(2,)), filled(d__w=(2,), d_1__w=(2,), d_2__w=(2,)), "1 missing"),
        (filled(left__w=(2,), right__w=(2,)), filled(w=(2,)), "2 missing"),
        (filled(w=(2,)), filled(left__w=(2,), right__w=(2,)), "1 missing, 2 unused"),
    ],
)
def test_what_cannot_be_renamed_is_explained_and_refused(here, wanted, stored, reason):
    finding = mismatch(wanted, stored)
    assert reason in finding.message and finding.fix is None
    assert tfdebugkit.fix("run", "out", unsafe=True).model is None


def test_the_lines_for_a_changed_head_restore_the_rest(here):
    stored = filled(body=(4, 4), head=(4, 3))
    advice = mismatch(filled(body=(4, 4), head=(4, 5)), stored).help
    with session() as opened:
        body, _ = tf.Variable(tf.zeros((4, 4)), name="body"), tf.Variable(tf.zeros((4, 5)), name="head")
        exec(advice.partition("\n")[2], {"tf": tf, "session": opened})
        assert np.array_equal(opened.run(body), stored["body"])


def test_a_graph_by_name_against_a_checkpoint_by_object(here):
    tf.train.Checkpoint(layer=tf.Variable([1.0, 2.0], name="dense/kernel")).write("objects/ckpt")
    save_variables("graph/m", filled(dense__kernel=(2,)))
    finding = only_fault("variable-mismatch", "graph/m.meta", checkpoint="objects")
    assert "by object" in finding.message and finding.severity == "warning"
    assert stock_values(repaired("graph/m.meta", checkpoint="objects"))["dense/kernel"].tolist() == [1, 2]


def test_a_bare_graph_against_a_checkpoint(here):
    save_variables("run/m", filled(w=(2,)), meta=False)
    with session() as opened:
        tf.identity(tf.Variable([0.0, 0.0], name="scope/w"), "y")
        v1().train.Saver()
        Path("graph.pb").write_bytes(opened.graph.as_graph_def().SerializeToString())
    report = tfdebugkit.fix("graph.pb", "out", checkpoint="run", unsafe=True)
    scope = {}
    exec(report.load_with, scope)
    assert np.array_equal(scope["session"].run("y:0"), filled(w=(2,))["w"])


class Net(tf.Module):
    def __init__(self, classes):
        self.body, self.heads = tf.Variable(tf.ones((2, 2))), [tf.Variable(tf.ones((2, classes)))]


def test_live_objects(here):
    prefix = tf.train.Checkpoint(model=Net(3)).save("ckpt")
    assert not faults(tf.train.Checkpoint(model=Net(3)), checkpoint=prefix)
    changed = only_fault("variable-mismatch", tf.train.Checkpoint(model=Net(5)), checkpoint=prefix)
    assert changed.facts["variables"] == ["model/heads/0/.ATTRIBUTES/VARIABLE_VALUE"]
    with pytest.raises(AssertionError):
        tf.train.Checkpoint(Net(3)).restore(prefix).expect_partial().assert_existing_objects_matched()
    assert 'the checkpoint has "model"' in only_fault("variable-mismatch", Net(3), checkpoint=prefix).message


def test_a_live_keras_model(here):
    def model(classes):
        return tf.keras.Sequential(
            [tf.keras.Input((2,)), tf.keras.layers.Dense(4), tf.keras.layers.Dense(classes)]
        )

    prefix = tf.train.Checkpoint(model(3)).save("ckpt")
    assert not faults(model(3), checkpoint=prefix)
    assert "number of classes" in only_fault("variable-mismatch", model(5), checkpoint=prefix).message


def test_renames_and_drops_by_pattern_show_their_plan_first(here):
    stored = filled(old__w=(2,), old__w__Adam=(2,))
    save_variables("run/m", stored)
    options = {"rename": {"^old/": "new/"}, "drop": "/Adam$"}
    plan = tfdebugkit.fix("run", "out", dry_run=True, **options)
    assert plan.applied[0].details == ["old/w -> new/w", "drop old/w/Adam"] and not Path("out").exists()
    report = tfdebugkit.fix("run", "out", **options)
    assert same_values(stock_values(report.model), {"new/w": stored["old/w"]})
    assert not Path("out/m.meta").exists() and "m.meta" in report.applied[-1].title


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"rename": {"[ab]": "c"}}, "shared"),
        ({"drop": "z"}, "matches no"),
        ({"drop": "."}, "no variable"),
        ({"drop": "("}, "regular"),
    ],
)
def test_patterns_that_cannot_be_meant(here, options, complaint):
    save_variables("run/m", filled(a=(2,), b=(2,)))
    with pytest.raises(tfdebugkit.UsageError, match=complaint):
        tfdebugkit.fix("run", "out", **options)
    assert sorted(path.name for path in here.iterdir()) == ["run"]


def test_a_dry_run_judges_the_names_that_the_renames_would_give(here):
    mismatch(filled(encoder__w=(2,)), filled(enc__w=(2,)))
    assert tfdebugkit.fix("run", "out", rename={"enc/": "encoder/"}, dry_run=True).ok
    assert not tfdebugkit.fix("run", "out", rename={"enc/": "decoder/"}, dry_run=True).ok
    assert tfdebugkit.fix("run", "out", rename={"enc/": "encoder/"}).ok and Path("out/m.meta").exists()
