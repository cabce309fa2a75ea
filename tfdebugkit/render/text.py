"""Results as text for a terminal."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from tfdebugkit.advice import advise, command
from tfdebugkit.formatting import aligned, count, shape_text
from tfdebugkit.render import project_text
from tfdebugkit.render.advice import COMMAND_LINE, Spelling
from tfdebugkit.render.summaries import causes, percent, tally, visible, what_could_be_read, what_was_checked
from tfdebugkit.report import (
    Checkup,
    Diff,
    Explanation,
    Finding,
    FixReport,
    Inspection,
    Pinned,
    ReleaseRange,
    Report,
    Result,
)
from tfdebugkit.rules import all_rules

if TYPE_CHECKING:
    from tfdebugkit.rows import DiffRow, LayerRow, TensorRow

COLOURS = {"error": "1;31", "warning": "1;33", "note": "1;36"}
MOST_ROWS = 200
MOST_DETAILS = 8
VERIFIED = {
    "checked": "checked, but not loaded in TensorFlow",
    "loads": "TensorFlow loads it",
    "runs": "TensorFlow loads and runs it",
    "matches": "TensorFlow runs it, and its outputs match {}",
}
HELD_BACK = advise("A repair that rests on a guess, or changes a type, was held back: add {--unsafe}.")


def to_text(result: Result, colour: bool = False, spelling: Spelling = COMMAND_LINE) -> str:
    result = spelling.result(result)
    blocks = [_finding(each, colour, linked=isinstance(result, Explanation)) for each in result.findings]
    if isinstance(result, Inspection):
        blocks += _inspection(result)
    elif isinstance(result, Diff):
        blocks += [
            _changes("layer", result.layers),
            _changes("variable", result.variables),
            _changes("node", result.nodes),
        ]
    elif isinstance(result, Checkup):
        blocks.insert(
            0, _table([(each.health, each.name, each.version, each.remark) for each in result.parts])
        )
        blocks.append(_section("The cure:", [(command,) for command in result.commands]))
    elif isinstance(result, Pinned):
        blocks.append(_section(f"Python {result.python}, with:", list(result.reasons.items())))
        wrote = f"Wrote {result.out}. " if result.out else ""
        blocks.append(_section(f"{wrote}Build it with:", [(result.command,)]))
    elif isinstance(result, FixReport):
        blocks.insert(0, list(_applied(result)))
    elif isinstance(result, Report) and len(result.models) > 1:
        blocks.append(
            _table(
                [("health", "model", "kind", "causes")]
                + [(m.health, m.path, m.kind, ", ".join(m.rules)) for m in result.models],
                None,
            )
        )
        blocks.append(_table([(count(number, "model"), rule) for rule, number in causes(result)]))
    elif isinstance(result, Report):
        blocks += map(_loads_on, result.loads_on.values())
    if isinstance(result, Report):
        blocks.append(project_text.dates(result))
    if isinstance(result, FixReport):
        blocks += project_text.runs(result)
    skipped = [f"not checked: {each.check}: {each.why}" for each in result.skipped[:MOST_ROWS]]
    blocks.append([visible(spelling.text(line)) for line in skipped + _verdict(result)])
    return "\n\n".join("\n".join(map(spelling.text, block)) for block in blocks if block)


def _finding(finding: Finding, colour: bool, linked: bool) -> list[str]:
    label = f"{finding.severity}[{finding.rule}]"
    label = f"\x1b[{COLOURS[finding.severity]}m{label}\x1b[0m" if colour else label
    first, *more = finding.help.split("\n")
    lines = [
        *project_text.places(finding),
        *finding.evidence,
        *([f"help: {first}"] if first else []),
        *(f"  {line}" for line in more),
    ]
    if linked:
        lesson = all_rules()[finding.rule].lesson
        lines.append(
            f"more: {command('rule', finding.rule)}" + (f", or the lesson {lesson}" if lesson else "")
        )
    return [f"{label}: {visible(finding.headline)}", *(f"  {visible(line)}" for line in lines)]


def _verdict(result: Result) -> list[str]:
    if isinstance(result, Explanation):
        unknown = "This error is not recognised. It is none of the failures that tfdebugkit knows."
        return [] if result.findings else [unknown, *(f"  {line}" for line in what_could_be_read(result))]
    if isinstance(result, Checkup):
        return [f"this installation: {tally(result.findings) or 'no problems found'}"]
    if isinstance(result, Report):
        return [f"{what_was_checked(result)}: {tally(result.findings) or 'no problems found'}"]
    return _outcome(result) if isinstance(result, FixReport) else []


def _applied(report: FixReport) -> Iterator[str]:
    verb = "would fix" if report.dry_run else "fixed" if report.out else "tried"
    for each in report.applied:
        yield visible(f"{verb}[{each.rule}]: {each.title}{'' if each.safe else ' (unsafe)'}")
        most = None if report.dry_run else MOST_DETAILS
        yield from ("  " + line for line in _table([(detail,) for detail in each.details], most))


def _outcome(report: FixReport) -> list[str]:
    held_back = any(each.fix and not each.fix.safe and each.severity != "note" for each in report.findings)
    lines = [HELD_BACK] if held_back else []
    if report.dry_run:
        return [*lines, "This was a dry run: nothing was written."]
    if report.project:
        return [*lines, *project_text.outcome(report)]
    if report.model is None:
        written = f"{report.out} holds a partly repaired copy" if report.out else "Nothing was written"
        return [*lines, f"{written}. What remains: {tally(report.findings)}."]
    opening = (
        f"Wrote {report.model}"
        if report.out
        else f"Nothing was repaired, so nothing was written. Use {report.model}"
    )
    code = [f"  {line}" for line in (report.load_with or "").split("\n")]
    return [
        *lines,
        opening,
        f"verified: {report.verified} ({what_was_verified(report)})",
        "load it with:",
        *code,
    ]


def _table(rows: Sequence[Sequence[str]], most: int | None = MOST_ROWS) -> list[str]:
    shown = aligned([[visible(cell) for cell in row] for row in rows[:most]])
    return shown + (
        [advise("and {:,} more, which {--json} lists", len(rows) - len(shown))]
        if len(rows) > len(shown)
        else []
    )


def _section(title: str, rows: Sequence[Sequence[str]]) -> list[str]:
    return [visible(title), *("  " + line for line in _table(rows))] if rows else []


def _tensors(tensors: Sequence["TensorRow"]) -> list[tuple[str, str, str]]:
    return [(each.name, each.dtype, shape_text(each.shape)) for each in tensors]


def _inspection(result: Inspection) -> list[list[str]]:
    if not (result.variables or result.ops or result.layers):
        return []
    facts = [result.kind]
    facts += [f"written by {result.keras}"] if result.keras else []
    facts += [f"written by TensorFlow {result.written_by}"] if result.written_by else []
    facts += [f"GraphDef version {result.producer}"] if result.producer else []
    title = [visible(f"{result.path}: {', '.join(facts)}")]
    if result.found is not None:
        rows = [(each.name, each.op, ", ".join(each.inputs)) for each in result.found]
        return [title, _section(count(len(rows), "matching node"), rows) or ["No node matches."]]
    ops = [f"{op} {number:,}" for op, number in result.ops.items()]
    op_lines = [(", ".join(ops[start : start + 6]),) for start in range(0, len(ops), 6)]
    return [
        title,
        _loads_on(result.loads_on),
        *_interface(result),
        _layers(result.layers, result.parameters or 0),
        _section(count(len(result.variables), "variable"), _tensors(result.variables)),
        _section(count(sum(result.ops.values()), "node"), op_lines),
    ]


def _loads_on(found: ReleaseRange | None) -> list[str]:
    if found is None:
        return []
    lines = [*found.caveats]
    if found.install:
        pythons = dict.fromkeys([found.pythons[0], found.pythons[-1]])
        lines.append(f"{found.install}   (Python {' to '.join(pythons)})")
    return [visible(f"loads on {found.summary}"), *(visible(f"  {line}") for line in lines)]


def _interface(result: Inspection) -> Iterator[list[str]]:
    """What goes in and what comes out."""
    for each in result.signatures:
        sides = (("in", each.inputs), ("out", each.outputs))
        rows = [(side, key, *_tensors([row])[0]) for side, tensors in sides for key, row in tensors.items()]
        yield _section(f"signature {each.name} (tags: {', '.join(each.tags)})", rows)
    if result.signatures:
        return
    if result.predictions:
        yield _section("data inputs", _tensors(result.data_inputs))
        yield _section("predictions", [(*_tensors([each])[0], each.why) for each in result.predictions])
        yield _section("switches, at inference", [(s.name, str(s.value), s.why) for s in result.switches])
    elif result.layers:
        yield _section("inputs", _tensors(result.inputs))
        yield _section("outputs", _tensors(result.outputs))
    else:
        yield _section("inputs", _tensors(result.inputs))
        yield _section("outputs (inferred)", [(each.name, each.dtype) for each in result.outputs])


def _layers(layers: list["LayerRow"], parameters: int) -> list[str]:
    rows = [
        (
            each.name,
            each.layer,
            " ".join(map(shape_text, each.output_shapes)),
            f"{each.parameters:,}" + ("" if each.trainable else " (frozen)"),
            ", ".join(each.inputs),
        )
        for each in layers
    ]
    title = f"{count(len(layers), 'layer')}, {count(parameters, 'parameter')}"
    return _section(title, [("layer", "class", "output", "parameters", "fed by"), *rows]) if rows else []


def _changes(noun: str, rows: list["DiffRow"]) -> list[str]:
    def cells(row: "DiffRow") -> tuple[str, ...]:
        sides = " -> ".join(dict.fromkeys(filter(None, (row.before, row.after))))
        moved = f"moved {percent(row.relative_change)}" if row.relative_change else ""
        return row.change, row.name, sides, " ".join(filter(None, (moved, row.non_finite)))

    if not rows:
        return []
    totals = ", ".join(
        f"{number:,} {change}" for change, number in Counter(row.change for row in rows).items()
    )
    # Which weights did not move is often the question. Which nodes did not change never is.
    shown = sorted(
        (r for r in rows if noun == "variable" or r.change != "unchanged"),
        key=lambda r: r.change == "unchanged",
    )
    title = f"{count(len(rows), noun)}: {totals}"
    return _section(title, list(map(cells, shown))) or [title]


def what_was_verified(report: FixReport) -> str:
    words = VERIFIED[report.verified].format(report.compared_with)
    return f"{words}; it takes a step of training" if report.took_step else words
