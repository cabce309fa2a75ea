import gzip
import pickle
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf
from google.protobuf.message import DecodeError

import tfdebugkit
from tests.support import (
    DATA,
    edit,
    faults,
    flip,
    freeze,
    matches_reference,
    only_fault,
    repaired,
    same_values,
    save_variables,
    some_weights,
    stock_run,
    stock_values,
    v1,
)

WEIGHTS = some_weights()
PREFIX = "run/model.ckpt-2"
LFS = b"version https://git-lfs.github.com/spec/v1\noid sha256:" + b"0" * 64 + b"\nsize 14400\n"
PAGE = b"\n<!doctype html>\n<title>Sign in</title>\n"


@pytest.fixture
def run(here):
    save_variables("run/model.ckpt", some_weights(1), global_step=1)
    save_variables("run/model.ckpt", WEIGHTS, global_step=2)
    assert not faults("run")


def crlf(data):
    return data.replace(b"\n", b"\r\n")


def half(data):
    return data[: len(data) // 2]


def assert_tensorflow_fails(model=PREFIX):
    """Or it loads a graph that is not the model's, in which the weights cannot be found."""
    with pytest.raises((v1().errors.OpError, DecodeError, OSError, ValueError, RuntimeError)):
        stock_run(model, fetches=["a/kernel:0"] if model == PREFIX else [])


@pytest.mark.parametrize("suffix", [DATA, ".index", ".meta"])
@pytest.mark.parametrize(
    ("change", "rule"),
    [
        (half, "truncated-file"),
        (lambda data: b"", "empty-file"),
        (lambda data: LFS, "lfs-pointer"),
        (lambda data: PAGE, "web-page"),
        (gzip.compress, "packed-archive"),
    ],
)
def test_lost_data_is_named_and_nothing_is_written(run, suffix, change, rule):
    edit(PREFIX + suffix, change)
    assert_tensorflow_fails()
    finding = only_fault(rule, "run")
    assert Path(finding.file) == Path(PREFIX + suffix)
    assert Path(finding.facts["intact"]) == Path("run/model.ckpt-1")
    assert tfdebugkit.fix("run", "out").model is None and not Path("out").exists()


def test_a_cut_says_how_much_and_which_variables(run):
    edit(PREFIX + DATA, lambda data: data[:-5000])
    for quick in (False, True):
        facts = only_fault("truncated-file", PREFIX, quick=quick).facts
        assert (facts["missing_bytes"], facts["variables"]) == (5000, ["b/kernel", "c/kernel"])


def test_a_flipped_bit_names_its_variable_and_quick_says_that_it_did_not_look(run):
    edit(PREFIX + DATA, flip)
    assert_tensorflow_fails()
    assert only_fault("corrupt-file", PREFIX).facts["variables"] == ["b/kernel"]
    quick = tfdebugkit.check(PREFIX, quick=True)
    assert quick.ok and "checksums" in [each.check for each in quick.skipped]


def test_a_download_that_was_never_filled_is_corrupt_and_not_mixed(run):
    edit(PREFIX + DATA, lambda data: data[:100].ljust(len(data), b"\0"))
    assert "zeros" in only_fault("corrupt-file", PREFIX).message


def test_pointers_in_the_place_of_every_file_are_one_finding(run):
    for suffix in (DATA, ".index", ".meta"):
        Path(PREFIX + suffix).write_bytes(LFS)
    only_fault("lfs-pointer", PREFIX)


@pytest.mark.parametrize("suffix", [DATA, ".index"])
def test_a_missing_half(run, suffix):
    Path(PREFIX + suffix).unlink()
    assert_tensorflow_fails()
    assert Path(only_fault("missing-file", "run").file) == Path(PREFIX + suffix)


@pytest.mark.parametrize("part", ["variables", "assets", "saved_model.pb"])
def test_a_missing_part_of_a_saved_model(old_model, part):
    folder = Path(repaired(old_model("beam_saved_115") / "saved_model"))
    (folder / part).rename("elsewhere")
    assert_tensorflow_fails(folder)
    assert part in only_fault("missing-file", folder).message


def test_data_of_another_save(run):
    shutil.copy(f"run/model.ckpt-1{DATA}", PREFIX + DATA)
    assert_tensorflow_fails()
    only_fault("mixed-saves", PREFIX)


def test_line_ends_are_undone_where_checksums_prove_it(run):
    save_variables("crlf/m", WEIGHTS | {"ten": np.full(10, 10, "uint8")}, meta=False)
    for suffix in (DATA, ".index"):
        edit("crlf/m" + suffix, crlf)
    with pytest.raises(tf.errors.OpError, match="checksum"):
        stock_values("crlf/m")
    assert len(only_fault("converted-line-ends", "crlf").facts["files"]) == 2
    assert same_values(stock_values(repaired("crlf")), WEIGHTS | {"ten": np.full(10, 10, "uint8")})


def test_line_ends_that_cannot_be_undone_are_refused(here):
    save_variables("m", {"w": np.frombuffer(b"a\nb\r\nc" * 9, "uint8")}, meta=False)
    edit("m" + DATA, lambda data: crlf(data.replace(b"\r\n", b"\n")))
    assert only_fault("converted-line-ends", "m").fix is None


def test_line_ends_of_a_v1_checkpoint_and_of_a_graph(old_model):
    folder = old_model("v1_single")
    before = stock_values(folder / "model.ckpt")
    edit(folder / "model.ckpt", crlf)
    assert only_fault("converted-line-ends", folder).fix.safe
    edit(folder / "model.ckpt.meta", crlf)
    assert not only_fault("converted-line-ends", folder).fix.safe
    assert same_values(stock_values(repaired(folder, unsafe=True)), before)


@pytest.mark.parametrize(
    ("suffix", "name", "rule"),
    [
        (".index", "model.ckpt-2 (1).index", "renamed-file"),
        (".index", "model.ckpt-2.index.txt", "renamed-file"),
        (".index", "weights.index", "renamed-file"),
        (DATA, f"model.ckpt-2(3){DATA}", "renamed-file"),
        (DATA, "model.ckpt-2.data", "renamed-file"),
        (DATA, "model.ckpt-2", "renamed-file"),
        (DATA, f"model.ckpt-2{DATA}.tempstate8841", "interrupted-save"),
    ],
)
def test_files_get_their_names_back(run, suffix, name, rule):
    Path(PREFIX + suffix).rename(f"run/{name}")
    assert_tensorflow_fails()
    assert name in only_fault(rule, "run").message
    assert same_values(stock_values(repaired("run")), WEIGHTS)


def test_halves_of_two_steps_are_not_paired(run):
    Path(f"run/model.ckpt-1{DATA}").unlink()
    Path(f"{PREFIX}.index").unlink()
    assert [each.rule for each in faults("run")] == ["missing-file"] * 2


def test_the_parts_of_an_interrupted_save_are_joined_only_if_all_are_there(here):
    Path("run").mkdir()
    for number, (name, value) in enumerate(WEIGHTS.items()):
        part = f"run/ckpt-5_temp/part-{number:05d}-of-00003"
        tf.raw_ops.SaveV2(prefix=part, tensor_names=[name], shape_and_slices=[""], tensors=[value])
    assert "3 of 3" in only_fault("interrupted-save", "run").message
    assert same_values(stock_values(repaired("run")), WEIGHTS)
    Path(f"{part}.index").unlink()
    finding = only_fault("interrupted-save", "run")
    assert "2 of 3" in finding.message and finding.fix is None


class Trap:
    def __reduce__(self):
        return Path.touch, (Path("unpickled"),)


def test_other_formats_are_named_by_content_and_never_unpickled(here):
    function = tf.function(lambda x: x + 1).get_concrete_function(tf.TensorSpec([1]))
    Path("a.tflite").write_bytes(
        tf.lite.TFLiteConverter.from_concrete_functions([function], tf.Module()).convert()
    )
    Path("a.onnx").write_bytes(b"\x08\x07\x12\x07pytorch\x1a\x031.9:\x00")
    Path("a.pkl").write_bytes(pickle.dumps(Trap()))
    with zipfile.ZipFile("a.pt", "w") as archive:
        archive.writestr("archive/data.pkl", pickle.dumps(Trap()))
    loaders = {
        "tflite": "Interpreter",
        "onnx": "onnxruntime",
        "pkl": "trust",
        "pt": "torch.load",
    }
    for suffix, loader in loaders.items():
        shutil.copy(f"a.{suffix}", "model.pb")
        assert loader in only_fault("other-format", "model.pb").help
    assert not Path("unpickled").exists()


def test_a_frozen_graph_called_saved_model(here):
    Path("export").mkdir()
    freeze("export/saved_model.pb", lambda tf: tf.add(tf.placeholder("float32", [], "x"), 1, "y"))
    assert "import_graph_def" in only_fault("wrong-loader", "export").help
    assert stock_run(repaired("export"), {"x:0": 1}, ["y:0"]) == [2]


def test_a_meta_graph_called_pb(run):
    shutil.copy(f"{PREFIX}.meta", "graph.pb")
    assert_tensorflow_fails("graph.pb")
    assert "import_meta_graph" in only_fault("wrong-loader", "graph.pb").help


@pytest.mark.parametrize(
    ("encoding", "rule"), [("utf-8", None), ("utf-8-sig", "wrong-loader"), ("utf-16", "wrong-loader")]
)
def test_text_graphs_as_editors_save_them(here, encoding, rule):
    text = '# 模型\r\nnode {\r\n name: "n"\r\n op: "NoOp"\r\n}\r\n'
    Path("graph.pbtxt").write_bytes(text.encode(encoding))
    assert [each.rule for each in faults("graph.pbtxt")] == ([rule] if rule else [])
    assert tfdebugkit.inspect("graph.pbtxt").ops == {"NoOp": 1}
    if rule:
        assert Path(repaired("graph.pbtxt")).read_bytes().startswith(b"node {")


@pytest.mark.parametrize(
    "renames",
    [
        {"saved_model.pb": "my model.pb"},
        {"variables": "Variables (1)"},
        {f"variables/variables{suffix}": f"variables/model.ckpt{suffix}" for suffix in (".index", DATA)},
    ],
)
def test_the_parts_of_a_saved_model_get_their_names_back(here, renames):
    module = tf.Module()
    module.w = tf.Variable(3.0)
    tf.saved_model.save(module, "model")
    for old, new in renames.items():
        Path("model", old).rename(Path("model", new))
    assert_tensorflow_fails("model")
    only_fault("renamed-file", "model")
    assert tf.saved_model.load(repaired("model")).w == 3


def test_a_v1_shard_gets_its_name_back(old_model):
    folder = old_model("v1_sharded")
    assert "shards" in only_fault("path-not-found", folder / "model.ckpt").message
    (folder / "model.ckpt-00001-of-00002").rename(folder / "model.ckpt-00001-of-00002 (1)")
    only_fault("renamed-file", folder)
    assert matches_reference(repaired(folder), folder)
