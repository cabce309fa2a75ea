"""What the parts of a graph are for: inference, training, saving, loading."""

import re
from typing import Any

from tfdebugkit.graph.op_defs import type_of
from tfdebugkit.graph.tensors import shape_of
from tfdebugkit.graph.view import PLACEHOLDER_OPS, Graph, Scope, attribute, dtype_of, node_of
from tfdebugkit.report import Shape, UsageError
from tfdebugkit.rows import SignatureRow, TensorRow
from tfdebugkit.targets.protos import (
    NodeDef,
    OpDefs,
)
from tfdebugkit.targets.schemas import Proto, dtype_name, message

INIT_SIGNATURES = ("__saved_model_init_op", "__saved_model_train_op")
INIT_COLLECTIONS = ("saved_model_main_op", "legacy_init_op", "table_initializer")
GRADIENT_SCOPE = re.compile(r"(?:^|/)(?:gradients(?:_\d+)?|gradient_tape)/")
PIPELINE_OP = re.compile("Dataset|Iterator")
UPDATE_OP = re.compile(r"(?:Resource)?(?:Sparse)?Apply[A-Z]")
SAVE_OPS = ("SaveV2", "SaveSlices", "Save", "MergeV2Checkpoints")
RESTORE_OPS = ("RestoreV2", "RestoreSlice", "Restore")
# Ops that are run for their effect, or whose value only feeds bookkeeping.
EFFECT_OP = re.compile(
    r"NoOp|Assign\w*|Assert|(?:Resource)?Scatter(?:Add|Sub|Update)|\w*Summary\w*|MakeIterator|Queue\w*"
    r"|(?:Var)?IsInitializedOp|IsVariableInitialized|InitializeTable\w*|LookupTableImport\w*|ControlTrigger"
)


def is_gradient(name: str) -> bool:
    return "gradient" in name and bool(GRADIENT_SCOPE.search(name))


def is_effect(op: str) -> bool:
    return bool(EFFECT_OP.fullmatch(op) or UPDATE_OP.match(op)) or op in SAVE_OPS


def updates(scope: Scope) -> list[NodeDef]:
    return scope.with_op(*filter(UPDATE_OP.match, scope.by_op))


def collection(graph: Graph, name: str) -> Any:
    return (
        graph.meta.collection_def[name]
        if graph.meta is not None and name in graph.meta.collection_def
        else None
    )


def signatures(graph: Graph) -> list[SignatureRow]:
    def rows(infos: Proto) -> dict[str, TensorRow]:
        found = {}
        for key, info in sorted(infos.items()):
            sparse = info.coo_sparse
            parts = [sparse.indices_tensor_name, sparse.values_tensor_name, sparse.dense_shape_tensor_name]
            parts += [component.name for component in info.composite_tensor.components]
            if info.name:
                found[key] = TensorRow(info.name, dtype_name(info.dtype), shape_of(info.tensor_shape))
            found |= {
                f"{key}[{n}]": TensorRow(name, "part", None) for n, name in enumerate(filter(None, parts))
            }
        return found

    return [
        SignatureRow(name, graph.tags, rows(signature.inputs), rows(signature.outputs))
        for name, signature in sorted(graph.meta.signature_def.items() if graph.meta is not None else ())
        if name not in INIT_SIGNATURES
    ]


def main_ops(graph: Graph) -> list[str]:
    """What a SavedModel's loader runs after restoring."""
    names = [
        name
        for key in INIT_COLLECTIONS[:2]
        if (found := collection(graph, key))
        for name in found.node_list.value
    ]
    if graph.meta is not None and INIT_SIGNATURES[0] in graph.meta.signature_def:
        names += [info.name for info in graph.meta.signature_def[INIT_SIGNATURES[0]].outputs.values()]
    return [node_of(name) for name in names if name]


def load_targets(graph: Graph) -> list[str]:
    """The nodes that a loader runs: restoring, then initialising."""
    if graph.meta is None:
        return []
    tables = collection(graph, INIT_COLLECTIONS[2])
    names = [
        graph.meta.saver_def.restore_op_name,
        *main_ops(graph),
        *(tables.node_list.value if tables else ()),
    ]
    return [node_of(name) for name in names if name]


def assets(graph: Graph) -> list[Proto]:
    if graph.meta is None:
        return []
    packed = collection(graph, "saved_model_assets")
    older = (
        [message("AssetFileDef").FromString(each.value) for each in packed.any_list.value] if packed else []
    )
    return list(graph.meta.asset_file_def) or older


def forward_nodes(graph: Graph) -> set[str]:
    """The top-level nodes that compute values, less those of gradients, optimizers and savers."""
    top = graph.top
    backward = [name for name in top.by_name if is_gradient(name)]
    effects = [node.name for node in top.with_op(*filter(is_effect, top.by_op), *RESTORE_OPS)]
    if not backward and not effects:
        return set(top.by_name)
    stores = [node.name for node in (*updates(top), *top.with_op(*SAVE_OPS, *RESTORE_OPS))]
    return top.by_name.keys() - top.descendants(backward + stores) - set(effects)


def input_nodes(graph: Graph) -> list[NodeDef]:
    saver = "" if graph.meta is None else node_of(graph.meta.saver_def.filename_tensor_name)
    placeholders = graph.top.with_op(*PLACEHOLDER_OPS, "PlaceholderWithDefault")
    return [n for n in placeholders if n.name != saver and not re.search(r"(^|/)save(_\d+)?/", n.name)]


def has_input(graph: Graph, name: str) -> bool:
    return node_of(name) in graph.top.by_name or any(name in each.inputs for each in signatures(graph))


def input_node(graph: Graph, name: str) -> str:
    """A node's name, a tensor's, or a signature's key."""
    keys = {key: row.name for signature in signatures(graph) for key, row in signature.inputs.items()}
    node = node_of(keys.get(name, name))
    if node not in graph.top.by_name:
        known = list(keys) or [each.name for each in input_nodes(graph)]
        raise UsageError(f"the graph has no input {name!r}. Its inputs: {', '.join(known[:20]) or 'none'}")
    return node


def inputs(graph: Graph) -> list[TensorRow]:
    if found := signatures(graph):
        return list({row.name: row for each in found for row in each.inputs.values()}.values())
    return [
        TensorRow(f"{node.name}:0", dtype_of(node), _input_shape(graph, node)) for node in input_nodes(graph)
    ]


def _input_shape(graph: Graph, node: NodeDef) -> Shape:
    """Up to 1.1 a placeholder kept only a shape that was fully known. A .meta still notes the rest."""
    declared, noted = graph.declared_shape(node), attribute(node, "_output_shapes")
    return tuple(noted[0]) if declared is None and noted and isinstance(noted[0], list) else declared


def outputs(graph: Graph, ops: OpDefs) -> list[TensorRow]:
    """A signature's outputs; without one, the last values that are computed from an input."""
    if found := signatures(graph):
        return list({row.name: row for each in found for row in each.outputs.values()}.values())
    top, forward = graph.top, forward_nodes(graph)
    fed = top.descendants(node.name for node in input_nodes(graph)) or forward
    ends = [
        name
        for name, node in top.by_name.items()
        if name in forward
        and name in fed
        and node.op not in (*PLACEHOLDER_OPS, "Exit", "Switch", "Enter", "RefSwitch")
        and not any(consumer in forward for consumer in top.consumers.get(name, ()))
    ]
    in_branches = _inside_control_flow(top) if ends else set()
    rows = [
        TensorRow(f"{n}:0", type_of(top, n, ops) or "unknown", None) for n in ends if n not in in_branches
    ]
    return [row for row in rows if row.dtype not in ("resource", "variant")]


def _inside_control_flow(top: Scope) -> set[str]:
    """Nodes in a v1 loop or branch, which cannot be fetched. They share the scope of its Switch."""
    scopes = {node.name.rpartition("/")[0] for node in top.with_op("Switch") if node.name.endswith("/Switch")}
    scopes = {
        scope for scope in scopes if f"{scope}/pred_id" in top.by_name or f"{scope}/LoopCond" in top.by_name
    }
    if not scopes:
        return set()

    def inside(name: str) -> bool:
        parts = name.split("/")
        owners = [end for end in range(1, len(parts)) if "/".join(parts[:end]) in scopes]
        leaves = len(owners) == 1 and owners[0] == len(parts) - 1 and top.by_name[name].op == "Merge"
        return bool(owners) and not leaves

    return set(filter(inside, top.by_name))


def called_functions(graph: Graph) -> set[str]:
    """The functions that loading or inference calls. An input pipeline's own functions are not among them."""
    top = graph.top
    if found := signatures(graph):
        ends = [node_of(row.name) for each in found for row in each.outputs.values()] + load_targets(graph)
        nodes = [top.by_name[name] for name in top.ancestors(ends)]
    else:
        nodes = [node for node in top.nodes if not PIPELINE_OP.search(node.op) and not is_gradient(node.name)]
    return graph.reachable_functions(graph.callees(nodes))
