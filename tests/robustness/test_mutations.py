from tests.robustness.mutations import try_case


def test_any_damage_gives_a_finding_or_a_clean_result(tmp_path):
    for seed in range(400):
        try_case(seed, tmp_path)
