"""The user's options. Each is declared once: for the functions, the commands and the advice we print."""

import os
import re
import shutil
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cache
from typing import Any, Literal, NamedTuple, TypeVar

from tfdebugkit.advice import Flag
from tfdebugkit.files.paths import local
from tfdebugkit.report import Shape, UsageError
from tfdebugkit.targets.interpreter import Interpreter
from tfdebugkit.targets.releases.catalogue import find_release, releases
from tfdebugkit.targets.snapshot import release
from tfdebugkit.targets.target import Installed, Target, recorded

AnyPath = str | os.PathLike[str]
Inputs = Mapping[str, Sequence[int | None] | None]
Group = TypeVar("Group")
MOST_SIZE = 2**31 - 1


class Form(NamedTuple):
    """What `fix --to` can write."""

    label: str
    exporter: str  # its module in engine/export
    # The graph will be called from TensorFlow 2, so it is judged as the body of a function.
    for_functions: bool


FORMS = {
    "keras": Form("A Keras model, to train further", "keras", for_functions=True),
    "saved-model": Form("A SavedModel, to serve", "saved_model", for_functions=True),
    "npz": Form("Its weights alone, as an .npz file", "npz", for_functions=False),
}


class Option(NamedTuple):
    flag: str
    help: str
    metavar: str | None = None  # None for a switch
    # Turns what a function was given into the stored value, or raises UsageError.
    clean: Callable[[Any], Any] = bool
    repeatable: bool = False
    # Turns each text of the command line into a key and a value.
    parse_pair: Callable[[str], tuple[str, Any]] | None = None
    # A suggested command repeats it, because it changes what is found.
    carried: bool = False
    only_for_fix: bool = False
    # In the functions, where it is not the name of the field.
    keyword: str | None = None

    def field(self, default: Any = None) -> Any:
        if self.parse_pair:
            return field(default_factory=dict, metadata={"option": self})
        return field(default=default, metadata={"option": self})


def _fields(group: Any) -> dict[str, Option]:
    return {each.name: each.metadata["option"] for each in fields(group) if each.metadata}


def declared(group: Any) -> dict[str, Option]:
    """By keyword."""
    return {option.keyword or name: option for name, option in _fields(group).items()}


def from_keywords(group: Callable[..., Group], keywords: Mapping[str, Any]) -> Group:
    """Takes the keywords that the group declares, and passes over the others."""
    values = {}
    for name, option in _fields(group).items():
        if (given := keywords.get(option.keyword or name)) is not None:
            values[name] = option.clean(given)
    return group(**values)


def parse_shape(text: str) -> Shape:
    """From "6, 256", "[6, ?]" or "6x256". An empty text is a scalar."""
    sizes = re.findall(r"[^\s,x×，\[\]()]+", text)
    if not all(re.fullmatch(r"[0-9]{1,18}|\?|None|-1", size) for size in sizes):
        raise UsageError(f"{text!r} is not a shape. Give sizes such as 6,28,28,1, with ? for any size.")
    return tuple(int(size) if size.isdecimal() else None for size in sizes)


def parse_input(text: str) -> tuple[str, Shape]:
    """NAME=6,256. NAME= is a scalar, and NAME alone leaves the shape as declared."""
    name, equals, sizes = text.rpartition("=")
    return (name, parse_shape(sizes)) if equals else (text, None)


def parse_rename(text: str) -> tuple[str, str]:
    pattern, equals, replacement = text.rpartition("=")
    if not equals or not pattern:
        raise UsageError(f"--rename takes PATTERN=REPLACEMENT, such as ^tower_0/=, not {text!r}")
    return pattern, replacement


def _listed(one_or_many: Any) -> tuple[Any, ...]:
    return (one_or_many,) if isinstance(one_or_many, (str, os.PathLike)) else tuple(one_or_many)


def _file(role: str) -> Callable[[AnyPath], str]:
    def existing(path: AnyPath) -> str:
        if not os.path.isfile(text := local(path, role)):
            raise UsageError(f"the {role} {text} is not a file")
        return os.path.abspath(text)

    return existing


def _op_libraries(paths: AnyPath | Iterable[AnyPath]) -> tuple[str, ...]:
    return tuple(map(_file("op library"), _listed(paths)))


def _interpreter(path: AnyPath) -> str:
    """Links are not followed: a virtual environment's python is one."""
    found = shutil.which(local(path, "interpreter"))
    if found is None:
        raise UsageError(f"{os.fspath(path)} is not a Python interpreter that can be run")
    return os.path.abspath(found)


def _version(version: object) -> str:
    if not release(re.sub(r"(?i)^keras\W*", "", str(version))):
        raise UsageError(
            f"written_by must be a TensorFlow version such as 1.8.0, or keras-2.2.4, not {version!r}"
        )
    return str(version)


def _release(version: object) -> str:
    if isinstance(version, float):
        raise UsageError(f'give the target as text, such as "2.10": as a number, 2.10 is {2.10}')
    is_version = re.fullmatch(r"v?[0-9]{1,3}\.[0-9]{1,3}(\.([0-9]+|\*|x))?", text := str(version).strip())
    if not (found := is_version and find_release(text)):
        known = ", ".join(each.name for each in releases())
        raise UsageError(
            f"the target {text!r} is not a release of TensorFlow that is known. These are: {known}"
        )
    return found.name


def _shapes(inputs: Inputs) -> dict[str, Shape]:
    if not isinstance(inputs or {}, Mapping):
        raise UsageError('inputs maps names to shapes, as in {"pixels": (6, 256)}')
    return {name: _shape(name, sizes) for name, sizes in (inputs or {}).items()}


def _shape(name: str, sizes: Any) -> Shape:
    if sizes is None:
        return None
    wrong = UsageError(f"the shape of {name} must be a list of sizes from 0 to {MOST_SIZE:,}, not {sizes!r}")
    try:
        shape = tuple(None if size is None or size == -1 else size.__index__() for size in sizes)
    except (TypeError, AttributeError, ValueError):
        raise wrong from None
    if any(size is not None and not 0 <= size <= MOST_SIZE for size in shape):
        raise wrong
    return shape


def _renames(rename: Mapping[str, str]) -> dict[str, str]:
    if not isinstance(rename or {}, Mapping):
        raise UsageError('rename maps patterns to replacements, as in {"^tower_0/": ""}')
    return dict(rename or {})


def _form(form: object) -> str:
    if str(form) not in FORMS:
        raise UsageError(f"the form to write must be one of {', '.join(FORMS)}, not {form!r}")
    return str(form)


@dataclass(frozen=True)
class Options:
    """How a model is judged."""

    checkpoint: str | None = Option(
        "--checkpoint", "Compare the graph with these weights.", "PATH", local, carried=True
    ).field()
    inputs: Mapping[str, Shape] = Option(
        "--input",
        "An input and its shape, to follow through the graph.",
        "NAME=6,256",
        _shapes,
        repeatable=True,
        parse_pair=parse_input,
    ).field()
    outputs: tuple[str, ...] = Option(
        "--output",
        "An output of inference.",
        "NAME",
        _listed,
        repeatable=True,
        carried=True,
        only_for_fix=True,
    ).field(())
    quick: bool = Option("--quick", "Skip the data's checksums; fix also skips TensorFlow.").field(False)
    written_by: str | None = Option(
        "--written-by",
        "The release that a program or a frozen graph was written for: 1.15, or keras-2.2.4.",
        "VERSION",
        _version,
        carried=True,
    ).field()
    python: str | None = Option(
        "--python", "Judge for the TensorFlow of this interpreter.", "PATH", _interpreter, carried=True
    ).field()
    target_release: str | None = Option(
        "--target",
        "Judge for this release, installed or not.",
        "X.Y",
        _release,
        carried=True,
        keyword="target",
    ).field()
    op_library: tuple[str, ...] = Option(
        "--op-library", "Load your own compiled ops.", "FILE", _op_libraries, repeatable=True, carried=True
    ).field(())
    custom_objects: str | None = Option(
        "--custom-objects",
        "Your own code for a Keras model's layers and functions.",
        "FILE.py",
        _file("custom-objects file"),
        carried=True,
    ).field()
    ignore: tuple[str, ...] = Option(
        "--ignore", "Neither report nor repair this rule.", "RULE", _listed, repeatable=True, carried=True
    ).field(())
    # The classes and functions that the programs around a model define.
    project_names: frozenset[str] = frozenset()
    # The keys of the `custom_objects` with which each of those programs loads it.
    given_objects: frozenset[str] = frozenset()
    # In a project, a Keras model's copy has the names of its files, and so their form.
    copy_names: tuple[str, ...] = ()
    # The graph is to be called from TensorFlow 2, which refuses every op that was ever removed.
    for_functions: bool = False
    # TensorFlow has objected to the shapes that the graph notes.
    shapes_refused: bool = False
    # `check` says where a model loads: always, or only where the target's release is at fault.
    with_range: Literal["always", "if needed", "never"] = "never"

    def __post_init__(self) -> None:
        if self.target_release and self.python:
            raise UsageError("give a target release or a target interpreter, not both")
        if self.target_release and self.op_library:
            raise UsageError(
                "an op library needs the TensorFlow that it was built for, not a recorded release"
            )

    @property
    def target(self) -> Target:
        if self.target_release:
            return recorded(self.target_release)
        return Installed(Interpreter(self.python or sys.executable, self.op_library))

    @property
    def carried_flags(self) -> list[Flag]:
        flags = []
        for name, option in _fields(self).items():
            if option.carried and (value := getattr(self, name)):
                flags += [Flag(option.flag, each) for each in _listed(value)]
        return flags


@dataclass(frozen=True)
class Request:
    """What the user asks of `fix`, beyond how the model is judged."""

    form: str | None = Option(
        "--to", f"Write the copy as: {', '.join(FORMS)}.", "FORM", _form, keyword="to"
    ).field()
    unsafe: bool = Option("--unsafe", "Also make repairs that rest on a guess or change a type.").field(False)
    dry_run: bool = Option("--dry-run", "Show the plan, and write nothing.").field(False)
    rename: Mapping[str, str] = Option(
        "--rename",
        "Rename variables by regular expression.",
        "PATTERN=NEW",
        _renames,
        repeatable=True,
        parse_pair=parse_rename,
    ).field()
    drop: tuple[str, ...] = Option(
        "--drop", "Leave matching variables out.", "PATTERN", _listed, repeatable=True
    ).field(())
    reference: str | None = Option(
        "--reference", "Inputs and expected outputs, by name.", "FILE.npz", _file("reference")
    ).field()
    reference_python: str | None = Option(
        "--reference-python", "Compare with the original, run by this interpreter.", "PATH", _interpreter
    ).field()
    trust: bool = Option("--trust", "Run the model even if it may touch files or the network.").field(False)
    follow_links: bool = Option(
        "--follow-links", "Copy files that the model links to outside its folder."
    ).field(False)
    diff: bool = Option("--diff", "Print the edits of programs as a patch, and write nothing.").field(False)
    run: str | None = Option(
        "--run", "Run this program, with its arguments, in a scratch copy of the result.", "COMMAND", str
    ).field()
    copy_data: bool = Option("--copy-data", "Copy a project's data, however large it is.").field(False)
    leave_out: tuple[str, ...] = Option(
        "--leave-out", "Do not make the edit that has this key in the JSON.", "KEY", _listed, repeatable=True
    ).field(())
    on_step: Callable[[str], object] = lambda step: None

    def __post_init__(self) -> None:
        if self.reference and self.reference_python:
            raise UsageError("give a reference file or a reference interpreter, not both")

    @property
    def has_reference(self) -> bool:
        return bool(self.reference or self.reference_python)


@cache
def all_options() -> dict[str, Option]:
    """Every option that advice may name, by keyword."""
    return declared(Options) | declared(Request) | {"find": Option("--find", "", "PATTERN")}


def keyword_of(flag: str) -> str:
    """The functions' keyword for a flag. That of a flag which only one verb has is its own name."""
    keywords = {option.flag: keyword for keyword, option in all_options().items()} | {"-o": "out"}
    return keywords.get(flag) or flag.lstrip("-").replace("-", "_")
