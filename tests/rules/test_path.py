import shutil
import subprocess
from pathlib import Path

import pytest
import tensorflow as tf

import tfdebugkit
from tests.support import (
    DATA,
    edit,
    faults,
    flip,
    only_fault,
    repaired,
    same_values,
    save_variables,
    some_weights,
    stock_values,
)

WEIGHTS = some_weights()


@pytest.fixture
def logs(here):
    for step in (100, 200):
        save_variables("logs/model.ckpt", some_weights(step), global_step=step)
    save_variables("logs/model.ckpt", WEIGHTS, global_step=300)
    assert not faults("logs")
    return Path("logs")


def state_text(folder):
    history = "".join(
        f'all_model_checkpoint_paths: "{folder}model.ckpt-{step}"\n' for step in (100, 200, 300)
    )
    return f'model_checkpoint_path: "{folder}model.ckpt-300"\n{history}'


def latest(folder):
    try:
        return tf.train.latest_checkpoint(str(folder))
    except UnicodeDecodeError:
        return None


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ("logs/model.ckpt", "step"),
        ("logs/model.ckpt-300 ", "spaces"),
        ('"logs/model.ckpt-300"', "quotes"),
        ("logs\\model.ckpt-300", "backslashes"),
        ("log/model.ckpt-300", "no folder log"),
        ("logs/modle.ckpt-300", "nearest"),
    ],
)
def test_a_wrong_path_gets_its_cause_and_the_nearest_model(logs, given, cause):
    with pytest.raises(tf.errors.NotFoundError):
        tf.train.load_checkpoint(given)
    finding = only_fault("path-not-found", given)
    assert cause in finding.message
    assert same_values(stock_values(finding.facts["candidates"][0]), WEIGHTS)


@pytest.mark.parametrize(
    "part", ["", "checkpoint", "model.ckpt-300.index", "model.ckpt-300.meta", f"model.ckpt-300{DATA}"]
)
def test_a_folder_or_a_file_is_no_fault_and_gives_the_prefix(logs, part):
    (note,) = tfdebugkit.check(logs / part).findings
    assert (note.rule, note.severity) == ("not-a-prefix", "note")
    assert note.facts["path"] == tfdebugkit.resolve_checkpoint(logs / part) == str(logs / "model.ckpt-300")


def test_brackets(logs):
    logs.rename("run[1]")
    with pytest.raises(tf.errors.NotFoundError, match="Failed to find any matching files"):
        tf.train.load_checkpoint("run[1]/model.ckpt-300")
    only_fault("glob-characters", "run[1]/model.ckpt-300")
    with pytest.raises(tfdebugkit.CheckpointError, match="brackets"):
        tfdebugkit.resolve_checkpoint("run[1]")
    assert same_values(stock_values(repaired("run[1]")), WEIGHTS)


def test_a_doubled_slash_matters_only_before_the_name(logs):
    assert only_fault("doubled-slash", "logs//model.ckpt-300").severity == "warning"
    assert not faults(".//logs/model.ckpt-300")


def test_a_doubled_slash_is_an_error_for_tensorflow_1(logs, tf1_python):
    assert (
        only_fault("doubled-slash", "logs//model.ckpt-300", python=tf1_python, quick=True).severity == "error"
    )


def test_a_doubled_slash_in_the_state_file_is_repaired(logs, tf1_python):
    def restores_on_tensorflow_1(folder):
        code = (
            "import sys, tensorflow as tf; tf.train.load_checkpoint(tf.train.latest_checkpoint(sys.argv[1]))"
        )
        return subprocess.run([tf1_python, "-c", code, folder], capture_output=True).returncode == 0

    Path("logs/checkpoint").write_text(state_text(".//"))
    assert not restores_on_tensorflow_1("logs")
    only_fault("doubled-slash", "logs", python=tf1_python)
    repaired("logs", python=tf1_python)
    assert restores_on_tensorflow_1("fixed")


@pytest.mark.parametrize(
    ("data", "rule", "words"),
    [
        (state_text("/moved/away/").encode(), "stale-state-file", "/moved/away"),
        (state_text("C://lab//logs//").encode(), "stale-state-file", "C://lab"),
        (state_text("D:\\\\lab\\\\").encode(), "stale-state-file", "D:\\lab"),
        (state_text("D:\\train\\new\\").encode(), "unreadable-state-file", "backslashes"),
        (state_text("").encode("utf-8-sig"), "unreadable-state-file", "byte-order mark"),
        (state_text("").encode("utf-16"), "unreadable-state-file", "UTF-16"),
        (state_text("D:/我的模型训练/").encode("gbk"), "unreadable-state-file", "not UTF-8"),
        (state_text("").replace('"', "”").encode(), "unreadable-state-file", "curly quotes"),
    ],
)
def test_a_bad_state_file_is_rewritten_with_its_history(logs, data, rule, words):
    (logs / "checkpoint").write_bytes(data)
    assert latest(logs) is None
    assert words in only_fault(rule, logs).message
    assert only_fault(rule, logs / "model.ckpt-300").severity == "warning"
    assert tfdebugkit.resolve_checkpoint(logs) == str(logs / "model.ckpt-300")
    model = repaired(logs)
    Path("fixed").rename("moved")
    assert same_values(stock_values(latest("moved")), WEIGHTS) and Path(model).name == "model.ckpt-300"
    history = tf.train.get_checkpoint_state("moved").all_model_checkpoint_paths
    assert [
        same_values(stock_values(each), some_weights(step))
        for each, step in zip(history, (100, 200, 0), strict=True)
    ] == [True] * 3


def test_a_misnamed_state_file(logs):
    (logs / "checkpoint").rename(logs / "checkpoint.txt")
    assert latest(logs) is None
    assert "checkpoint.txt" in only_fault("unreadable-state-file", logs).message
    assert repaired(logs) == latest("fixed")


def test_crlf_in_a_state_file_in_a_chinese_folder_is_harmless(logs):
    edit(logs / "checkpoint", lambda data: data.replace(b"\n", b"\r\n"))
    logs.rename("我的 模型")
    assert latest("我的 模型") and not faults("我的 模型")


def test_a_copied_folder_that_restores_the_original(logs):
    (logs / "checkpoint").write_text(state_text(f"{logs.absolute().as_posix()}/"))
    shutil.copytree(logs, "copy")
    assert Path(latest("copy")).parent == logs.absolute() and not faults(logs)
    assert "another folder" in only_fault("stale-state-file", "copy").message
    edit(logs / f"model.ckpt-300{DATA}", flip)
    assert same_values(stock_values(repaired("copy")), WEIGHTS)


def test_choosing_another_checkpoint_than_the_named_one_is_a_guess(logs):
    (logs / "checkpoint").write_text('model_checkpoint_path: "model.ckpt-400"\n')
    assert not only_fault("stale-state-file", logs).fix.safe
    assert tfdebugkit.fix(logs, "out").model is None
    with pytest.raises(tfdebugkit.CheckpointError, match="model.ckpt-400"):
        tfdebugkit.resolve_checkpoint(logs)


@pytest.mark.parametrize("path", ["empty", "absent", "logs/model.ckpt"])
def test_resolving_never_gives_none(logs, path):
    Path("empty").mkdir()
    with pytest.raises(FileNotFoundError, match="path-not-found"):
        tfdebugkit.resolve_checkpoint(path)
