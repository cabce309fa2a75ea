"""Every layer, as each release wrote it, predicts in the installed Keras what it did there."""

import json
import re
import zipfile
import zlib
from collections import defaultdict

import pytest

import tfdebugkit
from tests.keras.conftest import RECORDINGS
from tests.keras.stock import assert_predicts, load
from tfdebugkit.network.history.layers import CODE, HISTORY, UNCHANGED

pytestmark = pytest.mark.newest

WRITERS = sorted(path.name.removesuffix(".tar.xz") for path in RECORDINGS.iterdir())
REFUSED = {
    ("keras-3.4.1", "text"): "vocabulary is not in the file",
    ("keras-3.4.1", "lookups"): "vocabulary is not in the file",
    ("keras-2.2.4-theano", "convolutional_lstm"): "the padding of its state",
    ("keras-2.2.4-theano", "rare_convolutional_cell"): "the padding of its state",
}
NEVER_REPAIRED = {
    "rare_peephole": "the built-in PeepholeLSTMCell",
    "rare_dropout_wrapper": "the built-in DropoutWrapper",
    "rare_string_cross": "the built-in CategoryCrossing",
}
ONE_IN = 5
LOADED = {}


def model_of(reference):
    candidates = map(reference.with_suffix, (".json", ".yaml", ".keras", ".h5", ".saved_model"))
    return next(path for path in candidates if path.exists())


def load_once(path):
    """Many releases lead to the same copy, but for the numbers in its names and for its initializers."""
    if not zipfile.is_zipfile(path):
        return load(path)
    with zipfile.ZipFile(path) as archive:
        config = json.loads(archive.read("config.json"), object_hook=without_defaults)
        weights = archive.read("model.weights.h5")
    numbers = {}
    text = re.sub(
        r'"[a-z_\d]+_\d+"', lambda name: str(numbers.setdefault(name[0], len(numbers))), json.dumps(config)
    )
    if (text, weights) not in LOADED or '"stateful": true' in text:
        LOADED[text, weights] = load(path)
    return LOADED[text, weights]


def without_defaults(config):
    return {key: value for key, value in sorted(config.items()) if not key.endswith("_initializer")}


def classes_in(reference):
    model = model_of(reference)
    content = model.read_bytes() if model.is_file() else b""
    return {name.decode() for name in re.findall(rb'class_name"?: "?(?:\w+>)?(\w+)', content)}


@pytest.fixture(scope="module")
def sample(written_by):
    """A fixed fifth of the recordings. Every recipe, class and refusal is in it, from one writer at least."""
    by_recipe = defaultdict(list)
    for writer in WRITERS:
        for reference in sorted(written_by(writer).glob("*.npz")):
            by_recipe[reference.stem].append(reference)
    chosen = {written_by(writer) / f"{recipe}.npz" for writer, recipe in REFUSED}
    for recipe, references in by_recipe.items():
        first = zlib.crc32(recipe.encode()) % min(ONE_IN, len(references))
        chosen.update(references[first::ONE_IN])
    covered = set().union(*map(classes_in, chosen))
    for reference in (each for references in by_recipe.values() for each in references):
        if not classes_in(reference) <= covered:
            chosen.add(reference)
            covered |= classes_in(reference)
    return chosen


@pytest.mark.parametrize("writer", WRITERS)
def test_each_model_predicts_what_it_did_where_it_was_written(writer, written_by, sample, tmp_path, runs_all):
    references, failures = sorted(written_by(writer).glob("*.npz")), []
    chosen = [each for each in references if each in sample or runs_all]
    for reference in chosen:
        model = model_of(reference)
        to = "keras" if model.is_dir() else None
        report = tfdebugkit.fix(model, tmp_path / reference.stem, to=to, quick=True)
        try:
            if why := REFUSED.get((writer, reference.stem)) or NEVER_REPAIRED.get(reference.stem):
                assert not report.out and any(why in each.message for each in report.findings)
            else:
                assert report.model, report
                assert_predicts(load_once(report.model), reference)
        except Exception as error:
            failures.append(f"{reference.stem}: {' '.join(str(error).split())[:400]}")
    assert len(references) > 10 and chosen and not failures, "\n".join(failures)


def test_every_class_that_is_repaired_is_in_the_sample(sample):
    """Lambdas and op layers have recordings of their own."""
    recorded = set().union(*map(classes_in, sample))
    repaired = UNCHANGED | {kind for kind, history in HISTORY.items() if not history.refused}
    only_renamed = {"BatchNormalizationV1", "BatchNormalizationV2", "TFDConcat", "TFDIdentity"}
    assert repaired - recorded - set(CODE) == only_renamed
