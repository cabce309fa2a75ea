"""Turn a node into a call of a function. It keeps its name, so nothing that refers to it changes."""

from collections.abc import Sequence
from typing import Any

from tfdebugkit.edit.graph.nodes import drop_attrs, respell_outputs, set_attrs
from tfdebugkit.graph.op_defs import output_names
from tfdebugkit.graph.tensors import set_integers
from tfdebugkit.graph.view import Function, Scope, Site
from tfdebugkit.targets.protos import (
    FunctionDef,
    NodeDef,
    OpDefs,
)
from tfdebugkit.targets.schemas import REF_OFFSET, message

FUNCTION_PREFIX = "lowered_"


def is_ours(scope: Scope) -> bool:
    return scope.name.startswith(FUNCTION_PREFIX)


def replace_with_call(site: Site, functions: Sequence[FunctionDef], old_outputs: Sequence[str]) -> None:
    """The first function is called. `old_outputs` spells the node's outputs as functions did: "beams:0"."""
    node, graph, signature = site.node, site.scope.graph, functions[0].signature
    for function in functions:
        if function.signature.name not in graph.functions:
            graph.proto.library.function.append(function)
            graph.functions[function.signature.name] = Function(graph, graph.proto.library.function[-1])
    drop_attrs(node, *[name for name in node.attr if name != "_output_shapes"])
    node.ClearField("experimental_type")
    node.op = "StatefulPartitionedCall" if signature.is_stateful else "PartitionedCall"
    node.attr["f"].func.name = signature.name
    for name, arguments in (("Tin", signature.input_arg), ("Tout", signature.output_arg)):
        node.attr[name].list.SetInParent()
        node.attr[name].list.type.extend(argument.type for argument in arguments)
    if site.scope.with_op("Enter", "RefEnter"):
        # TensorFlow 2's loader would inline the function, and leave its constants outside a v1 loop's frame.
        graph.functions[signature.name].function.attr["_noinline"].b = True
    respell_outputs(site, {old: f"output:{index}" for index, old in enumerate(old_outputs)})


class Wrapper:
    """Builds a function around a copy of one node."""

    def __init__(self, ops: OpDefs, input_types: Sequence[int]) -> None:
        self._ops = ops
        self._function = message("FunctionDef")()
        self.arguments = [f"input_{index}" for index in range(len(input_types))]
        for name, dtype in zip(self.arguments, input_types, strict=True):
            self._function.signature.input_arg.add(name=name, type=dtype % REF_OFFSET)

    def op(self, op: str, *inputs: str, **attrs: Any) -> str:
        node = self._add(op, inputs)
        set_attrs(node, **attrs)
        return self.outputs(node)[0]

    def integers(self, values: list[int]) -> str:
        node = self._add("Const", ())
        set_integers(node.attr["value"].tensor, values)
        node.attr["dtype"].type = node.attr["value"].tensor.dtype
        return self.outputs(node)[0]

    def copy(self, original: NodeDef, inputs: Sequence[str]) -> NodeDef:
        node = self._add(original.op, inputs)
        for name in original.attr:
            if not name.startswith("_"):
                node.attr[name].CopyFrom(original.attr[name])
        return node

    def outputs(self, node: NodeDef) -> list[str]:
        return [f"{node.name}:{name}" for name in output_names(node, self._ops[node.op])]

    def install(self, site: Site, purpose: str, results: Sequence[str], types: Sequence[int]) -> None:
        function = self._function
        for index, (result, dtype) in enumerate(zip(results, types, strict=True)):
            function.signature.output_arg.add(name=f"output_{index}", type=dtype)
            function.ret[f"output_{index}"] = result
        import hashlib  # Every check imports this module, and few need it.

        digest = hashlib.sha256(function.SerializeToString(deterministic=True)).hexdigest()[:12]
        function.signature.name = f"{FUNCTION_PREFIX}{purpose}_{digest}"
        replace_with_call(site, [function], output_names(site.node, self._ops[site.node.op]))

    def _add(self, op: str, inputs: Sequence[str]) -> NodeDef:
        nodes = self._function.node_def
        return nodes.add(name=f"{op}_{len(nodes)}", op=op, input=inputs)
