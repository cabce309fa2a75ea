"""Tensors of different graphs are used together, or the model is not in the graph that runs.

Every tensor belongs to the graph that was the default when it was made, and a session runs one graph.
`tf.reset_default_graph()`, `clear_session()`, a `with tf.Graph().as_default()` block and a new thread each
change the default. Only `explain` reports this rule.
"""

from tfdebugkit.rules.symptom import Symptom, answer, causes

SYMPTOMS = [
    Symptom(
        answer(
            "a tensor of one graph is used in another",
            *causes(
                "the graph was reset or cleared after part of the model was built, "
                "as when a cell is run again",
                "the model was loaded in one thread and is used in another, as in a web server",
            ),
            help="build, load and run the model inside one `with graph.as_default():`, "
            "or restart and run in order",
        ),
        [
            "must be from the same graph as",
            "is not an element of this graph",
            "is not from the passed-in graph",
        ],
    ),
    Symptom(
        answer(
            "the session's graph has no nodes",
            *causes(
                "TensorFlow 2 ran the ops eagerly: call tf.compat.v1.disable_eager_execution() first",
                "the model was built or imported in another graph than the session's",
            ),
            help="build the model inside `with graph.as_default():`, and pass that graph to the session",
        ),
        ["The Session graph is empty"],
    ),
    Symptom(
        answer(
            "the model's outputs depend on an input that it was not given",
            "a layer was called on a tensor of another model, or a variable was reused for the Input",
            help="pass that tensor in inputs=, as in Model(base.input, output), "
            "or call the base model on yours",
        ),
        [
            "Graph disconnected: cannot obtain value for tensor",
            "Output with path ... is not connected to inputs",
        ],
    ),
]
