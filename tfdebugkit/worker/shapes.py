"""TensorFlow's own shape inference, which runs no kernel but those that fold constants."""

from typing import Dict, List, Optional

import tensorflow.compat.v1 as tf


def infer(graph: bytes) -> Dict[str, List[Optional[List[Optional[int]]]]]:
    """The shapes of every node's outputs. Raises what `import_graph_def` raises."""
    with tf.Graph().as_default() as imported:
        tf.import_graph_def(tf.GraphDef.FromString(graph), name="")
    return {
        operation.name: [None if t.shape.ndims is None else t.shape.as_list() for t in operation.outputs]
        for operation in imported.get_operations()
    }
