"""Lookup tables, and the files that fill them."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from tfdebugkit.graph import roles
from tfdebugkit.graph.view import CALL_OPS, Graph, Scope, Site, attribute, data_inputs, node_of
from tfdebugkit.targets.protos import NodeDef
from tfdebugkit.targets.schemas import dtype_name

FROM_TEXT_FILE = ("InitializeTableFromTextFile", "InitializeTableFromTextFileV2")
WHOLE_LINE, LINE_NUMBER = -2, -1
ONLY_READ = ("ReadVariableOp", "VarIsInitializedOp")
# For each node or argument that holds the path of one of the model's own files, that file's name.
FileOrigins = Mapping[str, str]


class TextTable(NamedTuple):
    site: Site
    asset: str
    size: int | None
    key_column: int
    value_column: int
    delimiter: str


def asset_origins(graph: Graph) -> FileOrigins:
    """The loader feeds an asset's path to a tensor. TensorFlow 2 passes it on through a variable."""
    top = graph.top
    origins = {node_of(asset.tensor_info.name): asset.filename for asset in roles.assets(graph)}
    handles = top.with_op("VarHandleOp") if origins else []
    names = [attribute(handle, "shared_name") for handle in handles]
    for handle, name in zip(handles, names, strict=True):
        users = [top.by_name[each] for each in top.consumers.get(handle.name, ())]
        writes = [node for node in users if node.op not in ONLY_READ]
        if len(writes) == 1 and writes[0].op == "AssignVariableOp" and len(writes[0].input) > 1:
            asset = file_behind(top, writes[0].input[1], origins)
            if asset is not None and names.count(name) == 1:
                origins[handle.name] = asset
    return origins


def bound_assets(graph: Graph, function: str) -> FileOrigins:
    """The arguments of a saved function that `tf.saved_model.load` binds to assets."""
    saved, assets = graph.meta.object_graph_def, roles.assets(graph)
    if function not in graph.functions:
        return {}
    arguments = [argument.name for argument in graph.functions[function].function.signature.input_arg]
    bound = saved.concrete_functions[function].bound_inputs
    origins: dict[str, str] = {}
    for argument, number in zip(reversed(arguments), reversed(bound), strict=False):
        if 0 <= number < len(saved.nodes) and saved.nodes[number].HasField("asset"):
            index = saved.nodes[number].asset.asset_file_def_index
            origins |= {argument: assets[index].filename} if 0 <= index < len(assets) else {}
    return origins


def file_behind(scope: Scope, reference: str, origins: FileOrigins) -> str | None:
    """Follows identities and reads of a variable back to one of the origins."""
    for _ in range(len(scope.nodes) + 1):
        name = node_of(reference)
        node = scope.by_name.get(name)
        if name in origins:
            return origins[name]
        if node is None or node.op not in ("Identity", "ReadVariableOp") or not data_inputs(node):
            break
        reference = node.input[0]
    return None


def passed_to(scope: Scope, call: NodeDef, origins: FileOrigins) -> FileOrigins:
    """As the called function sees them. A variable is not passed on, since it could be changed."""
    callee = scope.graph.functions.get(call.attr["f"].func.name)
    if callee is None or not origins:
        return {}
    passed = {}
    for argument, reference in zip(callee.function.signature.input_arg, data_inputs(call), strict=False):
        if (
            dtype_name(argument.type) == "string"
            and (file := file_behind(scope, reference, origins)) is not None
        ):
            passed[argument.name] = file
    return passed


def text_tables(graph: Graph) -> Iterator[TextTable]:
    """The tables that are filled from assets."""
    if not graph.sites(*FROM_TEXT_FILE):
        return
    pending: list[tuple[Scope, FileOrigins]] = [(graph.top, asset_origins(graph))]
    seen = set()
    while pending:
        scope, origins = pending.pop()
        for node in scope.with_op(*FROM_TEXT_FILE):
            if len(node.input) > 1 and (asset := file_behind(scope, node.input[1], origins)):
                size = attribute(node, "vocab_size", -1)
                yield TextTable(
                    Site(scope, node),
                    asset,
                    size if isinstance(size, int) and size >= 0 else None,
                    attribute(node, "key_index", WHOLE_LINE),
                    attribute(node, "value_index", LINE_NUMBER),
                    attribute(node, "delimiter", "\t"),
                )
        for call in scope.with_op(*CALL_OPS):
            passed = passed_to(scope, call, origins) if "f" in call.attr else {}
            if passed and (key := (attribute(call, "f"), frozenset(passed.items()))) not in seen:
                seen.add(key)
                pending.append((graph.functions[key[0]], passed))
