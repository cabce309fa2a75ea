"""The models in tests/fixtures/models. This code runs on old TensorFlow, under Python 3.6 and later."""
