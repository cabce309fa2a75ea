"""The notebook's parameters, refused at once if they are wrong."""

import ast
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, fields
from difflib import get_close_matches
from pathlib import Path

from tfdebugkit.files.paths import local
from tfdebugkit.options import parse_shape
from tfdebugkit.render.summaries import visible
from tfdebugkit.report import Shape, UsageError

FAILING = {"never": (), "warning": ("warning", "error"), "error": ("error",)}
PATHS = ("model", "checkpoint", "repair_to", "report_path")
INJECTED_CELL = "# Parameters\n"


class BadParameter(UsageError):
    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of a traceback."""
        return [f"Bad parameter: {visible(str(self))}"]


@dataclass(frozen=True)
class Parameters:
    model: str = ""
    checkpoint: str = ""
    inputs: str = ""
    error_text: str = ""
    repair_to: str = ""
    report_path: str = ""
    fail_on: str = "never"

    @property
    def shapes(self) -> dict[str, Shape]:
        pairs = [word.rpartition("=") for word in re.sub(r",\s+", ",", self.inputs).split()]
        if not all(name for name, _, _ in pairs):
            raise UsageError(f"inputs must look like 'images=6,28,28,1 labels=6', not {self.inputs!r}")
        return {name: parse_shape(sizes) for name, _, sizes in pairs}


def read_parameters(given: dict[str, object], cells: Iterable[str]) -> Parameters:
    """`cells` are the sources that have run so far."""
    try:
        _refuse_unknown([*given, *_injected_names(cells)])
        parameters = Parameters(**{name: _text(name, value) for name, value in given.items()})
        _refuse_senseless(parameters)
    except UsageError as error:
        raise BadParameter(error) from None
    return parameters


def _injected_names(cells: Iterable[str]) -> list[str]:
    """papermill itself only warns of a misspelled name, and a gate would then pass everything."""
    sources = [cell for cell in cells if cell.startswith(INJECTED_CELL)][-1:]
    lines = [line for source in sources for line in ast.parse(source).body if isinstance(line, ast.Assign)]
    return [ast.unparse(line.targets[0]) for line in lines]


def _refuse_unknown(names: list[str]) -> None:
    known = [field.name for field in fields(Parameters)]
    for name in names:
        if name not in known and not name.startswith("PAPERMILL_"):
            guess = "".join(f" Did you mean {near}?" for near in get_close_matches(name, known, 1))
            raise UsageError(f"there is no parameter {name!r}.{guess} There are: {', '.join(known)}.")


def _text(name: str, value: object) -> str:
    value = os.fspath(value) if isinstance(value, os.PathLike) else "" if value is None else value
    if not isinstance(value, str):
        raise UsageError(
            f"{name} must be text, not {value!r}. With papermill, -r {name} VALUE keeps it as text."
        )
    return local(value, name) if value and name in PATHS else value


def _refuse_senseless(parameters: Parameters) -> None:
    if parameters.fail_on not in FAILING:
        raise UsageError(f"fail_on must be never, warning or error, not {parameters.fail_on!r}")
    needy = {
        "checkpoint": parameters.checkpoint,
        "inputs": parameters.shapes,
        "repair_to": parameters.repair_to,
    }
    for name, value in needy.items():
        if value and not parameters.model:
            raise UsageError(f"{name} was given, but no model")
    if parameters.report_path:
        report = Path(parameters.report_path)
        if report.is_dir():
            raise UsageError(f"report_path {parameters.report_path!r} is a folder. Name a file.")
        if report.exists() and report.suffix.lower() != ".json":
            raise UsageError(
                f"report_path {parameters.report_path!r} exists, and only a .json file is replaced"
            )
        nearest = next(folder for folder in report.absolute().parents if folder.exists())
        if not nearest.is_dir() or not os.access(nearest, os.W_OK):
            raise UsageError(f"report_path {parameters.report_path!r} is not in a folder that can be written")
