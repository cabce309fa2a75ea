"""The first two generations of TensorArray ops, as the third. Their handles become resources."""

import re

from tfdebugkit.edit.graph.nodes import add_integers, add_node, drop_attrs, forget_op, set_attrs
from tfdebugkit.edit.plans import Refusal
from tfdebugkit.graph.view import Scope, closure, node_of
from tfdebugkit.targets.protos import (
    NodeDef,
)
from tfdebugkit.targets.schemas import dtype_number

OLD_OP = re.compile(r"TensorArray(|Grad|Write|Read|Gather|Scatter|Concat|Split|Size|Close|Pack|Unpack)(V2)?")
CARRIERS = ("Enter", "RefEnter", "Switch", "RefSwitch", "Identity", "RefIdentity")
MAKERS = ("TensorArray", "TensorArrayV2", "TensorArrayGrad", "TensorArrayGradV2")


def handle_carriers(scope: Scope) -> list[NodeDef]:
    """The nodes that pass a handle into loops and branches. Raises Refusal if anything else takes one."""
    if scope.name:
        raise Refusal("it is inside a function")

    def takers(name: str) -> list[str]:
        users = [scope.by_name[each] for each in scope.consumers.get(name, ())]
        users = [user for user in users if any(node_of(i) == name and i[0] != "^" for i in user.input)]
        if other := [user for user in users if user.op not in CARRIERS and not OLD_OP.fullmatch(user.op)]:
            raise Refusal(f"its handle is used by {other[0].name} ({other[0].op})")
        return [user.name for user in users if user.op in CARRIERS]

    makers = {node.name for node in scope.with_op(*MAKERS)}
    return [scope.by_name[name] for name in closure(makers, takers) - makers]


def modernise(scope: Scope) -> None:
    for node in handle_carriers(scope):
        node.op = node.op.removeprefix("Ref")
        drop_attrs(node, "_output_shapes")
        set_attrs(node, T=("type", dtype_number("resource")))
    for node in scope.with_op(*filter(OLD_OP.fullmatch, scope.by_op)):
        forget_op(scope, node.op)
        action = node.op.removeprefix("TensorArray").removesuffix("V2")
        if action in ("Pack", "Unpack"):
            node.input.insert(1, _all_indices(scope, node))
        node.op = f"TensorArray{ {'Pack': 'Gather', 'Unpack': 'Scatter'}.get(action, action) }V3"
        if not action or action == "Grad":
            drop_attrs(node, "_output_shapes")


def _all_indices(scope: Scope, node: NodeDef) -> str:
    int32, stem = ("type", dtype_number("int32")), f"{node.name}/indices"
    if node.op == "TensorArrayPack":
        size = add_node(scope, f"{stem}/size", "TensorArraySizeV3", list(node.input))
    else:
        shape = add_node(scope, f"{stem}/shape", "Shape", [node.input[1]], T=("type", node.attr["T"].type))
        first = add_integers(scope, f"{stem}/first", 0, shape.name)
        size = add_node(scope, f"{stem}/size", "Gather", [shape.name, first], Tparams=int32, Tindices=int32)
    start, step = (add_integers(scope, f"{stem}/{n}", n, size.name) for n in (0, 1))
    return str(add_node(scope, stem, "Range", [start, size.name, step]).name)
