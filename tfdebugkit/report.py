"""What the engine returns: plain data, and its JSON form."""

from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

if TYPE_CHECKING:
    from tfdebugkit.rows import (
        DiffRow,
        LayerRow,
        NodeRow,
        PartRow,
        PredictionRow,
        SignatureRow,
        SwitchRow,
        TensorRow,
    )

SCHEMA = 1

Severity = Literal["error", "warning", "note"]
Verified = Literal["checked", "loads", "runs", "matches"]
DiffKind = Literal["added", "removed", "reshaped", "retyped", "changed", "unchanged", "unreadable"]
# None stands for an unknown size, or an unknown rank.
Shape = tuple[int | None, ...] | None

SEVERITIES: tuple[Severity, ...] = ("error", "warning", "note")
Subject = Literal["model", "program", "installation"]


class Family(NamedTuple):
    name: str
    subject: Subject = "model"  # what its rules are given
    about_files: bool = False  # and not about what is in them
    limits_releases: bool = False  # its errors count against the releases on which a model loads
    about_nodes: bool = False  # its faults lie in single nodes, which an export may leave out


# In the order in which a run meets them, which puts the likeliest root cause first.
FAMILIES = {
    family.name: family
    for family in (
        Family("environment", "installation"),
        Family("code", "program"),
        Family("path", about_files=True),
        Family("file", about_files=True),
        Family("op", limits_releases=True, about_nodes=True),
        Family("version", limits_releases=True, about_nodes=True),
        Family("kernel", limits_releases=True, about_nodes=True),
        Family("restore", limits_releases=True),
        Family("drift", limits_releases=True),
        Family("shape"),
    )
}


def family_order(name: str) -> int:
    return list(FAMILIES).index(name)


class UsageError(ValueError):
    """A wrong call, or input past a stated limit."""


@dataclass(frozen=True)
class Span:
    """A stretch of a program's text. All count from 1, columns in characters, and the end is exclusive."""

    file: str
    line: int
    column: int
    end_line: int
    end_column: int
    cell: int | None = None  # in a notebook, whose lines count within the cell
    source: str = ""  # the line on which it begins

    @property
    def label(self) -> str:
        cell = "" if self.cell is None else f"cell {self.cell}:"
        return f"{self.file}:{cell}{self.line}:{self.column}"


@dataclass(frozen=True)
class Edit:
    span: Span
    text: str  # what replaces the span


@dataclass(frozen=True)
class Fix:
    title: str
    safe: bool
    edits: list[Edit] = field(default_factory=list)


@dataclass(frozen=True)
class Finding:
    rule: str
    family: str
    severity: Severity
    message: str
    file: str | None = None
    facts: dict[str, Any] = field(default_factory=dict)
    help: str = ""
    fix: Fix | None = None
    # In a program: the first place, and then all of them.
    line: int | None = None
    column: int | None = None
    cell: int | None = None
    places: list[Span] = field(default_factory=list)

    @property
    def headline(self) -> str:
        return self.message.partition("\n")[0]

    @property
    def evidence(self) -> list[str]:
        return self.message.split("\n")[1:]


@dataclass(frozen=True)
class Skipped:
    check: str  # a label for the reader: code tells the kinds apart by their classes
    why: str


@dataclass(frozen=True)
class SkippedShapes(Skipped):
    check: str = field(default="shapes", init=False)


@dataclass(frozen=True)
class SkippedChecksums(Skipped):
    check: str = field(default="checksums", init=False)


@dataclass(frozen=True)
class ModelRow:
    """One checked model: `health` is its worst severity, or "ok" if it has notes at most."""

    path: str
    kind: str
    health: Literal["error", "warning", "ok"]
    rules: list[str]


@dataclass(frozen=True)
class ProgramRow:
    """One checked program. It has a date only if it is known to be older than Keras 3."""

    path: str
    health: Literal["error", "warning", "ok"]
    rules: list[str]
    written_for: str | None = None
    date_rests_on: list[str] = field(default_factory=list)


def _with_plain_strings(fields: list[tuple[str, Any]]) -> dict[str, Any]:
    """Advice is a subclass of str, which some serialisers refuse."""

    def plain(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(plain, value))
        return str.__str__(value) if isinstance(value, str) else value

    return {name: plain(value) for name, value in fields}


@dataclass(repr=False)
class Result:
    findings: list[Finding] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        """No finding is an error."""
        return all(finding.severity != "error" for finding in self.findings)

    def to_dict(self) -> dict[str, Any]:
        """The object that `--json` prints."""
        return {"schema": SCHEMA, **asdict(self, dict_factory=_with_plain_strings)}


@dataclass(frozen=True)
class ReleaseRange:
    """The releases of TensorFlow that load a model on a CPU, by their recorded facts."""

    summary: str  # "TensorFlow 2.3 to 2.15; before, the attribute X; after, Keras 3"
    releases: list[str]
    computes_the_same: list[str]  # those on which nothing is known to fail later, or to change its results
    obstacles: dict[str, list[str]]  # for each other release, why it does not load there
    caveats: list[str]  # why it does not compute the same; or, if none loads it, what package would help
    install: str | None = None  # the line for the newest release that suits it best
    pythons: list[str] = field(default_factory=list)  # for that line


@dataclass(repr=False)
class Report(Result):
    models: list[ModelRow] = field(default_factory=list)
    # By path. It is worked out for a page, and for a single model that a release is at fault for.
    loads_on: dict[str, ReleaseRange] = field(default_factory=dict)
    programs: list[ProgramRow] = field(default_factory=list)


@dataclass(repr=False)
class Explanation(Result):
    """With no findings, the text was not recognised."""

    own_lines: list[str] = field(default_factory=list)  # where the user's code failed, if there is no finding
    versions: dict[str, str] = field(default_factory=dict)  # as far as the error shows them


@dataclass(repr=False)
class Checkup(Result):
    parts: list["PartRow"] = field(default_factory=list)
    pip: list[list[str]] = field(default_factory=list)  # arguments for `python -m pip`, to be run in order
    commands: list[str] = field(default_factory=list)  # the same, as they are typed


@dataclass(repr=False)
class Pinned(Result):
    """The Python and the packages on which a project runs unchanged."""

    python: str = ""
    requirements: list[str] = field(default_factory=list)
    reasons: dict[str, str] = field(default_factory=dict)  # by requirement
    out: str | None = None  # the file, if one was written
    command: str = ""  # it builds the environment


@dataclass(frozen=True)
class LineChange:
    """One edit of a program, as whole lines. `key` names it for `leave_out`."""

    file: str  # relative to the project
    cell: int | None
    line: int
    before: str
    after: str
    key: str


@dataclass(frozen=True)
class ScriptRun:
    where: str  # "copy" or "original"
    command: str
    status: int | None  # None if it was stopped at the time limit
    output: str
    errors: str


@dataclass(frozen=True)
class Applied:
    rule: str
    title: str
    safe: bool
    details: list[str] = field(default_factory=list)
    changes: list[LineChange] = field(default_factory=list)


@dataclass(repr=False)
class FixReport(Result):
    model: str | None = None
    applied: list[Applied] = field(default_factory=list)
    verified: Verified = "checked"
    out: str | None = None  # the folder, if one was written
    dry_run: bool = False  # `applied` is only a plan
    load_with: str | None = None  # lines of Python that load `model`
    compared_with: str | None = None  # what its outputs match, if `verified` is "matches"
    took_step: bool = False  # the copy is compiled, and took a step of training
    # For programs and projects: the folder to run, and the pip requirements that it has beyond TensorFlow.
    project: str | None = None
    requires: list[str] = field(default_factory=list)
    diff: str | None = None
    runs: list[ScriptRun] = field(default_factory=list)


@dataclass(repr=False)
class Inspection(Result):
    path: str = ""
    kind: str = ""
    written_by: str | None = None
    producer: int | None = None
    variables: list["TensorRow"] = field(default_factory=list)
    inputs: list["TensorRow"] = field(default_factory=list)
    outputs: list["TensorRow"] = field(default_factory=list)
    signatures: list["SignatureRow"] = field(default_factory=list)
    ops: dict[str, int] = field(default_factory=dict)
    keras: str | None = None  # the Keras that wrote it, such as "Keras 2.1.6 on Theano"
    layers: list["LayerRow"] = field(default_factory=list)
    predictions: list["PredictionRow"] = field(default_factory=list)
    data_inputs: list["TensorRow"] = field(default_factory=list)
    switches: list["SwitchRow"] = field(default_factory=list)
    found: list["NodeRow"] | None = None  # None unless a pattern was given
    parameters: int | None = None  # of a Keras model, with each weight counted once
    loads_on: ReleaseRange | None = None  # None for weights alone, and for damaged files


@dataclass(repr=False)
class Diff(Result):
    a: str = ""
    b: str = ""
    variables: list["DiffRow"] = field(default_factory=list)
    nodes: list["DiffRow"] = field(default_factory=list)
    layers: list["DiffRow"] = field(default_factory=list)
