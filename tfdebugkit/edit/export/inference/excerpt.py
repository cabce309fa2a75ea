"""The part of a graph between chosen inputs and outputs, with training turned off."""

from collections import defaultdict
from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass, field

from tfdebugkit.advice import advise
from tfdebugkit.edit.export.inference.editor import Editor, Type, become, become_constant, become_placeholder
from tfdebugkit.edit.export.inference.stored import Stored, restored_entry, variable_records
from tfdebugkit.formats.weights import Weights
from tfdebugkit.formatting import count, some
from tfdebugkit.graph.inference.branches import Branches
from tfdebugkit.graph.inference.switches import Switch
from tfdebugkit.graph.inference.training_mode import (
    FUSED_BATCH_NORMS,
    behind,
    dropouts,
    moving_averages,
    producer,
    uses_batch_statistics,
)
from tfdebugkit.graph.inference.values import Values
from tfdebugkit.graph.op_defs import output_index
from tfdebugkit.graph.view import PLACEHOLDER_OPS, VARIABLE_OPS, Graph, Scope, closure, data_inputs, node_of
from tfdebugkit.report import UsageError
from tfdebugkit.rows import TensorRow
from tfdebugkit.targets.protos import OpDefs
from tfdebugkit.targets.schemas import Proto

FILLING_OPS = ("InitializeTable", "LookupTableImport")


@dataclass
class Excerpt:
    editor: Editor
    inputs: list[TensorRow]
    outputs: list[str]
    variables: dict[str, Stored]
    # Nodes to keep although no output needs them, and the nodes that a loader must run.
    extras: list[str]
    initializers: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    # It computes something else than any call of the original does, which was built for training alone.
    is_altered: bool = False

    def prune(self) -> None:
        inputs = [row.name for row in self.inputs]
        self.editor.keep([*inputs, *self.outputs, *self.extras, *self.initializers])
        self.variables = {name: e for name, e in self.variables.items() if name in self.editor.top.by_name}

    def copy(self) -> "Excerpt":
        editor = Editor.of_nodes(self.editor.graph, set(self.editor.top.by_name), self.editor.ops)
        parts = {name: copy(part) for name, part in vars(self).items() if name != "editor"}
        return Excerpt(editor, **parts)

    def placeholder_of(self, tensor: str) -> str:
        node = producer(self.editor.top, tensor)
        return str(node.input[output_index(tensor, None, None)] if node.op == "IdentityN" else node.name)

    def set_inputs(self, rows: list[TensorRow]) -> None:
        self.inputs = rows
        for row in rows:
            become_placeholder(self.editor.top.by_name[self.placeholder_of(row.name)], row.dtype, row.shape)


def _cut_at(editor: Editor, inputs: list[TensorRow]) -> None:
    """Each becomes a placeholder. A later output of a node keeps its name behind an IdentityN."""
    by_node: dict[str, dict[int, TensorRow]] = defaultdict(dict)
    for row in inputs:
        by_node[node_of(row.name)][output_index(row.name, None, None)] = row
    for name, rows in by_node.items():
        if set(rows) == {0}:
            become_placeholder(editor.top.by_name[name], rows[0].dtype, rows[0].shape)
            continue
        parts = [editor.constant(f"{name}/output_{index}", 0) for index in range(max(rows) + 1)]
        for index, row in rows.items():
            become_placeholder(editor.top.by_name[parts[index]], row.dtype, row.shape)
        become(editor.top.by_name[name], "IdentityN", parts, T=list(map(editor.dtype, parts)))


def take_excerpt(
    graph: Graph,
    ops: OpDefs,
    stored: dict[str, Stored],
    weights: Weights | None,
    inputs: list[TensorRow],
    outputs: list[str],
    switches: list[Switch],
    extras: list[str],
) -> Excerpt:
    top, averages = graph.top, moving_averages(graph.top)
    ends = {node_of(each.name) for each in inputs} | {node_of(each.name) for each in switches}
    needed = closure(map(node_of, outputs + extras), lambda name: () if name in ends else top.sources[name])
    setup = _setup_nodes(graph, needed - ends, stored)
    copied = needed | ends | top.ancestors([*setup, *averages.values()])
    excerpt = Excerpt(Editor.of_nodes(graph, copied, ops), inputs, outputs, dict(stored), list(extras), setup)
    _refuse_partial_cuts(graph, needed - ends, inputs, outputs)
    _cut_at(excerpt.editor, inputs)
    for switch in switches:
        _fix(excerpt, switch, is_used=node_of(switch.name) in needed)
    excerpt.editor.refresh()
    _embed_saved_tables(excerpt, weights)
    _use_moving_averages(excerpt, averages, needed)
    _remove_constant_dropout(excerpt)
    _drop_training_dependencies(excerpt)
    excerpt.prune()
    return excerpt


def _refuse_partial_cuts(graph: Graph, inner: set[str], inputs: list[TensorRow], outputs: list[str]) -> None:
    fed = {row.name for row in inputs}
    used = [*outputs, *(each for name in inner for each in data_inputs(graph.top.by_name[name]))]
    cut = {node_of(name) for name in fed}
    for tensor in (f"{node_of(each)}:{output_index(each, None, None)}" for each in used):
        if node_of(tensor) in cut and tensor not in fed:
            raise UsageError(
                advise("the outputs also need {}, from the same node: name it with {--input} too", tensor)
            )


def _setup_nodes(graph: Graph, needed: set[str], stored: dict[str, Stored]) -> list[str]:
    """The nodes that fill the tables, or set the variables which no checkpoint holds."""
    top, local = graph.top, variable_records(graph, "local_variables")
    unset = [node.name for node in top.with_op(*VARIABLE_OPS) if node.name in needed - stored.keys()]
    if lost := [name for name in unset if name not in local]:
        raise UsageError(f"the outputs need variables that no checkpoint gives values for: {some(lost)}")
    fills = [node for node in top.nodes if node.op.startswith(FILLING_OPS)]
    tables = [node.name for node in fills if node_of(behind(top, node.input[0])) in needed]
    return tables + [node_of(local[name].initializer_name) for name in unset]


def _fix(excerpt: Excerpt, switch: Switch, is_used: bool) -> None:
    editor, name = excerpt.editor, node_of(switch.name)
    was_handle = editor.top.by_name[name].op == "VarHandleOp"
    become_constant(editor.top.by_name[name], switch.value, switch.dtype)
    excerpt.variables.pop(name, None)
    for node in editor.top.with_op("ReadVariableOp") if was_handle else ():
        if node.input[0] == name:
            editor.alias(node, name)
    excerpt.extras.append(name)  # Old code still feeds it.
    if is_used:
        excerpt.notes.append(f"switch {switch.name} is fixed at {switch.value}: {switch.why}")


def _embed_saved_tables(excerpt: Excerpt, weights: Weights | None) -> None:
    editor = excerpt.editor
    for node in (editor.top.by_name[name] for name in excerpt.initializers):
        for position, reference in enumerate(data_inputs(node)):
            entry = restored_entry(editor.top, reference)
            if entry and weights is not None and entry[0] in weights.variables:
                value, dtype = weights.value(entry[0]), weights.variables[entry[0]].dtype
                saved = editor.constant(f"{node.name}/saved", value, dtype)
                # The op's shape function refuses the shapes in which a dense table saves itself.
                unshaped = editor.add(saved, "PlaceholderWithDefault", [saved], dtype=Type(dtype), shape=None)
                node.input[position] = unshaped.name


def _use_moving_averages(excerpt: Excerpt, averages: dict[str, str], needed: set[str]) -> None:
    """A graph that was built for training alone, as an Estimator's is, has no switch for this."""
    editor, top = excerpt.editor, excerpt.editor.top
    live = needed - Branches(top, Values(top)).dead
    statistics = defaultdict(list)
    for tensor, variable in sorted(averages.items()):
        if node_of(tensor) in live and variable in excerpt.variables:
            statistics[node_of(tensor)].append(variable)
    changed, stale = [], []
    for name, variables in statistics.items():
        node = top.by_name[name]
        is_fused = uses_batch_statistics(node) and len(variables) == 2
        if not is_fused and producer(top, behind(top, name, ("Squeeze", "Reshape"))).op != "Mean":
            continue
        if _never_updated(excerpt, variables):
            stale.append(name)
            continue
        reads = [_read(editor, variable) for variable in variables]
        if is_fused:
            node.input[3:5], node.attr["is_training"].b = reads, False
        else:
            editor.alias(node, reads[0])
        changed.append(name)
    if changed:
        excerpt.is_altered = True
        excerpt.notes.append(
            f"batch norm uses its moving averages, not the batch's statistics: {some(changed)}"
        )
    fused = [node for node in top.with_op(*FUSED_BATCH_NORMS) if node.name in live]
    if unchanged := sorted({*stale, *(node.name for node in fused if uses_batch_statistics(node))}):
        excerpt.warnings.append(
            f"{some(unchanged)}: batch norm has no trained moving averages, and uses the statistics of each "
            "batch as it did in training. A row's result depends on the other rows."
        )
    used = [name for name in set(averages.values()) & live if name in excerpt.variables]
    if used and _never_updated(excerpt, used) and not stale:
        excerpt.warnings.append(
            "the moving averages of batch norm were never updated in training (UPDATE_OPS did not run), "
            "so predictions may be far from those seen in training"
        )
    editor.refresh()


def _never_updated(excerpt: Excerpt, variables: Iterable[str]) -> bool:
    values = (excerpt.variables[name].read() for name in variables)
    return all((value == 0).all() or (value == 1).all() for value in values)


def _read(editor: Editor, variable: str) -> str:
    node = editor.top.by_name[variable]
    if node.op != "VarHandleOp":
        return str(
            editor.add(f"{variable}/read", "Identity", [variable], T=Type(editor.dtype(variable))).name
        )
    read = editor.add(f"{variable}/read", "ReadVariableOp", [variable])
    read.attr["dtype"].type = node.attr["dtype"].type
    return str(read.name)


def _remove_constant_dropout(excerpt: Excerpt) -> None:
    top, values = excerpt.editor.top, Values(excerpt.editor.top)
    live = top.ancestors(map(node_of, excerpt.outputs)) - Branches(top, values).dead
    settings = [(each, values.of(each.setting)) for each in dropouts(top, live)]
    active = [each for each, value in settings if value is not None and (value != each.off).any()]
    for each in active:
        excerpt.editor.alias(top.by_name[each.result], each.operand)
    if active:
        excerpt.is_altered = True
        excerpt.notes.append(f"dropout has no switch, and is taken out in {count(len(active), 'place')}")
    excerpt.editor.refresh()


def _drop_training_dependencies(excerpt: Excerpt) -> None:
    """An output may wait for an update of moving averages, a check of the labels, or an Estimator's step."""
    top = excerpt.editor.top
    fed = top.ancestors(node_of(row.name) for row in excerpt.inputs)
    unfed = [node.name for node in top.nodes if node.name not in fed and _asks_for_data(node)]
    updates = [node.name for node in top.with_op("AssignSub", "AssignSubVariableOp")]
    averaging = set(moving_averages(top).values())
    updates = [name for name in updates if node_of(behind(top, top.by_name[name].input[0])) in averaging]
    counting = closure(top.by_name.keys() & {"global_step"}, lambda name: _takers(top, name))
    unwanted = {f"^{name}" for name in top.descendants(unfed) | _waiting_only(excerpt, updates) | counting}
    for node in top.nodes if unwanted else ():
        node.input[:] = [each for each in node.input if each not in unwanted]


def _takers(top: Scope, name: str) -> list[str]:
    return [e for e in top.consumers.get(name, ()) if name in map(node_of, data_inputs(top.by_name[e]))]


def _waiting_only(excerpt: Excerpt, names: list[str]) -> set[str]:
    top = excerpt.editor.top
    return closure(
        names, lambda name: [e for e in top.consumers.get(name, ()) if top.by_name[e].op == "NoOp"]
    )


def _asks_for_data(node: Proto) -> bool:
    return node.op in PLACEHOLDER_OPS or node.op.startswith(("QueueDequeue", "IteratorGetNext"))
