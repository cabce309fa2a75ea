"""Habits of TensorFlow 2 that rest on how Keras 2 was built, and have no faithful form in Keras 3."""

import ast
import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from tfdebugkit.programs.groups import Group
from tfdebugkit.programs.guards import is_guarded
from tfdebugkit.programs.metric_keys import own_metrics
from tfdebugkit.programs.own_classes import (
    LAYER,
    classes_of,
    derives_from,
    has_method,
    is_inside,
    own_methods,
)
from tfdebugkit.programs.saving_habits import (
    restored_layers,
    saved_as_trackable,
    saved_by_version,
    saved_with_own_layers,
    weights_in_checkpoints,
)
from tfdebugkit.programs.tree import (
    Node,
    ancestors,
    argument,
    enclosing,
    keyword,
    last_name,
    parent_of,
    statement_of,
    text_in,
    written_parts,
)

WEIGHT_LISTS = {"weights", "variables", "trainable_weights", "trainable_variables", "non_trainable_weights"}
OF_OPTIMIZERS = ("minimize", "get_gradients", "get_slot", "get_scaled_loss", "_decayed_lr", "_set_hyper")
OF_MODELS = ("input_names", "submodules", "state_updates", "_set_inputs")
OF_CALLS = ("get_input_at", "get_output_at", "get_input_shape_at", "get_output_shape_at")
READ_ONLY = ("path", "quantization_mode")
UPDATE_METHODS = ("_resource_apply_dense", "_create_slots")
RECURRENT = ("layers.LSTM", "layers.GRU", "layers.SimpleRNN", "layers.RNN")
OPTIMIZER_TWINS = {"AdamOptimizer": ("Adam", "epsilon=1e-8"), "GradientDescentOptimizer": ("SGD", "")}


class Habit(NamedTuple):
    reason: str
    places: Callable[[Group], Iterable[Node]]
    # It raises in Keras 3, so it shows that the program is older. Any other counts only if the date is old.
    raises: bool = False


def _plain_variables(group: Group) -> Iterator[Node]:
    for use in group.tensorflow_uses("Variable"):
        targets = getattr(use.call and use.call.parent, "targets", ())
        is_kept = any(type(each) is ast.Attribute and last_name(each.value) == "self" for each in targets)
        if is_kept and is_inside(group, use.node, LAYER):
            yield use.node


def _metrics_of_layers(group: Group) -> Iterator[Node]:
    calls = () if "add_metric" in group.values.methods else group.method_calls("add_metric")
    return (each for each in calls if last_name(each.func.value) == "self" and is_inside(group, each, LAYER))


def _states_from_inputs(group: Group) -> Iterator[Node]:
    for call in group.method_calls("get_initial_state"):
        if group.is_made_by(call.func.value, *RECURRENT) and not keyword(call, "batch_size"):
            yield call


def _old_optimizers(group: Group) -> Iterator[Node]:
    yield from own_methods(group, r"optimizers\..*", *UPDATE_METHODS)
    for node in group.attributes(*OF_OPTIMIZERS):
        is_of_keras = group.is_made_by(node.value, "keras.optimizers.", "tensorflow.optimizers.")
        is_of_model = last_name(node.value) == "optimizer" and group.is_model(
            getattr(node.value, "value", node)
        )
        if (is_of_keras or is_of_model) and node.attr not in group.values.methods:
            yield node


def _optimizers_of_tensorflow_1(group: Group) -> Iterator[Node]:
    """Each one given to `compile` that `changed-optimizer` has no twin for."""
    for call in group.method_calls("compile"):
        for source in group.values.sources(given) if (given := argument(call, 0, "optimizer")) else ():
            name = group.names.dotted(source.func) if type(source) is ast.Call else ""
            if re.fullmatch(r"tensorflow\..*train\.\w+Optimizer", name) and not optimizer_twin(name, source):
                yield source


def optimizer_twin(name: str, call: Node) -> tuple[str, str] | None:
    """The class of Keras 3 that takes the same steps as one of `tf.train`, and a setting that it needs."""
    is_plain = len(call.args) < 2 and all(each.arg == "learning_rate" for each in call.keywords)
    return OPTIMIZER_TWINS.get(name.rpartition(".")[2]) if is_plain else None


def _later_calls_of_layers(group: Group) -> Iterator[Node]:
    for call in group.method_calls(*OF_CALLS):
        if group.may_be_model(call.func) and group.values.constant(argument(call, 0, "node_index")) != 0:
            yield call


def _is_weight_list(group: Group, node: Node) -> bool:
    lists = [node, *group.names.origins(node)]
    owners = (each.value for each in lists if type(each) is ast.Attribute and each.attr in WEIGHT_LISTS)
    return any(
        group.is_model(each)
        or group.is_layer_of_model(each)
        or last_name(each) == "self"
        and is_inside(group, each, LAYER)
        for each in owners
    )


def _is_weight(group: Group, node: Node) -> bool:
    """True for a name that a loop over a model's weights binds."""
    loops = (parent_of(each) for each in group.names.origins(node) if type(each) is ast.Name)
    return any(type(e) in (ast.For, ast.comprehension) and _is_weight_list(group, e.iter) for e in loops)


def _weights_as_variables(group: Group) -> Iterator[Node]:
    for call in group.method_calls("watch"):
        if call.args and (_is_weight_list(group, call.args[0]) or _is_weight(group, call.args[0])):
            yield call
    for node in group.attributes("get_shape", "ref", "experimental_ref", "read_value"):
        if _is_weight(group, node.value):
            yield node


def sets_of_weights(group: Group) -> Iterator[Node]:
    calls = group.builtin_calls("set")
    return (call for call in calls if call.args and _is_weight_list(group, call.args[0]))


def _weights_as_arguments(group: Group) -> Iterator[Node]:
    """Each call that gives a list of weights to a `tf.function`."""
    traced = {(use.call or use.node).parent for use in group.tensorflow_uses("function")}
    names = {each.name for each in traced if type(each) is ast.FunctionDef}
    for call in group.nodes(ast.Call) if names else ():
        if last_name(call.func) in names and any(_is_weight_list(group, each) for each in call.args):
            yield call


def _steps_without_tracker(group: Group) -> Iterator[Node]:
    for method in own_methods(group, r"models\.Model", "train_step"):
        keys = (key for each in ast.walk(method) if type(each) is ast.Dict for key in each.keys)
        if "loss" in map(text_in, keys) and not has_method(method.parent, "metrics"):
            yield method.args.args[0]


def _names_of_weights(group: Group) -> Iterator[Node]:
    for node in group.attributes("name"):
        if type(node.value) is ast.Name and _is_weight(group, node.value):
            is_printed = any(type(e) is ast.Call and last_name(e.func) == "print" for e in ancestors(node))
            tested = text_in(node.parent.left) if type(node.parent) is ast.Compare else None
            if tested not in ("kernel", "bias") and (tested or not is_printed):
                yield node


def _built_from_shape(group: Group) -> Iterator[Node]:
    for call in group.method_calls("build"):
        for owner in classes_of(group, call.func.value):
            if derives_from(group, owner, r"models\.Model") and not has_method(owner, "build"):
                yield call


def _metrics_by_numpy(group: Group) -> Iterator[Node]:
    uses = list(group.tensorflow_uses("py_func|py_function|numpy_function"))
    metrics = set(own_metrics(group)) if uses else set()
    for use in uses:
        if use.call and type(use.call.parent) is ast.Return and metrics.intersection(ancestors(use.node)):
            yield use.call


def _registered_activations(group: Group) -> Iterator[Node]:
    statements = (
        statement_of(use.node) for _, use in group.keras_calls(r"(utils|saving)\.get_custom_objects")
    )
    registered = {text_in(node) for each in statements for node in ast.walk(each)} - {None}
    for key, use in group.keras_calls(r"layers\..*") if registered else ():
        given = argument(use.call, 0 if key == "layers.Activation" else None, "activation")
        if text_in(given) in registered:
            yield given


def _old_constructors(group: Group) -> Iterator[Node]:
    for call in group.method_calls("__init__"):
        is_to_keras = last_name(getattr(call.func.value, "func", None)) == "super"
        if is_to_keras and is_inside(group, call, r"layers\.Layer|models\.Model"):
            name = argument(call, None, "name")
            if (
                keyword(call, "dynamic")
                or call.args
                and text_in(call.args[0])
                and _is_of_base(group, call)
                or "/" in (text_in(name) or "")
            ):
                yield call


def _is_of_base(group: Group, call: Node) -> bool:
    """True in a class whose parent is Keras's plain layer or model."""
    bases = enclosing(call, ast.ClassDef).bases
    return any(group.keras_key(each) in ("layers.Layer", "models.Model") for each in bases)


def _slashes_in_sought_names(group: Group) -> Iterator[Node]:
    """Any other name with a slash is rewritten."""
    is_sought = group.mentions("by_name") or group.mentions("get_layer")
    for _, use in group.keras_calls(r"layers\..*"):
        name = argument(use.call, None, "name")
        if name and (is_sought or type(name) is ast.JoinedStr):
            yield from [name] if any("/" in each.value for each in written_parts(name)) else []


def _lost_attributes(group: Group) -> Iterator[Node]:
    found = group.attributes(*OF_MODELS)
    own = {each.attr for each in found if type(each.ctx) is ast.Store}.union(group.values.methods)
    return (each for each in found if each.attr not in own and group.is_model(each.value))


def _taken_attributes(group: Group) -> Iterator[Node]:
    for node in group.attributes(*READ_ONLY):
        if type(node.ctx) is ast.Store and last_name(node.value) == "self" and is_inside(group, node, LAYER):
            yield node


HABITS = (
    Habit("Keras 3 neither trains nor saves a tf.Variable that a layer holds", _plain_variables),
    Habit("a Keras 3 layer has no add_metric", _metrics_of_layers, raises=True),
    Habit("get_initial_state takes a batch size in Keras 3, and not the inputs", _states_from_inputs),
    Habit("Keras 3's optimizers lack this method", _old_optimizers, raises=True),
    Habit("Keras 3 takes no optimizer of tf.train", _optimizers_of_tensorflow_1, raises=True),
    Habit("a Keras 3 layer gives only the tensors of its first call", _later_calls_of_layers, raises=True),
    Habit("a weight of Keras 3 is no tf.Variable", _weights_as_variables, raises=True),
    Habit("Keras 3 takes no metric of unknown shape", _metrics_by_numpy, raises=True),
    Habit("a weight's name no longer holds its layer's", _names_of_weights),
    Habit("Keras 3 loads no weights from a TensorFlow checkpoint", weights_in_checkpoints, raises=True),
    Habit(
        "Keras 3's weights have other keys in a checkpoint, so an old one restores nothing", restored_layers
    ),
    Habit("Keras 3 builds no layers of a subclassed model from a shape", _built_from_shape),
    Habit("what tf.saved_model.save writes of a Keras 3 model cannot be called", saved_as_trackable),
    Habit(
        "Keras 3 has no form that loads without the code of its layers", saved_with_own_layers, raises=True
    ),
    Habit("Keras 3 saves no numbered folder that can be both served and loaded", saved_by_version),
    Habit("Keras 3 does not look up an activation's name among the custom objects", _registered_activations),
    Habit(
        "a Keras 3 layer takes no dynamic=, and no name by position or with a slash",
        _old_constructors,
        raises=True,
    ),
    Habit("a layer's name may not hold a slash in Keras 3", _slashes_in_sought_names, raises=True),
    Habit("a Keras 3 model lacks this attribute", _lost_attributes, raises=True),
    Habit("a Keras 3 layer has a read-only attribute of this name", _taken_attributes, raises=True),
    Habit("a tf.function takes the weights of Keras 3 for constants", _weights_as_arguments),
    Habit(
        "Keras 3 reports 0 for the loss that a train_step returns without a metric", _steps_without_tracker
    ),
)


def habits_in(group: Group, habits: Iterable[Habit] = HABITS) -> Iterator[tuple[str, Node]]:
    for habit in habits:
        yield from ((habit.reason, node) for node in habit.places(group) if not is_guarded(node))
