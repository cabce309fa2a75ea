"""A program uses a method or an attribute that Keras's models, layers or optimizers no longer have.

`fit_generator` and its two siblings become `fit`, `evaluate` and `predict`. `predict_classes` becomes a short
helper, since it was a threshold for one output and an argmax for several. `to_yaml` becomes `to_json`,
`optimizer.lr` becomes `learning_rate`, and a metric's `reset_states` becomes `reset_state`. `metrics_names`,
and the variables that a layer lists in `trainable_weights`, get short helpers. `add_update` has no port,
since its updates ran only in training. A method that the project defines itself is left alone.
"""

import ast
from collections.abc import Iterator

from tfdebugkit.edit.source.patch import Patch, operand
from tfdebugkit.programs.keras_2_habits import OF_CALLS, sets_of_weights
from tfdebugkit.programs.own_classes import LAYER, is_inside
from tfdebugkit.programs.source import source_of
from tfdebugkit.programs.tree import Node, argument, call_of, chunk_of, last_name, parent_of
from tfdebugkit.rules.problem import Problem
from tfdebugkit.rules.program_case import ProgramCase
from tfdebugkit.rules.shared import code_errors
from tfdebugkit.rules.shared.keras_calls import has_method
from tfdebugkit.targets.names.successors import exists

STAGE = "stack"
RENAMED = {"fit_generator": "fit", "evaluate_generator": "evaluate", "predict_generator": "predict"}
RENAMED |= {"to_yaml": "to_json"}
NEEDLESS = ("_make_predict_function", "_make_train_function", "_make_test_function")


def check(case: ProgramCase) -> Iterator[Problem]:
    if case.group.keras_root:
        yield from _model_methods(case)
    if case.group.keras_root and (case.has_keras_3 or case.destination.needs_keras_2):
        yield from _layer_classes(case)
    if case.group.keras_root and case.has_keras_3:
        yield from _attributes(case)
        yield from _metrics(case)
        yield from _nodes(case)
        yield from _next_batches(case)
        yield from _sets_of_weights(case)
    if not case.destination.is_graph and not exists("tensorflow.Dimension", case.target):
        yield from _dimensions(case)


def _gone(case: ProgramCase, node: Node, name: str, cure: str, patch: Patch | None) -> Problem:
    return case.problem(
        "error", f"{name} is gone", node, "it raises AttributeError", cure, patch, names=[name]
    )


def _model_methods(case: ProgramCase) -> Iterator[Problem]:
    group = case.group
    for node in group.attributes(*RENAMED, *NEEDLESS, "predict_classes", "predict_proba", "reset_states"):
        name, call, patch = node.attr, call_of(node), case.patch(node)
        is_ours = (
            group.is_model(node.value)
            if name in ("predict_proba", "reset_states")
            else group.may_be_model(node)
        )
        if not is_ours or has_method(case, name) or name in group.values.methods:
            continue
        if name in NEEDLESS and call and type(call.parent) is ast.Expr:
            patch.remove(call.parent)
            yield _gone(case, node, f"Model.{name}", "remove the line", patch)
        elif name in ("predict_classes", "reset_states") and call:
            patch.call_instead(call, patch.helper(name))
            yield _gone(case, node, f"Model.{name}", "use a short helper", patch)
        elif new := RENAMED.get(name, "predict" if name == "predict_proba" else ""):
            patch.rename(node, new)
            yield _gone(case, node, f"Model.{name}", f"write {new}", patch)


def _attributes(case: ProgramCase) -> Iterator[Problem]:
    group = case.group
    for node in group.attributes("lr", "_keras_shape", "output_shape", "input_shape", "input", "output"):
        patch, owner = case.patch(node), node.value
        if node.attr == "lr" and _is_optimizer(case, owner):
            patch.rename(node, "learning_rate")
            yield _gone(case, node, "optimizer.lr", "write learning_rate", patch)
        elif type(node.ctx) is not ast.Load:
            continue
        elif node.attr == "_keras_shape":
            patch.rename(node, "shape")
            yield _gone(case, node, "_keras_shape", "write shape", patch)
        elif node.attr.endswith("put_shape") and _is_indexed_twice(node) and group.is_layer_of_model(owner):
            # The shapes of an InputLayer came in a list, and it has no input today.
            patch.replace(node.parent, f"{operand(owner)}.output.shape")
            yield _gone(case, node, f"InputLayer.{node.attr}", "write output.shape", patch)
        elif node.attr.endswith("put_shape") and case.group.is_layer_of_model(owner) and case.date.is_old:
            patch.rename(node, node.attr.replace("_", "."))
            yield _gone(case, node, f"Layer.{node.attr}", f"write {node.attr.replace('_', '.')}", patch)
        elif node.attr in ("input", "output") and case.date.is_old and _is_sequential(case, owner):
            patch.rename(node, new := f"{node.attr}s[0]")
            yield _gone(
                case, node, f"the {node.attr} of a Sequential that was not called", f"write {new}", patch
            )


def _is_indexed_twice(shape: Node) -> bool:
    """True for the attribute in `layers[0].input_shape[0][1]`."""
    is_twice = type(shape.parent) is ast.Subscript and type(parent_of(shape.parent)) is ast.Subscript
    return is_twice and source_of(shape.parent).endswith(f"layers[0].{shape.attr}[0]")


def _nodes(case: ProgramCase) -> Iterator[Problem]:
    for call in case.group.method_calls(*OF_CALLS):
        name, patch = call.func.attr, case.patch(call)
        if case.group.may_be_model(call.func):
            is_first = case.group.values.constant(argument(call, 0, "node_index")) == 0
            new = name.split("_")[1] + ("s[0]" if _is_sequential(case, call.func.value) else "")
            new += ".shape" if "shape" in name else ""
            patch.replace(call, f"{operand(call.func.value)}.{new}")
            cure = f"write .{new}" if is_first else "keep that tensor in a variable where it is made"
            yield _gone(case, call.func, f"Layer.{name}", cure, patch if is_first else None)


def _next_batches(case: ProgramCase) -> Iterator[Problem]:
    for call in case.group.method_calls("next"):
        if not call.args and case.group.is_image_flow(call.func.value):
            patch = case.patch(call)
            patch.call_instead(call, patch.name("next"))
            yield _gone(case, call.func, "an image iterator's next", "write next(...)", patch)


def _sets_of_weights(case: ProgramCase) -> Iterator[Problem]:
    for call in sets_of_weights(case.group):
        patch, so = case.patch(call), "it raises TypeError"
        patch.replace(call.func, patch.name("list"))
        cure = "write list, since a model names each weight once"
        yield case.problem("error", "a weight cannot be put in a set", call, so, cure, patch)


def _metrics(case: ProgramCase) -> Iterator[Problem]:
    group = case.group
    for node in group.attributes("reset_states"):
        if group.is_made_by(node.value, "keras.metrics."):
            patch = case.patch(node)
            patch.rename(node, "reset_state")
            yield _gone(case, node, "Metric.reset_states", "write reset_state", patch)
    for node in group.attributes("metrics_names") if case.date.is_old else ():
        if type(node.ctx) is ast.Load and group.may_be_model(node):
            patch = case.patch(node)
            patch.replace(node, f"{patch.helper('metrics_names')}({source_of(node.value)})")
            headline, so = "metrics_names no longer names each metric", "it is ['loss', 'compile_metrics']"
            yield case.problem("warning", headline, node, so, "use a short helper", patch, is_dated=True)


def _is_sequential(case: ProgramCase, node: Node) -> bool:
    def is_loaded_from_one(source: Node) -> bool:
        path = argument(source, 0, "filepath") if last_name(source.func) == "load_model" else None
        files = filter(None, map(case.files.keras_file, case.group.values.paths(path) if path else ()))
        return any(each.is_sequential for each in files)

    made = zip(case.group.values.sources(node), case.group.makers(node), strict=True)
    return all(
        [name.endswith(".Sequential") or name and is_loaded_from_one(each) for each, name in made] or [False]
    )


def _is_optimizer(case: ProgramCase, node: Node) -> bool:
    if type(node) is ast.Attribute and node.attr == "optimizer":
        return last_name(node.value) == "model" or case.group.is_model(node.value)
    sources = [each for each in case.group.values.sources(node) if each is not node]
    if any(
        type(each) is ast.Attribute and _is_optimizer(case, each)
        for each in sources
        if last_name(each) == "optimizer"
    ):
        return True
    return last_name(node) != "self" and any("keras.optimizers." in name for name in case.group.makers(node))


def _layer_classes(case: ProgramCase) -> Iterator[Problem]:
    def is_in_layer(node: Node) -> bool:
        return is_inside(case.group, node, LAYER)

    for method in filter(is_in_layer, case.group.values.methods.get("get_output_shape_for", ())):
        if all(getattr(each, "name", "") != "compute_output_shape" for each in method.parent.body):
            patch, chunk = case.patch(method), chunk_of(method)
            start = chunk.text.index(method.name, chunk.start(method))
            patch.splice(chunk, start, start + len(method.name), "compute_output_shape")
            headline, so = (
                "Keras no longer calls get_output_shape_for",
                "the layer's output may get another shape",
            )
            yield case.problem(
                "warning", headline, method.args.args[0], so, "name it compute_output_shape", patch
            )
    for call in filter(is_in_layer, case.group.method_calls("add_update")):
        is_taken = not case.has_keras_3 and len(call.args) + len(call.keywords) == 1
        if not is_taken and "add_update" not in case.group.values.methods:
            yield _gone(case, call.func, "Layer.add_update", case.pin_advice, None)
    for node in filter(is_in_layer, case.group.attributes("trainable_weights")):
        if (
            type(node.ctx) is ast.Store
            and type(node.parent) is ast.Assign
            and last_name(node.value) == "self"
        ):
            weights = getattr(node.parent.value, "elts", [node.parent.value])
            sources = [source for each in weights for source in case.group.values.sources(each)]
            is_added = all(
                type(each) is ast.Call and last_name(each.func) == "add_weight" for each in sources
            )
            are_named = type(node.parent.value) is ast.List and all(type(e) is ast.Attribute for e in weights)
            patch, cure = case.patch(node), "make each weight with self.add_weight, and remove this line"
            # tf-keras takes each variable that is assigned to a layer for one of its weights.
            if is_added or are_named and not case.has_keras_3:
                patch.remove(node.parent)
                cure = "remove the line"
            elif are_named:
                listed = source_of(node.parent.value)
                patch.replace(node.parent, f"{listed} = {patch.helper('as_own_weights')}(self, {listed})")
                cure = "make each weight with self.add_weight"
            headline, so = "a layer's trainable_weights cannot be set", "it raises AttributeError"
            yield case.problem("error", headline, node, so, cure, patch if is_added or are_named else None)


def _dimensions(case: ProgramCase) -> Iterator[Problem]:
    if not case.group.uses or any(case.group.tensorflow_uses("disable_v2_(behavior|tensorshape)")):
        return
    for node in case.group.attributes("value"):
        shape = node.value.value if type(node.value) is ast.Subscript else None
        is_shape = shape and last_name(getattr(shape, "func", shape)) in ("shape", "get_shape", "input_shape")
        if is_shape and any(name.startswith(("tensorflow", "keras")) for name in case.group.uses):
            patch = case.patch(node)
            patch.replace(node, source_of(node.value))
            yield _gone(case, node, "the .value of a size", "leave .value out", patch)


SYMPTOMS = code_errors.REMOVED_METHOD
