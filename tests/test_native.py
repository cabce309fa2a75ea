"""The C++ loader fails as reported, and each of three repairs makes it decode what TensorFlow 1.15 did."""

import json
import os
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import tfdebugkit
from tfdebugkit.lessons import native
from tfdebugkit.report import UsageError
from tools.fixtures.kernels import storage

DATES = native.SOURCES.parent / "data" / "dates"
GRAPH = DATES / "frozen.pb"
RECORDING = json.loads((DATES / "recording.json").read_text(encoding="utf-8"))
# The last example's best beam comes from behind, so it is right only if GatherTree is.
EXAMPLE = RECORDING["examples"][-1]

# An op cannot be unregistered, and other tests need GatherTree to be missing: so a child loads the kernel.
CALL_THE_KERNEL = """
import pickle, sys, tensorflow as tf
gather_tree = tf.load_op_library(sys.argv[1]).gather_tree
def call(inputs):
    try:
        return gather_tree(*inputs).numpy()
    except tf.errors.InvalidArgumentError as error:
        return error.message
pickle.dump([call(inputs) for inputs in pickle.load(sys.stdin.buffer)], sys.stdout.buffer)
"""


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    if sys.platform != "linux" or not shutil.which("g++"):
        pytest.skip("needs g++ on Linux")
    return native.build(tmp_path_factory.mktemp("native") / "my 模型")


def decode(loader, graph=GRAPH, fetch="predicted_ids:0", **options):
    ids = [RECORDING["input_alphabet"].index(letter) for letter in EXAMPLE["text"]]
    return native.run(loader, graph, "input_ids:0", fetch, ids, **options)


def beams_of(outcome):
    assert outcome.errors == []
    letters = RECORDING["output_alphabet"]
    return ["".join(letters[i] for i in beam).partition("$")[0] for beam in outcome.output[:, 0].T]


def call_kernel(built, calls):
    command = [sys.executable, "-c", CALL_THE_KERNEL, built.op_library]
    return pickle.loads(subprocess.check_output(command, input=pickle.dumps(calls)))


def test_the_loader_gives_both_reported_messages(built):
    outcome = decode(built.loader)
    first, second = outcome.errors
    assert first.startswith("Session::Create: Op type not registered 'GatherTree' in binary running on")
    assert second == "Session::Run: Session was not created with a graph before Run()!"
    assert outcome.output is None


def test_loading_the_kernel_mends_it(built):
    assert beams_of(decode(built.loader, op_library=built.op_library)) == EXAMPLE["beams"]


def test_linking_the_kernel_in_mends_it(built):
    assert beams_of(decode(built.linked_loader)) == EXAMPLE["beams"]


def test_the_repaired_graph_needs_no_kernel(built, tmp_path):
    repaired = tfdebugkit.fix(GRAPH, tmp_path / "repaired").model
    assert beams_of(decode(built.loader, repaired)) == EXAMPLE["beams"]


def test_an_op_library_counts_as_present(built, tmp_path):
    assert not tfdebugkit.check(GRAPH).ok and tfdebugkit.check(GRAPH, op_library=built.op_library).ok
    report = tfdebugkit.fix(GRAPH, tmp_path / "out", op_library=built.op_library)
    assert (report.applied, report.verified) == ([], "runs")


def test_without_gather_tree_the_best_beam_is_wrong(built):
    assert beams_of(decode(built.linked_loader, fetch="step_ids:0"))[0] != EXAMPLE["beams"][0]


def test_the_kernel_matches_the_original(built):
    recording = storage.load(Path(__file__).parent / "fixtures" / "kernels" / "1.15.5.json.gz")
    runs = [run for case in recording["cases"] if case["op"] == "GatherTree" for run in case["runs"]]
    assert len(runs) > 10
    for run, result in zip(runs, call_kernel(built, [run["inputs"] for run in runs]), strict=True):
        if run["outputs"] is None:
            assert isinstance(result, str), "the original refused this input"
        else:
            np.testing.assert_array_equal(result, run["outputs"][0], strict=True)


def test_the_kernel_refuses_a_parent_outside_the_beam(built):
    """The original accepts a parent equal to the width, and reads the next batch entry."""
    ids, width = np.ones((3, 2, 2), np.int32), 2
    outside = [width, width + 1, -1, 2**31 - 1, -(2**31)]
    calls = []
    for parent in outside:
        parents = np.zeros_like(ids)
        parents[2, 0, 1] = parent
        calls.append([ids, parents, np.int32([3, 3]), np.int32(9)])
    for parent, result in zip(outside, call_kernel(built, calls), strict=True):
        assert f"parent id {parent} at step 2 of batch entry 0 is outside the beam of width 2" in result


@pytest.mark.exhaustive
def test_the_commands_work_in_a_shell(built):
    assert sys.prefix not in built.commands
    find_tensorflow, *_, link_library = built.commands.splitlines()
    built.op_library.unlink()
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    script = f"{find_tensorflow}\n{link_library}"
    subprocess.run(
        ["sh", "-ec", script], cwd=built.loader.parent, env={**os.environ, "PATH": path}, check=True
    )
    assert beams_of(decode(built.loader, op_library=built.op_library)) == EXAMPLE["beams"]


@pytest.mark.parametrize(
    ("mistake", "complaint"),
    [
        ({"graph": "absent.pb"}, "ReadBinaryProto: "),
        ({"op_library": "absent.so"}, "LoadDynamicLibrary: "),
        ({"fetch": "absent:0"}, "Session::Run: "),
        ({"fetch": "scores:0"}, "scores:0 is float"),
    ],
)
def test_the_loader_names_a_mistake(built, mistake, complaint):
    assert decode(built.linked_loader, **mistake).errors[0].startswith(complaint)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux looks for a compiler")
def test_no_compiler_is_a_clear_error(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("CXX", raising=False)
    with pytest.raises(UsageError, match=r"compiler g\+\+ was not found"):
        native.build(tmp_path / "native")
    assert not (tmp_path / "native").exists()


def test_windows_is_a_clear_error(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    with pytest.raises(UsageError, match="on Windows, use WSL"):
        native.build(tmp_path)
