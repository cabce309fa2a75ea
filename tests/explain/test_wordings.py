"""The wordings themselves, and texts that no recording has."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from tfdebugkit.engine.explain.causes import explain
from tfdebugkit.engine.explain.logs import plain_text
from tfdebugkit.engine.explain.matching import Haystack
from tfdebugkit.report import UsageError
from tfdebugkit.rules import all_rules, error_patterns
from tfdebugkit.rules.shape._factors import exact_size_clues, row_size_clues

SYMPTOMS = [symptom for rule in all_rules().values() for symptom in rule.symptoms]

LISTED = (Path(__file__).parent.parent / "fixtures" / "errors" / "from_reports.txt").read_text("utf-8")
FROM_REPORTS = set(LISTED.partition("\n\n")[2].splitlines())


def spellings(wording):
    group = re.search(r"<([^<>]*)>", wording)
    if not group:
        return [wording]
    start, end = wording[: group.start()], wording[group.end() :]
    return [text for choice in group[1].split("|") for text in spellings(f"{start} {choice} {end}")]


def test_each_wording_is_recorded_or_marked_as_taken_from_reports(recordings):
    texts = [Haystack(plain_text("\n".join(each.values()))) for each in recordings.values()]
    unrecorded = {
        wording
        for symptom in SYMPTOMS
        for wording in symptom.wordings
        if not any(text.matches(symptom._replace(wordings=[wording])) for text in texts)
    }
    assert unrecorded == FROM_REPORTS


@pytest.mark.parametrize(("number", "shape"), [("7", "(None, 3)"), ("0", "()"), ("-1", "[0,?,1,5]")])
def test_no_reader_crashes_on_odd_values(number, shape):
    """The texts are built from the wordings, so this shows nothing about what TensorFlow prints."""
    values = dict.fromkeys(error_patterns.FIELDS, "Abc") | {"given": shape, "expected": "[4]"}
    values |= dict.fromkeys(["have", "need", "number"], number)
    for symptom in SYMPTOMS:
        for wording in symptom.wordings:
            assert len(error_patterns.anchors(wording)[0]) >= 6, wording
            for spelling in spellings(wording):
                text = re.sub(r"\{(\w+)\}", lambda field: values[field[1]], spelling)
                matches = Haystack(text).matches(symptom)
                assert matches, text
                symptom.read(matches[0])


@pytest.mark.parametrize(
    "text",
    [
        "",
        "RuntimeError: CUDA out of memory. Tried to allocate 20.00 MiB",
        "TypeError: fit() got an unexpected keyword argument 'epochs'",
        "AttributeError: module 'numpy' has no attribute 'float'",
        "ImportError: libGL.so.1: cannot open shared object file: No such file or directory",
        "ImportError: libtorch.so: undefined symbol: _ZN3c105ErrorC2",
        "RuntimeError: mat1 and mat2 shapes cannot be multiplied (64x2304 and 9216x128)",
        "ValueError: operands could not be broadcast together with shapes (3,) (4,)",
        "leveldb: Corruption: not an sstable (bad magic number)",
        "DecodeError: Error parsing message with type 'onnx.ModelProto'",
        "DataLossError: truncated record at 12 failed with Read less bytes than requested",
        "FileNotFoundError: [Errno 2] No such file or directory: 'logs/epoch=3.ckpt'",
        "TypeError: fit() missing 1 required positional argument: 'y'",
        "TypeError: Conv2d.__init__() missing 1 required positional argument: 'kernel_size'",
        "TypeError: LSTM.__init__() got multiple values for argument 'dropout'",
        "TypeError: __init__() got multiple values for argument 'name'",
        "TypeError: reshape() missing 1 required positional argument: 'shape'",
        "TypeError: concat() missing 1 required positional argument: 'axis'",
        "TypeError: 'module' object is not callable",
        "TypeError: 'ImageDataset' object is not subscriptable",
        "TypeError: 'float' object cannot be interpreted as an integer",
        "TypeError: unhashable type: 'list'",
        "TypeError: unsupported operand type(s) for *: 'NoneType' and 'int'",
        "AttributeError: 'Sequential' object has no attribute 'fit'",
        "AttributeError: 'Sequential' object has no attribute 'weight'",
        "AttributeError: 'Tensor' object has no attribute 'astype'",
        "AttributeError: 'Thread' object has no attribute '_id'",
        "ValueError: negative dimensions are not allowed",
        "ValueError: The truth value of an array with more than one element is ambiguous",
        "IndexError: list index out of range",
        'pip install scipy\nCommand "python setup.py egg_info" failed with error code 1',
        "KeyError: 'Placeholder'",
        "KeyError: 'TimeStamp'",
        "ModuleNotFoundError: No module named 'keras_birds'",
        "(this does not indicate an error): You must feed a value for placeholder tensor 'Placeholder/_0'",
    ],
)
def test_what_is_not_ours_is_not_recognised(text):
    assert explain(text).findings == []


def test_words_that_others_print_too_are_a_note_until_the_text_names_keras(recorded):
    whole = recorded("h5_web_page")
    last_line = whole.strip().splitlines()[-1]
    other = f'Traceback (most recent call last):\n  File "plot.py", line 3, in main\n{last_line}'
    severities = [[f.severity for f in explain(text).findings] for text in (whole, last_line, other)]
    assert severities == [["error"], ["note"], []]


def test_source_lines_that_ipython_quotes_are_not_errors():
    text = """\
ValueError                                Traceback (most recent call last)
Cell In[4], line 2
      1 saver = tf.train.Saver()
----> 2 saver.restore(session, "logs/model.ckpt")

File /env/site-packages/tensorflow/python/training/saver.py:1412, in Saver.restore(self, sess, save_path)
   1408 if save_path is None:
   1409   raise ValueError("Can't load save_path when it is None.")
   1411 if not checkpoint_management.checkpoint_exists_internal(checkpoint_prefix):
-> 1412   raise ValueError("The passed save_path is not a valid checkpoint: " +
   1413                    checkpoint_prefix)

ValueError: The passed save_path is not a valid checkpoint: logs/model.ckpt"""
    (finding,) = explain(text).findings
    assert finding.facts == {"path": "logs/model.ckpt"}
    assert finding.evidence[-1].endswith('a notebook cell, line 2: saver.restore(session, "logs/model.ckpt")')


@pytest.mark.parametrize(
    ("op", "words"),
    [
        ("GatherTree", "came from tf.contrib.seq2seq"),
        ("BlockLSTM", "came from tf.contrib.rnn"),
        ("GatherV2", "needs a newer TensorFlow"),
        ("NoOp", "built without its ops"),
        ("PyFunc", "calls a Python function"),
        ("ZeroOut", "not a TensorFlow op that we know"),
    ],
)
def test_a_missing_op_is_told_apart_by_its_history(op, words, recorded):
    (finding,) = explain(recorded("unknown_op").replace("Addons>GatherTree", op)).findings
    assert finding.facts["op"] == op
    assert words in finding.headline
    assert finding.help.startswith("tfdebugkit fix") == (op == "GatherTree")


@pytest.mark.parametrize(
    "path", [r"C:\my models\new\model.ckpt-5", "/数据/模型 1/model.ckpt", "sam's/model.ckpt", "../a b/model"]
)
def test_a_path_is_given_as_the_text_spells_it(path, recorded):
    (finding,) = explain(recorded("step_left_out", "1.5.0").replace("run/model.ckpt", path)).findings
    assert finding.facts["path"] == path


def test_counts_are_factored_into_the_size_that_changed():
    assert "255 channels or outputs, not 75" in row_size_clues(32 * 13 * 13 * 255, 13 * 13 * 75)[0]
    assert "1200 = 6 x 5 x 5 x 8" in row_size_clues(1200, 4 * 4 * 8)[0]
    assert "short last batch" in exact_size_clues(19 * 784, 32 * 784)[0]
    assert "40 x 40 x 3" in exact_size_clues(40 * 40 * 3, 61 * 61 * 3)[0]


def test_text_alone_starts_no_tensorflow_even_with_a_cold_cache(tmp_path, monkeypatch, recorded):
    monkeypatch.setenv("TFDEBUGKIT_CACHE", str(tmp_path))
    script = """
import sys
from tfdebugkit.engine.explain.causes import explain
started = []
sys.addaudithook(lambda event, _: event in ("subprocess.Popen", "socket.connect") and started.append(event))
explanation = explain(sys.stdin.read())
print(explanation.findings[0].rule, explanation.skipped[0].check, started, "tensorflow" in sys.modules)
"""
    text = re.search("No OpKernel.*", recorded("int_reciprocal"))[0]
    done = subprocess.run(
        [sys.executable, "-c", script], input=text, capture_output=True, text=True, check=True
    )
    assert done.stdout.strip() == "missing-kernel kernel types [] False"


def test_an_exception_is_read_with_its_chain(recorded):
    error = RuntimeError("the model did not load")
    error.__cause__ = ValueError(recorded("restore_none").strip().splitlines()[-1])
    assert [finding.rule for finding in explain(error).findings] == ["path-not-found"]


def test_anything_else_is_a_wrong_call():
    with pytest.raises(UsageError, match="not NoneType"):
        explain(None)
