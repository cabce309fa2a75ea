"""`--saved-model` on frozen graphs, and on the checkpoints of old versions."""

from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf

import tfdebugkit
from tests.support import FIXTURES, about, freeze, matches_reference, only_fault


@pytest.mark.parametrize(
    "name", ["gather_tree_12", "lstm_10", "v1_single", "tensor_array_012", "removed_ops_012", "hashtable_18"]
)
def test_old_models_become_saved_models_that_tensorflow_2_calls(here, name):
    facts, arrays = about(FIXTURES / name), np.load(FIXTURES / name / "reference.npz")
    report = tfdebugkit.fix(
        FIXTURES / name / facts["model"], "out", saved_model=True, outputs=facts["fetches"]
    )
    assert report.ok, report
    loaded = tf.saved_model.load(report.model)
    results = loaded.signatures["serving_default"](
        **{feed[:-2]: tf.constant(arrays[feed]) for feed in facts["feeds"]}
    )
    for fetch in facts["fetches"]:
        assert np.allclose(results[fetch[:-2]], arrays[fetch], rtol=1e-4, atol=1e-5)


def test_a_vocabulary_becomes_an_asset(here):
    def build(tf):
        words = tf.lookup.TextFileInitializer("/old/words.txt", tf.string, -2, tf.int64, -1)
        tf.identity(tf.lookup.StaticHashTable(words, -1).lookup(tf.placeholder(tf.string, [1], "x")), "y")

    assert only_fault("missing-vocabulary", freeze("g.pb", build)).facts["path"] == "/old/words.txt"
    with pytest.raises(tfdebugkit.UsageError, match="words.txt"):
        tfdebugkit.fix("g.pb", "out", saved_model=True)
    Path("words.txt").write_text("a\nb\n")
    assert tfdebugkit.fix("g.pb", "out", saved_model=True).verified == "runs"
    Path("words.txt").unlink()
    assert not tfdebugkit.check("out").findings
    loaded = tf.saved_model.load("out")
    assert loaded.signatures["serving_default"](x=tf.constant(["b"]))["y"] == [1]


def test_an_op_that_only_training_needs_does_not_stop_the_export(here):
    report = tfdebugkit.fix(FIXTURES / "training_only_115", "out", to="saved-model")
    assert report.ok and matches_reference(report.model, FIXTURES / "training_only_115"), report
