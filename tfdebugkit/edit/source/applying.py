"""Apply edits to programs. An edited program always parses."""

import difflib
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from tfdebugkit.programs.source import LINE_END, Chunk, Program
from tfdebugkit.report import Edit, Span

Splice = tuple[int, int, str]
KEYWORD = re.compile(r", (\w+)=")


def overlap(program: Program, repairs: Sequence[Sequence[Edit]]) -> bool:
    return len(_select(program, repairs)[1]) < len(repairs)


def _select(
    program: Program, repairs: Sequence[Sequence[Edit]]
) -> tuple[dict[Chunk, list[Splice]], list[int]]:
    chunks = {chunk.cell: chunk for chunk in program.chunks}
    splices: dict[Chunk, list[Splice]] = defaultdict(list)
    by_line: dict[tuple[Chunk, int], list[Splice]] = defaultdict(list)
    taken = []
    for position, edits in enumerate(repairs):
        new = {}
        for edit in edits:
            chunk = chunks[edit.span.cell]
            splice, lines = (
                (*chunk.offsets(edit.span), edit.text),
                range(edit.span.line, edit.span.end_line + 1),
            )
            if splice not in by_line[chunk, lines[0]]:
                new[chunk, splice] = lines
        near = ((splice, by_line[chunk, line]) for (chunk, splice), lines in new.items() for line in lines)
        if not any(_collide(splice, other) for splice, others in near for other in others):
            taken.append(position)
            for (chunk, splice), lines in new.items():
                splices[chunk].append(splice)
                for line in lines:
                    by_line[chunk, line].append(splice)
    return splices, taken


def apply_edits(program: Program, repairs: Sequence[Sequence[Edit]]) -> tuple[Program, list[int]]:
    """The program with those repairs that do not overlap, and their positions. Each is whole or left out."""
    splices, taken = _select(program, repairs)
    try:
        edited = program.with_texts(
            {chunk.cell: _spliced(chunk.text, each) for chunk, each in splices.items()}
        )
        if _failures(edited) <= _failures(program) - {chunk.cell for chunk in splices}:
            return edited, taken
    except UnicodeEncodeError:
        pass
    if len(repairs) == 1:
        return program, []
    half = len(repairs) // 2  # Two repairs may each be right alone, as when both empty one block.
    edited, taken = apply_edits(program, repairs[:half])
    if taken:
        return edited, taken
    edited, taken = apply_edits(program, repairs[half:])
    return edited, [half + position for position in taken]


def moved(place: Span, old: Program, new: Program) -> Span:
    """Where a place lies after the program was edited. On a line that has changed, it is the whole line."""
    before, after = (next(e for e in each.chunks if e.cell == place.cell) for each in (old, new))
    matcher = difflib.SequenceMatcher(None, LINE_END.split(before.text), LINE_END.split(after.text), False)
    kind, first, _, new_first, _ = next(each for each in matcher.get_opcodes() if place.line <= each[2])
    shift = new_first - first
    if kind == "equal":
        return replace(place, line=place.line + shift, end_line=place.end_line + shift)
    return after.line_span(place.line + shift)


def _failures(program: Program) -> set[object]:
    return {chunk.cell for chunk in program.chunks if chunk.error} | (
        {"all"} if program.unreadable else set()
    )


def _adds_lines(splice: Splice) -> bool:
    return splice[0] == splice[1] and splice[2].endswith(("\n", "\r"))


def _adds_keywords(splice: Splice) -> bool:
    return (
        splice[0] == splice[1]
        and bool(KEYWORD.match(splice[2]))
        and splice[2].count("(") == splice[2].count(")")
    )


def _collide(one: Splice, other: Splice) -> bool:
    """Edits that touch may each count on the text that the other changes. Whole new lines never do."""
    if _adds_lines(one) or _adds_lines(other):
        return one[0] < other[1] and other[0] < one[1]
    if one[:2] == other[:2] and all(map(_adds_keywords, (one, other))):
        return not set(KEYWORD.findall(one[2])).isdisjoint(KEYWORD.findall(other[2]))
    return one[0] <= other[1] and other[0] <= one[1]


def _spliced(text: str, splices: list[Splice]) -> str:
    def order(splice: Splice) -> tuple[int, int, bool, bool]:
        return splice[0], splice[1], not _adds_lines(splice), not splice[2].startswith(("import ", "from "))

    pieces, done = [], 0
    for start, end, new in sorted(splices, key=order):
        pieces += [text[done:start], new]
        done = end
    return "".join([*pieces, text[done:]])
