"""Nodes that still need a variable, where freezing left a constant."""

from collections import defaultdict

from tfdebugkit.edit.graph.nodes import add_node, drop_attrs
from tfdebugkit.edit.plans import Refusal
from tfdebugkit.graph.op_defs import input_types
from tfdebugkit.graph.view import Scope, closure, data_inputs, dtype_of, node_of
from tfdebugkit.targets.protos import NodeDef, OpDef, OpDefs
from tfdebugkit.targets.schemas import dtype_number

CARRIERS = {f"Ref{op}": op for op in ("Switch", "Enter", "Identity")}
UPDATES = {"AssignSub": "Sub", "AssignAdd": "Add", "Assign": "Identity"}


class StoredUpdates:
    """The updates of frozen reference variables. They become arithmetic, and later reads take its result."""

    def __init__(self, top: Scope) -> None:
        self._top = top
        takers: dict[str, list[str]] = defaultdict(list)
        for node in top.with_op(*CARRIERS, *UPDATES):
            takers[node_of(node.input[0]) if node.input else ""].append(node.name)
        self.constants = sorted(name for name in takers if name and top.by_name[name].op == "Const")
        self._takers = {name: closure([name], takers.__getitem__) - {name} for name in self.constants}
        self.nodes = [top.by_name[name] for name in sorted(set().union(*self._takers.values()))]

    def later_reads(self) -> list[tuple[NodeDef, int, str]]:
        """Each input that reads a variable after an update, with that update. Raises Refusal."""
        return [read for constant in self.constants for read in self._later_reads(constant)]

    def apply(self) -> None:
        for node, position, update in self.later_reads():
            node.input[position] = update
        for node in self.nodes:
            if node.op == "Assign":
                del node.input[0]
            node.op = (CARRIERS | UPDATES)[node.op]
            drop_attrs(node, "use_locking", "validate_shape")

    def _later_reads(self, constant: str) -> list[tuple[NodeDef, int, str]]:
        top = self._top
        updates = sorted(name for name in self._takers[constant] if top.by_name[name].op in UPDATES)
        after = {name: top.descendants([name]) - {name} for name in updates}
        # An identity of a reference shares its memory, so it shows every later update too.
        aliases = closure(
            [constant],
            lambda name: [n for n in top.consumers.get(name, ()) if _is_alias(top.by_name[n], name)],
        )
        reads = []
        for name in sorted({user for alias in aliases for user in top.consumers.get(alias, ())} - aliases):
            node, earlier = top.by_name[name], [update for update in updates if name in after[update]]
            positions = [at for at, each in enumerate(data_inputs(node)) if node_of(each) in aliases]
            if not earlier or not positions:
                continue
            last = [update for update in earlier if after[update].isdisjoint(earlier)]
            if len(last) != 1 or node_of(top.by_name[last[0]].input[0]) not in {constant, *updates}:
                raise Refusal(f"{name} reads {constant} after updates whose order or branch is not fixed")
            reads += [(node, at, last[0]) for at in positions]
        return reads


def _is_alias(node: NodeDef, source: str) -> bool:
    return node.op == "Identity" and node_of(node.input[0]) == source


def resource_takers(top: Scope, ops: OpDefs) -> list[tuple[NodeDef, int, NodeDef]]:
    """Each input that must be a resource and is given a constant, with that constant."""
    resource, found = dtype_number("resource"), []
    fed = {user for node in top.with_op("Const") for user in top.consumers.get(node.name, ())}
    for op in top.by_op:
        definition = top.graph.functions[op].function.signature if op in top.graph.functions else ops.get(op)
        if definition is None or not _may_take_resource(op, definition):
            continue
        for node in (node for node in top.by_op[op] if node.name in fed):
            for at, (reference, dtype) in enumerate(
                zip(data_inputs(node), input_types(node, definition), strict=False)
            ):
                source = top.by_name[node_of(reference)] if dtype == resource else None
                if source is not None and source.op == "Const" and dtype_of(source) != "resource":
                    found.append((node, at, source))
    return found


def _may_take_resource(op: str, definition: OpDef) -> bool:
    resource = dtype_number("resource")
    return op in ("Identity", "Switch", "Enter") or any(
        argument.type == resource or argument.type_list_attr for argument in definition.input_arg
    )


def give_resources(top: Scope, takers: list[tuple[NodeDef, int, NodeDef]]) -> None:
    """Each run puts the constant into a variable first, which serves any taker, even a function."""
    handles: dict[str, str] = {}
    for node, position, constant in takers:
        if constant.name not in handles:
            handles[constant.name] = _as_resource(top, constant)
        node.input[position] = handles[constant.name]


def _as_resource(top: Scope, constant: NodeDef) -> str:
    dtype, stem = ("type", constant.attr["dtype"].type), f"{constant.name}/variable"
    handle = add_node(top, stem, "VarHandleOp", [], dtype=dtype)
    handle.attr["shared_name"].s = handle.name.encode()
    handle.attr["shape"].shape.CopyFrom(constant.attr["value"].tensor.tensor_shape)
    assign = add_node(top, f"{stem}/assign", "AssignVariableOp", [handle.name, constant.name], dtype=dtype)
    resource = ("type", dtype_number("resource"))
    return add_node(top, f"{stem}/filled", "Identity", [handle.name, f"^{assign.name}"], T=resource).name
