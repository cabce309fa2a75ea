"""Whether what a model would run can write files, reach the network or read outside its folder."""

import re
from collections.abc import Iterable

from tfdebugkit.edit.graph.replacements import LOWERED
from tfdebugkit.graph import roles
from tfdebugkit.graph.expected import restore_op, variable_behind
from tfdebugkit.graph.flatten import flatten, origin_of
from tfdebugkit.graph.view import Function, Graph, Scope, attribute, closure, data_inputs, node_of
from tfdebugkit.targets.protos import (
    NodeDef,
    OpDefs,
)
from tfdebugkit.targets.schemas import Proto

# A stateful op is refused unless it is listed here.
HARMLESS_STATE = re.compile(
    r"Variable(V2|Shape)?|VarHandleOp|VarIsInitializedOp|ReadVariableOp|Assign\w*|DisableCopyOnRead|TemporaryVariable"
    r"|Destroy(ResourceOp|TemporaryVariable)|Resource(Gather|Scatter|Apply|SparseApply|StridedSlice|CountUpTo)\w*"
    r"|TensorArray\w*|Stack(Push|Pop|Close)?(V2)?|\w*HashTable\w*|LookupTable\w+|InitializeTable(V2)?|Mutex\w+"
    r"|Assert|Print|CheckNumerics(V2)?|Timestamp|If|While|Case|StatefulPartitionedCall|NoOp"
)
RANDOM = re.compile(
    r"Random\w+|\w*TruncatedNormal|Multinomial|\w+CandidateSampler|SampleDistorted\w+|Rng\w+|Stateful[SU]\w+"
)
# These are not marked as stateful, and still reach outside.
REACHES_OUTSIDE = re.compile(
    r"ReadFile|MatchingFiles|ImmutableConst|GenerateVocabRemapping|\w+FromTextFile\w*|\w*PyFunc\w*|Debug\w+|Abort"
    r"|\w*Dataset\w*|\w*Reader\w*|(De|En)codeProto\w*|Xla\w+|Send|Recv|Collective\w+|SymbolicGradient|RemoteCall"
)


class Reach:
    """What running some nodes would run, with `fed` nodes given from outside."""

    def __init__(self, graph: Graph, ops: OpDefs, targets: Iterable[str], fed: Iterable[str] = ()) -> None:
        ends, stops = [node_of(name) for name in targets], {node_of(name) for name in fed}
        self._ops, self._graph = ops, flatten(graph, ops, ends)
        top = self._top = self._graph.top
        names = closure(ends, lambda name: () if name in stops else top.sources.get(name, ())) - stops
        self._nodes = [top.by_name[name] for name in sorted(names) if name in top.by_name]
        called = self._graph.reachable_functions(self._graph.callees(self._nodes))
        self._inner = [node for name in sorted(called) for node in self._graph.functions[name].nodes]

    @property
    def is_random(self) -> bool:
        return any(RANDOM.fullmatch(node.op) for node in (*self._nodes, *self._inner))

    def risk(self) -> str | None:
        """The first node that needs --trust."""
        nodes = [node for node in self._nodes if not self._reads_own_files(node)] + self._inner
        return next((f"{n.name} ({n.op})" for n in nodes if is_risky(n, self._graph, self._ops)), None)

    def _reads_own_files(self, node: NodeDef) -> bool:
        inputs = data_inputs(node)
        if node.op in roles.RESTORE_OPS and inputs and (restore := restore_op(self._graph)):
            source = origin_of(self._top, inputs[0])[0]
            return source is not None and source.name == node_of(restore[1])
        if node.op.startswith("InitializeTableFromTextFile") and len(inputs) > 1:
            return _is_asset(self._graph, self._top, inputs[1])
        return False


def is_risky(node: NodeDef, graph: Graph, ops: OpDefs) -> bool:
    if node.op in graph.functions or node.op in LOWERED:
        return False
    if node.op == "PrintV2":
        return str(attribute(node, "output_stream", "")).startswith("file://")
    if node.op not in ops or REACHES_OUTSIDE.fullmatch(node.op):
        return True
    return bool(
        ops[node.op].is_stateful and not HARMLESS_STATE.fullmatch(node.op) and not RANDOM.fullmatch(node.op)
    )


def object_loader_risk(graph: Graph, ops: OpDefs) -> str | None:
    """`tf.saved_model.load` runs functions that the file chooses, so each saved one must be harmless."""
    saved = graph.meta.object_graph_def
    for name in sorted(graph.reachable_functions(saved.concrete_functions)):
        scope = graph.functions[name]
        for node in scope.nodes:
            # An op that TensorFlow lacks stops the loader before anything runs.
            if node.op in ops and is_risky(node, graph, ops) and not _reads_bound_asset(saved, scope, node):
                return f"{node.name} ({node.op}) in {name}"
    return None


def _reads_bound_asset(saved: Proto, scope: Function, node: NodeDef) -> bool:
    if not node.op.startswith("InitializeTableFromTextFile") or scope.name not in saved.concrete_functions:
        return False
    bound = saved.concrete_functions[scope.name].bound_inputs
    arguments = [argument.name for argument in scope.function.signature.input_arg]
    objects = dict(zip(arguments[len(arguments) - len(bound) :], bound, strict=False))
    number = objects.get(node.input[1]) if len(node.input) > 1 else None
    return number is not None and 0 <= number < len(saved.nodes) and saved.nodes[number].HasField("asset")


def _is_asset(graph: Graph, top: Scope, reference: str) -> bool:
    """The loader feeds an asset's path to a tensor; TensorFlow 2 passes it on through a variable."""
    fed = {node_of(asset.tensor_info.name) for asset in roles.assets(graph)}
    references = [reference]
    if variable := variable_behind(top, reference):
        writes = [n for n in top.with_op("AssignVariableOp") if node_of(n.input[0]) == variable]
        references = [node.input[1] for node in writes]
    sources = [origin_of(top, each)[0] for each in references]
    return bool(sources) and all(source is not None and source.name in fed for source in sources)
