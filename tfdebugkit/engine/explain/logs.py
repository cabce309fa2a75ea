"""Logs, tracebacks and notebooks, as text that can be searched."""

import html
import json
import re
from pathlib import Path

from tfdebugkit.files.text import decode
from tfdebugkit.report import UsageError

LIMIT = 64 * 2**20
CONSOLE_WIDTHS = (80, 120)

_COLOUR = re.compile(r"(?:\x1b|\\x1b|\\u001b|\\033|[←␛\ufffd])\[[\d;?]{0,20}[A-Za-z]|\[\d[\d;]{0,12}m(?!\])")
# Colab and VS Code make links of the frames.
_LINK = re.compile(r"\[([^\[\]\n]{1,300})\]\((?:https?|file|vscode)[^)\s]{1,600}\)")
_ENTITY = re.compile(r"&(?:quot|lt|gt|amp|nbsp|apos|#39|#x27|#34);")
# As in JSON and gRPC replies. A backslash and an n before a letter may be part of a Windows path.
_ESCAPED_BREAK = re.compile(r"\\(?:r\\)?n(?:\\[nt]){0,4}(?=[ \[(\"']|[A-Z][a-z]+ )")
_STATUS = re.compile(
    r"""StatusCode\.([A-Z_]{7,20}),?(?:\s|\\[nt]){1,12}details ?= ?\\?["']"""
    r"|\b(INVALID_ARGUMENT|FAILED_PRECONDITION|NOT_FOUND|DATA_LOSS|OUT_OF_RANGE|UNIMPLEMENTED): "
)
_JSON_ERROR = re.compile(r"""["']error["']: ?["']""")
_ESCAPED_LETTER = re.compile(r"\\{1,2}u(00[23][0-9a-fA-F])")
_ESCAPED_TWICE = re.compile(r"\\\\n\\\\t")
_REST_OF_PATH = re.compile(r"(?=.{0,200}(ckpt|\.index|-of-\d|\.h5|\.pb))(?!\.{0,2}/)[\w./\\-]{1,200}")
# In a line of source that a traceback quotes: under its frame, or numbered as IPython does.
_COMMENT = re.compile(
    r"(?m)^((?:File .{1,300}, line \d+, in \S+\n(?!\S*(?:Error|Exception)\b)"
    r"|(?:-+> ?)?\d{1,6} )[^#\n]{0,300}?)"
    r"(?<!\S)#(?!\d).*"
)
_NEW_RECORD = re.compile(
    r"\s{2}|\t|\d{4}-\d\d-\d\d|[IWEF](?:\d{4})? |Traceback|[\w.]{0,80}(?:Error|Exception)\b[ :]|[A-Z]{4,8}:"
)


def require_within_limit(size: int) -> None:
    if size > LIMIT:
        raise UsageError(f"the text is over the limit of {LIMIT >> 20} MB: give the part around the error")


def read_log(source: Path | bytes) -> str:
    """The text of a file or of standard input. Of a notebook, what its cells raised or logged."""
    name = "the input"
    if isinstance(source, Path):
        name = str(source)
        try:
            with source.open("rb") as file:
                source = file.read(LIMIT + 1)
        except OSError as error:
            raise UsageError(f"cannot read {name}: {error.strerror}") from None
    require_within_limit(len(source))
    # A log that was cut or rotated is padded with NULs. Fours leave UTF-16 and UTF-32 aligned.
    decoded = decode(re.sub(rb"(?:\0{4})+", b"", source))
    text = decoded.text.strip("\0") if decoded else ""
    if decoded is None or text.count("\0") * 50 > len(text):
        raise UsageError(f"{name} is not text: explain reads error messages, and check reads models")
    return _notebook_errors(text, name) if re.match(r'\s*\{\s*"(cells|nbformat|metadata)"', text) else text


def _notebook_errors(text: str, name: str) -> str:
    try:
        outputs = [output for cell in json.loads(text)["cells"] for output in cell.get("outputs", [])]
        parts: list[str] = []
        for output in outputs:
            if output["output_type"] == "error":
                parts += output["traceback"] or [f"{output['ename']}: {output['evalue']}"]
            elif output["output_type"] == "stream":
                parts.append("".join(output["text"]))
        return "\n".join(parts)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        if name.endswith(".ipynb"):
            raise UsageError(f"{name} is not a complete Jupyter notebook") from None
        return text  # some other JSON log


def plain_text(text: str) -> str:
    """Without what terminals, web pages and Markdown have added, and the marks under a quoted line."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    text = _LINK.sub(r"\1", _COLOUR.sub("", text))
    text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    text = _ESCAPED_BREAK.sub("\n", _out_of_replies(text))
    for mark, plain in [
        ('\\"', '"'),
        ("\\'", "'"),
        ("\xa0", " "),
        ("\u200b", ""),
        ("\ufeff", ""),
        ("**", ""),
        ("\0", ""),
    ]:
        text = text.replace(mark, plain)
    lines = (line.lstrip(" \t>").rstrip() for line in _unwrapped(text).split("\n"))
    return re.sub(r"[ \t][ \t][ \t]+", " ", "\n".join(line for line in lines if line.strip("~^")))


def without_comments(text: str) -> str:
    """Spaces take the place of the comments in quoted source, so that every offset stays."""
    return _COMMENT.sub(lambda line: line[1].ljust(len(line[0])), text) if "#" in text else text


def _out_of_replies(text: str) -> str:
    """An error in a reply of gRPC or of Serving's REST API, as TensorFlow would have raised it."""

    def as_exception(status: re.Match[str]) -> str:
        if status[2]:  # as earlier releases spelled it
            return status[2].capitalize().replace("_", " ") + ": "
        return status[1].title().replace("_", "") + "Error: "

    text = _JSON_ERROR.sub("Error: ", _STATUS.sub(as_exception, text))
    text = _ESCAPED_LETTER.sub(lambda escape: chr(int(escape[1], 16)), text)
    return _ESCAPED_TWICE.sub(r"\\n", text)


def _unwrapped(text: str) -> str:
    """Rejoin the lines that a console broke at its right edge."""
    lines = text.split("\n")
    width = max(map(len, lines))
    full = {line for line in lines if len(line) == width}
    has_edge = width in CONSOLE_WIDTHS or len(full) >= 3 and 40 <= width <= 300

    def goes_on(line: str, following: str) -> bool:
        if not following or len(line) < min(width, CONSOLE_WIDTHS[0] - 1) or _NEW_RECORD.match(following):
            return False
        if has_edge:
            return len(line) == width
        return bool(
            _REST_OF_PATH.fullmatch(following) and re.search(r"[\\/]", line[-300:].rpartition(" ")[2])
        )

    pairs = zip(lines, [*lines[1:], ""], strict=True)
    return "".join(line if goes_on(line, following) else line + "\n" for line, following in pairs)
