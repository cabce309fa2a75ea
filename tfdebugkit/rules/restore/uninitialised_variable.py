"""A variable or table is read before anything has given it a value.

Values belong to a session, not to the graph. Each new session must restore or initialise every variable
that it uses, and a restore covers only the variables that its Saver knows.

Running `global_variables_initializer()` after a restore makes the error go away, and replaces the trained
weights with random ones. Initialise first and restore second. Only `explain` reports this rule.
"""

import re

from tfdebugkit.rules.problem import Problem
from tfdebugkit.rules.symptom import MatchedError, Symptom, answer, causes


def _explain(error: MatchedError) -> Problem:
    name = error["variable"] or error.following(r"find resource: localhost/([\w./-]+)")
    if re.search(r"/(count|total|epochs|true_positives)$", name):
        return error.problem(
            f"{name} has no value in this session",
            "it is a local variable, of a metric or an input queue, which no Saver restores",
            help="run tf.compat.v1.local_variables_initializer()",
        )
    served = error.near(r"serving_default|servable|org\.tensorflow|tensorflow_serving|signature_wrapper")
    return error.problem(
        f"{name or 'a variable'} has no value in this session",
        *causes(
            "a Keras 3 model was written with tf.saved_model.save, which can lose its variables: "
            "use model.export"
            if served
            else "",
            "it is the optimizer's, and was created after the initializer or the Saver"
            if re.search(r"_power|Adam|Momentum|RMSProp", name)
            else "",
            "nothing restored or initialised it: importing a graph brings no values",
            "it was given its value in another session, as happens with Keras in a web server's threads",
            "the object that owned it was deleted: keep what tf.saved_model.load returns"
            if "delet" in error.after
            else "",
        ),
        help="restore it in the session that runs the model; run an initializer before the restore, "
        "never after",
    )


SYMPTOMS = [
    Symptom(
        _explain,
        [
            "Attempting to use uninitialized value <{variable}|>",
            "Error while reading resource variable {variable}",
            "Could not find variable {variable}. This could mean",
            "Init operations did not make model ready ... Variables not initialized: {variable}",
        ],
    ),
    Symptom(
        _explain,
        [
            "Container localhost does not exist",
            "Resource localhost/{variable}/<N10tensorflow3VarE|class tensorflow::Var> does not exist",
            "Called a function referencing variables which have been deleted",
        ],
        rank="aftermath",
    ),
    Symptom(
        answer(
            "a lookup table has not been filled",
            "tables are not variables, so neither a restore nor global_variables_initializer fills them",
            help="run tf.compat.v1.tables_initializer(); when exporting, pass it as the main_op",
        ),
        ["<Error|precondition|traceback)>: Table not initialized"],
    ),
]
