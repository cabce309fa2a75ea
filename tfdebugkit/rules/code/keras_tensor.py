"""A TensorFlow op is applied to a symbolic tensor of Keras.

tf.keras turned such an op into a layer, and Keras 3 raises "A KerasTensor cannot be used as input to a
TensorFlow function". `fix` writes the function of `keras.ops` where one means the same, and else puts the op
in a `Lambda`. A model with a `Lambda` saves, and loads only with `safe_mode=False`.
"""

import ast
from collections.abc import Iterator

from tfdebugkit.edit.source.patch import Patch
from tfdebugkit.programs.keras_tensors import KerasTensors, is_operation
from tfdebugkit.programs.scopes import scope_of
from tfdebugkit.programs.source import program_of, source_of
from tfdebugkit.programs.tree import Node, call_of, chunk_of, last_name, parent_of
from tfdebugkit.rules.problem import Problem
from tfdebugkit.rules.program_case import ProgramCase
from tfdebugkit.rules.shared import code_errors

# The function of keras.ops, and how many of its first arguments have the same meaning, or the same keywords.
SAME_IN_OPS = {
    **{name: (name, 1) for name in "abs exp log sqrt square tanh sigmoid relu softplus".split()},
    **{
        name: (name, 2)
        for name in "add subtract multiply maximum minimum expand_dims squeeze stack cast".split()
    },
    **{f"reduce_{name}": (name, 3) for name in "sum mean max min".split()},
    "concat": ("concatenate", 2),
    "clip_by_value": ("clip", 3),
}


def check(case: ProgramCase) -> Iterator[Problem]:
    group = case.group
    if not case.has_keras_3 or not ("layers.Input" in group.keras_uses or group.attributes("output")):
        return
    tensors = KerasTensors(group)
    for dotted, uses in group.uses.items():
        for call in filter(None, (use.call for use in uses)) if is_operation(dotted) else ():
            if operands := tensors.operands(call):
                name, patch = last_name(call.func), case.patch(call)
                cure = _as_keras_op(case, call, patch) or _in_lambda(case, call, operands, patch)
                headline = f"{name} is given a symbolic tensor of Keras"
                yield case.problem("error", headline, call, "Keras 3 raises ValueError", cure, patch)
    for node in group.attributes("as_list", "get_shape"):
        is_of_shape = type(node.value) is ast.Attribute and node.value.attr == "shape"
        owner = node.value.value if is_of_shape and node.attr == "as_list" else node.value
        if (call := call_of(node)) and type(owner) is not ast.Call and tensors.holds(owner):
            patch, shape = case.patch(call), f"{source_of(owner)}.shape"
            patch.replace(call, f"list({shape})" if node.attr == "as_list" else shape)
            headline = f"a symbolic tensor's shape is a tuple, with no {node.attr}"
            yield case.problem(
                "error", headline, call, "it raises AttributeError", "use its shape as it is", patch
            )


def _as_keras_op(case: ProgramCase, call: Node, patch: Patch) -> str:
    new, most = SAME_IN_OPS.get(last_name(call.func), ("", 0))
    keywords = {each.arg for each in call.keywords}
    if not new or case.group.keras_key(call.func) or len(call.args) > most or keywords - {"axis", "keepdims"}:
        return ""
    patch.replace(call.func, patch.keras(f"ops.{new}"))
    return f"write keras.ops.{new}"


def _in_lambda(case: ProgramCase, call: Node, operands: list[Node], patch: Patch) -> str:
    chunk, scopes = chunk_of(call), case.group.names.scopes(program_of(call))
    body, done = "", chunk.start(call)
    for number, each in enumerate(operands := sorted(operands, key=chunk.start)):
        body += chunk.text[done : chunk.start(each)] + ("t_" if len(operands) == 1 else f"t_[{number}]")
        done = chunk.end(each)
    body += chunk.text[done : chunk.end(call)]
    inside = {part for each in operands for part in ast.walk(each)}
    names = (each for each in ast.walk(call) if type(each) is ast.Name and each not in inside)
    # A variable that is set again before the model runs must keep the value that it has here.
    changing = {each.id for each in names if _changes(scopes.binders.get(each.id, []), scope_of(call))}
    parameters = ", ".join(["t_", *(f"{name}={name}" for name in sorted(changing))])
    given = source_of(operands[0]) if len(operands) == 1 else f"[{', '.join(map(source_of, operands))}]"
    patch.replace(call, f"{patch.keras('layers.Lambda')}(lambda {parameters}: {body})({given})")
    return "put it in a Lambda layer"


def _changes(binders: list[Node], scope: Node) -> bool:
    own = [each for each in binders if type(each) is ast.Name and scope_of(each) is scope]
    return len(own) > 1 or any(
        type(each) is not ast.Assign or each.col_offset for each in map(parent_of, own)
    )


SYMPTOMS = code_errors.KERAS_TENSOR
