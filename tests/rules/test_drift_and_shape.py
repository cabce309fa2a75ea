import numpy as np
import pytest
import tensorflow as tf

import tfdebugkit
from tests.support import faults, freeze, only_fault, session, stock_run, v1


def variable(name, shape=(2, 2)):
    return v1().Variable(tf.ones(shape), name=name, use_resource=False)


def forward(weights):
    return tf.matmul(v1().placeholder("float32", [None, 2], "pixels"), weights, name="output_node")


def train(logits, **options):
    return v1().train.AdamOptimizer(0.1).minimize(tf.reduce_sum(logits**2), **options)


def test_weights_imported_without_their_collections_are_stranded():
    with session() as first:
        train(forward(variable("base")))
        v1().train.Saver()
    with session() as second:
        v1().import_graph_def(first.graph.as_graph_def(), name="")
        base = second.graph.get_tensor_by_name("base:0")
        step = train(forward(base) @ variable("head"))
        before_saver = only_fault("stranded-weights", second.graph)
        v1().train.Saver()
        second.run(["base/Assign", v1().global_variables_initializer()])
        second.run(step, {"pixels_1:0": [[1, 2]]})
        assert np.all(second.run(base) == 1) and not np.all(second.run("head:0") == 1)
    finding = only_fault("stranded-weights", second.graph.as_graph_def())
    assert finding.facts["variables"] == before_saver.facts["variables"] == ["base"]
    assert finding.facts["nodes"] == ["pixels_1", "output_node_1"]


def test_a_new_head_on_imported_weights_that_no_saver_covers_yet():
    with session() as opened:
        logits = forward(variable("base"))
        v1().train.Saver()
        head = variable("head")
        train(logits @ head, var_list=[head])
    assert only_fault("stranded-weights", opened.graph).facts["variables"] == ["base"]


def frozen_backbone():
    head = variable("head")
    train(forward(variable("base")) @ head, var_list=[head])


def two_towers():
    shared = variable("shared")
    train(forward(shared) - forward(shared))


def adversaries():
    maker, judge = variable("maker"), variable("judge")
    score = forward(maker) @ judge
    for each in (maker, judge):
        train(score, var_list=[each])
        v1().train.Saver([each])


def target_network():
    online, target = variable("online"), variable("target")
    train(forward(online) - tf.stop_gradient(target), var_list=[online])
    target.assign(online)
    v1().train.Saver([online])


def sparse_embedding():
    train(tf.gather(variable("table"), v1().placeholder("int32", [None])) @ variable("head"))


@pytest.mark.parametrize(
    "build", [frozen_backbone, two_towers, adversaries, target_network, sparse_embedding]
)
def test_what_is_done_on_purpose_is_no_fault(build):
    with session() as opened:
        build()
        assert not faults(opened.graph)
        v1().train.Saver()
        assert not faults(opened.graph)


def test_a_second_build_alone_is_a_note():
    with session() as opened:
        two_towers()
    assert [(each.rule, each.severity) for each in tfdebugkit.check(opened.graph).findings] == [
        ("rebuilt-graph", "note")
    ]


def cnn(tf):
    pooled = tf.nn.max_pool(
        tf.placeholder("float32", [None, None, None, 1], "images"), 2, 2, "SAME", name="pool"
    )
    tf.matmul(tf.reshape(pooled, [-1, 16], "flatten"), np.ones((16, 100), "f"), name="logits")


def test_a_reshape_that_leaks_into_the_batch(here):
    path = freeze("g.pb", cnn)
    assert len(stock_run(path, {"images:0": np.ones((6, 16, 16, 1))}, ["logits:0"])[0]) == 24
    finding = only_fault("batch-size-change", path, inputs={"images": (6, 16, 16, 1)})
    assert finding.facts["shapes"] == [(6, 8, 8, 1), (24, 16)] and "8 x 8 x 1 = 64" in finding.message
    assert not tfdebugkit.check(path, inputs={"images:0": (6, 8, 8, 1)}).findings


def test_the_first_node_that_fails_with_its_arithmetic(here):
    path = freeze("g.pb", cnn)
    with pytest.raises(tf.errors.InvalidArgumentError, match="reshape"):
        stock_run(path, {"images:0": np.ones((1, 10, 10, 1))}, ["logits:0"])
    finding = only_fault("shape-mismatch", path, inputs={"images": (1, 10, 10, 1)})
    assert finding.facts["nodes"] == ["flatten"] and "1 x 5 x 5 x 1 = 25" in finding.message
    assert "cannot be fed" in faults(path, inputs={"images": (1, 8, 8, 3)})[0].message


def test_folding_time_into_the_batch_is_no_fault(here):
    def build(tf):
        rows = tf.reshape(tf.placeholder("float32", [None, 5, 3], "x"), [-1, 3])
        tf.reshape(rows * 2, [-1, 5, 3])

    assert not tfdebugkit.check(freeze("g.pb", build), inputs={"x": (6, 5, 3)}).findings


def test_shapes_are_followed_into_a_saved_models_functions(here):
    module = tf.Module()
    module.w = tf.Variable(tf.ones((4, 2)))
    module.call = tf.function(lambda x: x @ module.w, input_signature=[tf.TensorSpec([None, None])])
    tf.saved_model.save(module, "model", module.call)
    assert not faults("model", inputs={"x": (3, 4)})
    assert only_fault("shape-mismatch", "model", inputs={"x": (3, 5)}).facts["shapes"] == [(3, 5), (4, 2)]
    concrete = module.call.get_concrete_function()
    assert not faults(concrete)


def test_an_unknown_input_lists_the_real_ones(here):
    with pytest.raises(tfdebugkit.UsageError, match="Its inputs: images"):
        tfdebugkit.check(freeze("g.pb", cnn), inputs={"imgs": (1,)})
