"""The layer that a model ends in, judged by the order in which a program makes its layers."""

from tfdebugkit.programs.groups import Group
from tfdebugkit.programs.source import program_of
from tfdebugkit.programs.tree import Node, argument, last_name, position


def last_layer(group: Group, compiling: Node, pattern: str) -> Node:
    """The last call of such a layer above a call of `compile`, or else in the one other program with any."""
    calls = [use.call for _, use in group.keras_calls(pattern)]
    above = [e for e in calls if program_of(e) is program_of(compiling) and position(e) < position(compiling)]
    return max(above or (calls if len(set(map(program_of, calls))) == 1 else []), key=position, default=None)


def last_activation(group: Group, compiling: Node) -> str:
    """Its name, or "" if there is none or it cannot be told."""
    call = last_layer(group, compiling, r"layers\.(Dense|Conv\w+|Activation|Softmax)")
    key = call and group.keras_key(call.func)
    if key == "layers.Softmax":
        return "softmax"
    given = call and argument(call, {"layers.Activation": 0, "layers.Dense": 1}.get(key), "activation")
    name = given and (last_name(given) if group.names.dotted(given) else group.values.constant(given))
    return name if isinstance(name, str) else ""
