"""The traced lowerings, called as a repaired graph calls them, against the original kernels' recordings."""

import os
import subprocess
import sys
from collections import defaultdict

import numpy as np
import pytest

from tests.lowerings.recordings import CASES, ROOT, assert_same
from tools.fixtures.kernels import storage
from tools.fixtures.kernels.lowered import library_for

INTERPRETERS = {"today": sys.executable, "1.15": os.environ.get("TFDEBUGKIT_TF1_PYTHON")}


def trials():
    """(case, setting, runs). Graphs cost time, so loops and fixed shapes get one case of each variant."""
    for case in CASES:
        yield case, "plain", case.runs
    for case in {id(case.variant): case for case in reversed(CASES)}.values():
        yield case, "loop", case.runs
        refused = [run for run in case.runs if run["outputs"] is None]
        yield case, "fixed", case.runs[:1] + refused[:1]
    # An optimizer that reorders sums would move the pixels that lie on a tie.
    for case in CASES:
        if case.version == "1.5.0" and case.attrs == {"dtype": "uint8", "interpolation": "NEAREST"}:
            yield case, "fixed", [run for run in case.runs if run["inputs"][0].shape == (1, 12, 12, 1)]


TRIALS = list(trials())
# The quick run takes one trial of each op in each setting.
SAMPLE = set({(case.op, setting): number for number, (case, setting, _) in enumerate(TRIALS)}.values())


@pytest.fixture(scope="module")
def results(tmp_path_factory, runs_all):
    """By interpreter, the results of each trial. Child processes make them, with v1 control flow."""
    jobs, places = defaultdict(list), {}
    for number in range(len(TRIALS)) if runs_all else sorted(SAMPLE):
        case, setting, runs = TRIALS[number]
        key = library_for(case.variant, case.attrs), setting
        places[number] = key, slice(len(jobs[key]), len(jobs[key]) + len(runs))
        jobs[key] += [run["inputs"] for run in runs]
    folder = tmp_path_factory.mktemp("lowerings")
    storage.save(folder / "jobs", [{"library": key[0], "setting": key[1], "runs": jobs[key]} for key in jobs])
    children = {
        name: subprocess.Popen(
            [python, "-m", "tools.fixtures.kernels.calls", folder / "jobs", folder / name], cwd=ROOT
        )
        for name, python in INTERPRETERS.items()
        if python
    }
    assert {child.wait() for child in children.values()} == {0}
    answers = {name: dict(zip(jobs, storage.load(folder / name), strict=True)) for name in children}
    return {name: {n: answers[name][key][part] for n, (key, part) in places.items()} for name in children}


@pytest.mark.parametrize(
    "trial",
    [pytest.param(n, marks=() if n in SAMPLE else pytest.mark.exhaustive) for n in range(len(TRIALS))],
    ids=[f"{case}-{setting}" for case, setting, _ in TRIALS],
)
def test_today_it_computes_what_the_original_did(results, trial):
    compare(trial, results["today"])


@pytest.mark.skipif(not INTERPRETERS["1.15"], reason="TFDEBUGKIT_TF1_PYTHON is not set")
@pytest.mark.parametrize("op", sorted({case.op for case in CASES}))
def test_on_1_15_it_computes_what_the_original_did(results, op):
    for trial in results["1.15"]:
        if TRIALS[trial][0].op == op:
            compare(trial, results["1.15"])


def compare(trial, results):
    case, _, runs = TRIALS[trial]
    for run, result in zip(runs, results[trial], strict=True):
        if case.op.endswith("SelfAdjointEig") and run["outputs"] and not isinstance(result, str):
            result = [with_signs_of(run["outputs"][0], result[0])]
        assert_same(result, run["outputs"])


def with_signs_of(theirs, ours):
    """An eigenvector's sign is arbitrary, and TensorFlow's solver has changed its choice."""
    values, vectors = ours[..., :1, :], ours[..., 1:, :]
    signs = np.sign((vectors * theirs[..., 1:, :]).sum(-2, keepdims=True))
    return np.concatenate([values, vectors * signs], -2)
