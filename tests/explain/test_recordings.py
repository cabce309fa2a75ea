"""Errors that real TensorFlow raised, as raised and as people paste them."""

import html
import json
import re

import pytest

from tfdebugkit.engine.explain.causes import explain
from tfdebugkit.engine.explain.logs import read_log

VERSIONS = ["0.12.1", "1.5.0", "1.15.5", "2.2.3", "2.15.1", "2.22.0"]


def rules(text):
    return [finding.rule for finding in explain(text).findings]


def each_line(change):
    return lambda text: "\n".join(map(change, text.splitlines()))


PASTED = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "one line": lambda text: " ".join(text.split()),
    "wrapped at 80": each_line(lambda line: "\n".join(re.findall(".{1,80}", line))),
    "quoted": each_line(lambda line: "> " + line),
    "backticks": each_line(lambda line: f"`{line}`"),
    "colours": each_line(lambda line: f"\x1b[0;31m{line}\x1b[0m"),
    "curly quotes": lambda text: re.sub(r"'([^'\n]*)'", r"‘\1’", text),
    "html": html.escape,
    "chinese": lambda text: f"运行时报错如下：{text.strip()}，请问怎么解决？",
}


@pytest.mark.parametrize("version", VERSIONS)
def test_each_error_gets_its_rule_and_no_other(version, recordings, explained, expected_rules):
    assert len(recordings[version]) > 100
    found = {case: [each.rule for each in explained[version, case]] for case in recordings[version]}
    assert found == {case: expected_rules(case, version) for case in found}


@pytest.mark.parametrize("version", [pytest.param("1.5.0", marks=pytest.mark.exhaustive), "2.22.0"])
@pytest.mark.parametrize("form", PASTED)
def test_pasting_changes_neither_the_rule_nor_the_names(form, version, recordings, explained):
    def summary(findings):
        return [(f.rule, *map(f.facts.get, ["path", "variable", "attr"])) for f in findings[:1]]

    texts = recordings[version]
    assert {case: summary(explain(PASTED[form](text)).findings) for case, text in texts.items()} == {
        case: summary(explained[version, case]) for case in texts
    }


@pytest.mark.parametrize(
    ("case", "version", "facts", "words"),
    [
        ("doubled_slash", "1.5.0", {"path": "run//model.ckpt-10"}, 'restore from "run/model.ckpt-10"'),
        ("brackets", "2.22.0", {"path": "run[1]/model.ckpt-10"}, "[1] stands for one character"),
        ("step_left_out", "2.22.0", {"path": "run/model.ckpt"}, "1. the step is left out"),
        ("restore_data_file", "2.22.0", {}, 'restore from "run/model.ckpt-10"'),
        ("restore_index_file", "1.15.5", {}, 'restore from "run/model.ckpt-10"'),
        ("saved_model_file", "2.22.0", {"path": "export/saved_model.pb"}, 'load "export"'),
        ("data_missing", "2.22.0", {"path": "run/model.ckpt-10.data-00000-of-00001"}, "lacks its file"),
        ("key_missing", "2.22.0", {"variables": ["head/kernel"]}, "your line: files.py, line"),
        ("other_dtype", "1.5.0", {"variable": "dense/kernel"}, "another type"),
        ("other_shape", "1.5.0", {"shapes": [[300, 5], [300, 10]]}, "number of classes"),
        ("objects_shape", "2.22.0", {"shapes": [[8, 3], [8, 4]]}, "in the model [8, 3], saved [8, 4]"),
        ("int_reciprocal", "2.22.0", {"op": "Reciprocal", "dtype": "int32"}, "float16, float32, float64"),
        ("eager_reciprocal", "2.15.1", {"op": "Reciprocal", "dtype": "int32"}, "tf.cast(x, tf.float32)"),
        ("gpu_pin", "2.22.0", {"device": "/device:GPU:0"}, "allow_soft_placement"),
        ("unknown_op", "2.22.0", {"source": "TensorFlow Addons"}, "tf.contrib does not apply"),
        ("unknown_attr", "1.15.5", {"op": "Neg", "attr": "novel"}, "a newer one wrote"),
        ("reshape_exact_run", "2.22.0", {"sizes": [14112, 4704]}, "colour images where grey"),
        ("reshape_multiple_run", "2.22.0", {}, "3136 = 7 x 7 x 64, and 20480 = 5 x 8 x 8 x 64"),
        ("feed", "0.12.1", {"shapes": [[5, 28, 28], [None, 784]]}, "x.reshape((-1, 784))"),
        ("keras_no_batch", "2.15.1", {}, "the batch axis is missing"),
        ("keras_rows", "2.22.0", {"sizes": [6, 5]}, "different numbers of rows"),
        ("logits_run", "2.22.0", {}, "24 rows for 6 labels, 4 times as many"),
        ("keras_sparse", "2.15.1", {}, "the labels are one-hot"),
        ("keras2_savedmodel", "2.22.0", {}, 'TFSMLayer("../keras2/savedmodel"'),
        ("keras2_depthwise", "2.22.0", {"layer": "DepthwiseConv2D"}, "Keras 3 is loading a file of Keras 2"),
        ("keras2_lstm", "2.22.0", {"layer": "LSTM"}, "LSTM takes time_major in TensorFlow 1.15 to 2.15"),
        ("layer_keras2_json", "2.22.0", {"layer": "Sequential"}, "Keras 3 is loading a file of Keras 2"),
        ("layer_old_axis", "2.22.0", {"path": "old.h5"}, "failed while it rebuilt the model"),
        ("layer_old_initializer", "2.22.0", {}, "Keras 3 is loading a file of Keras 2"),
        ("layer_old_operation", "2.22.0", {"layer": "Sum"}, "fix masked.h5"),
        ("layer_keras3_hdf5", "2.15.1", {"layer": "InputLayer"}, "Keras 2 is loading a file of Keras 3"),
        ("layer_keras3_archive", "2.15.1", {}, "tfdebugkit fix MODEL -o fixed --target"),
        ("layer_without_kwargs", "2.22.0", {"layer": "Gate"}, "does not take **kwargs"),
        ("layer_lambda_global", "1.15.5", {"path": "g.h5"}, "the global name halve"),
        (
            "eager_type_add",
            "2.22.0",
            {"op": "AddV2", "dtypes": ["float32", "int32"]},
            "tf.cast(x, tf.float32)",
        ),
        ("type_matmul", "1.15.5", {"op": "MatMul", "dtype": "float64"}, "NumPy and pandas make float64"),
        ("lite_select_op", "2.22.0", {"op": "MatrixDeterminant"}, "SELECT_TF_OPS"),
        ("lite_newer_version", "2.22.0", {"op": "EXP"}, "older than the converter"),
        ("layer_stateful_other", "2.22.0", {}, "its batch size is fixed"),
        ("op_transposed_size", "1.15.5", {}, "a transposed convolution cannot give"),
        ("load_collection", "2.22.0", {"nodes": ["gone"]}, "a collection of the meta graph"),
        ("log_state_unparsed", "2.22.0", {"path": "run/checkpoint"}, ""),
    ],
)
def test_the_answer_reasons_from_the_facts(case, version, facts, words, recorded):
    (finding,) = explain(recorded(case, version)).findings
    assert finding.severity == "error"
    assert facts.items() <= finding.facts.items()
    assert words in f"{finding.message}\n{finding.help}"


REPLIES = {
    "grpc": lambda status, text: (
        "_InactiveRpcError: <_InactiveRpcError of RPC that terminated with:\n"
        f'\tstatus = StatusCode.{status}\n\tdetails = "{text}"\n'
        f'\tdebug_error_string = "{json.dumps({"grpc_message": text, "grpc_status": 3})}"\n>'
    ),
    "rest": lambda status, text: json.dumps({"error": text}).replace("'", "\\u0027"),
    "bytes": lambda status, text: repr(json.dumps({"error": text}).encode()),
}


@pytest.mark.parametrize("reply", REPLIES)
@pytest.mark.parametrize("case", ["op_table", "broadcast_run", "type_fed", "gather_range", "op_feed_absent"])
def test_an_error_inside_a_reply_of_serving(case, reply, recorded):
    """The envelopes are ours, after the layout of gRPC's and Serving's."""
    whole = recorded(case, "1.15.5")
    kind, text = re.findall(r"errors_impl\.(\w+)Error: (.*(?:\n\t .*)?)", whole)[0]
    status = re.sub("(?<=[a-z])(?=[A-Z])", "_", kind).upper()
    assert rules(REPLIES[reply](status, text)) == rules(whole) != []


def test_a_failure_in_rebuilding_is_not_blamed_on_the_file_where_something_else_failed(recorded):
    frames = recorded("layer_old_call").rpartition("IndexError")[0]
    own = '  File "mine.py", line 3, in build\n    self.units = sizes[2]\nIndexError: list index out of range'
    for end in ("MemoryError: ", "KeyboardInterrupt\nValueError: later", own):
        assert rules(frames + end) == []


def test_a_range_is_not_a_shape(recorded):
    (finding,) = explain(recorded("gather_range")).findings
    assert "[0, 100)" in recorded("gather_range") and "shapes" not in finding.facts


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("padding", [1, 4094, 100_000])
def test_a_log_that_is_padded_with_nuls(encoding, padding, recorded):
    assert rules(read_log((recorded("gpu_pin") + "\0" * padding).encode(encoding))) == ["device-pin"]


def test_a_long_log_gives_each_cause_once_and_in_order(recorded):
    chatter = "I0101 12:00:00 train.py:80] step 100, loss 0.25\n" * 5000
    cases = ["gpu_pin", "key_missing", "gpu_pin", "matmul_run"]
    log = chatter.join(["", *map(recorded, cases), ""])
    assert rules(log) == ["device-pin", "variable-mismatch", "shape-mismatch"]
    assert rules(log.replace("\n", " ")) == rules(log)


def test_a_flood_of_errors_is_cut_short_and_says_so(recorded):
    flood = "".join(recorded("key_missing_v1", "0.12.1").replace("head/", f"h{n}/") for n in range(400))
    explanation = explain(flood + recorded("gpu_pin"))
    assert [finding.rule for finding in explanation.findings] == ["variable-mismatch", "device-pin"]
    assert {"h0/kernel", "h399/kernel"} <= set(explanation.findings[0].facts["variables"])
    assert [skip.check for skip in explanation.skipped] == ["repeats"]


def test_a_wrapper_is_reported_only_without_its_cause(recorded):
    lines = recorded("key_missing").splitlines()
    wrapper = next(line for line in lines if "NotFoundError: Key _CHECKPOINTABLE" in line)
    (finding,) = explain(wrapper).findings
    assert "not a variable of yours" in finding.message
    assert "variable" not in finding.facts
