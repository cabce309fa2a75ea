"""Which stored variable a wanted one used to be. Every method takes time linear in the names."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field

from tfdebugkit.formats.weights import VALUE_SUFFIX, Variable
from tfdebugkit.formatting import literal
from tfdebugkit.graph.expected import ExpectedVariable
from tfdebugkit.report import Shape

# The spellings of TensorFlow 0.12 and 1.0, which it changed itself.
OLD_RNN_PARTS = {
    **dict.fromkeys(("weights", "Matrix", "W_0"), "kernel"),
    **dict.fromkeys(("biases", "Bias", "B"), "bias"),
    "W_P_0": "projection/kernel",
    "Linear": "",
    "BiRNN": "bidirectional_rnn",
    "BasicRNNCell": "basic_rnn_cell",
    "BasicLSTMCell": "basic_lstm_cell",
    "LSTMCell": "lstm_cell",
    "GRUCell": "gru_cell",
    "MultiRNNCell": "multi_rnn_cell",
    **{
        part: part.lower()
        for part in ("RNN", "FW", "BW", "Gates", "Candidate", "W_F_diag", "W_I_diag", "W_O_diag")
    },
}
BY_OBJECT = "the checkpoint is keyed by object and the graph asks by name"
NUMBERED = re.compile(r"(.*?)(?:_(\d{1,9}))?", re.S)


@dataclass
class Mapping:
    stored_as: dict[str, str] = field(default_factory=dict)  # by wanted name
    reasons: list[str] = field(default_factory=list)
    safe: bool = True
    # Every pair comes from the names that an object checkpoint keeps beside its keys.
    only_by_object: bool = False


def same_shape(want: ExpectedVariable, variable: Variable) -> bool:
    shape = variable.shape if want.shape is None else want.shape
    return len(shape) == len(variable.shape) and all(
        a in (None, b) for a, b in zip(shape, variable.shape, strict=True)
    )


def infer(missing: list[ExpectedVariable], unused: list[Variable], object_names: dict[str, str]) -> Mapping:
    mapping = Mapping()
    wants, stored = {each.name: each for each in missing}, {each.name: each for each in unused}

    def accept(pairs: dict[str, str], reason: str, safe: bool) -> None:
        pairs = {a: b for a, b in pairs.items() if _fits(wants[a], stored[b])}
        if pairs:
            mapping.stored_as |= pairs
            mapping.reasons.append(reason or _scope_change(pairs))
            mapping.safe &= safe
            for wanted, found in pairs.items():
                del wants[wanted], stored[found]

    accept(_pairs(wants, str, stored, lambda key: object_names.get(key, key)), BY_OBJECT, True)
    by_object = len(mapping.stored_as)
    # A layer of the same kind with another number is another layer, whatever its key may look like.
    kinds = {_without_numbers(name) for name in wants if object_names}
    stored = {
        key: each
        for key, each in stored.items()
        if key not in object_names or _without_numbers(object_names[key]) not in kinds
    }
    renamed = "TensorFlow renamed its RNN variables (weights and biases became kernel and bias in 1.2)"
    accept(_pairs(wants, _modern, stored, _modern), renamed, True)
    layers = "the layers come from another library: weights and biases here are kernel and bias there"
    accept(_pairs(wants, _as_layer, stored, _as_layer), layers, False)
    accept(_by_longest_ending(wants, stored), "", False)
    mapping.only_by_object = 0 < by_object == len(mapping.stored_as)
    return mapping


def renumbered(
    wanted: list[ExpectedVariable], stored: dict[str, Variable], object_names: dict[str, str]
) -> Mapping | None:
    """Suffixes such as _1 shift every layer of a kind, so a name that both sides have may mean another layer.

    The shift is evidence only if it gives each wanted variable one that fits, and leaves no such layer over.
    """
    wants = {each.name: each for each in wanted}
    by_name = not any(VALUE_SUFFIX in name for name in wants)
    keys = {object_names.get(key, key) if by_name else key: key for key in stored}
    stems = set(map(_without_numbers, keys))
    if not all(_without_numbers(name) in stems for name in wants):
        return None
    variables = {name: stored[key] for name, key in keys.items()}
    pairs = _pairs(wants, _renumbering(list(wants)), variables, _renumbering(list(variables)))
    if len(pairs) < len(wants) or not all(_fits(wants[a], variables[b]) for a, b in pairs.items()):
        return None
    moved = {a: b for a, b in pairs.items() if a != b}
    kinds, claimed = set(map(_without_numbers, moved)), set(pairs.values())
    if not moved or any(_without_numbers(name) in kinds for name in variables.keys() - claimed):
        return None
    moved = {a: keys[b] for a, b in pairs.items() if a != keys[b]}
    return Mapping(
        moved, ["the names differ by suffixes such as _1: one of the graphs was built twice"], False
    )


def _fits(want: ExpectedVariable, variable: Variable) -> bool:
    return same_shape(want, variable) and want.dtype == variable.dtype


def _without_numbers(name: str) -> str:
    return re.sub(r"_?\d+", "", name)


def _as_layer(name: str) -> str:
    if "weights" not in name and "biases" not in name:
        return name
    return "/".join({"weights": "kernel", "biases": "bias"}.get(part, part) for part in name.split("/"))


def _pairs(
    wants: dict[str, ExpectedVariable],
    want_key: Callable[[str], Hashable],
    stored: dict[str, Variable],
    stored_key: Callable[[str], Hashable],
) -> dict[str, str]:
    """The names that are alone with their key on each side."""
    groups: dict[Hashable, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
    for name in wants:
        groups[want_key(name)][0].append(name)
    for name in stored if wants else ():
        groups[stored_key(name)][1].append(name)
    return {a[0]: b[0] for a, b in groups.values() if len(a) == len(b) == 1}


def _modern(name: str) -> str:
    if "cell" not in name.lower():
        return name
    parts = (OLD_RNN_PARTS.get(part, re.sub(r"^Cell(\d+)$", r"cell_\1", part)) for part in name.split("/"))
    return "/".join(filter(None, parts))


def _renumbering(names: list[str]) -> Callable[[str], Hashable]:
    """A key in which each numbered part counts from the lowest number that it has among these names."""

    def parts(name: str) -> list[tuple[tuple[int, str], int]]:
        found = filter(None, map(NUMBERED.fullmatch, name.split("/")))
        return [((depth, each[1]), int(each[2] or 0)) for depth, each in enumerate(found)]

    lowest: dict[tuple[int, str], int] = {}
    for name in names:
        for stem, number in parts(name):
            lowest[stem] = min(number, lowest.get(stem, number))
    return lambda name: tuple((stem, number - lowest[stem]) for stem, number in parts(name))


def _endings(name: str) -> list[str]:
    """Longest first."""
    parts = _as_layer(_modern(name)).removesuffix(VALUE_SUFFIX).split("/")[-32:]
    return ["/".join(parts[start:]) for start in range(len(parts))]


def _by_longest_ending(wants: dict[str, ExpectedVariable], stored: dict[str, Variable]) -> dict[str, str]:
    holders: dict[tuple[str, Shape], list[str]] = defaultdict(list)
    for name, variable in stored.items() if wants else ():
        for ending in _endings(name):
            holders[ending, variable.shape].append(name)
            holders[ending, None].append(name)
    pairs = {}
    for name, want in wants.items():
        shape = want.shape if want.shape is not None and None not in want.shape else None
        found = next((holders[key] for ending in _endings(name) if (key := (ending, shape)) in holders), [])
        # Another number is another layer, unless all are shifted alike.
        if len(found) == 1 and _without_numbers(found[0]) != _without_numbers(name):
            pairs[name] = found[0]
    claims = Counter(pairs.values())
    return {wanted: found for wanted, found in pairs.items() if claims[found] == 1}


def _scope_change(pairs: dict[str, str]) -> str:
    def scopes(wanted: str, found: str) -> tuple[str, str]:
        a, b = (_as_layer(_modern(name)).split("/") for name in (wanted, found))
        while a and b and a[-1] == b[-1]:
            del a[-1], b[-1]
        return "/".join(a), "/".join(b)

    (new, old), _ = Counter(scopes(*pair) for pair in pairs.items()).most_common(1)[0]
    if new and old:
        return f"a scope was renamed: the model has {literal(new)} where the checkpoint has {literal(old)}"
    if new:
        return (
            f"a scope was added: the model has {literal(new)} before names that the checkpoint has without it"
        )
    return (
        f"a scope was dropped: the checkpoint has {literal(old)} before names that the model has without it"
    )
