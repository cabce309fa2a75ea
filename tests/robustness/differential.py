"""Compare `check` with real TensorFlow on varied models. `python -m tests.robustness.differential N` runs N.

A model fails if the v1 loader, `tf.saved_model.load` or a run does. It must then have an error, or a warning
where a GPU would have run it. A model that works must have no error. A copy that `fix` gives must work.
"""

import multiprocessing
import os
import random
import shutil
import sys
import tempfile
from collections import Counter
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from functools import cache
from pathlib import Path

import tensorflow as tf

import tfdebugkit
from tests.robustness.generated_models import FORMS, VARIATIONS, Editing, X, write_model
from tests.support import stock_run

CASES_PER_MODEL = 25


@cache
def child():
    """Some faults abort TensorFlow. A fork server starts its successor without importing it again."""
    context = multiprocessing.get_context("forkserver" if os.name == "posix" else "spawn")
    context.set_forkserver_preload(["tensorflow"])
    return ProcessPoolExecutor(1, context)


def failure_of(path):
    """What stock TensorFlow raises, or None."""
    try:
        return child().submit(load_and_run, path).result()
    except BrokenExecutor:
        child.cache_clear()
        return "TensorFlow aborted"


def load_and_run(path):
    tf.get_logger().disabled = True
    try:
        if Path(path).is_dir():
            signature = Editing(Path(path, "saved_model.pb"), None).meta.signature_def["serving_default"]
            stock_run(path, {signature.inputs["x"].name: X}, [signature.outputs["y"].name])
            loaded = tf.saved_model.load(str(path))
            loaded.signatures["serving_default"](x=tf.constant(X))
        else:
            stock_run(path, {"x:0": X}, ["y:0"])
    except Exception as error:  # Its loaders raise a dozen kinds.
        return f"{type(error).__name__}: {' '.join(str(error).split())[-200:]}"
    return None


@cache
def base_model(number, scratch):
    return write_model(scratch / f"base-{number}", FORMS[number % len(FORMS)], random.Random(number))


def try_case(seed, scratch, cases_per_model=CASES_PER_MODEL):
    """Gives the kind of agreement, or raises AssertionError."""
    chance, base = random.Random(seed), base_model(seed // cases_per_model, scratch)
    for name in ("case", "out"):
        shutil.rmtree(scratch / name, ignore_errors=True)
    file = shutil.copytree(base.parent, scratch / "case") / base.name
    model, applied, wanted = Editing(file, chance), [], chance.choice([1, 1, 2])
    for variation in chance.sample(VARIATIONS, len(VARIATIONS)):
        if len(applied) < wanted and variation(model):
            applied.append(variation.__name__)
    model.save()
    path = {"saved_model.pb": file.parent, "model.meta": file.with_suffix("")}.get(file.name, file)
    failure, report = failure_of(path), tfdebugkit.check(path)
    story = f"{FORMS[seed // cases_per_model % len(FORMS)]} with {applied}: {failure}\n{report}"
    if failure is None:
        assert report.ok, f"false alarm: {story}"
        return "works"
    needs_gpu = any("GPU" in each.facts.get("device", "").upper() for each in report.findings)
    assert not report.ok or needs_gpu, f"false ok: {story}"
    copy = tfdebugkit.fix(
        path, scratch / "out", unsafe=True, quick=not (file.parent / "assets").exists()
    ).model
    assert copy is None or (remains := failure_of(copy)) is None, f"wrong repair: {remains}\n{story}"
    return "fails, repaired" if copy else "fails, refused"


def main(count, first=0):
    outcomes = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        for seed in range(first, first + count):
            try:
                outcomes[try_case(seed, Path(scratch))] += 1
            except AssertionError as error:
                outcomes["disagreements"] += 1
                print(f"seed {seed}: {error}\n", flush=True)
    print(f"{count:,} cases:", ", ".join(f"{number:,} {name}" for name, number in sorted(outcomes.items())))
    return outcomes["disagreements"] > 0


if __name__ == "__main__":
    tf.get_logger().disabled = True
    sys.exit(main(*map(int, sys.argv[1:])))
