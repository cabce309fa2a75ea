"""A program finds a layer by a name or a position that now means another one.

- Standalone Keras named its first `Dense` `dense_1`, which is now the second. That misleads `get_layer`,
  `load_weights(by_name=True)`, a dictionary of losses and the keys of a history. `fix` makes the numbers
  start at 1 again.
- The first `Input` was `input_1`, and is now `input_layer`. `fix` writes the old names out.
- The layers of `ResNet50` were named `res5c_branch2c` or `activation_49`. `get_layer` gets the new name.
- `model.layers.pop()` shortened the list, and now changes a copy, so `layers[-1]` is still the last layer.
"""

import ast
import re
from collections.abc import Iterator

from tfdebugkit.programs.scopes import scope_of
from tfdebugkit.programs.source import program_of
from tfdebugkit.programs.tree import Node, argument, enclosing, keyword, last_name, position, text_in
from tfdebugkit.rules.problem import Problem
from tfdebugkit.rules.program_case import DIFFERS, ProgramCase
from tfdebugkit.targets.names.resnet import resnet50_name

HELPER = "number_layers_from_one"


def check(case: ProgramCase) -> Iterator[Problem]:
    if not case.group.keras_root or case.may_be_current:
        return
    if case.has_keras_3:
        yield from _inputs(case)
    if case.target_stack.tensorflow >= (2,) and any(case.group.keras_calls(r"applications\.(.*\.)?ResNet50")):
        yield from _resnet_layers(case)
    if (was_standalone := case.meant(lambda stack: True, lambda stack: False)) is not False:
        yield from _numbers(case, was_standalone)
    if was_standalone:
        yield from _pops(case)


def _numbers(case: ProgramCase, was_standalone: bool | None) -> Iterator[Problem]:
    group, sought = case.group, {name.rpartition("_")[0] for name in case.files.numbered_names}
    by_name = any(
        group.values.constant(argument(e, 1, "by_name")) is True for e in group.method_calls("load_weights")
    )
    unnamed: dict[object, Node] = {}
    for key, use in group.keras_calls(r"layers\.(?!Input)[A-Z]\w+") if sought or by_name else ():
        is_sought = by_name or key.removeprefix("layers.").lower() in {
            each.replace("_", "") for each in sought
        }
        if is_sought and not keyword(use.call, "name") and HELPER not in use.program.text:
            unnamed.setdefault(use.program, use.call)
    headline, so = "layers without a name were numbered from 1", "'dense_1' is now the second Dense"
    for call in unnamed.values():
        if not was_standalone:
            yield case.undated(headline, call, "up to Keras 2.3, 'dense_1' is the first Dense", so)
        elif case.has_keras_3:
            patch = case.patch(call)
            patch.run_helper(HELPER)
            for _, use in group.keras_calls(r"(backend|utils)\.clear_session"):
                if use.program is patch.program and type(use.call.parent) is ast.Expr:
                    patch.after(use.call.parent, f"{patch.separator(use.call.parent)}{HELPER}()")
            yield case.problem("warning", headline, call, so, "start the numbers at 1", patch, is_dated=True)
        else:
            yield case.problem("warning", headline, call, so, "give name= to each layer that is looked up")


def _inputs(case: ProgramCase) -> Iterator[Problem]:
    calls = sorted((use.call for _, use in case.group.keras_calls(r"layers\.Input")), key=position)
    is_in_order = len({(program_of(each), scope_of(each)) for each in calls}) == 1
    if not is_in_order or any(enclosing(each, (ast.For, ast.While, ast.ListComp)) for each in calls):
        return
    given = ((each, argument(each, None, "name")) for each in calls)
    # Those that an earlier pass has named still count.
    unnamed = [call for call, name in given if not name or re.fullmatch(r"input_\d+", text_in(name) or "")]
    for number, call in enumerate(unnamed, 1):
        if (name := f"input_{number}") in case.files.numbered_names and not keyword(call, "name"):
            patch, headline = case.patch(call), f"this Input was named {name}"
            patch.add(call, f"name={name!r}")
            so = "what looks for that name does not find it"
            yield case.problem("error", headline, call, so, "write the name out", patch, is_dated=True)


def _resnet_layers(case: ProgramCase) -> Iterator[Problem]:
    for call in case.group.method_calls("get_layer"):
        given, makers = argument(call, 0, "name"), case.group.makers(call.func.value)
        old = case.group.values.constant(given)
        # Other layers are numbered too, so that such a name counts only on the network itself.
        is_sure = isinstance(old, str) and ("branch" in old or any(e.endswith("ResNet50") for e in makers))
        if is_sure and (new := resnet50_name(old, counts_from_one=case.group.keras_root == "keras")):
            patch, headline = case.patch(given), f"ResNet50 no longer has a layer {old}"
            patch.replace(given, repr(new))
            yield case.problem("error", headline, given, "get_layer raises", f"write {new!r}", patch)


def _pops(case: ProgramCase) -> Iterator[Problem]:
    for call in case.group.method_calls("pop"):
        layers = call.func.value
        if (
            last_name(layers) != "layers"
            or type(layers) is not ast.Attribute
            or not case.group.is_model(layers.value)
        ):
            continue
        headline, makers = "model.layers.pop() no longer has an effect", case.group.makers(layers.value)
        if case.has_keras_3 and all(name.endswith(".Model") or "applications" in name for name in makers):
            patch = case.patch(call)
            patch.call_instead(call, patch.helper("pop_layer"), owner=layers.value)
            yield case.problem(
                "warning", headline, call, DIFFERS, "shorten the model's own list", patch, is_dated=True
            )
        else:
            cure = "for a Sequential write model.pop(); else count the popped layers in each model.layers[-n]"
            yield case.problem("warning", headline, call, DIFFERS, cure, is_dated=True)
