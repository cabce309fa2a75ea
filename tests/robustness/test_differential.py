from collections import Counter

import pytest

from tests.robustness.differential import try_case


def test_check_agrees_with_tensorflow(tmp_path, runs_all):
    seeds = range(200 if runs_all else 144)
    outcomes = Counter(try_case(seed, tmp_path, cases_per_model=12) for seed in seeds)
    assert len(outcomes) == 3 and min(outcomes.values()) > 20


@pytest.mark.parametrize("seed", [413, 628], ids=["a pin under a colocation", "a pin in a branch"])
def test_cases_that_the_sample_lacks(tmp_path, seed):
    assert try_case(seed, tmp_path) == ("works" if seed == 413 else "fails, repaired")
