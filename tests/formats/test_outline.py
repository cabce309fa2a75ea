"""A large graph is checked without its constants, and never saved without them."""

import tracemalloc
from pathlib import Path

import numpy as np
import pytest

import tfdebugkit
from tests.support import edit, faults, freeze, only_fault, repaired, stock_run
from tfdebugkit.formats.graphdef.graph_file import FEWEST_BYTES_FOR_OUTLINE

SIDE = 1024


@pytest.fixture
def large(here):
    def build(tf):
        x = tf.placeholder(tf.float32, [None, SIDE], "x")
        with tf.device("/job:worker"):
            for _ in range(9):
                x = x @ np.eye(SIDE, dtype="float32")[::-1]
        tf.reshape(x, [-1, 32, 32], "y")

    assert Path(freeze("g.pb", build)).stat().st_size > FEWEST_BYTES_FOR_OUTLINE
    return "g.pb"


def test_check_leaves_the_constants_on_disk_and_fix_keeps_them(large):
    only_fault("device-pin", large, inputs={"x": (2, SIDE)})
    tracemalloc.start()
    tfdebugkit.check(large)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < FEWEST_BYTES_FOR_OUTLINE / 4
    (result,) = stock_run(repaired(large, quick=True), {"x:0": [np.arange(SIDE)]}, ["y:0"])
    assert result.ravel().tolist() == list(range(SIDE))[::-1]


def test_a_cut_inside_a_constant_is_still_found(large):
    edit(large, lambda data: data[:-2_000_000])
    assert [each.rule for each in faults(large)] == ["truncated-file"]
