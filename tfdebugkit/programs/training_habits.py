"""Ways to train that Keras 2 allowed, and that have no faithful form in Keras 3."""

import ast
from collections import defaultdict
from collections.abc import Iterator

from tfdebugkit.programs.groups import Group
from tfdebugkit.programs.keras_tensors import KerasTensors
from tfdebugkit.programs.scopes import scope_of
from tfdebugkit.programs.source import program_of, source_of
from tfdebugkit.programs.tree import (
    FUNCTIONS,
    Node,
    ancestors,
    argument,
    block_of,
    enclosing,
    last_name,
    position,
    statement_of,
    text_in,
)


def has_symbolic_loss(group: Group) -> bool:
    """True if a loss reads the model's tensors beside its arguments, as a variational autoencoder's does."""
    losses = group.given_to_compile(1, "loss")
    listed = (each for loss in losses for each in getattr(loss, "elts", [loss]))
    functions = [each for loss in listed for each in group.values.sources(loss) if type(each) in FUNCTIONS]
    reads: Iterator[Node] = (
        node for each in functions for node in ast.walk(each) if type(node) in (ast.Name, ast.Attribute)
    )
    tensors = KerasTensors(group)
    sources = (
        source for node in reads if type(node.ctx) is ast.Load for source in group.values.sources(node)
    )
    return any(isinstance(each, ast.expr) and tensors.holds(each) for each in sources)


def nadam_in_training(group: Group) -> Iterator[Node]:
    if group.method_calls("fit", "fit_generator", "train_on_batch"):
        yield from (use.call for _, use in group.keras_calls(r"optimizers\.Nadam"))
        for given in group.given_to_compile(0, "optimizer"):
            if any((text_in(each) or "").lower() == "nadam" for each in group.values.sources(given)):
                yield given


def short_epochs_over_arrays(group: Group) -> Iterator[Node]:
    """Each `steps_per_epoch` beside arrays that is rounded down, and so may leave a batch over."""
    for call in group.method_calls("fit"):
        steps = argument(call, None, "steps_per_epoch")
        if (
            steps
            and argument(call, 1, "y")
            and group.is_model(call.func.value)
            and is_rounded_down(group, steps)
        ):
            yield steps


def is_rounded_down(group: Group, count: Node) -> bool:
    return any(
        type(getattr(each, "op", None)) is ast.FloorDiv or last_name(getattr(each, "func", None)) == "int"
        for each in group.values.sources(count)
    )


def shared_optimizers(group: Group) -> Iterator[Node]:
    """Each optimizer that is compiled into several models, or into one whose trainable layers change."""
    compiled: dict[Node, list[Node]] = defaultdict(list)
    for call in group.method_calls("compile"):
        given = argument(call, 0, "optimizer")
        follow = group.values.sources if type(given) is ast.Attribute else group.names.origins
        for made in follow(given) if given and type(given) is not ast.Call else ():
            if type(made) is ast.Call and group.keras_key(made.func).startswith("optimizers."):
                compiled[made].append(call)
    for made, calls in compiled.items():
        models = {tuple(group.names.origins(call.func.value)) for call in calls}
        is_twice = len(calls) > 1 and (len(models) > 1 or group.attributes("trainable"))
        if is_twice and not _are_alternatives(calls) or _is_repeated(group, calls[0], made):
            yield made
    yield from _applied_to_several(group)


def _applied_to_several(group: Group) -> Iterator[Node]:
    """Each optimizer whose `apply_gradients` is given one list of variables here, and another there."""
    lists: dict[Node, set[str]] = defaultdict(set)
    for call in group.method_calls("apply_gradients"):
        pairs, made = argument(call, 0, "grads_and_vars"), group.values.sources(call.func.value)
        is_zip = type(pairs) is ast.Call and last_name(pairs.func) == "zip" and len(pairs.args) == 2
        if (
            is_zip
            and len(made) == 1
            and group.keras_key(getattr(made[0], "func", None)).startswith("optimizers.")
        ):
            lists[made[0]].add(source_of(pairs.args[1]).replace("_weights", "_variables"))
    return (made for made, given in lists.items() if len(given) > 1)


def _are_alternatives(calls: list[Node]) -> bool:
    """True if each stands in a branch of its own."""
    statements = [statement_of(call) for call in calls]
    blocks = {id(block_of(each)) for each in statements}
    return len(blocks) == len(calls) and all(type(each.parent) is ast.If for each in statements)


def _is_repeated(group: Group, call: Node, made: Node) -> bool:
    """True if a model is made and compiled more than once after the optimizer was made."""
    function = scope_of(call)
    repeating = [call]
    if type(function) is ast.FunctionDef and scope_of(made) is None:
        repeating += [e for e in group.nodes(ast.Call) if last_name(e.func) == function.name]
    loops = {enclosing(each, (ast.For, ast.While)) for each in repeating} - {None, *ancestors(made)}
    return len(repeating) > 2 or bool(loops) and (len(repeating) > 1 or _is_made_in(group, call, loops))


def _is_made_in(group: Group, call: Node, loops: set[Node]) -> bool:
    models = group.names.origins(call.func.value)
    return any(isinstance(each, ast.AST) and not loops.isdisjoint(ancestors(each)) for each in models)


def frozen_after_compiling(group: Group) -> Iterator[Node]:
    """Each change of `trainable` that a compiled model did not heed, as a GAN's discriminator does not."""
    compiles = group.method_calls("compile")
    steps = group.method_calls("train_on_batch")
    fits = [call for call in group.method_calls("fit", "fit_generator") if group.is_model(call.func.value)]
    calls, trained = [*compiles, *steps, *fits], {source_of(call.func.value) for call in steps + fits}
    take_turns = steps and len(compiles) > 1 and len(trained) > 1
    for switch in group.attributes("trainable"):
        if type(switch.ctx) is ast.Store and (take_turns or _precedes_training(switch, calls)):
            yield switch


def _precedes_training(switch: Node, calls: list[Node]) -> bool:
    """True if a model that was compiled before the switch is trained after it, and is not compiled anew."""
    near = [e for e in calls if program_of(e) is program_of(switch) and scope_of(e) is scope_of(switch)]
    following = min((e for e in near if position(e) > position(switch)), key=position, default=None)
    if following is None or following.func.attr == "compile":
        return False
    earlier = (e for e in near if e.func.attr == "compile" and position(e) < position(switch))
    return source_of(following.func.value) in {source_of(e.func.value) for e in earlier}
