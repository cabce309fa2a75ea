"""Run one original kernel, in the old TensorFlow that has it."""

import re
from pathlib import Path

import tensorflow
from tensorflow.core.framework import graph_pb2, op_def_pb2
from tensorflow.python.framework import op_def_registry

tf = tensorflow.compat.v1 if hasattr(tensorflow.compat, "v1") else tensorflow

LIBRARIES = re.compile(
    "contrib/(image|layers|periodic_resample|reduce_slice_ops|resampler|seq2seq)/"
    "|custom_ops/(activations|image|layers|seq2seq)/"
)


def load_op_libraries():
    packages = Path(tensorflow.__file__).parent.parent
    for path in sorted(packages.glob("tensorflow*/**/*.so")):
        if LIBRARIES.search(path.as_posix()):
            tf.load_op_library(str(path))


def op_def(op):
    if hasattr(op_def_registry, "get"):
        return op_def_registry.get(op)
    return op_def_pb2.OpDef.FromString(op_def_registry.get_registered_ops()[op].SerializeToString())


def type_name(array):
    return "string" if array.dtype == object else array.dtype.name


def build(op, attrs, inputs):
    """A graph of one node, with its placeholders and outputs. Its version is 0, so that no op is retired."""
    graph_def = graph_pb2.GraphDef()
    for index, array in enumerate(inputs):
        placeholder = graph_def.node.add(name="input{}".format(index), op="Placeholder")
        placeholder.attr["dtype"].type = tf.as_dtype(type_name(array)).as_datatype_enum
    names = [node.name for node in graph_def.node]
    node = graph_def.node.add(name="op", op=op, input=names)
    for declared in op_def(op).attr:
        if declared.name in attrs:
            _write(node.attr[declared.name], declared.type, attrs[declared.name])
    graph = tf.Graph()
    graph.graph_def_versions.producer = 0
    with graph.as_default():
        tf.import_graph_def(graph_def, name="")
    return graph, [name + ":0" for name in names], graph.get_operation_by_name("op").outputs


def _write(attr, kind, value):
    if kind == "type":
        attr.type = tf.as_dtype(value).as_datatype_enum
    elif kind == "list(type)":
        attr.list.SetInParent()
        attr.list.type.extend(tf.as_dtype(each).as_datatype_enum for each in value)
    elif kind == "shape":
        attr.shape.CopyFrom(tf.TensorShape(value).as_proto())
    elif kind == "string":
        attr.s = value.encode()
    else:
        setattr(attr, kind[0], value)


def describe(op):
    """The op's definition, in the words of OpForm."""
    definition = op_def(op)

    def type_of(argument):
        name = argument.type_attr or argument.type_list_attr or tf.as_dtype(argument.type).name
        return argument.number_attr + "*" + name if argument.number_attr else name

    def default_of(attr):
        field = attr.default_value.WhichOneof("value")
        value = field and getattr(attr.default_value, field)
        return value.decode() if field == "s" else value

    return {
        "inputs": [type_of(argument) for argument in definition.input_arg],
        "outputs": [argument.name for argument in definition.output_arg],
        "attrs": {attr.name: default_of(attr) for attr in definition.attr},
    }
