"""A GraphDef, MetaGraphDef or SavedModel on disk, binary or text."""

import codecs
import itertools
import re
from dataclasses import dataclass, field
from pathlib import Path

from google.protobuf.message import DecodeError

from tfdebugkit.files.damage import Damage
from tfdebugkit.files.line_ends import only_crlf
from tfdebugkit.files.sniff import GRAPH_FORMS, impostor, sniff
from tfdebugkit.files.wire import Malformed, read_varint
from tfdebugkit.graph.view import Graph
from tfdebugkit.report import UsageError
from tfdebugkit.targets.schemas import Proto, message

MOST_BINARY_BYTES = (2 << 30) - 1  # protobuf's own limit
MOST_TEXT_BYTES = 256 << 20
MOST_NESTING = 100  # protobuf's own limit for binary messages


@dataclass
class GraphFile:
    path: Path
    form: str
    proto: Proto
    text: bool = False
    # Set where the text is in an encoding that TensorFlow does not read.
    encoding: str | None = None
    graphs: list[Graph] = field(init=False)

    def __post_init__(self) -> None:
        if self.form == "GraphDef":
            self.graphs = [Graph(self.proto)]
        else:
            metas = self.proto.meta_graphs if self.form == "SavedModel" else [self.proto]
            self.graphs = [Graph(meta.graph_def, meta) for meta in metas]

    def save(self) -> None:
        from google.protobuf import text_format

        if self.text:
            self.path.write_bytes(text_format.MessageToString(self.proto, as_utf8=False).encode())
        else:
            self.path.write_bytes(self.proto.SerializeToString())


def form_by_name(name: str) -> str:
    if name in ("saved_model.pb", "saved_model.pbtxt"):
        return "SavedModel"
    return "MetaGraphDef" if name.endswith(".meta") else "GraphDef"


def read_graph_file(path: Path, name: str) -> GraphFile:
    """Content decides the form; `name` only breaks a tie. Raises Damage."""
    kind = sniff(path)
    if damage := impostor(path, kind):
        raise damage
    text, form = kind.startswith("text "), kind.removeprefix("text ")
    limit = MOST_TEXT_BYTES if text else MOST_BINARY_BYTES
    if path.stat().st_size > limit:
        raise UsageError(
            f"{path} is past the limit of {round(limit / 2**20):,} MiB for a"
            f" {'text' if text else 'binary'} graph"
        )
    if text:
        return _from_text(path, form)
    known = form in GRAPH_FORMS
    form, data = form if known else form_by_name(name), path.read_bytes()
    try:
        file = GraphFile(path, form, message(form).FromString(data))
    except DecodeError:
        raise _why_unparsed(path, data, form, known) from None
    if not known and not any(graph.proto.node for graph in file.graphs):
        raise Damage("other_format", path, "unknown")
    return file


def _why_unparsed(path: Path, data: bytes, form: str, known: bool) -> Damage:
    if only_crlf(data):
        try:
            message(form).FromString(data.replace(b"\r\n", b"\n"))
        except DecodeError:
            return Damage("line_ends", path)
        return Damage("line_ends", path, undone="parses")
    if not known:
        if data.count(b"\xef\xbf\xbd") * 1000 > len(data):
            return Damage("corrupt", path, "it was opened and saved as text, which replaced its bytes")
        return Damage("other_format", path, "unknown")
    start, end = _last_field(data)
    if end > len(data) and _parses(form, data[:start]):
        return Damage("truncated", path, "it ends in the middle of a field", missing_bytes=end - len(data))
    return Damage("corrupt", path, f"it begins as a {form} and does not parse")


def _parses(form: str, data: bytes) -> bool:
    try:
        message(form).FromString(data)
    except DecodeError:
        return False
    return True


def _last_field(data: bytes) -> tuple[int, int]:
    """Where the last top-level field starts, and where it claims to end."""
    start = position = 0
    try:
        while position < len(data):
            start = position
            tag, position = read_varint(data, position)
            if tag & 7 not in (0, 2):
                return start, start
            number, position = read_varint(data, position)
            position += number if tag & 7 == 2 else 0
    except Malformed:
        return start, len(data) + 1 if len(data) - start < 10 else start
    return start, position


def _from_text(path: Path, form: str) -> GraphFile:
    from charset_normalizer import from_bytes
    from google.protobuf import text_format

    data = path.read_bytes()
    guess = from_bytes(data, cp_isolation=["utf_8", "utf_16", "gb18030"], threshold=1.0).best()
    if guess is None:
        raise Damage("corrupt", path, "it begins as a text graph and is not text throughout")
    text = str(guess)
    if _nesting(text) > MOST_NESTING:
        raise UsageError(f"{path} is past the limit of {MOST_NESTING} levels of nesting")
    try:
        proto = text_format.Merge(text, message(form)())
    except (text_format.ParseError, ValueError, TypeError, OverflowError) as error:
        if text.count("{") > text.count("}") and (getattr(error, "GetLine", int)() or 0) >= text.count("\n"):
            raise Damage("truncated", path, "it ends before its braces close") from None
        raise Damage("corrupt", path, f"its text does not parse: {str(error)[:200]}") from None
    foreign = "UTF-8 with a byte-order mark (BOM)" if data.startswith(codecs.BOM_UTF8) else None
    if guess.encoding != "utf_8":
        foreign = guess.encoding.upper().replace("_", "-")
    return GraphFile(path, form, proto, text=True, encoding=foreign)


def _nesting(text: str) -> int:
    marks = re.findall(r'"[^"\\\n]*(?:\\.[^"\\\n]*)*"?|([{}<>])', text)
    return max(itertools.accumulate(1 if mark in "{<" else -1 for mark in marks if mark), default=0)
