"""Which types have a kernel, from the registry of the installed TensorFlow."""

from collections.abc import Sequence
from typing import Any

from matplotlib.figure import Figure
from matplotlib.patches import Patch, Rectangle
from matplotlib.typing import ColorType
from rapidfuzz import process

from tfdebugkit.lessons.plots.diagram import AMBER, GREEN, GREY, INK, RED, headline, panels, tint
from tfdebugkit.report import UsageError
from tfdebugkit.targets.schemas import dtype_name
from tfdebugkit.targets.snapshot import snapshot

DTYPES = (
    "bool uint8 uint16 uint32 uint64 int8 int16 int32 int64 "
    "bfloat16 float16 float32 float64 complex64 complex128 string"
).split()
RUNS, NO_KERNEL, REFUSED = "has a kernel", "allowed, but no kernel", "not allowed by the op"
UNTOLD = "known only when it runs"
INDEX_TYPES = {"int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"}
LOOKS: dict[str, tuple[str, ColorType, str]] = {
    RUNS: ("✓", tint(GREEN, 0.3), INK),
    NO_KERNEL: ("✗", RED, "white"),
    UNTOLD: ("?", tint(AMBER, 0.3), INK),
    REFUSED: ("", tint(GREY), INK),
}


def type_attribute(op: str) -> str | None:
    """The attribute that the grid is about: the type of the data, and not that of a shape or an index."""
    ops = snapshot().ops
    if op not in ops:
        nearest = ", ".join(
            name for name, _, _ in process.extract(str(op), list(ops), processor=str.lower, limit=3)
        )
        raise UsageError(f"{snapshot().name} has no op {op!r}; the nearest are {nearest}")
    attrs = [attr for attr in ops[op].attr if attr.type == "type"]
    best = min(
        attrs, key=lambda attr: (set(_allowed(attr) or DTYPES) <= INDEX_TYPES, attr.name != "T"), default=None
    )
    return best.name if best else None


def _allowed(attr: Any) -> list[str]:
    return [dtype_name(number) for number in attr.allowed_values.list.type]


def kernel_row(op: str, device: str) -> dict[str, str]:
    """For each type, whether it runs. An op with no type attribute has the one column "any"."""
    attribute, kernels = type_attribute(op), snapshot().kernels(op, device)
    if attribute is None:
        return {"any": RUNS if kernels else NO_KERNEL}
    [declared] = [attr for attr in snapshot().ops[op].attr if attr.name == attribute]
    allowed = _allowed(declared) or DTYPES
    unconstrained = any(all(limit.name != attribute for limit in each.constraint) for each in kernels)
    if unconstrained and not _allowed(declared):
        return dict.fromkeys(DTYPES, UNTOLD)
    running = allowed if unconstrained else snapshot().kernel_types(op, attribute, device)
    # The quantized types are shown only for an op that takes nothing else.
    columns = DTYPES if set(allowed) & set(DTYPES) else allowed
    return {name: RUNS if name in running else NO_KERNEL if name in allowed else REFUSED for name in columns}


def draw_kernels(op: str) -> Figure:
    attribute = type_attribute(op)
    title = (
        f"{op}: kernels by device, and by the type {attribute}" if attribute else f"{op}: kernels by device"
    )
    return _draw({device: kernel_row(op, device) for device in ("CPU", "GPU")}, title)


def draw_cpu_kernels(ops: Sequence[str]) -> Figure:
    return _draw(
        {op: kernel_row(op, "CPU") for op in ops}, "Each ✗ builds without complaint, and fails on a CPU"
    )


def _draw(rows: dict[str, dict[str, str]], title: str) -> Figure:
    columns = list(dict.fromkeys(name for row in rows.values() for name in row))
    figure, [ax] = panels(1.5 + 0.34 * len(rows))
    for y, row in enumerate(rows.values()):
        for x, name in enumerate(columns):
            mark, fill, ink = LOOKS[row.get(name, REFUSED)]
            ax.add_patch(Rectangle((x - 0.5, y - 0.5), 1, 1, facecolor=fill, edgecolor="white", linewidth=2))
            ax.text(x, y, mark, ha="center", va="center", color=ink, size=12)
    ax.set(xlim=(-0.5, len(columns) - 0.5), ylim=(len(rows) - 0.5, -0.5))
    ax.set_xticks(range(len(columns)), columns, rotation=30, ha="right", rotation_mode="anchor")
    ax.set_yticks(range(len(rows)), list(rows))
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    used = {RUNS, NO_KERNEL, REFUSED, *(state for row in rows.values() for state in row.values())}
    key = [
        Patch(color=fill, label=f"{mark} {state}")
        for state, (mark, fill, _) in LOOKS.items()
        if state in used
    ]
    figure.legend(handles=key, loc="outside lower center", ncols=len(key), frameon=False)
    headline(ax, title)
    return figure
