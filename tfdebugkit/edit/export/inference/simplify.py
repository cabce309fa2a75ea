"""Steps that leave an excerpt's results as they are, and bring it to a plain form."""

from copy import deepcopy
from functools import partial

from tfdebugkit.edit.export.inference.editor import Type, become
from tfdebugkit.edit.export.inference.excerpt import Excerpt
from tfdebugkit.edit.export.inference.stored import STATISTIC, Stored
from tfdebugkit.graph.inference.branches import MERGE_OPS, Branches
from tfdebugkit.graph.inference.dataflow import MATRIX_OP
from tfdebugkit.graph.inference.sources import stored_shape
from tfdebugkit.graph.inference.training_mode import FUSED_BATCH_NORMS, dropouts
from tfdebugkit.graph.inference.values import Values, constant_value
from tfdebugkit.graph.view import Scope, attribute, closure, data_inputs, dtype_of, node_of
from tfdebugkit.report import UsageError
from tfdebugkit.targets.schemas import Proto, dtype_number

# A variable that is only read is such a node in the plain form, whatever it was.
VALUE_OP = "VariableV2"
PASSING_OPS = ("Identity", "Enter", "Switch", "RefEnter", "RefSwitch", "RefIdentity")
READING_OPS = ("ReadVariableOp", "ResourceGather", "VariableShape")
WRITING_OPS = ("Assign", "Scatter", "Apply", "SparseApply", "CountUpTo", "IsVariableInitialized")


def resolve_branches(excerpt: Excerpt) -> None:
    """One decision may make the next one known."""
    editor = excerpt.editor
    while (branches := Branches(editor.top, Values(editor.top))).taken:
        top = editor.top
        if dead := [name for name in excerpt.outputs if branches.is_dead(name)]:
            raise UsageError(f"{dead[0]} is in a branch that only runs in training")
        for node in top.with_op(*MERGE_OPS):
            live = [each for each in data_inputs(node) if not branches.is_dead(each)]
            if len(live) == 1:
                node.input[:] = [each for each in node.input if not branches.is_dead(each)]
                editor.alias(node, live[0])
        for name in branches.taken:
            editor.alias(top.by_name[name], top.by_name[name].input[0])
        for node in top.nodes:
            node.input[:] = [_first_output(each, branches) for each in node.input]
        excerpt.extras = [each for each in excerpt.extras if not branches.is_dead(each)]
        excerpt.prune()
    _free_constants(editor.top)
    excerpt.prune()


def _first_output(reference: str, branches: Branches) -> str:
    return node_of(reference) if node_of(reference) in branches.taken and reference[0] != "^" else reference


def _free_constants(top: Scope) -> None:
    """Nodes in a branch waited for its pivot, which now is a constant."""
    values = Values(top)
    pivots = [node.name for node in top.with_op("Identity") if node.name.endswith(("/switch_t", "/switch_f"))]
    framed = top.descendants(node.name for node in top.with_op("Enter", "Switch"))
    settled = {f"^{name}" for name in pivots if name not in framed and values.of(name) is not None}
    for node in top.nodes if settled else ():
        node.input[:] = [each for each in node.input if each not in settled]


def remove_idle_dropout(excerpt: Excerpt) -> None:
    top, values = excerpt.editor.top, Values(excerpt.editor.top)
    for each in dropouts(top, set(top.by_name)):
        if (setting := values.of(each.setting)) is not None and (setting == each.off).all():
            excerpt.editor.alias(top.by_name[each.result], each.operand)
    excerpt.prune()


def remove_assertions(excerpt: Excerpt) -> None:
    top = excerpt.editor.top

    def guards(name: str) -> list[str]:
        """An assertion sits in a conditional of its own, or in a group."""
        waiting = (top.by_name[each] for each in top.consumers.get(name, ()))
        return [node.name for node in waiting if node.op == "NoOp" or "/AssertGuard/" in node.name]

    checks = {f"^{name}" for name in closure((node.name for node in top.with_op("Assert")), guards)}
    for node in top.nodes if checks else ():
        node.input[:] = [each for each in node.input if each not in checks]
    excerpt.prune()


def read_as_values(excerpt: Excerpt) -> set[str]:
    """Brings each variable that is only read to the plain form, and returns their names."""
    editor, top, plain = excerpt.editor, excerpt.editor.top, set()
    for name, stored in excerpt.variables.items():
        carriers = _carriers(top, name)
        takers = [
            top.by_name[e] for each in carriers for e in top.consumers.get(each, ()) if e not in carriers
        ]
        takers = [node for node in takers if not carriers.isdisjoint(map(node_of, data_inputs(node)))]
        if top.by_name[name].op == "VarHandleOp":
            if any(node.op not in READING_OPS for node in takers):
                continue
        elif any(node.op.startswith(WRITING_OPS) and node_of(node.input[0]) in carriers for node in takers):
            continue
        plain.add(name)
        become(top.by_name[name], VALUE_OP, dtype=Type(stored.dtype), shape=stored.shape)
        for node in (top.by_name[each] for each in carriers - {name}):
            node.op, node.attr["T"].type = node.op.removeprefix("Ref"), dtype_number(stored.dtype)
        for node in takers:
            _read_value(excerpt, node, Type(stored.dtype))
    editor.refresh()
    return plain


def _carriers(top: Scope, variable: str) -> set[str]:
    def onward(name: str) -> list[str]:
        nodes = (top.by_name[each] for each in top.consumers.get(name, ()))
        return [node.name for node in nodes if node.op in PASSING_OPS and node.input[0].split(":")[0] == name]

    return closure([variable], onward)


def _read_value(excerpt: Excerpt, node: Proto, dtype: Type) -> None:
    if node.op == "ReadVariableOp":
        become(node, "Identity", node.input, T=dtype)
    elif node.op == "VariableShape":
        become(node, "Shape", node.input, T=dtype, out_type=Type(attribute(node, "out_type", "int32")))
    elif node.op == "ResourceGather":
        batch_dims, indices = attribute(node, "batch_dims", 0), Type(dtype_of(node, "Tindices"))
        axis = excerpt.editor.constant(f"{node.name}/axis", batch_dims, beside=node)
        inputs = [*node.input[:2], axis, *node.input[2:]]
        become(node, "GatherV2", inputs, Tparams=dtype, Tindices=indices, Taxis=Type("int32"))
        if batch_dims:
            node.attr["batch_dims"].i = batch_dims


def thaw(excerpt: Excerpt) -> set[str]:
    """Makes variables again of the weights of a frozen graph, and returns their names."""
    top, thawed = excerpt.editor.top, set()
    setup = top.ancestors(excerpt.initializers)
    for node in top.with_op("Const"):
        dtype, shape = dtype_of(node), stored_shape(node)
        takers = [top.by_name[each] for each in top.consumers.get(node.name, ())]
        if "float" not in dtype or not shape or node.input or node.name in setup:
            continue
        if any(_takes_weight(each, node.name) for each in takers):
            sizes, read = tuple(size or 0 for size in shape), partial(constant_value, deepcopy(node))
            trainable = not STATISTIC.search(node.name) and not _is_statistic(top, node.name)
            excerpt.variables[node.name] = Stored(dtype, sizes, read, trainable)
            become(node, VALUE_OP, dtype=Type(dtype), shape=sizes)
            thawed.add(node.name)
    excerpt.editor.refresh()
    return thawed


def _takes_weight(node: Proto, name: str) -> bool:
    if node.op == "Identity":
        return bool(node.name == f"{name}/read" or node.name.endswith("ReadVariableOp"))
    is_layer = MATRIX_OP.fullmatch(node.op) or node.op in ("BiasAdd", *FUSED_BATCH_NORMS)
    return bool(is_layer) and name in node.input[1:]


def _is_statistic(top: Scope, name: str) -> bool:
    carriers = _carriers(top, name)
    takers = (top.by_name[each] for carrier in carriers for each in top.consumers.get(carrier, ()))
    return any(node.op in FUSED_BATCH_NORMS and not carriers.isdisjoint(node.input[3:]) for node in takers)
