"""Every mystery is really broken, its solution really mends it, and a tempting wrong answer is refused."""

from pathlib import Path

import pytest
import tensorflow as tf

import tfdebugkit
from tfdebugkit.lessons.samples import dates, stripes
from tfdebugkit.lessons.samples.mysteries import (
    damaged_checkpoint,
    drifted_graph,
    missing_kernel,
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
    assert "raised" in refusal(mystery, lambda _: saves[-1])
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


def test_an_attempt_leaves_the_mystery_as_it_was():
    mystery = damaged_checkpoint.build(0)
    before = {file: file.read_bytes() for file in Path("mystery").iterdir()}
    assert "raised" in refusal(mystery, lambda folder: [file.unlink() for file in Path(folder).iterdir()])
    assert {file: file.read_bytes() for file in Path("mystery").iterdir()} == before
    assert_solvable(mystery)
    assert_solvable(mystery)


def test_hints_come_one_at_a_time_and_nothing_is_given_away():
    mystery = missing_kernel.build(0)
    assert [mystery.hint().text for _ in mystery.hints] == list(mystery.hints)
    for folded in mystery.hint(), mystery.solution():
        assert repr(folded) == folded.title
        assert "<details>" in folded._repr_html_()


@pytest.mark.parametrize("seed", [-1, "3", 1.5])
def test_a_bad_seed_is_refused(seed):
    with pytest.raises(tfdebugkit.UsageError, match="seed must be a whole number"):
        missing_kernel.build(seed)
