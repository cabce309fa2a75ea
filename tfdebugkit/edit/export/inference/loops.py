"""Rewrite v1 loops as While ops. In a function, TensorFlow 2 takes no gradient through the former."""

from collections import defaultdict
from typing import NamedTuple

from tfdebugkit.edit.export.inference.editor import Editor, Type, become, become_constant
from tfdebugkit.graph.inference.training_mode import behind, producer, users
from tfdebugkit.graph.op_defs import output_index, output_names
from tfdebugkit.graph.tensors import set_shape
from tfdebugkit.graph.view import Scope, attribute, closure, data_inputs, dtype_of, node_of, tensor_of
from tfdebugkit.targets.schemas import Proto, dtype_number

ARRAY_OPS = {f"TensorArray{kind}V3" for kind in ("Read", "Write", "Scatter", "Gather", "Size")}
CARRYING_OPS = ("Enter", "Merge", "Switch", "Exit", "NextIteration", "Identity")
VARIANT = Type("variant")


class Loop(NamedTuple):
    condition: Proto
    merges: list[Proto]
    invariants: list[Proto]


def rewrite_loops(editor: Editor) -> bool:
    """Changes nothing, and is False, if some loop is nested, branches, or uses its arrays unusually."""
    top = editor.top
    frames = defaultdict(list)
    for node in top.with_op("Enter"):
        frames[attribute(node, "frame_name")].append(node)
    loops = [_plain_loop(editor, enters) for enters in frames.values()]
    flows = _flows(top)
    if None in loops or flows is None or top.with_op("RefEnter"):
        return False
    _use_lists(editor, flows)
    for loop in filter(None, loops):
        used = [each for each in loop.invariants if users(editor.top, each.name, *editor.top.by_op)]
        _replace(editor, loop._replace(invariants=used))
    return True


def _plain_loop(editor: Editor, enters: list[Proto]) -> Loop | None:
    top, names = editor.top, {node.name for node in enters}
    inside = closure(
        names, lambda name: () if top.by_name[name].op == "Exit" else top.consumers.get(name, ())
    )
    nodes = [node for node in top.nodes if node.name in inside - names]
    conditions = [node for node in nodes if node.op == "LoopCond"]
    merges = [node for node in nodes if node.op == "Merge"]
    awaited = {top.by_name[node_of(each)].op for node in nodes for each in node.input if each[0] == "^"}
    if (
        len(conditions) != 1
        or any(node.op == "Enter" or node.op not in editor.ops for node in nodes)
        or any(node.op == "Switch" and node.input[1] != conditions[0].name for node in nodes)
        or any(node.input[0] not in names for node in merges)
        or not awaited <= {"Identity", "Merge", "Enter"}
        or any(_is_in_loop(top, node) for node in enters)
    ):
        return None
    return Loop(conditions[0], merges, [node for node in enters if attribute(node, "is_constant")])


def _is_in_loop(top: Scope, enter: Proto) -> bool:
    outer = closure(top.sources[enter.name], lambda n: () if top.by_name[n].op == "Exit" else top.sources[n])
    return any(top.by_name[name].op == "Enter" for name in outer)


def _flows(top: Scope) -> set[str] | None:
    """The nodes that pass on the flow of a TensorArray, the value that orders its reads and writes."""
    arrays = top.with_op("TensorArrayV3")
    others = {op for op in top.by_op if op.startswith("TensorArray")} - {"TensorArrayV3"}
    if not others <= ARRAY_OPS or any(attribute(node, "dynamic_size") for node in arrays):
        return None
    origins = {f"{node.name}:1" for node in arrays}
    origins.update(f"{node.name}:0" for node in top.with_op("TensorArrayWriteV3", "TensorArrayScatterV3"))
    first = [node.name for node in top.with_op(*CARRYING_OPS) if tensor_of(node.input[0]) in origins]
    flows = closure(first, lambda name: [node.name for node in users(top, name, *CARRYING_OPS)])
    taken = [data_inputs(node)[-1] for node in top.with_op(*ARRAY_OPS)]
    return flows if all(tensor_of(each) in origins or node_of(each) in flows for each in taken) else None


def _use_lists(editor: Editor, flows: set[str]) -> None:
    """The flow becomes the list itself."""
    top, int32 = editor.top, Type("int32")
    arrays = {f"{node.name}:1": node for node in top.with_op("TensorArrayV3")}
    for node in top.nodes:
        node.input[:] = [arrays[each].name if each in arrays else each for each in node.input]
        if node.name in flows:
            node.attr["T"].type = dtype_number(VARIANT)
    for node in top.with_op(*sorted(ARRAY_OPS)):
        handle, *operands, flow = data_inputs(node)
        dtype = Type(dtype_of(producer(top, behind(top, handle))))
        kind = node.op.removeprefix("TensorArray").removesuffix("V3")
        if kind == "Size":
            become(node, "TensorListLength", [flow])
        elif kind == "Write":
            become(node, "TensorListSetItem", [flow, *operands], element_dtype=dtype)
        elif kind == "Scatter":
            become(node, "TensorListScatterIntoExistingList", [flow, *operands[::-1]], element_dtype=dtype)
        else:
            op = "TensorListGetItem" if kind == "Read" else "TensorListGather"
            become(node, op, [flow, *operands, _element_shape(editor, node)], element_dtype=dtype)
    for node in arrays.values():
        inputs = [_element_shape(editor, node), node.input[0]]
        become(node, "TensorListReserve", inputs, element_dtype=Type(dtype_of(node)), shape_type=int32)
    editor.refresh()


def _element_shape(editor: Editor, node: Proto) -> str:
    shape = attribute(node, "element_shape")
    sizes = -1 if shape is None else [-1 if size is None else size for size in shape]
    return editor.constant(f"{node.name}/element_shape", sizes)


def _replace(editor: Editor, loop: Loop) -> None:
    """The gradient of While expects a counter and a limit before the loop's own variables."""
    top = editor.top
    scope = loop.condition.name.rpartition("/")[0] or "while"
    enters = [producer(top, merge.input[0]) for merge in loop.merges] + loop.invariants
    starts = [editor.constant(f"{scope}/counter", 0), editor.constant(f"{scope}/limit", -1)]
    starts += [enter.input[0] for enter in enters]
    types = ["int32", "int32", *(dtype_of(enter, "T") for enter in enters)]
    node = editor.add(f"{scope}/While", "While", starts, T=types, parallel_iterations=10)
    arguments = {each.name: f"value_{n}" for n, each in enumerate(loop.merges + loop.invariants, 2)}
    for number, merge in enumerate(loop.merges, 2):
        for switch in users(top, merge.name, "Switch"):
            arguments[switch.name] = arguments[merge.name]
            for leaving in users(top, switch.name, "Exit"):
                become(leaving, "Identity", [f"{node.name}:{number}"], T=Type(types[number]))
    results = [producer(top, merge.input[1]).input[0] for merge in loop.merges]
    results += [each.name for each in loop.invariants]
    stem = "".join(letter if letter.isascii() and letter.isalnum() else "_" for letter in node.name)
    condition = _function(editor, f"cond_{stem}", types)
    _add_results(editor, condition, arguments, [loop.condition.input[0]], ["bool"])
    body = _function(editor, f"body_{stem}", types)
    _add_counter(body)
    _add_results(editor, body, arguments, results, types[2:])
    node.attr["cond"].func.name, node.attr["body"].func.name = condition.signature.name, body.signature.name
    for _ in types:
        set_shape(node.attr["output_shapes"].list.shape.add(), None)
    for counter in node.attr["output_shapes"].list.shape[:2]:
        set_shape(counter, ())


def _function(editor: Editor, name: str, types: list[str]) -> Proto:
    function = editor.proto.library.function.add()
    function.signature.name, function.signature.is_stateful = name, True
    for number, dtype in enumerate(types):
        function.signature.input_arg.add(name=f"value_{number}", type=dtype_number(dtype))
    return function


def _add_counter(body: Proto) -> None:
    become_constant(body.node_def.add(name="counter/step"), 1, "int32")
    become(
        body.node_def.add(name="counter/next"), "Add", ["value_0", "counter/step:output:0"], T=Type("int32")
    )
    _add_result(body, "counter/next:z:0", "int32")
    _add_result(body, "value_1", "int32")


def _add_results(
    editor: Editor, function: Proto, arguments: dict[str, str], results: list[str], types: list[str]
) -> None:
    top = editor.top

    def operands(name: str) -> list[str]:
        return [] if name in arguments else [node_of(each) for each in data_inputs(top.by_name[name])]

    def spelled(reference: str) -> str:
        node = producer(top, reference)
        if node.name in arguments:
            return arguments[node.name]
        return f"{node.name}:{output_names(node, editor.ops[node.op])[output_index(reference, None, None)]}"

    for name in sorted(closure(map(node_of, results), operands) - arguments.keys()):
        copy = function.node_def.add()
        copy.CopyFrom(top.by_name[name])
        copy.input[:] = [spelled(each) for each in data_inputs(copy)]
    for result, dtype in zip(results, types, strict=True):
        _add_result(function, spelled(result), dtype)


def _add_result(function: Proto, reference: str, dtype: str) -> None:
    name = f"result_{len(function.ret)}"
    function.signature.output_arg.add(name=name, type=dtype_number(dtype))
    function.ret[name] = reference
