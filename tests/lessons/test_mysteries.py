"""Every mystery is really broken, its solution really repairs it, and a tempting wrong answer is refused."""

from pathlib import Path

import h5py
import keras
import numpy as np
import pytest
import tensorflow as tf

import tfdebugkit
from tfdebugkit.lessons.samples import dates, inherited, stripes, tank
from tfdebugkit.lessons.samples.mysteries import (
    buried_model,
    damaged_checkpoint,
    drifted_graph,
    missing_kernel,
    silent_keras,
    tangled_beams,
)

# What a lesson has imported by the time of its challenge.
NAMES = {
    "tf": tf,
    "v1": tf.compat.v1,
    "tfdebugkit": tfdebugkit,
    "dates": dates,
    "stripes": stripes,
    "Path": Path,
    "keras": keras,
    "h5py": h5py,
    "old_hard_sigmoid": lambda x: tf.clip_by_value(0.2 * x + 0.5, 0, 1),
}


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def repair_in(code):
    names = dict(NAMES)
    exec(code, names)
    return names["repair"]


def refusal(mystery, repair):
    verdict = mystery.attempt(repair)
    assert verdict.title == "Not yet", verdict
    return repr(verdict)


def assert_solvable(mystery):
    assert mystery.attempt(lambda _: None).title == "Not answered yet"
    verdict = mystery.attempt(repair_in(mystery.solution().code))
    assert verdict.title == "Solved", verdict


def cases(module, *expectations):
    assert len(expectations) == len(module.CASES)
    return pytest.mark.parametrize(("seed", "expected"), list(enumerate(expectations)))


@cases(
    damaged_checkpoint,
    {"converted-line-ends"},
    {"truncated-file"},
    {"renamed-file"},
    {"lfs-pointer", "corrupt-file"},
)
def test_damaged_checkpoint(seed, expected):
    mystery = damaged_checkpoint.build(seed)
    saves = tf.train.get_checkpoint_state("mystery").all_model_checkpoint_paths
    assert "TensorFlow raised" in refusal(mystery, lambda _: saves[-1])
    if damaged_checkpoint.CASES[seed].lost < 2:
        assert "not the newest" in refusal(mystery, lambda _: saves[0])
    assert expected <= {finding.rule for finding in tfdebugkit.check("mystery").findings}
    assert_solvable(mystery)


@cases(drifted_graph, "not the pretrained ones", "shape (64, 4)", "lacks head/W, head/b", "have not moved")
def test_drifted_graph(seed, expected):
    mystery = drifted_graph.build(seed)
    assert expected in refusal(mystery, repair_in(mystery.code))
    assert_solvable(mystery)


@cases(
    missing_kernel, "MatMul[T=DT_UINT8", "RealDiv[T=DT_INT32", "Cholesky[T=DT_HALF", "Reciprocal[T=DT_INT64"
)
def test_missing_kernel(seed, expected):
    mystery = missing_kernel.build(seed)
    with tf.device("CPU"):
        assert expected in refusal(mystery, repair_in(mystery.code))
    if "HALF" not in expected:
        right = repair_in(mystery.answer)
        assert "it gives" in refusal(mystery, lambda x: tf.cast(right(x), x.dtype))
    assert_solvable(mystery)


@cases(tangled_beams, "dates differ", "Addons>GatherTree", "Op type not registered")
def test_tangled_beams(seed, expected):
    mystery = tangled_beams.build(seed)
    assert expected in refusal(mystery, lambda path: path)
    assert_solvable(mystery)


def conv_in_code(path):
    model = keras.Sequential([keras.Input((None, 1)), keras.layers.Conv1D(1, 12)])
    with h5py.File(path) as file:
        model.set_weights(
            [file[f"model_weights/conv1d_1/conv1d_1/{name}"][()] for name in ("kernel", "bias")]
        )
    return model


@cases(
    silent_keras,
    repair_in(silent_keras.GRU.format(", reset_after=False")),
    repair_in(f"def repair(path):\n{silent_keras.FIX_AND_LOAD}"),
    conv_in_code,
)
def test_silent_keras(seed, expected):
    mystery = silent_keras.build(seed)
    assert "It loads, and is off by" in refusal(mystery, expected)
    assert_solvable(mystery)


@cases(buried_model, "shape (8, 4), not (8, 16)", "the numbers are not", "the numbers are not")
def test_buried_model(seed, expected):
    mystery = buried_model.build(seed)
    [graph] = Path("mystery").glob("*.meta")
    obvious = tfdebugkit.fix(graph, "obvious", to=buried_model.FORM, quick=True)
    assert expected in refusal(mystery, lambda _: obvious.model)
    assert_solvable(mystery)


def test_the_recordings_of_lessons_6_and_7_belong_to_the_shipped_models():
    assert np.abs(tank.RECORDED - tank.FLOWS.cumsum(1) / 10).max() < 0.05
    lifted = keras.models.load_model(inherited.recorded_lift("lifted").model)
    assert np.allclose(lifted(inherited.IMAGES), inherited.LOGITS, atol=1e-4)


def test_an_attempt_leaves_the_mystery_as_it_was():
    mystery = damaged_checkpoint.build(0)
    before = {file: file.read_bytes() for file in Path("mystery").iterdir()}
    assert "gave a list" in refusal(
        mystery, lambda folder: [file.unlink() for file in Path(folder).iterdir()]
    )
    assert {file: file.read_bytes() for file in Path("mystery").iterdir()} == before
    assert_solvable(mystery)
    assert_solvable(mystery)


def test_a_repair_made_in_an_earlier_cell_counts_and_is_not_in_the_way():
    mystery = damaged_checkpoint.build(0)
    prefix = tfdebugkit.fix("mystery", "repaired", quick=True).model
    assert mystery.attempt(lambda _: prefix).title == "Solved"
    again = mystery.attempt(lambda folder: tfdebugkit.fix(folder, "repaired", quick=True).model)
    assert again.title == "Solved"


def forgets_to_return(folder):
    tfdebugkit.check(folder)


@pytest.mark.parametrize(
    ("module", "repair", "words"),
    [
        (damaged_checkpoint, forgets_to_return, "Does it end with `return`?"),
        (damaged_checkpoint, lambda folder: folder, 'there is no file "mystery.index"'),
        (damaged_checkpoint, lambda folder: tfdebugkit.fix(folder, "new", quick=True), "its .model"),
        (damaged_checkpoint, lambda folder: folder.nothing, "repair() raised AttributeError"),
        (damaged_checkpoint, "mystery/model.ckpt-30", "the function itself"),
        (drifted_graph, lambda session: ("name", tf.no_op()), "gave str, Operation. It should give"),
        (tangled_beams, dates.read, "gave a GraphDef, and should give the path"),
        (tangled_beams, lambda path: "mystery", "is not a file"),
        (missing_kernel, lambda x: np.int32(x) @ np.int32(x).T, "do it in TensorFlow"),
        (missing_kernel, lambda x: tf.constant(np.int32(x) @ np.int32(x).T), "come from NumPy"),
        (
            missing_kernel,
            lambda x: tf.numpy_function(lambda a: np.int32(a) @ a.T, [x], tf.int32),
            "from NumPy",
        ),
    ],
)
def test_a_near_miss_is_told_what_is_missing(module, repair, words):
    assert words in refusal(module.build(0), repair)


def test_each_hint_holds_the_next_and_nothing_is_given_away():
    mystery = missing_kernel.build(0)
    for _ in range(2):
        assert (mystery.hint().text, mystery.hint().inner.text) == tuple(mystery.hints)
    for folded in mystery.hint(), mystery.solution():
        assert repr(folded) == folded.title
        assert "<details>" in folded._repr_html_()


@pytest.mark.parametrize("seed", [-1, "3", 1.5])
def test_a_bad_seed_is_refused(seed):
    with pytest.raises(tfdebugkit.UsageError, match="seed must be a whole number"):
        missing_kernel.build(seed)
