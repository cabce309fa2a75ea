from tests.robustness import keras_mutations
from tests.robustness.mutations import try_case


def test_any_damage_gives_a_finding_or_a_clean_result(tmp_path):
    for seed in range(400):
        try_case(seed, tmp_path)


def test_any_damage_to_a_keras_file_gives_a_finding_or_a_clean_result(tmp_path):
    for seed in range(200):
        keras_mutations.try_case(seed, tmp_path)
