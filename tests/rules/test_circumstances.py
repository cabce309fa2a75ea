"""Files as they are found in the wild: in caches, in use, locked, and in other encodings."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest
import tensorflow as tf
from google.protobuf import text_format
from tensorflow.core.protobuf import saved_model_pb2

import tfdebugkit
from tests.support import (
    FIXTURES,
    command,
    faults,
    first_as_sample,
    freeze,
    only_fault,
    repaired,
    save_variables,
    session,
    some_weights,
    v1,
)
from tfdebugkit.targets.process import SCRIPT

posix = pytest.mark.skipif(os.name == "nt", reason="uses POSIX signals, permissions or links")


@pytest.fixture
def saved(old_model):
    """A healthy SavedModel with variables and a vocabulary."""
    return Path(tfdebugkit.fix(old_model("beam_saved_115") / "saved_model", "saved", quick=True).model)


@pytest.mark.parametrize("encoding", ["cp1252", "gbk"])
def test_a_text_graph_keeps_the_bytes_of_its_strings(here, encoding):
    word = {"cp1252": "größe", "gbk": "模型"}[encoding].encode(encoding)
    with session() as opened:
        tf.constant("WORD", name="y")
        Path("g.pbtxt").write_bytes(str(opened.graph.as_graph_def()).encode().replace(b"WORD", word))
    assert only_fault("wrong-loader", "g.pbtxt").fix.safe
    copy = text_format.Parse(Path(repaired("g.pbtxt")).read_text("ascii"), v1().GraphDef())
    assert copy.node[0].attr["value"].tensor.string_val == [word]


@pytest.mark.parametrize(("names", "encoding"), [(("模型", "测试"), "gbk"), (("größe", "grüße"), "cp1252")])
def test_a_state_file_in_a_legacy_encoding_is_matched_with_the_files(here, names, encoding):
    for name in names:
        save_variables(f"run/{name}-1", some_weights())
    for name in names:
        Path("run/checkpoint").write_bytes(f'model_checkpoint_path: "{name}-1"\r\n'.encode(encoding))
        assert tfdebugkit.resolve_checkpoint("run") == str(Path("run", f"{name}-1"))


@pytest.mark.filterwarnings("ignore:invalid escape")
def test_unknown_escapes_in_a_state_file_are_kept(here):
    save_variables("run/model", some_weights())
    Path("run/checkpoint").write_text(r'model_checkpoint_path: "C:\models\model"')
    assert tf.train.get_checkpoint_state("run").model_checkpoint_path.endswith(r"C:\models\model")
    assert only_fault("stale-state-file", "run").facts["path"] == r"C:\models\model"


def test_a_hub_module_keeps_its_marker(saved):
    (saved / "tfhub_module.pb").write_bytes(b"\x08\x03")
    assert not faults(saved)
    (saved / "saved_model.pb").rename(saved / "saved_model (1).pb")
    assert Path(repaired(saved), "tfhub_module.pb").read_bytes() == b"\x08\x03"


def test_a_text_saved_model_with_expanded_any_messages(saved):
    proto = saved_model_pb2.SavedModel.FromString((saved / "saved_model.pb").read_bytes())
    (saved / "saved_model.pb").unlink()
    (saved / "saved_model.pbtxt").write_text(text := text_format.MessageToString(proto))
    assert "[type.googleapis.com/tensorflow.AssetFileDef]" in text and not faults(saved)


def test_a_vocabulary_that_is_a_web_page(saved):
    next((saved / "assets").iterdir()).write_text("<!DOCTYPE html>\n<html><body>Sign in</body></html>\n")
    only_fault("web-page", saved)


@posix
def test_a_download_cache_of_links_is_copied(old_model):
    folder = old_model("beam_saved_115") / "saved_model"
    Path("blobs").mkdir()
    for number, file in enumerate([path for path in folder.rglob("*") if path.is_file()]):
        file.symlink_to(file.rename(f"blobs/{number}").absolute())
    assert not [path for path in Path(repaired(folder)).rglob("*") if path.is_symlink()]


@posix
@pytest.mark.parametrize("locked", [".", "variables", "assets", "assets/*", "saved_model.pb"])
def test_what_may_not_be_read_is_not_called_missing(saved, locked):
    as_ordinary_user = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] * (os.geteuid() == 0)
    path = saved if locked == "." else next(saved.glob(locked))
    path.chmod(0)
    try:
        words = [*as_ordinary_user, sys.executable, "-m", "tfdebugkit", "check", saved]
        done = subprocess.run(words, capture_output=True, text=True)
    finally:
        path.chmod(0o755)
    assert (
        done.returncode == 1
        and done.stdout.startswith("error[unreadable-file]")
        and "missing" not in done.stdout
    )


def test_a_path_that_is_a_prefix_and_a_saved_model(saved):
    save_variables("./saved", some_weights())
    report = tfdebugkit.check("saved")
    assert report.models[0].kind == "checkpoint" and "is both" in report.findings[0].headline
    assert tfdebugkit.check("saved/").models[0].kind == "SavedModel"


def test_a_folder_that_is_being_trained_into(here, runs_all):
    stop, saves = threading.Event(), []
    Path("run").mkdir()

    def train():
        with session() as opened:
            opened.run(v1().Variable(tf.ones([300, 300])).initializer)
            saver = v1().train.Saver(max_to_keep=2, sharded=True)
            while not stop.wait(0.002):
                saves.append(saver.save(opened, "run/m", len(saves)))

    with ThreadPoolExecutor() as pool:
        training = pool.submit(train)
        try:
            while len(saves) < 3 and not training.done():
                time.sleep(0.01)
            reports = [tfdebugkit.check("run") for _ in range(40 if runs_all else 10)]
        finally:
            stop.set()
        training.result()
    assert len(saves) > 10 and any(report.models for report in reports)
    assert [each for report in reports for each in report.findings if each.severity != "note"] == []


def test_the_checkpoint_to_fall_back_on_follows_the_folder_as_it_changes(here):
    for step in (1, 2, 3):
        save_variables(f"run/m-{step}", some_weights())
    os.truncate("run/m-3.data-00000-of-00001", 4)
    assert "m-2" in tfdebugkit.check("run/m-3").findings[0].help
    for file in Path("run").glob("m-2.*"):
        file.rename(file.with_name(file.name.replace("m-2", "best")))
    advice = tfdebugkit.check("run/m-3").findings[0].help
    assert "m-2" not in advice and ("m-1" in advice or "best" in advice)


def frozen_beside_variables(folder):
    save_variables(f"{folder}/variables/variables", some_weights(), meta=False, write_state=False)
    freeze(f"{folder}/saved_model.pb", lambda tf: tf.square(tf.placeholder(tf.float32, [2], "x"), "y"))


@pytest.mark.parametrize(
    "make", [frozen_beside_variables, lambda folder: shutil.copytree(FIXTURES / "gather_tree_12", folder)]
)
@pytest.mark.parametrize("folder", first_as_sample("my 模型", "./-dash"))
@posix
def test_the_command_in_a_help_line_runs(here, make, folder):
    make(folder)
    lines = [each.help.partition("run: ")[2] for each in faults(folder)]
    assert all(lines) and lines
    for line in lines:
        done = command(*shlex.split(line)[1:], "--quick")
        assert done.returncode == 0 and "Wrote" in done.stdout, done.stderr


def test_a_frozen_graph_beside_variables_gets_its_name(here):
    frozen_beside_variables("model")
    assert repaired("model") == str(Path("fixed", "frozen.pb"))


def test_a_destination_through_the_input_creates_nothing(here):
    save_variables("in/m", some_weights())
    with pytest.raises(tfdebugkit.UsageError, match="does not exist"):
        tfdebugkit.fix("in/m", "in/new/../../out", rename={"^": "x"})
    assert not Path("in/new").exists()


@posix
def test_a_hang_up_leaves_no_staging_folder(here):
    save_variables("run/m", some_weights())
    words = [sys.executable, "-m", "tfdebugkit", "fix", "run", "-o", "out", "--rename", "^=x"]
    process = subprocess.Popen(words, preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL))
    while os.listdir() == ["run"] and process.poll() is None:
        time.sleep(0.01)
    process.send_signal(signal.SIGHUP)
    assert process.wait() == 130 and os.listdir() == ["run"]


@posix
def test_a_worker_that_is_killed_is_not_the_loaders_fault(here, monkeypatch):
    def endless(tf):
        tf.identity(tf.while_loop(lambda x: x > -1, lambda x: x * 1, [tf.placeholder("int32", [])]), "y")

    def kill_the_worker():
        for child in psutil.Process().children():
            if str(SCRIPT) in child.cmdline():
                child.kill()

    def kill_soon(step):
        if step.startswith("Loading"):
            threading.Timer(1, kill_the_worker).start()

    monkeypatch.setenv("TFDEBUGKIT_TIME_LIMIT", "60")
    report = tfdebugkit.fix(freeze("g.pb", endless), "out", on_step=kill_soon)
    assert report.ok and report.verified == "checked" and "memory" in report.findings[0].headline
