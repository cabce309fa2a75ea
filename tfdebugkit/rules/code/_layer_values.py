"""The values that Keras 3 refuses where a layer is made or written."""

import ast
import re
from collections.abc import Iterator

from tfdebugkit.edit.source.patch import Patch, operand
from tfdebugkit.programs.opened_files import accesses
from tfdebugkit.programs.own_classes import LAYER, is_inside
from tfdebugkit.programs.scopes import scope_of
from tfdebugkit.programs.source import program_of, source_of
from tfdebugkit.programs.tree import (
    Node,
    argument,
    enclosing,
    has_unpacking,
    keyword,
    last_name,
    position,
    written_parts,
)
from tfdebugkit.rules.program_case import ProgramCase
from tfdebugkit.rules.shared.keras_calls import KerasCall, keras_calls

ACTIVATION = re.compile(
    r"tensorflow(\.compat\.v1)?(\.nn|\.math)?\.(relu6?|s?elu|sigmoid|tanh|softmax|softplus|softsign)"
)
Found = tuple[Node, str, str, Patch | None]


def refused_by_layers(case: ProgramCase) -> Iterator[Found]:
    yield from (*_weights(case), *_named_values(case), *_added_losses(case))
    for each in case.once(keras_calls):
        if each.key.startswith("layers."):
            yield from (*_shapes(case, each), *_layer_values(case, each))


def _shapes(case: ProgramCase, found: KerasCall) -> Iterator[Found]:
    call, patch = found.call, case.patch(found.call)
    if found.label == "Input":
        shape = argument(call, 0, "shape")
        if shape and type(case.group.values.constant(shape)) is int or _is_one_size(shape):
            patch.replace(shape, f"({source_of(shape)},)")
            yield shape, "Input takes no bare number for a shape", "write a tuple", patch
        return
    if found.label == "InputLayer" or "batch_size" in found.signature.defaults:
        return
    whole, batch, shape = (keyword(call, name) for name in ("batch_input_shape", "batch_size", "input_shape"))
    length, features = keyword(call, "input_length"), keyword(call, "input_dim")
    is_sequence = found.label in ("LSTM", "GRU", "SimpleRNN", "Conv1D") or "TimeD" in last_name(call.func)
    sizes = whole.value.elts if whole and type(whole.value) is ast.Tuple else []
    if len(sizes) > 1 and source_of(sizes[0]) == "None" and not batch and not shape:
        rest = ", ".join(map(source_of, sizes[1:])) + ("," if len(sizes) == 2 else "")
        patch.replace(whole, f"input_shape=({rest})")
        yield whole, "a layer no longer takes batch_input_shape", "write input_shape=", patch
    elif whole or batch:
        spelled = (
            whole
            and source_of(whole.value)
            or shape
            and f"({source_of(batch.value)}, *{operand(shape.value)})"
        )
        for each in filter(None, (whole, batch, shape)):
            patch.drop(each)
        is_placed = _put_input_before(case, call, f"batch_shape={spelled}", patch) if spelled else True
        cure = "put Input(batch_shape=...) before the first layer"
        yield (
            whole or batch,
            f"a layer no longer takes {(whole or batch).arg}",
            cure,
            patch if is_placed else None,
        )
    elif is_sequence and (length or features):
        spelled_sizes = [source_of(each.value) if each else "None" for each in (length, features)]
        for each in filter(None, (length, features)):
            patch.drop(each)
        if features and not shape:
            patch.add(call, f"input_shape=({', '.join(spelled_sizes)})")
        yield (
            length or features,
            f"{found.label} takes no input_length or input_dim",
            "write input_shape=",
            patch,
        )


def _is_one_size(node: Node) -> bool:
    is_indexed = (
        type(node) is ast.Subscript and type(node.slice) is not ast.Slice and last_name(node.value) == "shape"
    )
    return is_indexed or type(node) is ast.Call and last_name(node.func) == "len"


def _put_input_before(case: ProgramCase, call: Node, setting: str, patch: Patch) -> bool:
    """Adds an Input if the layer is a Sequential's first. False if that cannot be told."""
    parent = call.parent
    if type(parent) is ast.Call and parent.func is call:
        return True
    if type(parent) is ast.List:
        if parent.elts[0] is call:
            patch.wrap(call, f"{patch.keras('layers.Input')}({setting}), ", "")
        return True
    if type(parent) is ast.Assign and type(target := parent.targets[0]) is ast.Name:
        scopes = case.group.names.scopes(program_of(call))
        reads = [each for each in scopes.reads[target.id] if target in scopes.bindings(target.id, each)]
        uses = [each for each in reads if type(each.parent) is not ast.Attribute]
        return len(uses) == 1 and _put_input_before(case, uses[0], setting, patch)
    if type(parent) is not ast.Call or last_name(parent.func) != "add":
        return False
    model = source_of(parent.func.value)  # type: ignore[attr-defined]
    made = [position(each) for each in case.group.values.sources(parent.func.value) if type(each) is ast.Call]  # type: ignore[attr-defined]
    adds = (each for each in case.group.attributes("add") if source_of(each.value) == model)
    earlier = [
        e
        for e in adds
        if program_of(e) is program_of(call)
        and scope_of(e) is scope_of(call)
        and max(made, default=()) < position(e) < position(parent)
    ]
    if (
        enclosing(call, (ast.For, ast.While))
        and not earlier
        and not all(each > position(enclosing(call, (ast.For, ast.While))) for each in made)
    ):
        return False
    if not earlier:
        patch.before(call, f"{model}.add({patch.keras('layers.Input')}({setting}))")
    return True


def _layer_values(case: ProgramCase, found: KerasCall) -> Iterator[Found]:
    call, group = found.call, case.group
    needs_size = found.signature.defaults.get("pool_size", "") is None
    if (
        needs_size
        and not call.args
        and not keyword(call, "pool_size", "pool_length")
        and not has_unpacking(call)
    ):
        patch = case.patch(call)
        patch.add(call, "pool_size=2")
        yield call, f"{found.label} has no default size", "write pool_size=2", patch
    size = (
        argument(call, 0, "units", "filters") if {"units", "filters"} & {*found.signature.defaults} else None
    )
    is_quotient = size and any(type(getattr(e, "op", None)) is ast.Div for e in group.values.sources(size))
    if is_quotient and program_of(call).name not in case.python_2:
        patch = case.patch(call)
        patch.wrap(size, "int(", ")")
        yield size, f"the size of {found.label} must be an integer", "round it down", patch
    is_by_feature = found.label == "Normalization" and case.date.is_old and not argument(call, 0, "axis")
    if is_by_feature and group.values.constant(argument(call, None, "input_shape")) in ([1], (1,)):
        patch = case.patch(call)
        patch.add(call, "axis=None")
        yield (
            call,
            "Normalization no longer adapts to one feature without its axis",
            "write axis=None",
            patch,
        )
    name = argument(call, None, "name")
    if name and (slashed := [each for each in written_parts(name) if "/" in each.value]):
        patch, by_name = case.patch(call), group.mentions("by_name") or group.mentions("get_layer")
        for each in slashed:
            patch.replace(each, source_of(each).replace("/", "_"))
        is_plain = not by_name and type(name) is not ast.JoinedStr
        yield name, "a layer's name may not hold a slash", "write _ in its place", patch if is_plain else None
    activation = argument(call, 0 if found.label == "Activation" else 1, "activation")
    match = activation and ACTIVATION.fullmatch(group.names.dotted(activation))
    if match and any(each.action in ("save", "checkpoint") for each in accesses(group)):
        patch = case.patch(call)
        patch.replace(activation, repr(match[3]))
        yield activation, "a saved model with a function of tf.nn does not load", "give its name", patch


def _weights(case: ProgramCase) -> Iterator[Found]:
    for call in case.group.method_calls("add_weight", "add_variable"):
        given = call.args
        if call.func.attr == "add_variable" and not is_inside(case.group, call, LAYER):
            continue
        if not given or has_unpacking(call) and any(type(each) is ast.Starred for each in given):
            continue
        is_name = keyword(call, "shape") or any(
            text != "\0" and text.strip("\0") for text in case.group.values.texts(given[0])
        )
        if is_name:
            names = ["name", "shape", "dtype", "initializer", "regularizer", "trainable", "constraint"]
            patch = case.patch(call)
            for each, name in zip(given, names, strict=False):
                patch.name_argument(each, name)
            yield (
                given[0],
                f"{call.func.attr} takes the shape first, and not the name",
                "write name= and shape=",
                patch,
            )


def _named_values(case: ProgramCase) -> Iterator[Found]:
    for call in case.group.nodes(ast.Call) if "initializers.get" in case.group.keras_uses else ():
        if (name := keyword(call, "name")) and type(call.func) is ast.Attribute:
            sources = case.group.values.sources(call.func)
            if all(
                type(e) is ast.Call and case.group.keras_key(e.func) == "initializers.get" for e in sources
            ):
                patch = case.patch(call)
                patch.drop(name)
                yield name, "an initializer takes no name", "leave it out", patch


def _added_losses(case: ProgramCase) -> Iterator[Found]:
    for call in () if "add_loss" in case.group.values.methods else case.group.method_calls("add_loss"):
        given = keyword(call, "inputs") or argument(call, 1)
        if given and is_inside(case.group, call, LAYER):
            patch = case.patch(call)
            patch.drop(given)
            yield given, "add_loss no longer takes inputs", "leave it out", patch
