import pytest

from tests.robustness.mutations import try_case

# Seeds on which the long run once failed.
REGRESSIONS = []


@pytest.mark.parametrize("seeds", [range(400), REGRESSIONS])
def test_any_damage_gives_a_finding_or_a_clean_result(tmp_path, seeds):
    for seed in seeds:
        try_case(seed, tmp_path)
