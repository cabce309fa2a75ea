"""The layer that a model ends in, judged by the order in which a program makes its layers."""

from tfdebugkit.programs.groups import Group
from tfdebugkit.programs.source import program_of
from tfdebugkit.programs.tree import Node, argument, last_name, position


def last_above(calls: list[Node], node: Node) -> Node:
    above = (e for e in calls if program_of(e) is program_of(node) and position(e) < position(node))
    return max(above, key=position, default=None)


def last_activation(group: Group, compiling: Node) -> str:
    """Its name, or "" if there is none or it cannot be told."""
    calls = [use.call for _, use in group.keras_calls(r"layers\.(Dense|Conv\w+|Activation|Softmax)")]
    call = last_above(calls, compiling)
    if not call and len(set(map(program_of, calls))) == 1:  # The model is built in another place.
        call = max(calls, key=position)
    key = call and group.keras_key(call.func)
    if key == "layers.Softmax":
        return "softmax"
    given = call and argument(call, {"layers.Activation": 0, "layers.Dense": 1}.get(key), "activation")
    name = given and (last_name(given) if group.names.dotted(given) else group.values.constant(given))
    return name if isinstance(name, str) else ""
