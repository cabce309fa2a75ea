"""The name to write today for a name that a release had."""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass
from functools import cache, cached_property

from tfdebugkit.targets.names.moves import (
    GONE_PRIVATE_NAMES,
    KERAS_HOMES,
    KERAS_RENAMED,
    NO_PORT,
    OTHER_MOVES,
    TENSORFLOW_MOVES,
    UNRECORDED_KERAS_MODULES,
)
from tfdebugkit.targets.names.record import is_listed, is_module, is_recorded, real_module, stacks_with
from tfdebugkit.targets.names.stacks import Stacks, keras_3_stacks, legacy_stack, newest_tensorflow

V1 = "tensorflow.compat.v1"
# Where the code of some releases lies. Editors write these paths into imports.
INSIDE_KERAS = re.compile(r"^keras\.(src|api(\._tf_keras\.keras|\.keras)?(?!\._))\b")
KERAS_ROOT = re.compile(
    r"(?:(?P<in_tensorflow>tensorflow(?:\.python|\.compat\.v[12])?(?:\.contrib)?\.keras"
    r"(?:\.api\.keras|\._impl\.keras|\.python\.keras)?|tensorflow(?=\.optimizers\b))|keras(?:\.api\._v2\.keras)?"
    r"|keras_(?P<package>preprocessing|applications))(?:\.|$)(?P<rest>.*)"
)
# These import on Keras 3, and then raise or build layers that do not work with it.
BROKEN_ON_KERAS_3 = re.compile(
    r"tensorflow\.python\.keras\b(?!\.utils(\.conv_utils|$))|(tensorflow\.)?keras\.optimizers\.legacy\b"
)
# In tf-keras these do not run in a graph, and their twins under `legacy` are the classes that old code had.
HAS_LEGACY_CLASS = re.compile(
    r"(tensorflow|(tensorflow\.|tf_)keras)\.optimizers\.(Optimizer|SGD|RMSprop|Ada(m|max|grad|delta)|Nadam)\b"
)
SECTION_OF = {"Sequential": "models", "Model": "models", "Input": "layers", "Layer": "layers"}


@dataclass(frozen=True)
class KerasName:
    root: str  # "keras" or "tensorflow.keras"
    module: str  # as it was written, less the root
    member: str  # what follows the modules

    @cached_property
    def key(self) -> str:
        """The same for every spelling of a class or function: "layers.Conv2D"."""
        section = SECTION_OF.get(self.member.partition(".")[0]) or _homes(self.module)[0]
        member = _renamed(section, self.member).replace("Convolution", "Conv")
        return f"{section}.{re.sub(r'(Max|Average|Avg)Pool(?=[123]D)', _long_pooling, member)}".strip(".")


def _long_pooling(match: re.Match[str]) -> str:
    return "MaxPooling" if match[1] == "Max" else "AveragePooling"


@cache
def keras_name(name: str) -> KerasName | None:
    if not (match := KERAS_ROOT.fullmatch(name)):
        return None
    root = "tensorflow.keras" if match["in_tensorflow"] else "keras"
    parts = [part for part in (match["package"], *match["rest"].split(".")) if part]
    modules = 0
    while modules < len(parts) and _is_keras_module(
        ".".join(parts[: modules + 1]), modules + 1 == len(parts)
    ):
        modules += 1
    module = ".".join(parts[:modules])
    if (
        root == "keras"
        and module.count(".")
        and (real := real_module(f"keras.{module}")).startswith("keras.")
    ):
        module = real.removeprefix("keras.") if real.split(".")[1] not in ("api", "src", "legacy") else module
    return KerasName(root, module, ".".join(parts[modules:]))


def _is_keras_module(path: str, is_last: bool) -> bool:
    if path == "backend.tf" or is_last and re.fullmatch(r"optimizers\.[a-z]+(?<!schedules)(?<!legacy)", path):
        return False
    return path in UNRECORDED_KERAS_MODULES or any(
        is_module(f"{root}.{path}") for root in ("keras", "tensorflow.keras", "tensorflow.python.keras")
    )


@cache
def _homes(module: str) -> tuple[str, ...]:
    return next((homes for pattern, homes in KERAS_HOMES.items() if re.fullmatch(pattern, module)), (module,))


def _renamed(section: str, member: str) -> str:
    first, dot, rest = member.partition(".")
    return KERAS_RENAMED.get(section, {}).get(first, first) + dot + rest


@cache
def exists(name: str, stacks: Stacks) -> bool:
    """True unless these installations are known to lack the name."""
    if name.startswith("tf_slim"):
        return bool(stacks_with(name))
    if BROKEN_ON_KERAS_3.match(name) and not stacks & ~keras_3_stacks():
        return False
    if stacks == legacy_stack() and HAS_LEGACY_CLASS.match(name):
        return False
    # A third Keras, which is no longer kept up, and whose layers mix with those of neither.
    is_private = name.startswith("tensorflow.python.") and BROKEN_ON_KERAS_3.match(name)
    if is_private and stacks == legacy_stack() and successor(name, stacks):
        return False
    if name in GONE_PRIVATE_NAMES:
        return newest_tensorflow(stacks) < (1, 5)
    moved = _prefix_among(name, OTHER_MOVES)
    if is_recorded(name) and not moved:
        return bool(stacks_with(name) & stacks)
    newest = newest_tensorflow(stacks)
    if name.startswith(("keras_preprocessing", "keras_applications", "tensorflow_addons")):
        return newest < (2, 16)
    if moved:
        return newest < OTHER_MOVES[moved][1]
    return newest < (2, 4) or not no_port(name)


@cache
def successor(name: str, stacks: Stacks) -> str | None:
    """A name of these installations that means what this one did."""
    if (public := INSIDE_KERAS.sub("keras", name)) != name:
        return public if _is_usable(public, stacks) else successor(public, stacks)
    found = keras_name(name)
    spellings = [name.replace(f"{V1}.contrib", "tensorflow.contrib")]
    if found:
        spellings += [f"keras.{found.module}.{found.member}".rstrip("."), f"keras.{found.key}"]
    for spelling in spellings:
        if moved := _prefix_among(spelling, OTHER_MOVES):
            return OTHER_MOVES[moved][0] + spelling.removeprefix(moved)
    candidates = _keras_candidates(found, stacks) if found else _tensorflow_candidates(name)
    return next((each for each in candidates if each != name and _is_usable(each, stacks)), None)


def _is_usable(name: str, stacks: Stacks) -> bool:
    """A private module may hold anything, so only a name that the record lists will do."""
    owner = name
    while owner and not is_listed(owner):
        owner = owner.rpartition(".")[0]
    return exists(name, stacks) and (owner == name or bool(owner) and not is_module(owner, stacks))


def _keras_candidates(name: KerasName, stacks: Stacks) -> Iterator[str]:
    is_legacy = stacks == legacy_stack()
    roots = (
        ["tf_keras", f"{V1}.keras"] if is_legacy else dict.fromkeys([name.root, "tensorflow.keras", "keras"])
    )
    homes = [name.module, *_homes(name.module)]
    if is_legacy and homes[1] == "optimizers":
        homes.insert(0, "optimizers.legacy")
    if homes[1] == "applications" or name.module.startswith("applications.") and name.member[:1].isupper():
        homes.append("applications")
    for home in homes:
        for root in roots:
            for member in dict.fromkeys(
                [name.member, _renamed(homes[-1], name.member), _renamed(home, name.member)]
            ):
                if member.startswith("/"):
                    yield from (member[1:], *_tensorflow_candidates(member[1:]))
                else:
                    yield ".".join(filter(None, (root, home, member)))


def _tensorflow_candidates(name: str) -> Iterator[str]:
    if not name.startswith("tensorflow"):
        return
    rest = re.sub(r"tensorflow(\.compat\.v1)?\.?", "", name, count=1)
    yield f"{V1}.{rest}".rstrip(".")
    if moved := _prefix_among(rest, TENSORFLOW_MOVES):
        for home in TENSORFLOW_MOVES[moved]:
            yield re.sub(r"^v1", V1, home) + rest.removeprefix(moved)


def _prefix_among(name: str, table: Container[str]) -> str:
    """The longest key that is the name, or a dotted prefix of it."""
    while name and name not in table:
        name = name.rpartition(".")[0]
    return name


@cache
def no_port(name: str) -> tuple[str, str] | None:
    """The part of the name that has no faithful port, and what replaced it."""
    name = name.replace(f"{V1}.contrib", "tensorflow.contrib")
    for pattern, replacement in NO_PORT.items():
        if match := re.match(rf"({pattern})(?!\w)", name):
            return match[1], replacement
    return None


def missing_part(name: str, stacks: Stacks) -> str:
    """The name without the attributes that follow its missing class, function or value."""
    parts = name.replace(f"{V1}.contrib", "tensorflow.contrib").split(".")
    for end in range(1, len(parts)):
        prefix = ".".join(parts[:end])
        in_keras = keras_name(prefix)
        is_a_module = not in_keras.member if in_keras else is_module(prefix)
        if not exists(prefix, stacks) and not is_a_module:
            return prefix
    return ".".join(parts)
