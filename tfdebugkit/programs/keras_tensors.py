"""Which expressions are Keras's symbolic tensors: what `Input` gives, and all that is computed from it."""

import ast
import re

from tfdebugkit.programs.groups import Group
from tfdebugkit.programs.names import assigned_value
from tfdebugkit.programs.tree import Node, ancestors, argument, last_name
from tfdebugkit.targets.names.successors import keras_name

# These give a shape, a type or a truth, and take a symbolic tensor as it is.
INSPECTS = re.compile(
    r".*\.(int_shape|ndim|dtype|is_\w+|nest\.\w+|TensorSpec\b.*|TensorShape|function|lite\..*|get_static_value)"
)


def is_operation(name: str) -> bool:
    """True for a TensorFlow op, or a function of the old `keras.backend`."""
    in_keras = keras_name(name)
    is_ours = in_keras.key.startswith("backend.") if in_keras else name.startswith("tensorflow.")
    return is_ours and name.rpartition(".")[2][:1].islower() and not INSPECTS.fullmatch(name)


class KerasTensors:
    def __init__(self, group: Group) -> None:
        self.group = group
        self._known: dict[Node, bool] = {}
        self._depth = 0

    def operands(self, call: Node) -> list[Node]:
        """The call's arguments that are symbolic, also inside a list."""
        given = [*call.args, *(each.value for each in call.keywords)]
        parts = [
            part for each in given for part in (each.elts if type(each) in (ast.List, ast.Tuple) else [each])
        ]
        return list(filter(self.holds, parts))

    def holds(self, node: Node) -> bool:
        if node not in self._known and self._depth < 60:
            self._known[node] = False
            self._depth += 1
            self._known[node] = not _runs_in_a_layer(node) and any(
                map(self._is_made, self.group.values.sources(node))
            )
            self._depth -= 1
        return self._known.get(node, False)

    def _is_made(self, node: Node) -> bool:
        kind = type(node)
        if kind is ast.BinOp:
            return self.holds(node.left) or self.holds(node.right)
        if kind in (ast.Subscript, ast.UnaryOp):
            return self.holds(node.value if kind is ast.Subscript else node.operand)
        if kind in (ast.List, ast.Tuple):
            return any(map(self.holds, node.elts))
        if kind is ast.Name and type(node.parent) is ast.Tuple:  # One of the names in `a, b = split(x)`.
            whole = assigned_value(node.parent) if type(node.ctx) is ast.Store else None
            return type(whole) is ast.Call and "shape" not in last_name(whole.func) and self.holds(whole)
        if kind is ast.Attribute:
            return node.attr in ("output", "input") and self._is_part_of_model(node.value)
        if kind is not ast.Call:
            return False
        key = self.group.keras_key(node.func)
        if key == "layers.Input":
            return True
        is_layer = type(node.func) is ast.Call or any(
            "keras" in each for each in self.group.makers(node.func)
        )
        is_function = re.fullmatch(r"layers\.[a-z_]+|(ops|activations)\..*", key)
        if is_layer or is_function:
            return bool((first := argument(node, 0, "inputs")) and self.holds(first))
        return is_operation(self.group.names.dotted(node.func)) and bool(self.operands(node))

    def _is_part_of_model(self, node: Node) -> bool:
        if type(node) is ast.Call and last_name(node.func) == "get_layer":
            return True
        return type(node) is ast.Subscript and last_name(node.value) == "layers" or self.group.is_model(node)


def _runs_in_a_layer(node: Node) -> bool:
    """The body of a lambda or of `call` is given real tensors."""
    return any(type(each) is ast.Lambda or getattr(each, "name", "") == "call" for each in ancestors(node))
