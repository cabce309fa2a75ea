"""A graph with its function calls written out, for following data from end to end."""

from collections.abc import Iterable

from tfdebugkit.graph.op_defs import output_index
from tfdebugkit.graph.view import CALL_OPS, Function, Graph, Scope, data_inputs, node_of
from tfdebugkit.report import UsageError
from tfdebugkit.targets.protos import (
    GraphDef,
    NodeDef,
    OpDefs,
)
from tfdebugkit.targets.schemas import message

MOST_NODES = 2_000_000
MOST_CALL_DEPTH = 100


def flatten(graph: Graph, ops: OpDefs, wanted: Iterable[str]) -> Graph:
    """The ancestors of `wanted`, or the graph itself if it has no calls.

    A call becomes an IdentityN of its results, and the body's nodes are named "call/node".
    Conditionals and loops keep their functions.
    """
    if not graph.top.with_op(*CALL_OPS):
        return graph
    flat = message("GraphDef")(versions=graph.proto.versions, library=graph.proto.library)
    kept = graph.top.ancestors(wanted)
    for node in graph.top.nodes:
        if node.name in kept:
            _add(flat, graph, ops, node, node.name, list(node.input), 0)
    return Graph(flat, graph.meta)


def _add(
    flat: GraphDef, graph: Graph, ops: OpDefs, node: NodeDef, name: str, inputs: list[str], depth: int
) -> None:
    if depth > MOST_CALL_DEPTH:
        raise UsageError(f"the graph is past the limit of {MOST_CALL_DEPTH} nested function calls")
    if len(flat.node) > MOST_NODES:
        raise UsageError(f"the graph is past the limit of {MOST_NODES:,} nodes with its calls written out")
    body = graph.functions.get(node.attr["f"].func.name) if node.op in CALL_OPS and "f" in node.attr else None
    if body is None:
        copy = flat.node.add()
        copy.CopyFrom(node)
        copy.name, copy.input[:] = name, inputs
        return
    signature = body.function.signature
    given = [reference for reference in inputs if not reference.startswith("^")]
    arguments = dict(zip((argument.name for argument in signature.input_arg), given, strict=False))
    for inner in body.nodes:
        references = [_resolve(body, ops, name, arguments, each) for each in inner.input]
        _add(flat, graph, ops, inner, f"{name}/{inner.name}", references, depth + 1)
    results = [body.function.ret.get(argument.name, "") for argument in signature.output_arg]
    results += [f"^{each}" for each in body.function.control_ret.values()]
    call = flat.node.add(name=name, op="IdentityN" if signature.output_arg else "NoOp")
    call.input.extend(_resolve(body, ops, name, arguments, each) for each in results)
    call.input.extend(inputs[len(given) :])
    if signature.output_arg:
        call.attr["T"].list.type.extend(argument.type for argument in signature.output_arg)


def _resolve(body: Function, ops: OpDefs, call: str, arguments: dict[str, str], reference: str) -> str:
    name = node_of(reference)
    if reference.startswith("^"):
        return f"^{node_of(arguments[name])}" if name in arguments else f"^{call}/{name}"
    if name in arguments:
        return arguments[name]
    source = body.by_name.get(name)
    index = output_index(reference, source, None if source is None else ops.get(source.op))
    return f"{call}/{name}:{index}"


def origin_of(scope: Scope, reference: str) -> tuple[NodeDef | None, int]:
    """The node and output behind any chain of identities. The node is None if it is not there."""
    for _ in scope.nodes:
        node, index = scope.by_name.get(node_of(reference)), output_index(reference, None, None)
        inputs = [] if node is None else data_inputs(node)
        if node is None or node.op not in ("Identity", "IdentityN") or index >= len(inputs):
            return node, index
        reference = inputs[index]
    return None, 0
