"""Errors about installations and names. The texts are ours and model-labelled, in the form of public ones."""

import itertools
import subprocess
import sys

import pytest

import tfdebugkit


def raised(message, *packages, line="import keras"):
    frames = "".join(f'  File "/env/site-packages/{each}.py", line 9, in <module>\n' for each in packages)
    own = f'  File "run.py", line 1, in <module>\n    {line}\n'
    return f"Traceback (most recent call last):\n{own}{frames}{message}"


@pytest.mark.parametrize(
    ("text", "rule", "words"),
    [
        (raised("AttributeError: _ARRAY_API not found", "tensorflow/__init__"), "numpy-build", '"numpy<2"'),
        (
            raised("AttributeError: module 'numpy' has no attribute 'object'", "tensorflow/a"),
            "package-version",
            "1.24",
        ),
        ("TypeError: Descriptors cannot be created directly.", "package-version", "protobuf<3.21"),
        (
            raised("ImportError: No module named 'tensorflow.compat'", "keras/b"),
            "package-version",
            "do not fit",
        ),
        (raised("TypeError: odd", "tensorflow/__init__", "wrapt/c"), "broken-installation", "inside wrapt"),
        (
            raised("ImportError: No module named 'keras.engine'", "old_nets/a"),
            "companion-version",
            "old_nets",
        ),
        (
            "[/env/site-packages/tensorflow/a.py](https://localhost:8080/#) in <module>\n"
            "ModuleNotFoundError: No module named 'tensorflow.python'",
            "package-version",
            "a mix",
        ),
        ("ImportError: cannot import name 'ops' from 'keras'", "package-version", "Keras 3"),
        ("ModuleNotFoundError: No module named 'tf_keras'", "keras-setting", "--no-deps"),
        (
            "module 'keras.utils' has no attribute 'to_categorical'",
            "package-version",
            "tensorflow.keras.utils",
        ),
        ("No matching distribution found for tensorflow==1.15", "no-wheel", "python=3.7"),
        (
            "ImportError: cannot import name 'layers' from 'keras' (/srv/keras.py)",
            "shadowed-package",
            "rename /srv/keras.py",
        ),
        ("OOM when allocating tensor with shape[64,112,112,256] and type float", "out-of-memory", "784 MiB"),
        (
            "GlorotUniform.__init__() got an unexpected keyword argument 'dtype'",
            "keras-version",
            "file of Keras 2",
        ),
        (
            "TypeError: dropout_v2() got an unexpected keyword argument 'keep_prob'",
            "removed-argument",
            "1 - keep",
        ),
        ("ImportError: No module named 'keras.model'", "removed-name", "keras.models"),
        ("module 'tensorflow' has no attribute 'random_normal'", "tf1-code", "TensorFlow 1.15"),
        ("module 'tensorflow.compat.v2' has no attribute '__internal__'", "package-version", "its own Keras"),
        ("cannot import name 'gone' from 'tensorflow.python.util.tf_export'", "package-version", "private"),
        ("module 'keras.backend' has no attribute 'tf'", "removed-name", "import tensorflow as tf"),
        (
            "module 'keras.optimizers' has no attribute '\u0391dam'",
            "keras-misuse",
            "greek capital letter alpha",
        ),
        (
            'File "tensorflow/__init__.py", line 23, in <module>\nImportError: cannot import name pywrap',
            "shadowed-package",
            "rename the folder tensorflow",
        ),
        (
            'Collecting tensorflow\nCommand "python setup.py egg_info" failed with error code 1',
            "broken-installation",
            "--upgrade pip",
        ),
        ("Unknown layer: TFOpLambda", "keras-version", 'pip install --no-deps "tf-keras==X.Y.*"'),
        (
            "Input 0 of layer net is incompatible with the layer: expected axis -3 of input shape "
            "to have value 1 but received input with shape [None, 28, 28, 1]",
            "input-shape",
            "channels first",
        ),
    ],
)
def test_the_cause_is_named(text, rule, words):
    (finding,) = tfdebugkit.explain(text).findings
    assert finding.rule == rule and words in f"{finding.message}\n{finding.help}"


def test_chatter_is_told_only_if_nothing_was_raised():
    chatter = "W tensorflow/dso_loader.cc:64] Could not load dynamic library 'libcudart.so.11.0'\n"
    assert [each.severity for each in tfdebugkit.explain(chatter).findings] == ["note"]
    assert tfdebugkit.explain(chatter + raised("KeyError: 'age'")).findings == []


def test_an_unknown_error_still_shows_the_line_and_the_versions():
    explanation = tfdebugkit.explain(
        "tensorflow==2.15.1\n" + raised("KeyError: 3", "keras/engine/a", line="go()")
    )
    assert explanation.findings == [] and explanation.versions == {"TensorFlow": "2.15.1", "Keras": "2"}
    assert "run.py, line 1: go()" in repr(explanation) and "run.py, line 1" in explanation._repr_html_()


def test_a_comment_in_the_quoted_line_is_not_the_error():
    line = "go()  # was: Cannot assign a device for operation dense"
    assert tfdebugkit.explain(raised("KeyError: 3", line=line)).findings == []


def test_two_wordings_of_one_cause_are_one_finding(recordings):
    for old, new in itertools.pairwise(recordings[each] for each in ("1.15.5", "2.22.0", "2.15.1")):
        for case in old.keys() & new.keys():
            headlines = [each.headline for each in tfdebugkit.explain(old[case] + new[case]).findings]
            assert len(headlines) == len(set(headlines)), case


def test_an_error_of_this_installation_is_confirmed_and_gets_the_exact_cure(tmp_path):
    (tmp_path / "keras.py").write_text("")
    script = """
import tfdebugkit
try:
    from keras import layers
except ImportError as error:
    print(tfdebugkit.explain(error))
"""
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
    assert "keras.py hides the package keras" in printed and "confirmed by examining" in printed
