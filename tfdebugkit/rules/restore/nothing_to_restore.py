"""Weights are restored before the model has any variables.

A restore fills variables that already exist. Build the graph, or import it with `import_meta_graph`, before
making a Saver. Call a Keras model once, or its `build`, before `load_weights`. A frozen graph has constants
in place of variables, and needs no restore. Only `explain` reports this rule.
"""

from tfdebugkit.rules.symptom import Symptom, answer, causes

SYMPTOMS = [
    Symptom(
        answer(
            "the Saver was made in a graph that has no variables",
            *causes(
                "it comes before the model is built, or after tf.reset_default_graph()",
                "the model lives in another graph, or var_list matched nothing",
                "the graph came from import_graph_def, which brings no variables",
            ),
            help="make the Saver after the model, "
            "or use the one that tf.compat.v1.train.import_meta_graph returns",
        ),
        ["No variables to save"],
    ),
    Symptom(
        answer(
            "the Keras model has no variables yet",
            "Keras creates them when it first learns the shape of the input",
            help="call the model on one batch, or call model.build(input_shape), before loading weights",
        ),
        [
            "loading weights into a model that has not yet been built",
            "into a subclassed Model which has not created its variables yet",
            "Weights for model {name} have not yet been created",
            "Layer {layer} was never built and thus it doesn't have any variables",
        ],
    ),
    Symptom(
        answer(
            "the graph is frozen: its weights are constants, with no variables to restore",
            help="use it as it is; to train or freeze it again, start from the checkpoint's .meta file",
        ),
        [
            "names_to_saveables must be a dict mapping string names to Tensors/Variables",
            "You cannot freeze a graph twice",
        ],
    ),
]
