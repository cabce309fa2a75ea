"""The changes that the user asks for by name: renames, drops, and a SavedModel."""

import os
import re
from collections import Counter
from dataclasses import replace
from functools import partial
from pathlib import Path

from tfdebugkit.edit.export.saved_model import export
from tfdebugkit.edit.weights.rename import rewrite
from tfdebugkit.engine.fix.request import Request
from tfdebugkit.files.paths import is_inside, last_part
from tfdebugkit.formats.model import Model
from tfdebugkit.formatting import count, some
from tfdebugkit.graph import roles
from tfdebugkit.graph.expected import table_files
from tfdebugkit.graph.op_defs import type_of
from tfdebugkit.graph.view import PLACEHOLDER_OPS, VARIABLE_OPS, Graph, closure, node_of, tensor_of
from tfdebugkit.report import TensorRow, UsageError
from tfdebugkit.rules.case import Case, Options
from tfdebugkit.rules.problem import Repair
from tfdebugkit.rules.restore import variable_mismatch
from tfdebugkit.targets.snapshot import snapshot

MOST_INFERRED_OUTPUTS = 8


def renaming(model: Model, request: Request, options: Options) -> tuple[Repair, Model]:
    """The repair, and the model as it will be."""
    location, weights = model.location, model.weights
    if weights is None:
        raise UsageError("--rename and --drop need a checkpoint")
    if weights.by_object:
        raise UsageError(
            "this checkpoint is keyed by object: a restore follows its object graph, not these names"
        )
    names = _new_names(list(weights.variables), request)
    drops = weights.variables.keys() - names.keys()
    renames = {old: new for old, new in names.items() if old != new}
    parts = [
        f"{verb} {count(len(group), 'variable')}"
        for verb, group in (("rename", renames), ("drop", drops))
        if group
    ]
    details = [f"{old} -> {new}" for old, new in renames.items()] + [f"drop {name}" for name in sorted(drops)]
    title = " and ".join(parts).capitalize() or "Keep every name"
    variables = {new: weights.variables[old]._replace(name=new) for old, new in names.items()}
    renamed = replace(model, weights=replace(weights, variables=variables))
    # A checkpoint's own .meta asks for the old names, unless the renames were made to suit it.
    own_meta = location.graph if location.kind == "checkpoint" and options.checkpoint is None else None
    outdated = (
        own_meta if own_meta and _restores(model, options) and not _restores(renamed, options) else None
    )
    if outdated:
        title += f", and leave out {outdated}, which asks for the old ones"
        renamed.graph_file, renamed.location = None, replace(location, graph=None)

    def apply() -> None:
        rewrite(location, weights, renames, drops)
        if outdated:
            location.file(outdated).unlink()

    return Repair(title, apply, details=details), renamed


def _restores(model: Model, options: Options) -> bool:
    return all(problem.severity != "error" for problem in variable_mismatch.check(Case(model, options)))


def _new_names(variables: list[str], request: Request) -> dict[str, str]:
    drops = {name for pattern in request.drop for name in _matching(pattern, variables)}
    names = {name: name for name in variables if name not in drops}
    for pattern, replacement in request.rename.items():
        _matching(pattern, list(names.values()))
        try:
            names = {old: re.sub(pattern, replacement, new) for old, new in names.items()}
        except (re.error, IndexError) as error:
            raise UsageError(f"{replacement!r} is no valid replacement: {error}") from None
    uses = Counter(names.values())
    if clashes := [name for name, times in uses.items() if times > 1 or not name or "\0" in name]:
        raise UsageError(f"after renaming, a name would be empty or shared: {some(map(repr, clashes))}")
    if not names:
        raise UsageError("--drop would leave no variable")
    return names


def _matching(pattern: str, names: list[str]) -> list[str]:
    try:
        found = list(filter(re.compile(pattern).search, names))
    except re.error as error:
        raise UsageError(f"{pattern!r} is no regular expression: {error}") from None
    if not found:
        raise UsageError(f"{pattern!r} matches no variable. They are: {some(names)}")
    return found


def exporting(model: Model, options: Options, original_folder: Path) -> Repair:
    graph = model.main_graph
    if graph is None or model.location.kind == "SavedModel":
        raise UsageError("--saved-model needs a frozen graph, or a checkpoint with its .meta")
    if graph.top.with_op(*VARIABLE_OPS) and (graph.meta is None or model.weights is None):
        raise UsageError("the graph has variables: --saved-model needs its .meta and its checkpoint")
    ops = snapshot().ops
    names = [tensor_of(name) for name in options.outputs] or _inferred_outputs(graph)
    outputs = [TensorRow(name, type_of(graph.top, name, ops) or "unknown", None) for name in names]
    declared = {node_of(row.name): row for row in roles.inputs(graph)}
    named = {roles.input_node(graph, name): shape for name, shape in options.inputs.items()}
    needed = closure(map(node_of, names), lambda name: () if name in named else graph.top.sources[name])
    inputs = [
        declared.get(name)
        or TensorRow(f"{name}:0", type_of(graph.top, name, ops) or "unknown", named.get(name))
        for name, node in graph.top.by_name.items()
        if name in needed and (name in named or node.op in PLACEHOLDER_OPS)
    ]
    details = [f"input {row.name}" for row in inputs] + [f"output {row.name}" for row in outputs]
    return Repair(
        "Write a SavedModel with the signature serving_default",
        partial(export, model, inputs, outputs, _vocabularies(graph, original_folder)),
        details=details,
    )


def _vocabularies(graph: Graph, folder: Path) -> dict[str, Path]:
    """The files that fill tables. Their paths are the author's, so they are looked for beside the model."""
    found = {}
    for tensor, path in table_files(graph).items():
        found[tensor] = file = folder / last_part(path)
        if not (os.path.isfile(file) and is_inside(file, folder)):
            raise UsageError(
                f"the graph reads {path}. Put that file in {folder}, so that it can become an asset."
            )
    return found


def _inferred_outputs(graph: Graph) -> list[str]:
    names = [row.name for row in roles.outputs(graph, snapshot().ops)]
    if not names or len(names) > MOST_INFERRED_OUTPUTS or roles.updates(graph.top):
        raise UsageError(f"name the outputs with --output. The graph ends in: {some(names, 12) or 'nothing'}")
    return names
