import numpy as np
import pytest
import tensorflow as tf

import tfdebugkit
from tests.support import faults, freeze, only_fault, repaired, stock_run

NUMBERS = np.array([4, 5, -6], "int32")


def reciprocal(dtype, then=lambda tf, r, x: tf.identity(r, "y")):
    def build(tf):
        x = tf.placeholder(dtype, [3], "x")
        then(tf, tf.math.reciprocal(x), x)

    return freeze(f"{dtype}.pb", build)


def test_an_integer_reciprocal_becomes_a_float_only_on_request(here):
    path = reciprocal("int32", lambda tf, r, x: tf.add(tf.reshape(r, [3]) * x, 1, "y"))
    with pytest.raises(tf.errors.InvalidArgumentError, match="No OpKernel"):
        stock_run(path, {"x:0": NUMBERS}, ["y:0"])
    finding = only_fault("missing-kernel", path)
    assert finding.facts["dtype"] == "int32" and "float32" in finding.facts["kernel_types"]
    assert not faults(reciprocal("float32"))
    assert tfdebugkit.fix(path, "out").model is None
    (result,) = stock_run(repaired(path, unsafe=True), {"x:0": NUMBERS}, ["y:0"])
    assert result.dtype == np.float32 and np.allclose(result, 2)


def test_a_result_that_must_stay_an_integer_is_refused(here):
    finding = only_fault("missing-kernel", reciprocal("int32", lambda tf, r, x: tf.gather(x, r, name="y")))
    assert finding.fix is None and "y (GatherV2) needs its result as an integer" in finding.message


def test_the_new_type_reaches_a_saved_models_signature(here):
    module = tf.Module()
    module.call = tf.function(
        lambda x: {"r": tf.math.reciprocal(x), "a": x}, input_signature=[tf.TensorSpec([3], "int32")]
    )
    tf.saved_model.save(module, "model", module.call)
    loaded = tf.saved_model.load(repaired("model", unsafe=True))
    for results in (loaded.call(NUMBERS), loaded.signatures["serving_default"](x=tf.constant(NUMBERS))):
        assert np.allclose(results["r"], 1 / NUMBERS) and results["a"].dtype == tf.int32


@pytest.mark.parametrize(
    ("dtype", "op", "expected"),
    [
        ("uint8", lambda x: tf.raw_ops.MatMul(a=x, b=x, name="y"), lambda x: x @ x),
        (
            "float16",
            lambda x: tf.raw_ops.Cholesky(input=x, name="y"),
            lambda x: np.linalg.cholesky(x.astype("f")).astype("e"),
        ),
    ],
)
def test_a_wider_type_keeps_the_result(here, dtype, op, expected):
    path, x = (
        freeze("g.pb", lambda tf: op(tf.placeholder(dtype, [2, 2], "x"))),
        np.array([[200, 3], [3, 90]], dtype),
    )
    with pytest.raises(tf.errors.InvalidArgumentError, match="No OpKernel"):
        stock_run(path, {"x:0": x}, ["y:0"])
    assert only_fault("missing-kernel", path).fix.safe
    (result,) = stock_run(repaired(path), {"x:0": x}, ["y:0"])
    assert result.dtype == dtype and np.array_equal(result, expected(x))


@pytest.mark.parametrize(
    ("device", "severity"), [("/gpu:7", "warning"), ("/job:ps/task:0", "error"), ("/cpu:0", None)]
)
def test_device_pins(here, device, severity):
    def build(tf):
        with tf.device(device):
            tf.add(tf.placeholder("float32", [], "x"), 1, "y")

    path = freeze("g.pb", build)
    assert [(each.rule, each.severity) for each in faults(path)] == (
        [("device-pin", severity)] if severity else []
    )
    if severity:
        with pytest.raises(tf.errors.InvalidArgumentError, match="Cannot assign a device"):
            stock_run(path, {"x:0": 1}, ["y:0"])
        assert stock_run(repaired(path), {"x:0": 1}, ["y:0"]) == [2]


def test_channels_first_gives_what_channels_last_gives(here):
    random = np.random.default_rng(0)
    images, kernel = (
        random.normal(size=(2, 8, 6, 4)).astype("f"),
        random.normal(size=(3, 2, 4, 4)).astype("f"),
    )

    def network(layout):
        def build(tf):
            def ordered(values):
                return [values["NHWC".index(axis)] for axis in layout]

            x = tf.transpose(tf.constant(images), ordered(range(4)))
            padding = ordered([[0, 0], [1, 2], [0, 1], [0, 0]])
            y = tf.nn.conv2d(x, kernel, ordered([1, 2, 1, 1]), padding, data_format=layout)
            y = tf.nn.avg_pool(
                tf.depth_to_space(y, 2, data_format=layout), ordered([1, 2, 3, 1]), 1, "VALID", layout
            )
            y = tf.raw_ops.MaxPoolV2(
                input=y, ksize=ordered([1, 2, 1, 1]), strides=[1] * 4, padding="SAME", data_format=layout
            )
            slope = tf.gradients(tf.reduce_sum(y * y), x)[0]
            for name, tensor in (("y", y), ("slope", slope)):
                tf.transpose(tensor, [layout.index(axis) for axis in "NHWC"], name)

        return freeze(f"{layout}.pb", build)

    first, last, fetches = network("NCHW"), network("NHWC"), ["y:0", "slope:0"]
    with pytest.raises(tf.errors.OpError):
        stock_run(first, {}, fetches)
    only_fault("channels-first", first)
    assert not faults(last)
    for got, want in zip(stock_run(repaired(first), {}, fetches), stock_run(last, {}, fetches), strict=True):
        assert np.allclose(got, want, atol=1e-4)


def test_a_keras_rnn_with_its_gpu_twin_is_healthy(here):
    model = tf.keras.Sequential(
        [tf.keras.Input((3, 2)), tf.keras.layers.LSTM(2), tf.keras.layers.BatchNormalization()]
    )
    model.export("model")
    assert not faults("model")
    assert tfdebugkit.fix("model", "out").verified == "runs"


def test_an_rnn_for_gpus_only_is_a_warning_with_no_repair(here):
    def build(tf):
        x = tf.placeholder("float32", [1, 1, 1])
        tf.raw_ops.CudnnRNN(input=x, input_h=x, input_c=x, params=tf.zeros([16]))

    finding = only_fault("missing-kernel", freeze("g.pb", build))
    assert finding.fix is None and "CudnnCompatible" in finding.help
    assert tfdebugkit.fix("g.pb", "out").model is None


def test_two_type_attributes_are_widened_together(here):
    def build(tf):
        x = tf.constant(np.arange(8).reshape(1, 2, 2, 2, 1), "float16")
        tf.identity(tf.gradients(tf.nn.max_pool3d(x, 2, 2, "VALID"), x)[0], "y")

    assert stock_run(repaired(freeze("g.pb", build)), {}, ["y:0"])[0].ravel().tolist() == [0] * 7 + [1]
