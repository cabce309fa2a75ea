"""What a variable's name or shapes say about why a restore failed."""

import re

from tfdebugkit.advice import advise
from tfdebugkit.formatting import shape_text, some
from tfdebugkit.rules.problem import Problem
from tfdebugkit.rules.symptom import MatchedError, causes, command_for, dtype_name, shapes_in

OBJECT_GRAPH = "_CHECKPOINTABLE_OBJECT_GRAPH"
_RESTORING = (
    r"load_weights|set_weights|load_model|in restore\b|\.restore\(|set_value|_assign_"
    r"|\.assign\(|Restoring from"
)
# Tried in order against the name of a variable that the checkpoint lacks.
_NAME_CLUES = {
    r"_power_\d+$|/(Adam|RMSProp)_([2-9]|\d\d+)$|/(Momentum|Adagrad)_\d+$": (
        "the optimizer was built several times in one graph: restart, or call tf.reset_default_graph() first"
    ),
    r"_power$|/(Adam|RMSProp|Momentum|Adagrad|Adadelta|adam_[mv])(_1)?$|OPTIMIZER_SLOT|^optimizer/"
    r"|global_step$": (
        "this is training state, which the checkpoint was saved without: leave it out of the Saver's var_list"
    ),
    r"ExponentialMovingAverage$": "the checkpoint was saved without moving averages: "
    "restore the plain variables",
    r"(lstm|gru|rnn)_?cell.*/(kernel|bias|weights|biases|Matrix|Bias)$": (
        "TensorFlow renamed the variables of RNN cells in 1.0 and again in 1.2 (weights, "
        "biases to kernel, bias)"
    ),
    r"moving_(mean|variance)$": "the Saver was given only trainable variables, "
    "which leaves these statistics out",
    r"^[^/]+_\d+(/|$)": (
        "the model was built twice in one graph, so its names gained a number: "
        "restart, or call tf.reset_default_graph() first"
    ),
}


def _went_on(error: MatchedError) -> bool:
    """The Object Detection API and slim only log the variables that they leave out."""
    return error.text.startswith("Variable", error.start)


def unnamed_cause(error: MatchedError) -> Problem | None:
    if error.near("OOM when|ResourceExhausted|cuda_|cudnn_"):
        return None
    return error.problem(
        "a restore failed, and this part of the text does not give the cause",
        f"{OBJECT_GRAPH} is not a variable of yours: a Saver looks for it after a restore has failed"
        if OBJECT_GRAPH in error.after
        else "",
        "the cause is usually a variable that the checkpoint lacks, named after `Original error:`",
        help=advise(
            "explain the whole traceback, or list the checkpoint's variables: {}",
            command_for("inspect", error),
        ),
    )


def missing_key(error: MatchedError) -> Problem | None:
    if error["variable"] == OBJECT_GRAPH:
        return None
    same_outcome = (other["variable"] for other in error.all_matches if _went_on(other) == _went_on(error))
    names = [name for name in dict.fromkeys(same_outcome) if name != OBJECT_GRAPH]
    first = names[0]
    clue = next(
        (clue for pattern, clue in _NAME_CLUES.items() if re.search(pattern, first, re.IGNORECASE)), ""
    )
    return error.problem(
        f"the checkpoint has no variable called {some(names, 3)}",
        *causes(
            clue,
            "the model's code or scopes differ from those that were saved, or the variable is new",
            "the folder holds a checkpoint of another model or an earlier run",
        ),
        help=advise("compare with the names that it does hold: {}", command_for("inspect", error)),
        severity="warning" if _went_on(error) else "error",
        variable=first,
        variables=names,
    )


def other_shape(error: MatchedError) -> Problem:
    """In the wordings, `expected` is the model's shape and `given` the saved one."""
    variable = (
        error["variable"]
        or error.following(r"loc:@([\w./-]+)")
        or error.following(r"Assign\[[^\n]*?\]\(([\w./-]+),")
        or error.following(r"(?:Variable path=|KerasVariable [^>]*path=)([\w./-]+)")
    )
    shapes = shapes_in(f"{error['expected']} {error['given']}") or shapes_in(error.sentence)[-2:]
    headline = (
        f"{variable or error['layer'] or 'a variable'} has another shape in the model than in "
        "the saved weights"
    )
    if (
        "assign" in error.sentence
        and 'File "' in error.before
        and not error.near("load_|restore|set_weights")
    ):
        return error.problem(
            f"{variable or 'a variable'} was assigned a value of another shape",
            f"shapes: {some(map(shape_text, shapes))}",
            help="assign a value of the variable's shape, or create it with shape=tf.TensorShape(None)",
            variable=variable,
            shapes=shapes,
        )
    evidence = []
    if len(shapes) == 2:
        model, saved = shapes
        evidence = [f"in the model {shape_text(model)}, saved {shape_text(saved)}", _shape_clue(model, saved)]
    return error.problem(
        headline,
        *evidence,
        help="build the model with the settings it was trained with, or leave this layer out of the restore; "
        "when starting afresh, use an empty training folder",
        variable=variable,
        shapes=shapes,
    )


def two_shapes(error: MatchedError) -> Problem | None:
    """Any op may complain in these words. They are ours when the shapes are those of a weight being set."""
    shapes = shapes_in(error.sentence)[-2:]
    if error.op:
        return other_shape(error) if error.op.startswith("Assign") else None
    if len(shapes) != 2 or None in shapes[0] + shapes[1]:
        return None
    if error.near(_RESTORING):
        return other_shape(error)
    if error.near(r"loss|entropy|metric|\.fit\b|train|\.py\b") or not error.sentence.startswith("Shapes"):
        return None
    # Alone, two shapes with the same few rows are more likely a batch of labels and one of outputs.
    like_batches = len(shapes[0]) == 2 and shapes[0][:1] == shapes[1][:1] and (shapes[0][0] or 0) <= 128
    return other_shape(error) if all(shapes) and not like_batches else None


def _shape_clue(model: tuple[int | None, ...], saved: tuple[int | None, ...]) -> str:
    if len(model) != len(saved):
        return (
            "the ranks differ, so these are different layers: "
            "the order or the names of the variables have shifted"
        )
    if model != saved and sorted(map(str, model)) == sorted(map(str, saved)):
        return (
            "the sizes are the same in another order: the weights use the other data format, "
            "or are transposed"
        )
    differing = [axis - len(model) for axis in range(len(model)) if model[axis] != saved[axis]]
    if differing == [-1]:
        return (
            f"only the layer's outputs differ, {model[-1]} against {saved[-1]}: "
            "the number of classes, or the layer's width"
        )
    if differing == [-2]:
        return (
            f"only the layer's inputs differ, {model[-2]} against {saved[-2]}: "
            "the vocabulary, the input's size or channels, or the layer before"
        )
    return "several sizes differ: the weights belong to another size or variant of the model"


def other_type(error: MatchedError) -> Problem:
    model, saved = dtype_name(error["dtype"]), dtype_name(error["other_dtype"])
    sizes = f"the model needs {error['need']} bytes and {error['have']} are stored; the file is not damaged"
    return error.problem(
        f"{error['variable'] or 'a variable'} has another type in the model than in the checkpoint",
        f"in the model {model}, saved {saved}" if model else sizes,
        help=advise(
            "create it with the saved type, and cast afterwards; to see the types, run: {}",
            command_for("inspect", error),
        ),
    )
