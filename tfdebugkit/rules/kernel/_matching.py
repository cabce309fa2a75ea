"""Which kernels take a node's types."""

from collections.abc import Callable

from tfdebugkit.targets.protos import (
    KernelDef,
    NodeDef,
    OpDef,
)
from tfdebugkit.targets.schemas import dtype_name

# Each type attribute with its types: one, or for a list any number.
Types = tuple[tuple[str, tuple[str, ...]], ...]


def types_of(definition: OpDef) -> Callable[[NodeDef], Types]:
    """A reader for the nodes of one op. An attribute that a node leaves open has no types."""
    attrs = [
        (a.name, a.type == "type", a.default_value)
        for a in definition.attr
        if a.type in ("type", "list(type)")
    ]

    def read(node: NodeDef) -> Types:
        found, given = [], node.attr
        for name, single, default in attrs:
            value = given.get(name, default)
            numbers = (value.type,) if single else value.list.type
            found.append((name, tuple([dtype_name(number) for number in numbers if number])))
        return tuple(found)

    return read


def has_kernel(kernels: list[KernelDef], types: Types) -> bool:
    """A constraint on anything but a type, such as data_format, is another rule's matter."""
    given = dict(types)
    return any(
        all(
            set(given.get(limit.name, ())) <= set(map(dtype_name, limit.allowed_values.list.type))
            for limit in kernel.constraint
        )
        for kernel in kernels
    )
