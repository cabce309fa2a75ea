"""Make each mistake in a shell of its own that has only loaded the extension, and carry out the advice.

Usage: python -m tests.explain.fresh_kernels FOLDER FILE:LINE...

FOLDER holds recorded.json, the advice for the recordings by rule, and gets a file for each answer.
Each shell is a fork, made after TensorFlow was imported and before it was used.
"""

import gc
import importlib
import json
import multiprocessing
import os
import re
import sys
import tempfile
import traceback
from pathlib import Path
from unittest import SkipTest

import pytest
import tensorflow as tf
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from traitlets.config import Config

import tfdebugkit
from tests.explain.cure_files import CURES, FOLDER, advice_of, pattern

KERAS = 3 if hasattr(tf.keras, "ops") else 2
RELEASE = tf.__version__.rpartition(".")[0]


def run(code):
    """The cell's card, and its error."""
    with capture_output(stderr=False) as captured:
        result = InteractiveShell.instance().run_cell(code)
    cards = "\n".join(each.data["text/plain"] for each in captured.outputs)
    return re.sub(r"(?m)^ +", "", cards), result.error_before_exec or result.error_in_exec


def must_run(code):
    if error := run(code)[1]:
        raise error


def pasted(text, rule):
    """The advice for an error whose files are elsewhere, as those of a recording are."""
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tempfile.mkdtemp(dir=".."))
        return [advice_of(each) for each in tfdebugkit.explain(text).findings if each.rule == rule]


def recorded(cure):
    advice = json.loads(Path("..", "recorded.json").read_bytes())[cure.rule]
    # The paths in a recording's advice must be those that the mistake sets up.
    return sorted(
        advice, key=lambda each: not all(n in cure.setup for n in re.findall(r'\(("[^"]*"|MODEL)', each))
    )


def advice_after_failure(cure):
    logged = os.path.getsize("log")
    card, error = run(cure.failing[KERAS])
    if error is None:  # TensorFlow only warns of some mistakes.
        advice = pasted(Path("log").read_bytes()[logged:].decode(), cure.rule)
        assert advice, "the cell does not fail"
        return advice
    if "as recorded" in cure.tags:
        return recorded(cure)
    assert "your line: " in card, f"{card} for {error!r}"
    own = [card] if f"[{cure.rule}]" in card.partition("\n")[0] else []
    return own + pasted("".join(traceback.format_exception(error)), cure.rule) or [f"not {cure.rule}: {card}"]


def carry_out(cure):
    must_run("%load_ext tfdebugkit")
    must_run((FOLDER / "prelude.ipy").read_text("utf-8") + cure.setup)
    advice = advice_after_failure(cure) if KERAS in cure.failing else recorded(cure)
    typed = []
    for words in cure.words:
        found = next(filter(None, map(pattern(words).search, advice)), None)
        assert found, f"{words!r} is not in {advice}"
        typed += [each.replace("X.Y", RELEASE) for each in found.groups()]
    must_run(re.sub(r"«(\d?)»", lambda mark: typed[int(mark[1] or 1) - 1], cure.code))


def attempt(place, answer):
    os.chdir(tempfile.mkdtemp(dir=answer.parent))
    os.dup2(os.open("log", os.O_WRONLY | os.O_CREAT), 2)
    try:
        carry_out(CURES[place])
        answer.write_text("works")
    except SkipTest as reason:
        answer.write_text(f"skipped: {reason}")
    except (Exception, pytest.fail.Exception):
        answer.write_text(traceback.format_exc(limit=-2), "utf-8")


def _prepare():
    """Imports and compiles once what each fork would. None of it starts TensorFlow's threads."""
    for module in ("tests.support", "tests.keras.stock", "tfdebugkit.engine.check.run", "h5py"):
        importlib.import_module(module)
    assert repr(tfdebugkit.explain("module 'tensorflow' has no attribute 'Session'"))
    gc.freeze()


def main(folder, *places):
    InteractiveShell.instance(
        xmode="Minimal", ipython_dir=folder, config=Config(HistoryManager={"enabled": False})
    )
    _prepare()
    for place in places:
        answer = Path(folder, place.replace(":", "-"))
        child = multiprocessing.get_context("fork").Process(target=attempt, args=(place, answer))
        child.start()
        child.join()


if __name__ == "__main__":
    main(*sys.argv[1:])
