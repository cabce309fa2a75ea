"""Errors that name files which are here. The recordings all speak of run/model.ckpt-10."""

import shutil
from pathlib import Path

import pytest

from tfdebugkit.engine.explain.causes import explain

DATA = Path("run/model.ckpt-10.data-00000-of-00001")


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    import tensorflow as tf

    folder = tmp_path_factory.mktemp("saved")
    tf.train.Checkpoint(kernel=tf.Variable(tf.ones([300, 10]))).write(str(folder / "model.ckpt-10"))
    return folder


@pytest.fixture(autouse=True)
def run_folder(saved, empty_folder):
    shutil.copytree(saved, "run")


def test_a_missing_step_is_confirmed_with_the_real_prefix(recorded):
    (finding,) = explain(recorded("step_left_out")).findings
    assert finding.rule == "path-not-found"
    assert finding.facts["path"] == "run/model.ckpt"
    assert "confirmed by checking run/model.ckpt" in finding.evidence
    assert "model.ckpt-10" in finding.message
    assert "possible causes" not in finding.message


def test_the_files_decide_between_causes_that_share_their_words(recorded):
    text = recorded("index_flipped")
    assert explain(text).findings[0].rule == "corrupt-file"
    Path("run/model.ckpt-10.index").write_text("<!DOCTYPE html><html><body>Sign in</body></html>")
    assert explain(text).findings[0].rule == "web-page"


def test_an_error_that_names_no_file_takes_it_from_the_log(recorded):
    DATA.write_bytes(DATA.read_bytes()[:6000])
    log = "INFO:tensorflow:Restoring parameters from run/model.ckpt-10\n" + recorded("data_cut")
    (finding,) = explain(log).findings
    assert finding.rule == "truncated-file"
    assert "6,000 bytes" in finding.message


def test_files_that_look_sound_leave_the_reading_as_it_was(recorded):
    (finding,) = explain(recorded("data_missing")).findings
    assert finding.rule == "missing-file"
    assert finding.evidence[-2].endswith("found no damage")
    DATA.unlink()
    assert (
        f"confirmed by checking {DATA.as_posix()}" in explain(recorded("data_missing")).findings[0].evidence
    )


@pytest.mark.parametrize(
    "path", ["gs://bucket/model.ckpt", r"\\server\share\model.ckpt", "//server/a/model.ckpt"]
)
def test_a_path_that_is_not_local_is_left_alone(path, recorded):
    explanation = explain(recorded("step_left_out").replace("run/model.ckpt", path))
    assert explanation.findings[0].facts["path"] == path
    assert [skip.why for skip in explanation.skipped] == [f"{path} is not a local path"]
