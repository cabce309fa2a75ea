"""An op is given tensors of different types, or data of another type than it takes.

TensorFlow converts nothing by itself: int32 + float32 fails, where NumPy would widen it. Labels and counts
are often integers, and NumPy's floats are float64 where a model's are float32. Cast one side with `tf.cast`,
or the data with `astype`. Only `explain` reports this rule.
"""

import re

from tfdebugkit.rules.problem import Problem
from tfdebugkit.rules.symptom import MatchedError, Symptom, dtype_name

LESSON = "03_int32_reciprocal"
_KNOWN = ("float", "int", "uint", "bool", "string", "bfloat", "complex", "qint", "quint")


def _explain(error: MatchedError) -> Problem | None:
    given, wanted = dtype_name(error["dtype"]), dtype_name(error["other_dtype"])
    given = "float64" if given == "notype" else given  # TensorFlow Lite once had no name for it.
    if given == wanted or not all(each.startswith(_KNOWN) and "_ref" not in each for each in (given, wanted)):
        return None
    op = error.op.removeprefix("_Mkl") or "".join(re.findall(r"of \W?(\w+)\W? $", error.before[-100:]))
    is_fixed = "match expected type" in error.sentence
    widest = given if "float" in given and "float" not in wanted and op and not is_fixed else wanted
    clue = ""
    if {given, wanted} == {"float32", "float64"}:
        clue = "NumPy and pandas make float64, and TensorFlow's layers float32"
        widest = "float32" if op and not is_fixed else wanted
    elif "string" in (given, wanted):
        clue = "text must be parsed or looked up first; a cast does not make numbers of it"
    return error.problem(
        f"{op or 'an op'} is given {given} where it needs {wanted}",
        clue,
        help=f"{'cast that input' if is_fixed else 'give both one type'}: "
        f'tf.cast(x, tf.{widest}), or x.astype("{widest}") for an array',
        op=op,
        dtype=given,
        dtypes=[given, wanted],
    )


def _explain_constant(error: MatchedError) -> Problem | None:
    wanted = dtype_name(error["dtype"])
    if not re.fullmatch(r"(u?int|b?float)\d+|bool|string", wanted):
        return None
    return error.problem(
        f"a Python value meets a tensor of {wanted}, and cannot become that type",
        help="cast the tensor first, as in tf.cast(x, tf.float32) * 0.5",
    )


SYMPTOMS = [
    Symptom(
        _explain,
        [
            "cannot compute {op} as input ... expected to be a {other_dtype} tensor but is a {dtype} tensor",
            "Op has type {dtype} that does not match <expected|> type <of|> {other_dtype}",
            "Tensors in list passed to ... have types [{other_dtype}, {dtype}",
            "conversion requested dtype {other_dtype} for Tensor with dtype {dtype}",
            "must have the same dtype, got <tf.|>{dtype} != <tf.|>{other_dtype}",
            "Type mismatch: actual {dtype} vs. expect {other_dtype}",
            "Expects arg[{number}] to be {other_dtype} but {dtype} is provided",
            "was passed {dtype} from {name} incompatible with expected {other_dtype}",
            "Got <value|tensor> of type {dtype} but expected type {other_dtype}",
            "TensorFlowLite tensor with type {other_dtype} and a Java object of type ... "
            "TensorFlowLite type {dtype}",
            "Type: {dtype} is not of expected type: {other_dtype}",
        ],
    ),
    Symptom(
        _explain,
        [
            "Can not cast TensorSpec(shape={given}, dtype=tf.{dtype} ... "
            "to TensorSpec(shape={expected}, dtype=tf.{other_dtype}",
        ],
        rank="specific",
    ),
    Symptom(
        _explain_constant,
        [
            "Expected {dtype} passed to parameter {name} of op {op}, got",
            "TypeError: Expected {dtype}, <but|> got ... of type <float|str|int>",
            "to EagerTensor of dtype {dtype}",
        ],
    ),
]
