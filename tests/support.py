"""Small real models, and stock TensorFlow to judge them by."""

import json
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest

import tfdebugkit

FIXTURES = Path(__file__).parent / "fixtures" / "models"
DATA = ".data-00000-of-00001"


def first_as_sample(*cases):
    """Parameters of a slow test, of which the quick run takes the first. A tuple is several values."""
    rows = [case if isinstance(case, tuple) else (case,) for case in cases]
    return [cases[0], *(pytest.param(*row, marks=pytest.mark.exhaustive) for row in rows[1:])]


def v1():
    import tensorflow.compat.v1 as tf

    return tf


@contextmanager
def session():
    tf = v1()
    with tf.Graph().as_default(), tf.Session() as opened:
        yield opened


def save_variables(prefix, values, meta=True, **options):
    """A checkpoint by name, written by a Saver."""
    tf = v1()
    Path(prefix).parent.mkdir(parents=True, exist_ok=True)
    with session() as opened:
        for name, value in values.items():
            tf.Variable(value, name=name, use_resource=False)
        opened.run(tf.global_variables_initializer())
        return tf.train.Saver(save_relative_paths=True).save(
            opened, str(prefix), write_meta_graph=meta, **options
        )


def some_weights(seed=0):
    random = np.random.default_rng(seed)
    return {
        name: random.normal(size=(40, 30)).astype("float32") for name in ("a/kernel", "b/kernel", "c/kernel")
    }


def freeze(path, build):
    with session() as opened:
        build(v1())
        Path(path).write_bytes(opened.graph.as_graph_def().SerializeToString())
    return path


def stock_run(model, feeds=None, fetches=()):
    """Loads and runs a model with nothing of ours."""
    tf, model = v1(), str(model)
    meta = Path(model.partition("-?????")[0] + ".meta")
    with session() as opened:
        if Path(model).is_dir():
            tf.saved_model.loader.load(opened, ["serve"], model)
        elif meta.exists():
            if saver := tf.train.import_meta_graph(str(meta)):
                saver.restore(opened, model)
            opened.run(tf.get_collection(tf.GraphKeys.TABLE_INITIALIZERS))
        else:
            tf.import_graph_def(tf.GraphDef.FromString(Path(model).read_bytes()), name="")
        return opened.run(list(fetches), feeds)


def stock_values(prefix):
    reader = v1().train.load_checkpoint(str(prefix))
    return {name: reader.get_tensor(name) for name in reader.get_variable_to_shape_map()}


def same_values(got, want):
    return got.keys() == want.keys() and all(np.array_equal(got[name], want[name]) for name in want)


def about(folder):
    return json.loads((Path(folder) / "about.json").read_text())


def matches_reference(model, folder):
    facts, arrays = about(folder), np.load(Path(folder) / "reference.npz")
    results = stock_run(model, {name: arrays[name] for name in facts["feeds"]}, facts["fetches"])
    pairs = [(np.asarray(got), arrays[name]) for name, got in zip(facts["fetches"], results, strict=True)]
    return all(
        np.allclose(got, want, rtol=1e-4, atol=1e-5)
        if want.dtype.kind == "f"
        else got.tolist() == want.tolist()
        for got, want in pairs
    )


def faults(*models, **options):
    report = tfdebugkit.check(*models, **options)
    return [each for each in report.findings if each.severity != "note"]


def only_fault(rule, *models, **options):
    found = faults(*models, **options)
    assert [each.rule for each in found] == [rule], found
    return found[0]


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def repaired(path, **options):
    """The repaired model, after showing that a second repair has nothing to do."""
    report = tfdebugkit.fix(path, "fixed", **options)
    assert report.model and report.applied and report.out == "fixed", report
    kept = {key: options[key] for key in ("unsafe", "written_by", "python") if key in options}
    again = tfdebugkit.fix("fixed", "fixed again", quick=True, **kept)
    assert again.ok and not again.applied and not Path("fixed again").exists(), again
    return report.model


def edit(path, change):
    Path(path).write_bytes(change(Path(path).read_bytes()))


def flip(data, at=None):
    at = len(data) // 2 if at is None else at
    return data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :]


def command(*arguments, **options):
    words = [sys.executable, "-m", "tfdebugkit", *map(str, arguments)]
    return subprocess.run(words, capture_output=True, encoding="utf-8", timeout=120, **options)
