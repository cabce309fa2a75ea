"""A run needs a placeholder that it was not given.

Either `feed_dict` lacks an input, such as a dropout rate, or the graph holds two copies of the model and
the result depends on the other copy's placeholder. A name that ends in `_1` points to the second.
`tfdebugkit inspect MODEL` lists the inputs. Only `explain` reports this rule.
"""

import re

from tfdebugkit.rules.problem import Problem
from tfdebugkit.rules.symptom import MatchedError, Symptom, causes, shapes_in

LESSON = "07_inherited_checkpoint"


def _explain(error: MatchedError) -> Problem | None:
    name = error["node"]
    if "does not indicate an error" in error.before[-300:]:
        return None
    is_switch = re.search(r"learning_phase|training|phase_train|keep_prob|dropout", name)
    return error.problem(
        f"nothing was fed to {name or 'a placeholder'}, which the run needs",
        *causes(
            "it switches training on: for inference feed False, or 1.0 for a keep probability"
            if is_switch
            else "",
            "feed_dict lacks it, or the call has no feed_dict",
            "the graph holds two copies of the model, and the other copy's placeholder was fed",
            "merge_all() gathered summaries of an earlier build, which need its placeholders",
        ),
        help="feed it; if you do already, restart so that the model is built or imported only once",
        shapes=shapes_in(error.sentence),
    )


SYMPTOMS = [
    Symptom(
        _explain,
        [
            "You must feed a value for placeholder tensor <{node}|> <with dtype {dtype}|>",
            "has negative dimensions [[Node: {node} = Placeholder",
        ],
    )
]
