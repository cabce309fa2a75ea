from collections import Counter

from tests.robustness.differential import try_case


def test_check_agrees_with_tensorflow(tmp_path):
    outcomes = Counter(try_case(seed, tmp_path, cases_per_model=12) for seed in range(200))
    assert len(outcomes) == 3 and min(outcomes.values()) > 20
