import pytest

pytestmark = pytest.mark.newest


@pytest.mark.parametrize("seed", [*range(8), 54])
def test_a_random_model_of_tf_keras_predicts_and_trains_as_before(seed, tmp_path):
    from tests.keras.random_models import try_seed

    try_seed(seed, tmp_path)
