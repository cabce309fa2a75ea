"""Small models in each form, made by real TensorFlow, and the variations that are applied to their files."""

from pathlib import Path

import numpy as np
import tensorflow as tf
from google.protobuf import text_format
from tensorflow.core.protobuf import meta_graph_pb2, queue_runner_pb2, saved_model_pb2

v1 = tf.compat.v1
FORMS = ("frozen", "checkpoint", "v1 SavedModel", "object SavedModel")
WORDS = ["a", "b", "c", "d"]
X = np.random.default_rng(0).normal(size=(2, 4, 4, 4)).astype("float32")


def conv(x, weight):
    return tf.nn.conv2d(x, weight([2, 2, 4, 4]), 1, "SAME")


def conv3d(x, weight):
    return tf.nn.conv3d(x[:, None], weight([1, 2, 2, 4, 4]), [1] * 5, "SAME")[:, 0]


def transposed(x, weight):
    return tf.nn.conv2d_transpose(x, weight([2, 2, 4, 4]), X.shape, 1, "SAME")


LAYERS = [
    conv,
    conv3d,
    transposed,
    lambda x, weight: tf.nn.bias_add(tf.nn.relu(x), weight([4])),
    lambda x, weight: tf.nn.max_pool2d(x, 2, 1, "SAME"),
    lambda x, weight: tf.add_n([x, tf.tanh(x) * weight([])]),
    lambda x, weight: tf.cond(tf.reduce_sum(x) > 0, lambda: tf.square(x), lambda: -x),
    lambda x, weight: tf.function(lambda x: tf.nn.leaky_relu(x) * 2, autograph=False)(x),
]


def write_model(folder, form, chance):
    """Gives the file that holds the graph."""
    layers = chance.choices(LAYERS, k=chance.randint(1, 3))
    with_table = form.endswith("SavedModel") and chance.random() < 0.5
    folder.mkdir()
    (folder.parent / "words.txt").write_text("".join(f"{word}\n" for word in WORDS))
    random = np.random.default_rng(chance.randrange(1000))

    def table():
        size = chance.choice([None, len(WORDS)])
        words = tf.lookup.TextFileInitializer(
            str(folder.parent / "words.txt"), tf.string, -2, tf.int64, -1, size
        )
        return tf.lookup.StaticHashTable(words, -1)

    def forward(x, weight, words):
        for layer in layers:
            x = layer(x, weight)
        return x + tf.cast(words.lookup(tf.constant("b")), tf.float32) if words else x

    def values(shape):
        return random.normal(size=shape).astype("float32")

    if form == "object SavedModel":
        module = tf.Module()
        module.words, module.weights = table() if with_table else None, []
        forward(
            tf.constant(X),
            lambda shape: module.weights.append(tf.Variable(values(shape))) or module.weights[-1],
            None,
        )

        @tf.function(input_signature=[tf.TensorSpec(X.shape, name="x")], autograph=False)
        def serve(x):
            made = iter(module.weights)
            return {"y": forward(x, lambda shape: next(made), module.words)}

        module.spare = tf.function(lambda x: tf.nn.elu(x), [tf.TensorSpec([2])], autograph=False)
        tf.saved_model.save(module, str(folder), serve)
        return folder / "saved_model.pb"
    with tf.Graph().as_default() as graph, v1.Session() as session:
        x = v1.placeholder(tf.float32, X.shape, "x")
        weight = (
            (lambda shape: tf.constant(values(shape)))
            if form == "frozen"
            else lambda shape: v1.Variable(values(shape))
        )
        y = tf.identity(forward(x, weight, table() if with_table else None) + weight([]), "y")
        if form == "frozen":
            (folder / "frozen.pb").write_bytes(graph.as_graph_def().SerializeToString())
            return folder / "frozen.pb"
        session.run(v1.global_variables_initializer())
        if form == "checkpoint":
            v1.train.Saver(save_relative_paths=True).save(session, str(folder / "model"))
            return folder / "model.meta"
        builder = v1.saved_model.Builder(str(folder))
        builder.add_meta_graph_and_variables(
            session,
            ["serve"],
            {"serving_default": v1.saved_model.predict_signature_def({"x": x}, {"y": y})},
            graph.get_collection(v1.GraphKeys.ASSET_FILEPATHS),
            main_op=v1.tables_initializer(),
        )
        builder.save()
        return folder / "saved_model.pb"


class Editing:
    """A model's graph file, open for variations. Each returns whether it applied."""

    def __init__(self, file: Path, chance):
        kinds = {"frozen.pb": v1.GraphDef, "model.meta": meta_graph_pb2.MetaGraphDef}
        self.file, self.chance = file, chance
        self.proto = kinds.get(file.name, saved_model_pb2.SavedModel).FromString(file.read_bytes())
        self.meta = {"frozen.pb": None, "model.meta": self.proto}.get(
            file.name, getattr(self.proto, "meta_graphs", [None])[0]
        )
        self.graph = self.meta.graph_def if self.meta else self.proto

    def save(self):
        self.file.write_bytes(self.proto.SerializeToString())

    def node(self, *ops):
        nodes = [*self.graph.node, *(node for each in self.graph.library.function for node in each.node_def)]
        return self.chance.choice([node for node in nodes if node.op in ops] or [None])

    def set(self, ops, name, *texts):
        if node := self.node(*ops.split()):
            node.attr[name].Clear()
            text_format.Parse(self.chance.choice(texts), node.attr[name])
        return node


COMPUTING = "Relu Tanh Square LeakyRelu Elu Conv2D MaxPool AddN BiasAdd"
DEVICES = [
    "/gpu:0",
    "/device:GPU:1",
    "/cpu:0",
    "/device:CPU:*",
    "/cpu:1",
    "/job:worker/task:1",
    "/job:localhost/replica:0",
]


def unknown_attribute(model):
    return model.set(COMPUTING, "novel", "b: true", "i: 3")


def attribute_not_allowed(model):
    return model.set("Conv2D MaxPool Conv3D", "padding", 's: "FULL"', 's: "same"')


def attribute_of_another_kind(model):
    return model.set("Conv2D MaxPool", "strides", "i: 1", 's: "1"') or model.set("LeakyRelu", "alpha", "i: 1")


def attribute_too_short(model):
    return model.set("MaxPool Conv3D", "strides", "list { i: 1 i: 1 }")


def attribute_missing(model):
    if node := model.node("Conv2D", "MaxPool", "Conv3D"):
        name = model.chance.choice(["padding", "data_format"])
        node.attr.pop(name, None)
    return node


def dilation(model):
    flat, deep = "list { i: [1, 2, 2, 1] }", "list { i: [1, 1, 2, 2, 1] }"
    return model.set("Conv2D Conv2DBackpropInput", "dilations", flat) or model.set(
        "Conv3D", "dilations", deep
    )


def kernel_label(model):
    return model.set(COMPUTING, "_kernel", 's: "special"')


def colocation(model):
    return model.set(
        COMPUTING, "_class", 'list { s: "loc:@gone" }', 'list { s: "loc:@x" }', 'list { s: "group" }'
    )


def device(model):
    if node := model.node(*COMPUTING.split()):
        node.device = model.chance.choice(DEVICES)
    return node


def missing_op(model):
    if node := model.node("Relu", "Tanh", "Square", "Elu", "LeakyRelu"):
        node.op = "Vanished"
    return node


def versions(model):
    now, versions = tf.version.GRAPH_DEF_VERSION, model.graph.versions
    field, value = model.chance.choice(
        [
            ("min_consumer", now),
            ("min_consumer", now + 1),
            ("producer", now + 500),
            ("producer", 27),
            ("bad_consumers", now),
            ("bad_consumers", 12),
        ]
    )
    versions.MergeFrom(type(versions)(**{field: [value] if field == "bad_consumers" else value}))
    return True


def writer_version(model):
    if model.meta:
        model.meta.meta_info_def.tensorflow_version = model.chance.choice(
            ["0.12.head", "1.4.0-rc1", "", "9.0.0"]
        )
    return model.meta


def collection(model):
    if model.meta:
        name, collections = (
            model.chance.choice(["gone:0", model.graph.node[0].name]),
            model.meta.collection_def,
        )
        kind = model.chance.choice(["nodes", "queue", "bytes"])
        if kind == "nodes":
            collections["losses"].node_list.value.append(name)
        elif kind == "queue":
            runner = queue_runner_pb2.QueueRunnerDef(queue_name=name, close_op_name=name, cancel_op_name=name)
            collections["queue_runners"].bytes_list.value.append(runner.SerializeToString())
        else:
            collections["notes"].bytes_list.value.append(name.encode())
    return model.meta


def vocabulary(model):
    texts = [
        "",
        "a\nb\n",
        "a\r\nb\r\nc\r\nd\r\n",
        "a\nb\nc\nd",
        "a\n\nb\nc\nd\n",
        "a\nb\nb\nd\n",
        "a\nb\nc\nd\ne\n",
        "a\nb\nc\nd\n\n",
        "<head>\nb\nc\nd\n",
        None,
    ]
    for file in model.file.parent.glob("assets/*"):
        text = model.chance.choice(texts)
        file.unlink() if text is None else file.write_bytes(text.encode())
        return True
    return False


def table_not_filled(model):
    for node in model.graph.node:
        if node.name == "init_all_tables" and node.input:
            del node.input[:]
            return True
    return False


VARIATIONS = [
    unknown_attribute,
    attribute_not_allowed,
    attribute_of_another_kind,
    attribute_too_short,
    attribute_missing,
    dilation,
    kernel_label,
    colocation,
    device,
    missing_op,
    versions,
    writer_version,
    collection,
    vocabulary,
    table_not_filled,
]
