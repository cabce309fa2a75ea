"""What a pickle holds, read from its instructions. No class of it is imported, and nothing is called."""

from dataclasses import dataclass, field
from typing import Any, BinaryIO

MOST_INSTRUCTIONS = 3_000_000
EMPTY = {"EMPTY_DICT": dict, "EMPTY_LIST": list, "EMPTY_TUPLE": list, "EMPTY_SET": list}
CONSTANTS = {"NONE": None, "NEWTRUE": True, "NEWFALSE": False}


@dataclass(eq=False, repr=False)
class Pickled:
    """A class, or an object with what it was made from."""

    name: str
    arguments: Any = None
    state: Any = None
    items: dict[Any, Any] = field(default_factory=dict)


@dataclass
class Pickle:
    classes: set[str] = field(default_factory=set)
    objects: list[Pickled] = field(default_factory=list)
    value: Any = None


def read_pickle(file: BinaryIO) -> Pickle:
    """What could be read. Of a file that is damaged, too long or no pickle, that is its beginning."""
    import pickletools

    found, stack, marks, memo = Pickle(), list[Any](), list[int](), dict[Any, Any]()
    try:
        for _, (operation, value, _) in zip(range(MOST_INSTRUCTIONS), pickletools.genops(file), strict=False):
            name = operation.name
            if name == "MARK":
                marks.append(len(stack))
            elif name == "MEMOIZE" or name.endswith("PUT"):
                memo[len(memo) if value is None else value] = stack[-1]
            elif name.endswith("GET"):
                stack.append(memo[value])
            else:
                before = operation.stack_before
                if pickletools.markobject in before:
                    start = marks.pop() - before.index(pickletools.markobject)
                else:
                    start = len(stack) - len(before)
                taken, stack[start:] = stack[start:], []
                result = _result(found, name, value, taken)
                stack += [result for _ in operation.stack_after]
    except (ValueError, IndexError, KeyError, TypeError, AttributeError, MemoryError, OverflowError):
        pass
    return found


def _result(found: Pickle, name: str, value: Any, taken: list[Any]) -> Any:
    if name in ("GLOBAL", "STACK_GLOBAL"):
        dotted = value.replace(" ", ".") if value else ".".join(taken)
        found.classes.add(dotted)
        return Pickled(dotted)
    if name in ("REDUCE", "NEWOBJ", "NEWOBJ_EX"):
        maker = taken[1][0] if taken[0].name.endswith("._reconstructor") else taken[0]
        found.objects.append(Pickled(maker.name, taken[1]))
        return found.objects[-1]
    if name == "BUILD":
        taken[0].state = taken[1]
    elif name.startswith("SETITEM"):
        table = taken[0].items if isinstance(taken[0], Pickled) else taken[0]
        keys = (id(key) if isinstance(key, list) else key for key in taken[1::2])
        table.update(zip(keys, taken[2::2], strict=True))
    elif name.startswith(("APPEND", "ADDITEMS")):
        if isinstance(taken[0], list):
            taken[0] += taken[1:]
    elif name == "STOP":
        found.value = taken[0]
    elif name in EMPTY or name == "DICT":
        return EMPTY.get(name, dict)()
    elif name.startswith(("TUPLE", "LIST", "FROZENSET")):
        return taken
    return taken[0] if taken else CONSTANTS.get(name, value)
