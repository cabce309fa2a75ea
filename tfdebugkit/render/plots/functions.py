"""Which part of a graph to draw. TensorFlow 2 keeps the model in a function, behind wrappers."""

from collections import defaultdict
from collections.abc import Iterable

from tfdebugkit.formatting import count
from tfdebugkit.graph import roles
from tfdebugkit.graph.view import CALL_OPS, Function, Graph, Scope, data_inputs, node_of
from tfdebugkit.targets.schemas import dtype_name, message

MOST_CHOICES = 200
PASSING_OPS = ("Identity", "IdentityN", "NoOp", "Const", "Cast", "ReadVariableOp")


def choices(graph: Graph) -> list[tuple[str, str]]:
    """A label and a name for each part, the signatures' first. The top level's name is empty."""
    served = [(f"The signature {key}", scope.name) for key, scope in served_functions(graph).items()]
    functions = sorted(graph.functions.values(), key=lambda each: -len(each.nodes))[:MOST_CHOICES]
    others = [(f"{each.name} ({count(len(each.nodes), 'node')})", each.name) for each in functions]
    return [*served, ("The top level", ""), *others]


def served_functions(graph: Graph) -> dict[str, Scope]:
    """For each signature, the function that does its work. The default signature comes first."""
    found = {}
    for signature in sorted(roles.signatures(graph), key=lambda each: each.name != "serving_default"):
        needed = graph.top.ancestors(node_of(row.name) for row in signature.outputs.values())
        calls = [node for node in graph.top.with_op(*CALL_OPS) if node.name in needed]
        scopes = [graph.functions[name] for name in graph.callees(calls)]
        if scopes and graph.has_objects:
            found[signature.name] = _behind_wrappers(max(scopes, key=lambda each: len(each.nodes)))
    return found


def _behind_wrappers(scope: Scope) -> Scope:
    for _ in scope.graph.functions:
        working = [node for node in scope.nodes if node.op not in PASSING_OPS]
        if len(working) != 1 or working[0].op not in CALL_OPS:
            break
        scope = next((scope.graph.functions[name] for name in scope.graph.callees(working)), scope)
    return scope


def scope_to_draw(
    graph: Graph, marked: Iterable[str], function: str | None = None
) -> tuple[Scope, list[str]]:
    """The named function, or that of the first marked node, or the model; with the marks that lie in it."""
    found: dict[str, list[str]] = defaultdict(list)
    for name in marked:
        node, _, owner = name.partition("@")
        scope = graph.functions.get(owner) if owner else graph.top
        if scope and node_of(node) in scope.by_name:
            found[owner].append(node_of(node))
    if function is None:
        function = next(iter(found), None) if found else _model_function(graph)
    return _with_arguments(graph.functions[function]) if function else graph.top, found[function or ""]


def _model_function(graph: Graph) -> str:
    if served := served_functions(graph):
        return next(iter(served.values())).name
    # With no signature, the model is among the functions of its objects, which the saver's are not.
    saved = graph.meta.object_graph_def.concrete_functions if graph.has_objects else ()
    scopes = [_behind_wrappers(graph.functions[name]) for name in sorted(saved) if name in graph.functions]
    return max(scopes, key=lambda each: len(each.nodes), default=graph.top).name


def _with_arguments(scope: Function) -> Function:
    """A copy in which each argument that brings data is a placeholder, and nothing merely waits."""
    function = message("FunctionDef")(signature=scope.function.signature)
    used = {node_of(each) for node in scope.nodes for each in data_inputs(node)}
    for argument in function.signature.input_arg:
        is_data = dtype_name(argument.type) != "resource" if argument.type else True
        if is_data and argument.name in used and argument.name not in scope.by_name:
            function.node_def.add(name=argument.name, op="Placeholder")
    for node in scope.nodes:
        if node.op != "NoOp":
            function.node_def.add(name=node.name, op=node.op, input=data_inputs(node))
    return Function(scope.graph, function)
