"""What an op's definition says about one node."""

from tfdebugkit.graph.view import Scope, node_of
from tfdebugkit.targets.protos import (
    ArgDef,
    AttrValue,
    NodeDef,
    OpDef,
    OpDefs,
)
from tfdebugkit.targets.schemas import dtype_name


def attr_or_default(node: NodeDef, definition: OpDef, name: str) -> AttrValue | None:
    if name in node.attr:
        return node.attr[name]
    defaults = (attr for attr in definition.attr if attr.name == name and attr.HasField("default_value"))
    return next((attr.default_value for attr in defaults), None)


def argument_types(node: NodeDef, definition: OpDef, argument: ArgDef) -> list[int]:
    """One DataType for each tensor of an input or output argument; 0 where the node does not say."""

    def value(name: str) -> AttrValue:
        found = attr_or_default(node, definition, name)
        return found if found is not None else type(definition.attr[0].default_value)()

    if argument.type_list_attr:
        return list(value(argument.type_list_attr).list.type)
    one = value(argument.type_attr).type if argument.type_attr else argument.type
    # The cap keeps a damaged count from sizing a list.
    return [one] * (min(value(argument.number_attr).i, 1 << 20) if argument.number_attr else 1)


def input_types(node: NodeDef, definition: OpDef) -> list[int]:
    return [each for argument in definition.input_arg for each in argument_types(node, definition, argument)]


def output_types(node: NodeDef, definition: OpDef) -> list[int]:
    return [each for argument in definition.output_arg for each in argument_types(node, definition, argument)]


def output_names(node: NodeDef, definition: OpDef) -> list[str]:
    """How a function spells each output, after the node's name: "values:0"."""
    return [
        f"{argument.name}:{index}"
        for argument in definition.output_arg
        for index in range(len(argument_types(node, definition, argument)))
    ]


def output_index(reference: str, source: NodeDef | None, definition: OpDef | None) -> int:
    """Which output a reference means: "node", "node:2" or, in a function, "node:values:0"."""
    output = reference.partition(":")[2]
    if ":" in output and source is not None and definition is not None:
        names = output_names(source, definition)
        return names.index(output) if output in names else 0
    last = output.rpartition(":")[2]
    return int(last) if last.isdecimal() else 0


def type_of(scope: Scope, reference: str, ops: OpDefs) -> str | None:
    if scope.function is not None:
        for argument in scope.function.signature.input_arg:
            if argument.name == reference:
                return dtype_name(argument.type)
    source = scope.by_name.get(node_of(reference))
    definition = None if source is None else ops.get(source.op) or scope.graph.writer_ops.get(source.op)
    if source is None or definition is None:
        return None
    types, index = output_types(source, definition), output_index(reference, source, definition)
    return dtype_name(types[index]) if index < len(types) and types[index] else None
