"""The model and the checkpoint disagree about their variables.

TensorFlow stops at the first missing key or wrong shape. `check` gives one table of every missing, unused,
reshaped and retyped variable, and the reason. It compares a `.meta` or SavedModel with its own weights, any
graph with `--checkpoint`, and a live tf.Module, Checkpoint or Keras model with `checkpoint=`.

`fix` writes a checkpoint under the names that the graph wants. TensorFlow's own renames are safe. A mapping
that is inferred needs `--unsafe`, and is offered only if it is unambiguous and complete. Where only the
optimizer's state is missing, it is added as the graph would initialise it. Weights are never invented,
cropped or cast.
"""

from collections import Counter
from collections.abc import Iterator
from functools import partial

from tfdebugkit.advice import advise
from tfdebugkit.edit.plans import Refusal
from tfdebugkit.edit.weights.initial_values import add_variables, initial_value
from tfdebugkit.edit.weights.rename import rename_variables
from tfdebugkit.formats.weights import OBJECT_GRAPH_KEY
from tfdebugkit.formatting import aligned, count, literal, some
from tfdebugkit.graph.expected import ExpectedVariable, expected_variables
from tfdebugkit.report import Severity
from tfdebugkit.rules.model_case import ModelCase
from tfdebugkit.rules.problem import Problem, Repair
from tfdebugkit.rules.restore._comparison import OPTIMIZER_STATE, VariableComparison
from tfdebugkit.rules.restore._reasons import missing_key, other_shape, other_type, two_shapes, unnamed_cause
from tfdebugkit.rules.symptom import Symptom, answer

MOST_ROWS = 40


def check(case: ModelCase) -> Iterator[Problem]:
    model, weights = case.model, case.model.weights
    if weights is None or not (model.graphs or model.expected):
        return
    if not weights.complete:
        case.skip("restore", "the checkpoint's list of variables is damaged")
        return
    asked = model.expected or [
        want for graph in model.graphs for want in expected_variables(graph, case.tensorflow.ops)
    ]
    if not asked and model.location.weights_from:
        case.skip("restore", "the graph has no variables: its weights are frozen into it")
        return
    comparison = VariableComparison(list({want.name: want for want in asked}.values()), weights)
    path = (model.location.weights_from or model.location).path
    if comparison.failing:
        yield _mismatch(case, comparison, path)
    elif any(not OPTIMIZER_STATE.search(each.name) for each in comparison.unused):
        unused = sorted(
            (each.name for each in comparison.unused), key=lambda n: bool(OPTIMIZER_STATE.search(n))
        )
        headline = f"{count(len(unused), 'variable')} of {path} will not be restored"
        headline += f": {_the_model(case)} has no such names"
        yield Problem(
            "note", headline, [some(unused)], file=path, facts={"variables": unused, "unused": unused}
        )


def _the_model(case: ModelCase) -> str:
    """Beside other weights, nothing else in the report names the graph."""
    return (
        f"the model in {case.graph_path}"
        if case.model.location.weights_from and case.graph_path
        else "the model"
    )


def _mismatch(case: ModelCase, comparison: VariableComparison, path: str) -> Problem:
    rows, failing = comparison.rows(), comparison.failing
    totals = ", ".join(
        f"{number:,} {state}" for state, number in Counter(row["state"] for row in rows).items()
    )
    table = aligned(
        [("", "variable", "model", "checkpoint"), *(tuple(row.values()) for row in rows[:MOST_ROWS])]
    )
    if len(rows) > MOST_ROWS:
        table.append(advise("and {:,} more, which {--json} lists", len(rows) - MOST_ROWS))
    repair = _repair(case, comparison)
    facts: dict[str, object] = {"path": path, "variable": failing[0], "variables": failing, "table": rows}
    if comparison.reshaped:
        facts["shapes"] = [comparison.reshaped[0][0].shape, comparison.reshaped[0][1].shape]
    if comparison.mapping.stored_as:
        facts["renames"] = {old: new for new, old in comparison.mapping.stored_as.items()}
    return Problem(
        _severity(case, comparison),
        f"{path} does not fit {_the_model(case)}: {totals}",
        [*table, *(f"why: {reason}" for reason in comparison.reasons())],
        advise("run: {}", case.fix_command(*([] if repair.safe else ["--unsafe"])))
        if repair
        else _advice(case, comparison, path),
        path,
        facts,
        repair,
    )


def _severity(case: ModelCase, comparison: VariableComparison) -> Severity:
    if comparison.mapping.only_by_object and len(comparison.failing) == len(comparison.mapping.stored_as):
        # Python's Saver falls back on the same names. A restore op that is run directly does not.
        return "warning"
    only_state = not comparison.reshaped and all(map(OPTIMIZER_STATE.search, comparison.failing))
    return "warning" if case.model.expected and only_state else "error"


def _repair(case: ModelCase, comparison: VariableComparison) -> Repair | None:
    weights, mapping = comparison.weights, comparison.mapping
    keeps_objects = any(want.name == OBJECT_GRAPH_KEY for want in comparison.wanted)
    if comparison.reshaped or comparison.retyped or case.model.is_live or keeps_objects:
        return None
    if comparison.lost:
        return None if mapping.stored_as else _fresh_optimizer(case, comparison.lost)
    renames = {old: new for new, old in mapping.stored_as.items()}
    drops = {OBJECT_GRAPH_KEY} & weights.variables.keys()
    return Repair(
        f"Rename {count(len(renames), 'variable')} in the checkpoint to the names that the graph wants",
        partial(rename_variables, case.model, renames, drops),
        mapping.safe,
        [f"{old} -> {new}" for old, new in renames.items()],
    )


def _fresh_optimizer(case: ModelCase, lost: list[ExpectedVariable]) -> Repair | None:
    """Moving averages are left out: a model may predict with them."""
    graph, names = case.model.main_graph, [each.name for each in lost]
    if graph is None or any(not OPTIMIZER_STATE.search(name) or "MovingAverage" in name for name in names):
        return None
    try:
        values = {each.name: initial_value(graph.top, each) for each in lost}
    except Refusal:
        return None
    title = (
        f"Add the optimizer's {count(len(names), 'variable')} with their initial values, so that"
        " it starts afresh"
    )
    return Repair(title, partial(add_variables, case.model, values), details=names)


def _advice(case: ModelCase, comparison: VariableComparison, path: str) -> str:
    if case.model.expected:
        return (
            "fill a Keras model by name, shape and order, and see what is left over:\n"
            f"tfdebugkit.load_weights(model, {literal(path)})\n"
            "other objects must be laid out as they were saved. A restore that matches nothing is silent, "
            "so call assert_existing_objects_matched() on its status"
        )
    if comparison.mapping.stored_as and comparison.lost:
        return advise(
            "rename the weights with {tfdebugkit fix --rename OLD=NEW}, "
            "then restore only the variables that fit"
        )
    if len(comparison.failing) == len(comparison.wanted):
        return advise(
            "check that this is the model's checkpoint; if only names differ, "
            "give them with {tfdebugkit fix --rename OLD=NEW}"
        )
    return (
        "restore the variables that fit, and train the others:\n"
        f"stored = tf.train.load_checkpoint({literal(path)})\n"
        "shapes, dtypes = stored.get_variable_to_shape_map(), stored.get_variable_to_dtype_map()\n"
        "fitting = [v for v in tf.compat.v1.global_variables()\n"
        "           if shapes.get(v.op.name) == v.shape.as_list() and dtypes[v.op.name] == "
        "v.dtype.base_dtype]\n"
        "session.run(tf.compat.v1.global_variables_initializer())\n"
        f"tf.compat.v1.train.Saver(fitting).restore(session, {literal(path)})"
    )


SYMPTOMS = [
    Symptom(
        missing_key,
        [
            "Key {variable} not found in checkpoint",
            "Tensor name {variable} not found in checkpoint <files {path}|>",
            "Tensor {variable} is not found in {path} checkpoint",
            "Variable [{variable}] is not available in checkpoint",
            "Variable {variable} missing in checkpoint <{path}|>",
            "Checkpoint is missing variable [{variable}]",
            "Tensor {variable} ({name} in ...) is not found in {path} checkpoint",
        ],
    ),
    Symptom(
        other_shape,
        [
            "Assign requires shapes of both tensors to match. <lhs shape= {expected} rhs shape= {given}|>",
            "Received incompatible tensor with shape {given} when attempting to restore variable with shape "
            "{expected} <and name {variable}|>",
            "Shape of variable {name} ({expected}) doesn't match with shape of tensor {variable} ({given})",
            "Tensor's shape {given} is not compatible with supplied shape {expected}",
            "Total size of new array must be unchanged for {variable} lh_shape: [{given}], rh_shape: "
            "[{expected}]",
            "<tensor_name = {variable};|> shape in shape_and_slice spec {expected} does not match "
            "the shape stored "
            "in checkpoint: {given}",
            "Variable [{variable}] is available in checkpoint, "
            "but has an incompatible shape with model variable. "
            "<Checkpoint shape: [{given}], model variable shape: [{expected}]|>",
            "Shape in shape_and_slice spec does not match the shape in the save file: {expected}, "
            "save file shape: {given}",
            "Cannot update variable with shape {expected} using a Tensor with shape {given}",
        ],
    ),
    Symptom(
        two_shapes,
        [
            "Shapes {expected} and {given} are incompatible",
            "Dimension {number} in both shapes must be equal, but are",
            "Shapes must be equal rank, but are",
        ],
        rank="specific",
    ),
    Symptom(
        other_type,
        [
            "<tensor_name = {variable};|> expected dtype {dtype} does not equal <original|restored> "
            "dtype {other_dtype}",
            "Expected to restore a tensor of type {dtype}, got a tensor of type {other_dtype} instead"
            "<: tensor_name = {variable}|>",
            "Invalid size in bundle entry: key {variable}; stored size {have}; expected size {need}",
        ],
    ),
    Symptom(
        answer(
            "the checkpoint and the program's objects do not match",
            "tf.train.Checkpoint matches by the path of attribute names, such as model/dense/kernel",
            "a model saved with save_weights and restored as Checkpoint(model=...) is one level off",
            help="fill a Keras model with tfdebugkit.load_weights(model, PATH), or use the same attribute "
            "names as the code that saved; to list them, run: {inspect}",
        ),
        [
            "Python objects <that|> were not bound to checkpointed values",
            "AssertionError: Unresolved object in checkpoint",
            "Nothing except the root object matched a checkpointed value",
            "Some objects had attributes which were not restored",
            "Unused attributes in these objects",
            "AssertionError: <Object not restored|Unresolved slot restorations>",
            "not assigned a value from checkpoint",
            "the checkpoint did not contain values for all variables",
            "Nothing to load. No dependencies have been added to",
        ],
    ),
    Symptom(
        answer(
            "the checkpoint holds values that nothing in the program took",
            "that is harmless if they are all the optimizer's and you only predict; "
            "otherwise weights stay random",
            help="call assert_existing_objects_matched() on the restore's status. If that fails for a Keras "
            "model, fill it with tfdebugkit.load_weights(model, PATH)",
            severity="warning",
        ),
        [
            "Unresolved object in checkpoint",
            "Value in checkpoint could not be found in the restored object",
            "Detecting that an object or model or tf.train.Checkpoint is being deleted with "
            "unrestored values",
            "but not all checkpointed values were used",
            "Inconsistent references found while loading the checkpoint",
            "Two checkpoint references resolved to different objects",
        ],
        rank="aftermath",
    ),
    Symptom(
        unnamed_cause,
        [
            "_CHECKPOINTABLE_OBJECT_GRAPH not found",
            "Restoring from checkpoint failed",
            "Key not found in checkpoint",
            "This is most likely due to a <Variable name or other graph key|mismatch between the "
            "current graph>",
        ],
        rank="aftermath",
    ),
    Symptom(
        answer(
            "the checkpoint is of TensorFlow 1's kind, and this code needs one from tf.train.Checkpoint",
            "a Saver stores variables by name, and tf.train.Checkpoint by their place among Python objects",
            help="use a checkpoint made for TensorFlow 2, "
            "or fill a Keras model from this one with tfdebugkit.load_weights(model, PATH)",
        ),
        [
            "not an object-based checkpoint",
            "does not appear to be object-based",
            "is expected to be an object-based checkpoint",
        ],
        rank="specific",
    ),
]
