"""The rows of the tables that `inspect`, `diff`, `doctor` and the flow of shapes give."""

from dataclasses import dataclass
from typing import Literal

from tfdebugkit.report import DiffKind, Shape


@dataclass(frozen=True)
class PartRow:
    """One part of an installation."""

    name: str
    version: str
    health: Literal["error", "warning", "ok", "untried"]
    remark: str


@dataclass(frozen=True)
class TensorRow:
    name: str
    dtype: str
    shape: Shape


@dataclass(frozen=True)
class SignatureRow:
    name: str
    tags: list[str]
    inputs: dict[str, TensorRow]
    outputs: dict[str, TensorRow]


@dataclass(frozen=True)
class LayerRow:
    name: str  # a nested layer has its model's name and a slash before its own
    layer: str  # its class
    output_shapes: list[Shape]
    parameters: int
    trainable: bool
    inputs: list[str]  # the layers that feed it
    depth: int = 0  # how many models lie between it and the outermost


@dataclass(frozen=True)
class PredictionRow(TensorRow):
    why: str = ""


@dataclass(frozen=True)
class SwitchRow:
    name: str
    value: bool | int | float  # at inference
    why: str = ""


@dataclass(frozen=True)
class NodeRow:
    name: str
    op: str
    inputs: list[str]


@dataclass(frozen=True)
class DiffRow:
    name: str
    change: DiffKind
    before: str | None = None
    after: str | None = None
    relative_change: float | None = None  # |after - before| / |before|, where that is finite
    non_finite: str | None = None  # such as "NaN in B"


@dataclass(frozen=True)
class FlowStep:
    """One node on the way of the given inputs through a graph. A failing node has no shape."""

    node: str
    op: str
    shape: Shape
    input_shapes: list[Shape]
    sources: list[str]  # the earlier steps that feed it
    error: str | None = None
    changes_batch: bool = False
