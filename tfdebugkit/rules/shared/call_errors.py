"""Python's own errors about a call or an attribute, answered from the recorded signatures and members."""

import difflib
import re

from tfdebugkit.rules.frames import is_about_tensorflow, raised_in
from tfdebugkit.rules.problem import Problem
from tfdebugkit.rules.shared.keyword_errors import callees
from tfdebugkit.rules.shared.missing_names import shown
from tfdebugkit.rules.shared.name_errors import USUAL_ALIASES
from tfdebugkit.rules.symptom import MatchedError, Symptom
from tfdebugkit.targets.names.record import is_module, members, methods, signatures, signatures_in
from tfdebugkit.targets.names.stacks import newest_stack

MODEL = "keras.models.Sequential"
# With the name of its function, one of these shows that an error is of Keras.
OF_KERAS_ALONE = ("units", "filters", "kernel_size", "strides", "pool_size", "output_dim", "loss")
OF_PYTORCH = {
    "parameters": "write model.trainable_variables, and use an optimizer of Keras",
    "state_dict": "write model.get_weights()",
    "load_state_dict": "write model.set_weights(weights)",
    "cuda": "remove it: Keras uses a GPU by itself",
    "zero_grad": "remove it: each tf.GradientTape starts afresh",
}
OF_ARRAYS = (
    "reshape astype flatten ravel transpose copy tolist sum mean max min argmax squeeze item T".split()
)


def _ours(error: MatchedError) -> list[str]:
    """The recorded functions that the error may be about."""
    is_ours = error["attr"] in OF_KERAS_ALONE or is_about_tensorflow(error)
    return callees(error, error["attr"]) if is_ours and not error.near("torch|sklearn|pandas") else []


def _parameters(name: str) -> str:
    return ", ".join(signatures_in(name, newest_stack())[0].positional[:6])


def _missing_argument(error: MatchedError) -> Problem | None:
    wanted = error["attr"]
    for name in _ours(error):
        if any(each.defaults.get(wanted, "") is None for _, each in signatures(name)):
            leaf = name.rpartition(".")[2]
            return error.problem(f"{leaf} needs the argument {wanted}", help=f"add {wanted}= to the call")
    return None


def _given_twice(error: MatchedError) -> Problem | None:
    keyword = error["attr"]
    for name in _ours(error):
        if any(keyword in each.positional for each in signatures_in(name, newest_stack())):
            return error.problem(
                f"{name.rpartition('.')[2]} is given {keyword} twice: by its position, and by its name",
                f"the order is now: {_parameters(name)}",
                help="name every argument after the first; a size of two numbers is one argument: (3, 3)",
            )
    return None


def _called_module(error: MatchedError) -> Problem | None:
    for alias, rest in re.findall(r"\b(tf|keras)((?:\.\w+)*)\(", error.before[-300:]):
        if is_module(name := USUAL_ALIASES[alias] + rest) and not raised_in(error):
            leaf, known = name.rpartition(".")[2], sorted(members(name, newest_stack()))
            near = [each for each in known if each.lower() == leaf.replace("_", "")]
            wanted = f"write {shown(name)}.{near[0]}" if near else f"add a name from dir({shown(name)})"
            return error.problem(f"{shown(name)} is a module, and the line calls it", help=wanted)
    return None


def _unknown_member(error: MatchedError) -> Problem | None:
    owner, name = error["name"], error["word"]
    if raised_in(error) and "Tensor" not in owner:
        return None
    if owner in ("Sequential", "Functional") and name in OF_PYTORCH:
        return error.problem(f"{name} is of PyTorch, and this is a model of Keras", help=OF_PYTORCH[name])
    if owner.endswith("EagerTensor") and name in OF_ARRAYS:
        return error.problem(
            f"{name} is of NumPy's arrays, and this is a tensor", help=f"write x.numpy().{name}"
        )
    if owner == "KerasTensor" and (name in methods(MODEL) or name in ("input", "output", "layers")):
        return error.problem(
            f"{name} is of a model, and this is a tensor: what a layer or a model returned",
            help="make the model first: model = keras.Model(inputs, outputs)",
        )
    if owner == "History" and name in methods(MODEL):
        return error.problem(
            f"{name} is of a model, and this is the record of its training, which fit returned",
            help="keep both, under two names: history = model.fit(...)",
        )
    is_model = owner == "Functional" or owner == "Sequential" and is_about_tensorflow(error)
    if not is_model or name.startswith("_") or owner == "Sequential" and name in methods(MODEL):
        return None
    if name in ("add", "pop"):
        return error.problem(
            f"only a Sequential has {name}, and this model was made with keras.Model",
            help="write model = keras.Sequential([model]) first",
        )
    if name in ("load", "load_model"):
        return error.problem(
            "a model is loaded by a function, which returns it",
            help="write model = keras.models.load_model(path)",
        )
    near = difflib.get_close_matches(name, sorted(methods(MODEL, newest_stack())), 1, 0.75)
    return error.problem(
        f"a model of this Keras has no {name}",
        help=f"perhaps you mean model.{near[0]}" if near else "see whether the variable holds what you think",
    )


SYMPTOMS = [
    Symptom(_missing_argument, ["missing {number} required positional argument<s|>: {attr}"], "vague"),
    Symptom(_given_twice, ["got multiple values for <keyword|> argument {attr}"], "vague"),
    Symptom(_called_module, ["module object is not callable"], "vague"),
    Symptom(_unknown_member, ["{name} object has no attribute {word}"], "aftermath"),
]
