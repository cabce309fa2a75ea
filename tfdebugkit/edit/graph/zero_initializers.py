"""The two ops with which tf.contrib zeroed a variable. They write to it, so they are not lowerings."""

from tfdebugkit.edit.graph.nodes import add_node, drop_attrs, forget_op, set_attrs
from tfdebugkit.edit.plans import Refusal
from tfdebugkit.graph.view import VARIABLE_OPS, Site, node_of
from tfdebugkit.targets.protos import (
    NodeDef,
)
from tfdebugkit.targets.schemas import dtype_number

OPS = ("ZeroInitializer", "ZeroVarInitializer")


def variable_of(site: Site) -> NodeDef:
    variable = site.scope.by_name.get(node_of(site.node.input[0])) if site.node.input else None
    if site.scope.name or variable is None or variable.op not in VARIABLE_OPS:
        raise Refusal("it is not applied to a variable directly")
    return variable


def assign_zeros(site: Site) -> None:
    scope, node, variable = site.scope, site.node, variable_of(site)
    dtype = ("type", variable.attr["dtype"].type)
    zeros = add_node(scope, f"{node.name}/zeros", "Const", [], dtype=dtype)
    # A tensor that lists no values is all zeros.
    zeros.attr["value"].tensor.dtype = dtype[1]
    zeros.attr["value"].tensor.tensor_shape.CopyFrom(variable.attr["shape"].shape)
    forget_op(scope, node.op)
    if node.op == "ZeroInitializer":
        node.op = "Assign"
        node.input.insert(1, zeros.name)
    else:
        assign = add_node(
            scope, f"{node.name}/assign", "AssignVariableOp", [variable.name, zeros.name], dtype=dtype
        )
        node.op = "Identity"
        node.input.append(f"^{assign.name}")
        drop_attrs(node, "dtype", "shape")
        set_attrs(node, T=("type", dtype_number("resource")))
