"""The stack that programs are ported to: Keras 3 where that is faithful, else compat.v1 and tf-keras."""

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from tfdebugkit.edit.source.helper_code import helper_for
from tfdebugkit.programs.dating import Date
from tfdebugkit.programs.groups import Group
from tfdebugkit.programs.keras_2_habits import habits_in
from tfdebugkit.programs.opened_files import reloaded_models
from tfdebugkit.programs.own_classes import graph_steps
from tfdebugkit.programs.scopes import scope_of
from tfdebugkit.programs.source import program_of
from tfdebugkit.programs.training_habits import (
    frozen_after_compiling,
    has_symbolic_loss,
    nadam_in_training,
    shared_optimizers,
    short_epochs_over_arrays,
)
from tfdebugkit.programs.tree import (
    Node,
    argument,
    keyword,
    last_name,
    text_in,
)
from tfdebugkit.targets.names.stacks import Stacks, keras_3_stacks, legacy_stack, newest_tensorflow
from tfdebugkit.targets.names.successors import V1, exists, keras_name, missing_part, no_port, successor

BUILDS_A_GRAPH = (
    r"(sparse_)?placeholder\w*|get_variable|variable_scope|(global|local)_variables_initializer"
    r"|initialize_all_variables|train\.(Saver|import_meta_graph|Monitored\w+|Supervisor)|layers\..*"
    r"|contrib\.(slim|layers(?!\.xavier|\.l[12]_)|rnn)\b.*|nn\.(\w+_rnn|rnn_cell.*)"
)
SESSION = re.compile(r".*\.((Interactive)?Session|get_session)")
# Keras 3 lacks these, and a rule or a helper stands in for each.
REPLACED_ON_KERAS_3 = re.compile(
    r"backend\.(\w*session|function|learning_phase|set_learning_phase)|layers\.merge|models\.model_from_yaml"
)
MERGING = r"(?i)layers\.(add|average|concatenate|maximum|minimum|multiply|subtract|merge)"
OF_KERAS_MODELS = ("layers.", "models.", "applications.", "backend.gradients", "backend.get_session")
LEGACY_VARIABLE = "TF_USE_LEGACY_KERAS"


class Destination(NamedTuple):
    stacks: Stacks
    is_graph: bool = False  # it is to run without eager execution, on the names of compat.v1
    # What keeps it off Keras 3, each with its place.
    needs_keras_2: tuple[tuple[str, Node], ...] = ()
    # Its `tf.losses` and `tf.metrics` were Keras's, and not those of TensorFlow 1.
    is_of_tensorflow_2: bool = False
    # It was written for the optimizers that came with TensorFlow 2.11, and not those now under `legacy`.
    has_new_optimizers: bool = False

    @property
    def has_keras_3(self) -> bool:
        return not self.stacks & ~keras_3_stacks()


def destination_of(group: Group, date: Date, target: Stacks) -> Destination:
    if newest_tensorflow(target) < (2,):
        return Destination(target)
    is_graph = _is_graph_code(group, date, target)
    if not target & keras_3_stacks():
        return Destination(target, is_graph)
    if _sets_legacy_variable(group):
        return Destination(target | legacy_stack(), is_graph)
    reasons = tuple(_needs_of_keras_2(group, date, target, is_graph))
    is_second = date.verdict(lambda stack: stack.tensorflow >= (2,))
    is_second = not is_graph and (bool(group.keras_root) if is_second is None else is_second)
    has_new_optimizers = not is_graph and date.verdict(lambda stack: stack.tensorflow >= (2, 11)) is True
    return Destination(
        legacy_stack() if reasons else target, is_graph, reasons, is_second, has_new_optimizers
    )


def _sets_legacy_variable(group: Group) -> bool:
    return group.mentions(LEGACY_VARIABLE) and LEGACY_VARIABLE in map(text_in, group.nodes(ast.Constant))


def _is_graph_code(group: Group, date: Date, target: Stacks) -> bool:
    def is_old(pattern: str) -> bool:
        return any(
            not use.name.startswith(V1) and not exists(use.name, target)
            for use in group.tensorflow_uses(pattern)
        )

    if is_old(BUILDS_A_GRAPH) or any(graph_steps(group)):
        return True
    # Late code for TensorFlow 1 may already spell its names with compat.v1.
    if any(group.tensorflow_uses("placeholder|Session")) and not has_switch(group):
        is_in_session = any(group.tensorflow_uses("placeholder")) or not _builds_keras_models(group)
        if is_in_session and date.verdict(lambda stack: stack.tensorflow < (2,)):
            return True
    if not _builds_keras_models(group):
        return is_old("(Interactive)?Session")
    if date.is_old and any(group.keras_calls(r"backend\.(gradients|placeholder)")):
        return True
    if date.is_old and any(
        keyword(use.call, "updates") for _, use in group.keras_calls(r"backend\.function")
    ):
        return True
    if date.is_old and (has_symbolic_loss(group) or _takes_session(group, target)):
        return True
    makers = (name for call in group.method_calls("run") for name in group.makers(call.func.value))
    in_with = any(
        type(use.call.parent) is ast.withitem for use in group.tensorflow_uses("Session") if use.call
    )
    runs = any(SESSION.fullmatch(name) and not exists(name, target) for name in makers)
    return runs or in_with and is_old("Session") and bool(group.method_calls("run"))


def has_switch(group: Group) -> bool:
    return group.mentions("disable_v2_behavior") or group.mentions("disable_eager_execution")


def _takes_session(group: Group, target: Stacks) -> bool:
    return any(not exists(use.name, target) for _, use in group.keras_calls(r"backend\.get_session"))


def _builds_keras_models(group: Group) -> bool:
    return any(key.startswith(OF_KERAS_MODELS) for key in group.keras_uses)


def _needs_of_keras_2(group: Group, date: Date, target: Stacks, is_graph: bool) -> Iterator[tuple[str, Node]]:
    for name, uses in group.uses.items():
        if helper_for(name):
            continue
        if not exists(name, target) and not successor(name, target) or name.startswith("tensorflow.contrib"):
            in_keras, port = (
                keras_name(name),
                name if exists(name, legacy_stack()) else successor(name, legacy_stack()),
            )
            if port and not (in_keras and REPLACED_ON_KERAS_3.fullmatch(in_keras.key)):
                is_slim = port.startswith("tf_slim")
                is_only_in_tf_keras = port.startswith("tf_keras") and date.is_old and not no_port(name)
                if is_slim or is_only_in_tf_keras or not exists(port, target):
                    what = "tf-slim" if is_slim else missing_part(name, target)
                    yield f"{what} does not work with Keras 3", uses[0].node
    if date.is_old and group.keras_root:
        yield from habits_in(group)
    for method in graph_steps(group):
        yield "Keras 3 does not call an optimizer's get_updates", method
    if not _builds_keras_models(group):
        return
    first = next(uses[0].node for key, uses in group.keras_uses.items() if key.startswith(OF_KERAS_MODELS))
    if is_graph or any(group.tensorflow_uses("disable_(eager_execution|v2_behavior)")):
        yield "Keras 3 does not run in a graph of TensorFlow 1", first
    for call in group.method_calls("add_loss", "add_metric"):
        if last_name(call.func.value) != "self" and group.is_model(call.func.value) and date.is_old:
            yield f"a Keras 3 model takes no tensor in {call.func.attr}", call
    for key, use in group.keras_calls(r"layers\.[A-Z]\w+"):
        if key != "layers.Embedding" and (given := keyword(use.call, "weights")):
            yield "a Keras 3 layer takes no weights=", given
    for node in group.attributes("compiled_loss", "compiled_metrics") if date.is_old else ():
        yield f"a step that uses {node.attr} reports other figures in Keras 3", node
    for node in group.attributes("KerasLayer"):
        if group.names.dotted(node) == "tensorflow_hub.KerasLayer":
            yield "the layers of TensorFlow Hub are those of Keras 2", node
    if date.is_old and any(reloaded_models(group)):
        for node in filter(lambda each: _uses_globals(group, each), lambdas_in_layers(group)):
            yield "a saved Lambda that uses a global name does not load in Keras 3", node
    if date.is_old and any(group.keras_calls(r"models\.clone_model")):
        yield from (("Keras 3 does not clone a Lambda", node) for node in lambdas_in_layers(group))
    if date.is_old and date.verdict(lambda stack: stack.tensorflow < (2, 11)) is not False:
        for node in shared_optimizers(group):
            yield "an optimizer of Keras 3 serves only the variables of its first step", node
        for node in nadam_in_training(group):
            yield "the momentum of Keras 3's Nadam rises 250 times as fast", node
    if date.is_old and date.verdict(lambda stack: stack.tensorflow >= (2, 2)) is not False:
        for node in short_epochs_over_arrays(group):
            yield "Keras 3 ends an epoch where the arrays end, so that every second one is short", node
    if date.is_old and group.has_masks:
        for _, use in group.keras_calls(MERGING):
            yield "Keras 3 merges masks by other rules", use.call
        for call in filter(lambda each: keyword(each, "initial_state"), group.nodes(ast.Call)):
            yield "Keras 3 ignores a mask beside an initial state", call
    if date.is_old:
        for node in frozen_after_compiling(group):
            yield "Keras 3 heeds `trainable` when it trains, and Keras 2 only when it compiled", node


def lambdas_in_layers(group: Group) -> Iterator[Node]:
    functions = (argument(use.call, 0, "function") for _, use in group.keras_calls(r"layers\.Lambda"))
    return (each for each in functions if type(each) is ast.Lambda)


def _uses_globals(group: Group, function: Node) -> bool:
    names = (each for each in ast.walk(function.body) if type(each) is ast.Name)
    scopes = group.names.scopes(program_of(function))
    return any(scope_of(binder) is None for each in names for binder in scopes.bindings(each.id, each))
