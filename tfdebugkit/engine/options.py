"""The user's options, checked once for the functions and the commands alike."""

import os
import re
import shutil
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from tfdebugkit.files.paths import local
from tfdebugkit.report import Shape, UsageError
from tfdebugkit.rules.case import Options
from tfdebugkit.targets.interpreter import OWN, Interpreter
from tfdebugkit.targets.snapshot import release

AnyPath = str | os.PathLike[str]
Inputs = Mapping[str, Sequence[int | None] | None]
MOST_SIZE = 2**31 - 1


def make_options(
    checkpoint: AnyPath | None,
    inputs: Inputs | None,
    quick: bool,
    written_by: str | None,
    python: AnyPath | None,
    op_library: AnyPath | Iterable[AnyPath],
    outputs: str | Iterable[str] = (),
) -> Options:
    if written_by is not None and not release(str(written_by)):
        raise UsageError(f"written_by must be a TensorFlow version such as 1.8.0, not {written_by!r}")
    if not isinstance(inputs or {}, Mapping):
        raise UsageError('inputs maps names to shapes, as in {"pixels": (6, 256)}')
    libraries = tuple(existing_file(each, "op library") for each in listed(op_library))
    return Options(
        checkpoint=None if checkpoint is None else local(checkpoint),
        inputs={name: _shape(name, shape) for name, shape in (inputs or {}).items()},
        outputs=tuple(listed(outputs)),
        quick=quick,
        written_by=None if written_by is None else str(written_by),
        target=Interpreter(OWN.python if python is None else interpreter(python), libraries),
    )


def listed(one_or_many: Any) -> list[Any]:
    return [one_or_many] if isinstance(one_or_many, (str, os.PathLike)) else list(one_or_many)


def existing_file(path: AnyPath, role: str) -> str:
    if not os.path.isfile(text := local(path, role)):
        raise UsageError(f"the {role} {text} is no file")
    return os.path.abspath(text)


def interpreter(path: AnyPath) -> str:
    """Links are not followed: a virtual environment's python is one."""
    found = shutil.which(local(path, "interpreter"))
    if found is None:
        raise UsageError(f"{os.fspath(path)} is no Python interpreter that can be run")
    return os.path.abspath(found)


def parse_input(text: str) -> tuple[str, Shape]:
    """NAME=6,256. A size may be ? or -1; NAME= is a scalar; NAME alone leaves the shape as declared."""
    name, equals, sizes = text.rpartition("=")
    if not equals:
        return text, None
    words = [word for word in re.split(r"[,x\s]+", sizes.strip("[]() ")) if word]
    if not all(re.fullmatch(r"[0-9]{1,18}|\?|-1|None", word) for word in words):
        raise UsageError(f"--input takes NAME=SIZES, such as pixels=6,256, not {text!r}")
    return name, tuple(int(word) if word.isdecimal() else None for word in words)


def _shape(name: str, sizes: Any) -> Shape:
    try:
        shape = (
            None if sizes is None else tuple(None if n is None or n == -1 else n.__index__() for n in sizes)
        )
    except (TypeError, AttributeError, ValueError):
        shape = (-2,)
    if any(size is not None and not 0 <= size <= MOST_SIZE for size in shape or ()):
        raise UsageError(
            f"the shape of {name} must be a list of sizes from 0 to {MOST_SIZE:,}, not {sizes!r}"
        )
    return shape
