"""A Keras file names a layer, loss or function whose code this program has not registered.

A Keras file stores the names and settings of its parts, not their code. Whatever is not built into Keras
must be imported and named when the file is loaded:

    keras.models.load_model(path, custom_objects={"Attention2": Attention2})

A loss, metric or optimizer matters only for training, and `compile=False` leaves it out.
Only `explain` reports this rule.
"""

from tfdebugkit.formatting import literal
from tfdebugkit.rules.problem import Problem
from tfdebugkit.rules.symptom import MatchedError, Symptom

_WORDINGS = [
    "Error: Unknown <layer|activation <function|>|loss function|metric <function|>|optimizer|initializer"
    "|regularizer|constraint>: {layer}",
    "Unknown layer: {layer}",
    "Could not locate <class|function> {layer}",
    "Unable to restore object of class {layer}",
    "Cannot deserialize object of type {layer}",
    "Unable to restore custom object of <type|class> {layer}",
]


def _explain(error: MatchedError) -> Problem:
    name = error["layer"]
    code = "hub.KerasLayer" if name == "KerasLayer" else "..."
    for_training = any(word in error.sentence for word in ("loss", "metric", "optimizer"))
    return error.problem(
        f"the Keras file uses {name}, and this program has no code registered under that name",
        "a Keras file stores the names and settings of custom parts, not their code",
        help=f"import it, and load with custom_objects={{{literal(name)}: {code}}}"
        + ("; to predict only, compile=False is enough" if for_training else ""),
    )


SYMPTOMS = [Symptom(_explain, _WORDINGS, shared=True)]
