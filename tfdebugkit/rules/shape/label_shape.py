"""The model's output and the labels do not fit each other.

| Labels | Last layer | Loss |
|---|---|---|
| class numbers, `[batch]` | one unit for each class | `sparse_categorical_crossentropy` |
| one-hot rows, `[batch, classes]` | one unit for each class | `categorical_crossentropy` |
| 0 or 1, `[batch, 1]` | one unit | `binary_crossentropy` |

If the two differ in their number of rows, look for a reshape to `[-1, n]` with the wrong `n`: it moves
values between examples, and raises nothing until the loss. Only `explain` reports this rule.
"""

from math import prod

from tfdebugkit.formatting import shape_text
from tfdebugkit.rules.problem import Problem
from tfdebugkit.rules.shape._reasons import Sizes, operands, shape_problem
from tfdebugkit.rules.symptom import MatchedError, Symptom, shapes_in

_SPARSE = (
    "use sparse_categorical_crossentropy for class numbers, and categorical_crossentropy for one-hot rows"
)


def _write(loss: str) -> str:
    return f'write loss="{loss}"; {_SPARSE}'


def _explain_range(error: MatchedError) -> Problem:
    label, units = int(error["have"]), int(error["need"])
    cure = f"write Dense({label + 1}) as the last layer, or more if there are higher labels"
    from_zero = "number the classes from 0: y = np.unique(y, return_inverse=True)[1]"
    headline = f"a label is {label}, and the last layer has {units} units, for the labels 0 to {units - 1}"
    return shape_problem(error, headline, help=f"{cure}\nor {from_zero}" if label >= 0 else from_zero)


def _explain_rows(error: MatchedError) -> Problem:
    sizes = [error["have"], error["need"]]
    headline = "the inputs and the labels have different numbers of rows"
    return shape_problem(
        error,
        f"{headline}: {sizes[0]} and {sizes[1]}" if all(sizes) else headline,
        help="compare len(x) with len(y): a split, a filter or a reshape was applied to only one of them",
    )


def _explain_columns(error: MatchedError) -> Problem:
    """Keras 2 subtracts the labels from the output, so the output comes first."""
    units, columns = error["have"], error["need"]
    headline = f"the last layer has {units} units, and the labels have {columns} columns"
    return shape_problem(error, headline, help=f"write Dense({columns}) as the last layer")


def _explain(error: MatchedError) -> Problem:
    """In the wordings, `expected` is the output's shape and `given` the labels'."""
    output, labels = shapes_in(error["expected"])[0], shapes_in(error["given"])[0]
    batch = (None,) if "but got array" in error.sentence and output[:1] != (None,) else ()
    cause, advice = _difference(batch + output, batch + labels)
    headline = f"the model's output is {shape_text(output)}, and the labels are {shape_text(labels)}"
    return shape_problem(error, headline, cause, help=advice)


def _difference(output: Sizes, labels: Sizes) -> tuple[str, str]:
    if not output or not labels:
        return "", "give each example one label"
    rows, label_rows, units = output[0], labels[0], output[-1]
    if output == labels or len(labels) == 1 and rows and units and units > 1 and label_rows == rows * units:
        return "the labels are one-hot, and the loss expects class numbers", _write(
            "categorical_crossentropy"
        )
    if rows and label_rows and rows != label_rows:
        times = f", {rows // label_rows} times as many" if rows % label_rows == 0 else ""
        return (
            f"the model gave {rows} rows for {label_rows} labels{times}",
            "look for a reshape to [-1, n] whose n no longer suits the input, "
            "or a missing Flatten before Dense",
        )
    if len(output) > max(len(labels), 2):
        return (
            "the output still has image or time axes",
            "add Flatten or pooling, or set return_sequences=False",
        )
    if units != 1 and (len(labels) < len(output) or labels[-1] == 1):
        return (
            f"each label is one number, and the loss expects rows of {units}",
            _write("sparse_categorical_crossentropy")
            + "\nif a label is an amount, end the model with Dense(1)",
        )
    if len(labels) > len(output) and prod(n or 1 for n in labels[1:]) not in (units, 1):
        return (
            "each label has more axes and more values than an output",
            "give fit the labels as its second argument: one class number, or one row, for each example",
        )
    if len(labels) != len(output):
        return "", "reshape the labels to the output's shape"
    if units == labels[-1]:
        return (
            "the output and the labels differ in size",
            'resize the labels, or keep the size with padding="same"',
        )
    return (
        f"the last layer has {units} units, and the labels have {labels[-1]} columns",
        f"write Dense({labels[-1]}) as the last layer; a sparse loss takes class numbers instead",
    )


SYMPTOMS = [
    Symptom(
        _explain,
        [
            "logits_size={expected} labels_size={given}",
            "got logits shape {expected} and labels shape {given}",
            "logits and <labels|targets> must have the same shape<, received|> ({expected} vs {given}",
            "Received target shape {given} and prediction shape {expected}",
            "Received: target.shape={given}, output.shape={expected}",
            "Received: labels.shape={given} <of rank {number}|> and logits.shape={expected}",
            "The shape of labels (received {given}) should equal the shape of logits ... (received "
            "{expected}",
            "Error when checking <model|> target: "
            "expected {layer} to have shape {expected} but got array with shape {given}",
            "A target array with shape {given} was passed for an output of shape {expected}",
        ],
        rank="specific",
    ),
    Symptom(
        _explain,
        ["Shapes {given} and {expected} are incompatible"],
        rank="specific",
        needs=r"(?s)\A(?!.*update_confusion_matrix)"
        r".*(categorical_crossentropy|target\.shape\.assert|Shapes \(None, ?\w+\) and \(None,)",
    ),
    Symptom(
        operands(
            "fit was given labels, and the model was compiled with no loss for them",
            help="give compile a loss; if add_loss supplies it, give fit no labels",
        ),
        ["Error when checking <model|> target: expected no data"],
        rank="specific",
    ),
    Symptom(
        operands("the labels do not have the shape that the loss expects", help=_SPARSE),
        [
            "logits and <labels|targets> must <be|have>",
            "Error when checking <model|> target",
            "Rank mismatch: Rank of labels",
            "You are passing a target array of shape",
            "Arguments target and output must have the same",
            "Condition x == y did not hold element-wise: ... SparseSoftmaxCrossEntropyWithLogits/Shape",
            "<labels must be 1-D|logits must be 2-D>, but got shape",
            "<targets must be 1|predictions must be 2>-dimensional",
        ],
    ),
    Symptom(
        _explain_range, ["Received a label value of {have} which is outside the valid range of [0, {need}"]
    ),
    Symptom(
        _explain_rows,
        [
            "Data cardinality is ambiguous <... x sizes: {have} ... y sizes: {need}|>",
            "Input arrays should have the same number of samples as target arrays"
            "<. Found {have} input samples and {need} target|>",
        ],
    ),
    Symptom(
        _explain_rows, ["Dimensions {have} and {need} are not compatible"], "specific", "from_tensor_slices"
    ),
    Symptom(
        operands(
            "Precision, Recall and AUC compare each output with a label of its own, which is 0 or 1",
            help='one-hot encode the labels, and write loss="categorical_crossentropy"',
        ),
        [
            "Shapes {given} and {expected} are incompatible",
            "Incompatible shapes: {given} vs. {expected}",
            "Dimensions must be equal",
        ],
        rank="specific",
        needs=r"update_confusion_matrix_variables|keras[\s\S]*LogicalAnd",
    ),
    Symptom(
        _explain_columns,
        ["Dimensions must be equal, but are {have} and {need} for ... mean_squared_error/SquaredDifference"],
        "specific",
    ),
    Symptom(
        operands(
            "a metric takes probabilities, and the model gives other numbers",
            help='end the model with activation="sigmoid"; if it has one, the loss has become NaN',
        ),
        ["assertion failed: [predictions must be"],
    ),
    Symptom(
        operands(
            "the model has another number of outputs than of losses",
            help="give compile one loss, and fit one array of labels, for each output",
        ),
        ["When passing a list as loss, it should have one entry per model output"],
    ),
]
