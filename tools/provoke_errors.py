"""Make real TensorFlow fail in many ways, and record what each version says.

Usage: python tools/provoke_errors.py [--only=PATTERN] PYTHON...

Writes tests/fixtures/errors/tensorflow-VERSION.json for each interpreter. A case that does not fail on
a version, or aborts it, is left out. Give the interpreter of TensorFlow 2.15 before and after one with Keras
3, so that each tries the files of the other. With --only, the cases whose names match are recorded again, and
the others are kept. Of a case whose name begins with "log_", what it prints is recorded.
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
NOISE = re.compile(r"cuda|CUDA|deprecated|Instructions|Location|If using Keras|\*\*\*|V2|on by default|^\s*$")
SECONDS_PER_CASE = 120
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
    text = text.replace(os.path.dirname(sys.executable), "/env/bin")
    # Some versions print paths without their first slash.
    for folder in [os.getcwd(), os.path.dirname(os.getcwd()), str(TOOLS)]:
        text = text.replace(folder.lstrip("/"), "project")
    text = re.sub(r"[^\s\"'(]*/tools/provocations/", "/project/provocations/", text)
    text = re.sub(r"[^\s\"]*(__autograph_generated_file)\w+", r"\1", text)
    text = text.replace("running on " + socket.gethostname(), "running on host")
    return re.sub(r"0x[0-9a-f]{8,}", "0x0", text)


def attempt(run, case, result):
    if result.name.startswith("log_"):
        with tempfile.TemporaryFile() as log:
            os.dup2(log.fileno(), 2)
            attempt(run, case, Path("ignored"))
            log.seek(0)
            lines = log.read().decode().splitlines(True)
        kept = [line for line in lines if not NOISE.search(line)]
        result.write_text(without_this_machine("".join(kept)), "utf-8")
        return
    try:
        run(case)
    except Exception:
        result.write_text(without_this_machine(shortened(traceback.format_exc())), "utf-8")


def record(only):
    import tensorflow as tf

    getattr(
        getattr(tf, "keras", None), "layers", None
    )  # loaded on first use, which should not be in each child
    target = OUT / "tensorflow-{}.json".format(tf.__version__)
    earlier = json.loads(target.read_text("utf-8")) if target.exists() else {}
    texts = {name: text for name, text in earlier.items() if not re.search(only, name)}
    for file in sorted((TOOLS / "provocations").glob("*.py")):
        module = runpy.run_path(str(file))
        for name, case in module["CASES"].items():
            if not re.search(only, name):
                continue
            # Each in a process of its own, since some abort it.
            result = Path(name + ".error")
            child = multiprocessing.get_context("fork").Process(
                target=attempt, args=(module["run"], case, result)
            )
            child.start()
            child.join(SECONDS_PER_CASE)
            child.terminate()
            if result.exists() and result.stat().st_size:
                texts[name] = result.read_text("utf-8")
    target.write_text(json.dumps(texts, indent=1, sort_keys=True) + "\n", encoding="utf-8")
    print(target.name, len(texts), "errors")


def main(interpreters):
    only = interpreters.pop(0).partition("=")[2] if interpreters[0].startswith("--only=") else ""
    environment = dict(os.environ, TF_CPP_MIN_LOG_LEVEL="1", PYTHONHASHSEED="0")
    with tempfile.TemporaryDirectory() as scratch:
        for python in interpreters:
            command = [os.path.abspath(python), str(TOOLS / "provoke_errors.py"), "--here", only]
            # The converter of TensorFlow Lite was once a program beside the interpreter.
            environment["PATH"] = os.path.dirname(command[0]) + os.pathsep + os.environ["PATH"]
            subprocess.run(command, cwd=tempfile.mkdtemp(dir=scratch), env=environment, check=True)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--here"]:
        record(sys.argv[2])
    else:
        main(sys.argv[1:] or sys.exit(__doc__))
