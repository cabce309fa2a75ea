import importlib.util
import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

import tfdebugkit
from tests.support import FIXTURES, command, only_fault, v1
from tfdebugkit.formats import listing
from tfdebugkit.targets import cache
from tfdebugkit.targets.interpreter import OWN, Interpreter

HEALTHY = FIXTURES / "lstm_10"
posix = pytest.mark.skipif(os.name == "nt", reason="uses POSIX limits, pipes, links or signals")


def with_little_memory(*arguments):
    import resource

    tfdebugkit.check(HEALTHY)  # TensorFlow itself would not start under the cap.
    return command(*arguments, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (400 << 20,) * 2))


@posix
@pytest.mark.parametrize(
    ("name", "start", "size", "limit"),
    [
        ("g.pb", b"\x0a\x09\x0a\x01a\x12\x04NoOp", 3 << 30, "2,048 MiB for a binary graph"),
        ("g.pbtxt", b'node { name: "a" }', 300 << 20, "256 MiB for a text graph"),
        ("m.ckpt.index", b"\0\0\x06\x08\x01", 2 << 30, "1 GiB for an index"),
        (
            "g.pbtxt",
            b"node { attr { value { func " + b"{ attr { value { func " * 5000,
            0,
            "100 levels of nesting",
        ),
        ("g.pb", b"\x0a\x09\x0a\x01a\x12\x04NoOp", 1 << 30, "more memory"),
    ],
    ids=["binary", "text", "index", "nesting", "memory"],
)
def test_input_past_a_limit_is_refused_by_name(here, name, start, size, limit):
    Path(name).write_bytes(start)
    os.truncate(name, max(size, len(start)))
    done = with_little_memory("check", name)
    assert done.returncode == 2 and limit in done.stderr


@posix
def test_a_damaged_length_allocates_nothing(here):
    Path("g.pb").write_bytes(b"\x0a\x09\x0a\x01a\x12\x04NoOp\x0a\xff\xff\xff\xff\x07")
    assert "cut short" in with_little_memory("check", "g.pb").stdout


def test_the_limits_of_a_walk(here, monkeypatch):
    Path("deep", *"a" * 70).mkdir(parents=True)
    with pytest.raises(tfdebugkit.UsageError, match="64 nested folders"):
        tfdebugkit.check("deep")
    monkeypatch.setattr(listing, "MOST_ENTRIES", 20)
    with pytest.raises(tfdebugkit.UsageError, match="limit of 20 files"):
        tfdebugkit.check(FIXTURES)


def test_functions_that_call_themselves(here):
    graph = v1().GraphDef()
    function = graph.library.function.add(signature={"name": "f"})
    graph.node.add(name="x", op="Placeholder").attr["dtype"].type = 1
    for node in (graph.node.add(input=["^x"]), function.node_def.add()):
        node.name, node.op, node.attr["f"].func.name = "call", "PartitionedCall", "f"
    with pytest.raises(tfdebugkit.UsageError, match="nested function calls"):
        tfdebugkit.check(graph, inputs={"x": (1,)})


def test_a_chain_deeper_than_pythons_stack():
    graph = v1().GraphDef()
    graph.node.add(name="n0", op="Placeholder").attr["dtype"].type = 1
    for number in range(1, 5000):
        graph.node.add(name=f"n{number}", op="Neg", input=[f"n{number - 1}"]).attr["T"].type = 1
    assert tfdebugkit.check(graph, inputs={"n0": (2,)}).skipped == []
    assert [row.name for row in tfdebugkit.inspect(graph).outputs] == ["n4999:0"]


@posix
def test_loops_pipes_and_dead_links_do_not_stop_a_walk(here):
    shutil.copytree(HEALTHY, "tree/good")
    (
        os.symlink("..", "tree/good/loop"),
        os.symlink("self.pb", "tree/self.pb"),
        os.symlink("nowhere", "tree/dead.pb"),
    )
    for name in ("pipe.pb", "checkpoint", "m.ckpt.index"):
        os.mkfifo(f"tree/{name}")
    report = json.loads(command("check", "tree", "--json").stdout)
    assert {row["path"]: row["health"] for row in report["models"]}["tree/good/model.ckpt"] == "ok"
    assert {each["rule"] for each in report["findings"]} >= {
        "unreadable-file",
        "unreadable-state-file",
        "missing-file",
    }
    assert "tree/good/loop" in [each["check"] for each in report["skipped"]]


def test_a_name_too_long_for_the_system():
    assert only_fault("path-not-found", "x" * 5000 + "/" + "y" * 5000)


@pytest.mark.exhaustive
def test_two_cold_runs_share_a_cache_and_a_damaged_one_only_costs_time(here):
    environment = os.environ | {"TFDEBUGKIT_CACHE": str(here / "cache")}
    words = [sys.executable, "-m", "tfdebugkit", "check", HEALTHY]
    runs = [subprocess.Popen(words, env=environment, stdout=subprocess.DEVNULL) for _ in range(2)]
    assert [each.wait() for each in runs] == [0, 0]
    (file,) = Path("cache").iterdir()
    whole = file.stat().st_size
    os.truncate(file, whole // 2)
    assert command("check", HEALTHY, env=environment).returncode == 0 and file.stat().st_size == whole


def test_an_unwritable_cache_is_no_error(here, monkeypatch):
    Path("file").touch()
    monkeypatch.setenv("TFDEBUGKIT_CACHE", "file/cache")
    cache.write("stamp", {"version": b"1"})
    assert cache.read("stamp") is None


def test_replacing_a_file_of_the_build_renews_the_snapshot(here):
    Path("ops.so").write_bytes(b"old")
    tensorflow = Interpreter(op_libraries=(str(here / "ops.so"),))
    before = tensorflow.build_stamp()
    Path("ops.so").write_bytes(b"newer")
    assert tensorflow.build_stamp() != before
    assert str(os.stat(importlib.util.find_spec("tensorflow").origin).st_mtime_ns) in OWN.build_stamp()


def test_a_tensorflow_that_cannot_be_imported_is_reported_with_its_reason(here):
    Path("ops.so").write_text("no library")
    assert "ops.so" in only_fault("tensorflow-unavailable", HEALTHY, op_library="ops.so").message
    Path("shadow").mkdir()
    Path("shadow/numpy.py").write_text("raise ImportError('this NumPy is broken')")
    done = command("check", HEALTHY, env=os.environ | {"PYTHONPATH": "shadow", "TFDEBUGKIT_CACHE": "cache"})
    assert (
        done.returncode == 1
        and "tensorflow-unavailable" in done.stdout
        and "this NumPy is broken" in done.stdout
    )


@pytest.mark.skipif(not Path("/proc/self/task").exists(), reason="finds the worker through /proc")
@pytest.mark.parametrize("number", [2, 9, 15])
def test_no_worker_outlives_an_interrupted_command(here, ctrl_c, number):
    words = [sys.executable, "-m", "tfdebugkit", "fix", FIXTURES / "gather_tree_12", "-o", "out"]
    process = subprocess.Popen(words, stderr=subprocess.PIPE)
    children = Path(f"/proc/{process.pid}/task/{process.pid}/children")
    while not (workers := children.read_text().split()):
        time.sleep(0.05)
    time.sleep(0.3)
    process.send_signal(number)
    assert b"Traceback" not in process.communicate()[1] and not Path("out").exists()

    def is_running():
        try:
            return Path(f"/proc/{workers[0]}/stat").read_text().rpartition(") ")[2][0] != "Z"
        except OSError:
            return False

    for _ in range(300):
        time.sleep(0.1 * is_running())
    assert not is_running() and (number == 9 or not os.listdir())
