"""`--to keras` on graphs: plain Keras must compute what the graph does."""

from pathlib import Path

import keras
import numpy as np
import pytest

import tfdebugkit
from tests.support import FIXTURES, freeze
from tests.training.graphs import (
    PREFIX,
    close,
    data,
    dense,
    export,
    needs_keras_3,
    normal,
    save,
    tf,
    variable,
)

pytestmark = needs_keras_3
nn, image = tf.nn, tf.image


def kernel(*shape):
    return variable("kernel", *shape)


def statistics():
    mean, variance = variable("mean", 4), tf.Variable([0.5, 1, 2, 3], name="variance", use_resource=False)
    return {"mean": mean, "variance": variance, "offset": variable("beta", 4), "scale": variable("gamma", 4)}


def channels_first(x):
    y = nn.conv2d(tf.transpose(x, [0, 3, 1, 2]), kernel(3, 3, 4, 4), 1, "SAME", data_format="NCHW")
    y = nn.relu(nn.bias_add(y, variable("bias", 4), "NCHW"))
    y = nn.fused_batch_norm(y, **statistics(), data_format="NCHW", is_training=False)[0]
    return nn.max_pool(y, 2, 2, "VALID", "NCHW")


# Each takes images of 6 by 6 with 4 channels. A family is exported as the outputs of one graph.
FAMILIES = {
    "convolutions": [
        lambda x: nn.relu(nn.conv2d(x, kernel(3, 3, 4, 2), 2, "SAME") + variable("bias", 2)),
        lambda x: nn.conv2d(x, kernel(3, 3, 4, 2), 1, [[0, 0], [1, 2], [0, 1], [0, 0]]),
        lambda x: nn.conv2d(x, kernel(3, 3, 2, 4), 1, "SAME"),
        lambda x: nn.atrous_conv2d(x, kernel(3, 3, 4, 2), 2, "SAME"),
        lambda x: nn.depthwise_conv2d(x, kernel(3, 3, 4, 2), [1, 1, 1, 1], "VALID"),
        lambda x: nn.separable_conv2d(x, kernel(3, 3, 4, 1), kernel(1, 1, 4, 3), [1, 2, 2, 1], "SAME"),
        lambda x: nn.conv2d_transpose(x, kernel(3, 3, 2, 4), [tf.shape(x)[0], 12, 12, 2], 2),
        lambda x: nn.conv2d_transpose(x, kernel(3, 3, 2, 4), [tf.shape(x)[0], 11, 11, 2], 2),
        lambda x: nn.conv1d(x[:, 0], kernel(3, 4, 2), 1, "SAME"),
        lambda x: nn.conv3d(x[..., None], kernel(2, 2, 2, 1, 2), [1] * 5, "VALID"),
    ],
    "normalising and pooling": [
        lambda x: nn.fused_batch_norm(x, **statistics(), is_training=False)[0],
        lambda x: nn.batch_normalization(x, **statistics(), variance_epsilon=0.01),
        lambda x: x * variable("scale", 4) + variable("shift", 4),
        lambda x: nn.lrn(x, 1, 2.0, 0.3, 0.75),
        lambda x: nn.max_pool(x, 3, 2, "SAME"),
        lambda x: nn.avg_pool(x, 3, 2, "SAME"),
        lambda x: tf.reduce_mean(x, [1, 2]),
        lambda x: nn.l2_normalize(x, 3),
    ],
    "resizing and padding": [
        lambda x: image.resize_nearest_neighbor(x, [12, 12]),
        lambda x: image.resize_nearest_neighbor(x, [9, 4], align_corners=True),
        lambda x: image.resize_bilinear(x, [12, 18]),
        lambda x: image.resize_bilinear(x, [12, 12], half_pixel_centers=True),
        lambda x: image.resize_bilinear(x, [7, 5], align_corners=True),
        lambda x: tf.depth_to_space(x, 2),
        lambda x: tf.space_to_depth(x, 2),
        lambda x: tf.pad(x, [[0, 0], [1, 2], [2, 0], [0, 0]]),
        lambda x: tf.pad(x, [[0, 0], [1, 2], [2, 0], [0, 0]], "REFLECT"),
    ],
    "arithmetic and joins": [
        lambda x: nn.leaky_relu(x, 0.1) + nn.elu(x) * nn.softplus(x) - nn.relu6(x * 5),
        lambda x: nn.relu(x) + variable("alpha", 4) * (x - abs(x)) * 0.5,
        lambda x: tf.clip_by_value(x / 3 - 1, -1.2, 0) ** 2,
        lambda x: tf.concat(tf.split(x, 2, 3)[::-1], 1),
        lambda x: tf.add_n(tf.unstack(tf.transpose(x, [0, 3, 1, 2]), axis=1)),
        lambda x: nn.softmax(dense(tf.reshape(x, [-1, 144]), 3, "head")),
        lambda x: x * tf.tile(normal(1, 6, 6, 1), [tf.shape(x)[0], 1, 1, 1]),
        lambda x: tf.tensordot(x, kernel(4, 2), 1),
        lambda x: nn.embedding_lookup(variable("table", 4, 3), tf.argmax(x, 3)),
    ],
}


@pytest.mark.parametrize("family", FAMILIES)
def test_keras_computes_what_the_graph_does(here, family):
    def build():
        x = data(None, 6, 6, 4)
        return [tf.identity(step(x), f"y{n}") for n, step in enumerate(FAMILIES[family])] + [kernel(1)]

    *wanted, _ = save(build, {"x:0": normal(2, 6, 6, 4)})
    report = export(to="keras", outputs=[f"y{n}" for n in range(len(wanted))])
    results = keras.models.load_model(report.model)(normal(2, 6, 6, 4))
    assert report.verified == "matches"
    assert [n for n, pair in enumerate(zip(results, wanted, strict=True)) if not close(*pair)] == []


def test_a_graph_for_a_gpu_with_channels_first_is_lifted(here):
    save(lambda: tf.identity(channels_first(data(None, 6, 6, 4)), "y"))
    assert export(to="keras", outputs="y").verified == "matches"


def test_a_checkpoint_becomes_named_layers_that_take_a_new_head(here):
    arrays = np.load(FIXTURES / "slim_115" / "reference.npz")
    model = keras.models.load_model(export(FIXTURES / "slim_115", "keras").model)
    assert close(model(arrays["images:0"][:3]), arrays["logits/BiasAdd:0"][:3])
    kinds = {layer.name: type(layer).__name__ for layer in model.layers}
    assert kinds.items() >= {
        ("stem", "Conv2D"),
        ("stem_BatchNorm", "BatchNormalization"),
        ("logits", "Dense"),
    }
    tuned = keras.Model(model.input, keras.layers.Dense(1)(model.get_layer("logits").input))
    before = model.get_layer("stem").get_weights()[0]
    tuned.compile("adam", "mse")
    tuned.train_on_batch(arrays["images:0"], np.ones((4, 1)))
    assert not close(model.get_layer("stem").get_weights()[0], before)


def test_a_frozen_graph_and_its_saved_model_get_trainable_weights(here):
    freeze("g.pb", lambda tf: nn.bias_add(tf.matmul(data(None, 4), normal(4, 2)), normal(2), name="y"))
    for source, out in (("g.pb", "first"), (export("g.pb").model, "second")):
        model = keras.models.load_model(export(source, "keras", out).model)
        assert len(model.trainable_weights) == 2 and close(model(np.eye(4)), normal(4, 2) + normal(2))


def test_a_refusal_names_every_op_in_the_way_and_offers_the_saved_model(here):
    save(lambda: tf.identity(tf.lgamma(tf.cumsum(dense(data(None, 4), 2, "first"), 1)), "y"))
    report = tfdebugkit.fix(PREFIX, "out", to="keras")
    (finding,) = report.findings
    assert finding.facts["ops"] == ["Cumsum", "Lgamma"] and "--to saved-model" in finding.help
    assert not report.ok and not Path("out").exists()


def test_a_recurrent_net_is_sent_to_load_weights(here):
    finding = tfdebugkit.fix(FIXTURES / "cells_115", "out", to="keras").findings[0]
    assert "Enter" in finding.facts["ops"] and "Mul" not in finding.facts["ops"]
    assert "load_weights" in finding.help
