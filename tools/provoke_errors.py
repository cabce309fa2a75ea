"""Make real TensorFlow fail in many ways, and record what each version says.

Usage: python tools/provoke_errors.py PYTHON...

Writes tests/fixtures/errors/tensorflow-VERSION.json for each interpreter. A case that does not fail on
a version, or aborts it, is left out. Give the interpreter of TensorFlow 2.15 before one with Keras 3: the
Keras 2 files that it saves are then tried there too.
"""

import json
import multiprocessing
import os
import re
import runpy
import socket
import subprocess
import sys
import tempfile
import traceback
from pathlib import Path

TOOLS = Path(__file__).resolve().parent
OUT = TOOLS.parent / "tests" / "fixtures" / "errors"
FRAME = re.compile(r'^ +File "([^"\n]*)".*\n(?: {4,}(?!File ")\S.*\n| *\n)*(?= +File ")', re.MULTILINE)
# Frames that every traceback has, and that would triple the size of the recordings.
DULL = re.compile(
    r"provoke_errors|multiprocessing|python/(framework/op|util|client|ops|eager)|traceback_utils"
)


def shortened(text):
    text = re.sub(r"^ +[~^]+\n", "", text, flags=re.MULTILINE)
    return FRAME.sub(lambda frame: "" if DULL.search(frame.group(1)) else frame.group(), text)


def without_this_machine(text):
    text = re.sub(r"[^\s\"'(]*/(site-packages|lib/python[\d.]+)/(?!site-packages)", r"/env/\1/", text)
    # Some versions print paths without their first slash.
    for folder in [os.getcwd(), os.path.dirname(os.getcwd()), str(TOOLS)]:
        text = text.replace(folder.lstrip("/"), "project")
    text = re.sub(r"[^\s\"]*(__autograph_generated_file)\w+", r"\1", text)
    text = text.replace("running on " + socket.gethostname(), "running on host")
    return re.sub(r"0x[0-9a-f]{8,}", "0x0", text)


def attempt(run, case, result):
    try:
        run(case)
    except Exception:
        result.write_text(without_this_machine(shortened(traceback.format_exc())), "utf-8")


def record():
    import tensorflow as tf

    getattr(
        getattr(tf, "keras", None), "layers", None
    )  # loaded on first use, which should not be in each child
    texts = {}
    for file in sorted((TOOLS / "provocations").glob("*.py")):
        module = runpy.run_path(str(file))
        for name, case in module["CASES"].items():
            # Each in a process of its own, since some abort it.
            result = Path(name + ".error")
            child = multiprocessing.get_context("fork").Process(
                target=attempt, args=(module["run"], case, result)
            )
            child.start()
            child.join()
            if result.exists():
                texts[name] = result.read_text("utf-8")
    target = OUT / "tensorflow-{}.json".format(tf.__version__)
    target.write_text(json.dumps(texts, indent=1, sort_keys=True) + "\n", encoding="utf-8")
    print(target.name, len(texts), "errors")


def main(interpreters):
    environment = dict(os.environ, TF_CPP_MIN_LOG_LEVEL="3", PYTHONHASHSEED="0")
    with tempfile.TemporaryDirectory() as scratch:
        for python in interpreters:
            command = [os.path.abspath(python), str(TOOLS / "provoke_errors.py"), "--here"]
            subprocess.run(command, cwd=tempfile.mkdtemp(dir=scratch), env=environment, check=True)


if __name__ == "__main__":
    if sys.argv[1:] == ["--here"]:
        record()
    else:
        main(sys.argv[1:] or sys.exit(__doc__))
