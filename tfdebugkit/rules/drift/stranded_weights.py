"""A loss depends on variables that are neither trained with it nor saved with it.

`import_graph_def` brings in nodes and no collections, so the optimizer and a default Saver do not know the
imported variables. The loss falls, only the new layer learns, and the checkpoint lacks the rest. Building the
forward pass again also leaves the old output name on the old model. A backbone that is frozen on purpose, and
saved, is not a fault. The graph's code has to change, so `fix` offers nothing.
"""

from collections.abc import Iterator

from tfdebugkit.formatting import aligned, count, some
from tfdebugkit.rules.drift._evidence import collided_names, stranded, used_twice
from tfdebugkit.rules.model_case import ModelCase
from tfdebugkit.rules.problem import Problem
from tfdebugkit.rules.symptom import Symptom, answer, causes

LESSON = "02_graph_drift"


def check(case: ModelCase) -> Iterator[Problem]:
    for graph in case.model.graphs:
        for optimizer, variables in stranded(graph):
            collided, twice = collided_names(graph), used_twice(graph.top)
            rows = [("left behind", some(variables, 8)), ("trained", some(sorted(optimizer.updates)))]
            if twice:
                rows.append(("built twice", f"two forward passes use {some(twice)}"))
            if collided:
                rows.append(("collided", some((f"{old} -> {new}" for new, old in collided.items()), 8)))
                rows.append(("so", "the old names still feed and serve the old model"))
            yield Problem(
                "warning",
                f"the loss of {optimizer.name} depends on {count(len(variables), 'variable')} that it "
                "does not train"
                " and that no saver stores with those that it does",
                aligned(rows),
                "use import_meta_graph, attach the new head to the existing tensors under a new "
                "scope, restore,"
                " and initialise only the new variables",
                case.graph_path,
                {
                    "variable": variables[0],
                    "variables": variables,
                    "nodes": list(collided),
                    "optimizer": optimizer.name,
                },
            )


SYMPTOMS = [
    Symptom(
        answer(
            "the optimizer finds no variables to train",
            *causes(
                "the model came from import_graph_def, which does not register its variables, "
                "or it is frozen",
                "var_list was taken from a scope that does not exist",
            ),
            help="load the model with tf.compat.v1.train.import_meta_graph",
        ),
        ["No variables to optimize"],
    ),
    Symptom(
        answer(
            "{variable} was asked for by name, and this graph's variable scopes never made it",
            "get_variable knows neither imported variables nor those made by tf.Variable",
            help="find it in tf.compat.v1.global_variables(); for an optimizer's variable, "
            "make the optimizer outside reuse=True",
        ),
        ["Variable {variable} does not exist, <or was not created with|disallowed>"],
    ),
]
