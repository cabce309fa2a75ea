"""Call traced lowerings as a repaired graph does, on TensorFlow 1.15 or later.

Usage, from the project's root: python -m tools.kernels.calls JOBS RESULTS
A job has a `library`, a `setting` and `runs`. A result is a list of outputs, or the text of an error.
"""

import sys

import numpy as np
import tensorflow.compat.v1 as tf

from . import storage


def build(library, inputs, setting="plain"):
    """A graph that calls the library's first function, with what to feed and to fetch.

    plain: no shape is known. loop: the call is in a v1 cond in a v1 while loop.
    fixed: the first input has a known shape and the others are constants, so the optimizer has free rein.
    """
    graph_def = tf.GraphDef()
    graph_def.library.ParseFromString(library)
    signature = graph_def.library.function[0].signature
    types = [tf.as_dtype(argument.type) for argument in signature.output_arg]

    def call(arguments):
        function = tf.NameAttrList(name=signature.name)
        return tf.raw_ops.PartitionedCall(args=arguments, Tout=types, f=function)

    with tf.Graph().as_default() as graph:
        tf.import_graph_def(graph_def, name="")
        if setting == "fixed":
            feeds = [tf.placeholder(signature.input_arg[0].type, inputs[0].shape)]
            constants = [tf.constant(*each) for each in zip(inputs[1:], _types(signature)[1:])]
            return graph, feeds, call(feeds + constants)
        feeds = [tf.placeholder(dtype) for dtype in _types(signature)]
        if setting == "plain":
            return graph, feeds, call(feeds)

        def step(count, outputs):
            results = tf.cond(count > 0, lambda: call(feeds), lambda: outputs, strict=True)
            return count + 1, results

        blanks = [tf.placeholder_with_default(tf.zeros([], dtype), None) for dtype in types]
        return graph, feeds, tf.while_loop(lambda count, _: count < 3, step, [0, blanks])[1]


def _types(signature):
    return [tf.as_dtype(argument.type) for argument in signature.input_arg]


def results_of(library, setting, runs):
    for group in [[run] for run in runs] if setting == "fixed" else [runs]:
        try:
            graph, feeds, fetches = build(library, group[0], setting)
        except ValueError as error:  # With fixed shapes, bad input can fail this early.
            yield from ["ValueError: {}".format(error)] * len(group)
            continue
        with tf.Session(graph=graph) as session:
            for inputs in group:
                try:
                    yield [np.asarray(each) for each in session.run(fetches, dict(zip(feeds, inputs)))]
                except tf.errors.OpError as error:
                    yield "{}: {}".format(type(error).__name__, error.message)


if __name__ == "__main__":
    tf.disable_v2_behavior()
    storage.save(sys.argv[2], [list(results_of(**job)) for job in storage.load(sys.argv[1])])
