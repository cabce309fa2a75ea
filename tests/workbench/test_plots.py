import itertools
import warnings
from dataclasses import replace

import pytest
from matplotlib import pyplot

import tfdebugkit
from tests.support import freeze
from tests.workbench.reading import HOSTILE
from tfdebugkit.engine.inspect.flow import shape_flow
from tfdebugkit.formats.locate import locate_one
from tfdebugkit.formats.model import read_model
from tfdebugkit.graph.view import Graph
from tfdebugkit.options import Options
from tfdebugkit.render.plots import canvas
from tfdebugkit.render.plots.flow import MOST_STEPS, draw_flow, headline, lines_of
from tfdebugkit.render.plots.functions import choices
from tfdebugkit.render.plots.graph import draw_graph
from tfdebugkit.render.plots.scopes import MOST_BOXES, neighbourhood, overview
from tfdebugkit.rows import FlowStep
from tfdebugkit.targets.schemas import message

LARGE = {
    "flat": [f"node_{n}" for n in range(10_000)],
    "layers": [f"layer_{n // 10}/op_{n % 10}" for n in range(10_000)],
    "one scope": [f"import/model/block_{n // 1000}/unit_{n // 10}/op_{n}" for n in range(10_000)],
}


def graph_of(inputs):
    proto = message("GraphDef")()
    for name, sources in inputs.items():
        proto.node.add(name=name, op="AddN", input=sources)
    return Graph(proto)


def chain(names):
    return graph_of({name: names[max(0, at - 1) : at] for at, name in enumerate(names)})


def labels(figure):
    """Drawing it must raise no warning, such as that of a missing glyph."""
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert canvas.png(figure).startswith(b"\x89PNG")
    return [text for ax in figure.axes for text in ax.texts]


def words(figure):
    return [text.get_text() for text in labels(figure)]


def flow(*steps):
    """From (node, op, shape), each fed by the one before."""
    pairs = zip([None, *steps], steps, strict=False)
    return [FlowStep(*step, [last[2]] if last else [], [last[0]] if last else []) for last, step in pairs]


@pytest.mark.parametrize("shape", LARGE)
def test_ten_thousand_nodes_stay_legible(shape):
    names = LARGE[shape]
    graph = chain(names)
    boxes = overview(graph.top, [names[4321]]).boxes
    assert 5 < len(boxes) <= MOST_BOXES
    assert sorted(name for box in boxes for name in box.nodes) == sorted(names)
    assert [names[4321] in box.nodes for box in boxes if box.marked] == [True]
    texts = labels(draw_graph(graph, [names[4321]]))
    assert min(text.get_fontsize() for text in texts) >= 7
    places = [text.get_window_extent() for text in texts]
    assert not any(a.overlaps(b) for a, b in itertools.combinations(places, 2))


def test_the_neighbourhood_has_the_true_edges_and_counts_a_crowd():
    graph = graph_of({"a": [], "b": ["a"], "far": []} | {f"reader_{n}": ["b"] for n in range(500)})
    diagram = neighbourhood(graph.top, ["b"])
    edges = {(diagram.boxes[source].label, diagram.boxes[target].label) for source, target in diagram.arrows}
    assert edges == {("a", "b"), ("b", "reader_0"), ("b", "reader_1"), ("b", "reader_2"), ("b", "…")}
    assert "497 more consumers" in [box.detail for box in diagram.boxes]


def test_a_node_inside_a_function_is_drawn_there(request):
    graph = read_model(locate_one(request.path.parents[1] / "fixtures/models/addons_215")).main_graph
    site = graph.sites("Addons>GatherTree")[0]
    drawn = words(draw_graph(graph, [site.name]))
    assert f"✖ {site.node.name}" in drawn
    assert any(site.scope.name in text for text in drawn)


def test_a_saved_model_is_drawn_by_its_serving_function_or_by_another(here):
    import tensorflow as tf

    def layers(x):
        for name in "hidden", "scores":
            with tf.name_scope(name):
                x = tf.nn.relu(x @ module.kernel)
        return x

    module = tf.Module()
    module.kernel = tf.Variable(tf.eye(2))
    module.many = [tf.Variable(0.0) for _ in range(20)]  # The saver's functions are then the largest.
    module.serve = tf.function(layers, input_signature=[tf.TensorSpec([None, 2])], autograph=False)
    for signatures in {"serving_default": module.serve}, {}:
        tf.saved_model.save(module, "model", signatures)
        graph = read_model(locate_one("model")).main_graph
        assert {"x", "hidden", "scores"} <= set(words(draw_graph(graph)))
    restore = next(name for _, name in choices(graph) if "traced_restore" in name)
    assert "RestoreV2" in words(draw_graph(graph, function=restore))


def test_a_graph_without_scopes_is_drawn_as_layers_with_the_saver_aside(here):
    def build(tf):
        x = tf.placeholder(tf.float32, [None, 2], "pixels")
        for n in range(9):
            kernel, bias = (tf.Variable(tf.ones([2, 2]), name=f"{letter}_{n}") for letter in "Wb")
            x = tf.nn.relu(x @ kernel + bias)
        tf.train.Saver()

    diagram = overview(read_model(locate_one(freeze("g.pb", build))).main_graph.top, [])
    joined = [diagram.boxes[at].label for at in sorted({at for arrow in diagram.arrows for at in arrow})]
    assert joined == ["pixels", *(f"matmul{f'_{n}' * bool(n)} with W_{n}" for n in range(9))]
    assert "save" in [box.label for box in diagram.boxes]


@pytest.mark.parametrize("inputs", [{}, {"a": []}, {"a": ["b"], "b": ["a"]}, {"a": ["a", "gone"]}])
def test_odd_graphs_are_drawn(inputs):
    drawn = words(draw_graph(graph_of(inputs), ["a", "absent", "a@absent"], "odd", pyplot.subplots()[1]))
    assert "odd" in drawn
    assert ("✖ a" in drawn) == bool(inputs)


def test_names_are_never_mathtext():
    assert "$x^$\\x1b" in words(draw_graph(chain(["$x^$\x1b", "b"]), title=HOSTILE))
    assert "$x^$\\x1b" in words(draw_flow([FlowStep("$x^$\x1b", "Add", None, [], [], HOSTILE)]))


def test_chinese_names_are_drawn_or_spelled_out():
    has_font = len(canvas.font_families()) > 1
    assert ("模型" if has_font else "\\u6a21\\u578b") in words(draw_graph(chain(["模型", "b"])))


def test_the_reshape_that_changes_the_batch_survives_shortening():
    before = [(f"a{n}", "Relu", (6, 256)) for n in range(3000)]
    after = [(f"b{n}", "Relu", (24, 64)) for n in range(3000)]
    steps = flow(*before, ("flat", "Reshape", (24, 64)), *after)
    steps[3000] = replace(steps[3000], changes_batch=True)
    lines = lines_of(steps)
    assert [line.step.node for line in lines if line.step and line.alarm] == ["flat"]
    assert sum(bool(line.step) for line in lines) <= MOST_STEPS
    assert "6 rows became 24 at flat" in words(draw_flow(steps))


@pytest.mark.parametrize(
    ("build", "alarm"),
    [
        (lambda tf, x: tf.transpose(x, [1, 0, 2]), False),
        (lambda tf, x: tf.reshape(tf.reshape(x, [-1, 9]), [-1, 4, 9]), False),
        (lambda tf, x: tf.reshape(x, [12, 18]), False),
        (lambda tf, x: tf.reshape(x, [-1, 18]), True),
    ],
)
def test_the_picture_and_the_finding_agree_on_a_changed_batch(here, build, alarm):
    path = freeze("g.pb", lambda tf: build(tf, tf.placeholder(tf.float32, [None, 4, 9], "x")))
    inputs = {"x": (6, 4, 9)}
    assert ("rows became" in headline(shape_flow(path, Options(inputs=inputs)))) == alarm
    assert bool(tfdebugkit.check(path, inputs=inputs).findings) == alarm


def test_a_failing_step_is_named_with_its_inputs():
    steps = [
        *flow(("x", "Placeholder", (6, 9))),
        FlowStep("m", "MatMul", None, [(6, 9), (4, 2)], ["x"], "no"),
    ]
    assert {"The shapes stop fitting at m", "✖ fails on [6, 9] and [4, 2]"} <= set(words(draw_flow(steps)))
