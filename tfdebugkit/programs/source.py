"""A program's text, its trees, and the places in it. A script is one chunk, and so is a notebook's cell."""

import ast
import io
import re
import tokenize
import warnings
from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from tfdebugkit.programs import notebooks
from tfdebugkit.programs.tree import Node, chunk_of, index
from tfdebugkit.report import Span

if TYPE_CHECKING:
    from tfdebugkit.programs.scopes import Scopes

MOST_QUOTED = 300
LINE_END = re.compile(r"\r\n?|\n")


@dataclass(eq=False, repr=False)
class Chunk:
    program: "Program"
    text: str
    cell: int | None = None
    tree: Node = None
    error: SyntaxError | None = None

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *(match.end() for match in LINE_END.finditer(self.text))]

    @cached_property
    def newline(self) -> str:
        match = LINE_END.search(self.text)
        return match[0] if match else "\n"

    def line(self, number: int) -> str:
        """A line with its line end."""
        starts = self.line_starts
        return self.text[starts[number - 1] : starts[number] if number < len(starts) else None]

    def start(self, node: Node) -> int:
        return self._offset(node.lineno, node.col_offset)

    def end(self, node: Node) -> int:
        return self._offset(node.end_lineno, node.end_col_offset)

    def _offset(self, line: int, column_in_bytes: int) -> int:
        if self.text.isascii():
            return self.line_starts[line - 1] + column_in_bytes
        before = self.line(line).encode(errors="replace")[:column_in_bytes]
        return self.line_starts[line - 1] + len(before.decode(errors="ignore"))

    def span(self, start: int, end: int) -> Span:
        starts, name = self.line_starts, self.program.shown
        first, last = bisect_right(starts, start), bisect_right(starts, end)
        source = self.line(first).rstrip("\r\n")[:MOST_QUOTED]
        return Span(
            name, first, start - starts[first - 1] + 1, last, end - starts[last - 1] + 1, self.cell, source
        )

    def line_span(self, number: int) -> Span:
        number = max(1, min(number, len(self.line_starts)))
        start = self.line_starts[number - 1]
        return self.span(start, start + len(self.line(number).rstrip("\r\n")))

    def offsets(self, span: Span) -> tuple[int, int]:
        starts = self.line_starts
        return starts[span.line - 1] + span.column - 1, starts[span.end_line - 1] + span.end_column - 1


@dataclass(eq=False, repr=False)
class Program:
    name: str  # relative to its project, with forward slashes
    shown: str  # as findings spell it
    data: bytes
    chunks: list[Chunk] = field(default_factory=list)
    unreadable: str = ""  # why it has no chunks
    outputs: str = ""  # the text that a notebook printed when it last ran
    python: str = ""  # the version of a notebook's kernel
    encoding: str = "utf-8"
    scopes: "Scopes | None" = None  # made when a name is first looked up

    @property
    def is_notebook(self) -> bool:
        return self.name.lower().endswith(".ipynb")

    @property
    def folder(self) -> PurePosixPath:
        return PurePosixPath(self.name).parent

    @cached_property
    def text(self) -> str:
        return "\n".join(chunk.text for chunk in self.chunks)

    @cached_property
    def _by_type(self) -> dict[type, list[Node]]:
        indexes = [index(chunk.tree) for chunk in self.chunks if chunk.tree]
        if len(indexes) == 1:
            return indexes[0]
        merged: dict[type, list[Node]] = defaultdict(list)
        for each in indexes:
            for kind, nodes in each.items():
                merged[kind] += nodes
        return merged

    def nodes(self, *kinds: type) -> list[Node]:
        if len(kinds) == 1:
            return self._by_type[kinds[0]]
        return [node for kind in kinds for node in self._by_type[kind]]

    def with_texts(self, texts: dict[int | None, str]) -> "Program":
        """The program with new text for these cells. All else stays byte for byte."""
        if self.is_notebook:
            return read_program(self.name, self.shown, notebooks.with_sources(self.data, texts))
        return read_program(self.name, self.shown, texts[None].encode(self.encoding))


def read_program(name: str, shown: str, data: bytes) -> Program:
    program = Program(name, shown, data)
    try:
        if program.is_notebook:
            cells, program.outputs, program.python = notebooks.read(data)
            program.chunks = [Chunk(program, text, number) for number, text in cells.items()]
        else:
            program.encoding = tokenize.detect_encoding(io.BytesIO(data).readline)[0]
            program.chunks = [Chunk(program, data.decode(program.encoding))]
    except (SyntaxError, ValueError, LookupError, RecursionError) as error:
        program.unreadable = str(error)
    for chunk in program.chunks:
        try:
            chunk.tree = notebooks.parse_cell(chunk.text, parse) if program.is_notebook else parse(chunk.text)
            chunk.tree.chunk = chunk
        except SyntaxError as error:
            chunk.error = error
    return program


def parse(text: str) -> ast.Module:
    """Raises only SyntaxError."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return ast.parse(text)
    except (RecursionError, MemoryError):
        raise SyntaxError("it is nested more deeply than Python can parse") from None
    except ValueError as error:
        raise SyntaxError(str(error)) from None


def program_of(node: Node) -> Program:
    return chunk_of(node).program


def span_of(node: Node) -> Span:
    chunk = chunk_of(node)
    return chunk.span(chunk.start(node), chunk.end(node))


def source_of(node: Node) -> str:
    chunk = chunk_of(node)
    return chunk.text[chunk.start(node) : chunk.end(node)]
