"""A binary graph with only the start of each large constant, read without holding the file in memory."""

from pathlib import Path
from typing import Any, BinaryIO

from tfdebugkit.files.wire import Malformed, read_varint, varint

# No rule looks far into a constant of this size. Smaller ones may be shapes, axes or paddings.
LARGE_BYTES = 1 << 15
KEPT_BYTES = 64
NUMBERS = {f"tensorflow.TensorProto.{name}" for name in ("tensor_content", "float_val", "double_val")}
MOST_NESTING = 100
VARINT, FIXED_64, WITH_LENGTH, FIXED_32 = 0, 1, 2, 5
LONGEST_HEADER = 20


def read_outline(path: Path, descriptor: Any) -> bytes:
    """Raises Malformed."""
    with path.open("rb") as file:
        return _message(file, path.stat().st_size, descriptor, MOST_NESTING)


def _message(file: BinaryIO, end: int, descriptor: Any, depth: int) -> bytes:
    parts = []
    while (start := file.tell()) < end:
        tag, header_size, size = _field_header(file.read(LONGEST_HEADER))
        if (field_end := start + header_size + size) > end or not depth:
            raise Malformed("a field does not end within its message")
        field = descriptor.fields_by_number.get(tag >> 3) if size > LARGE_BYTES else None
        if field and (field.message_type or field.full_name in NUMBERS):
            file.seek(start + header_size)
            if field.message_type:
                body = _message(file, field_end, field.message_type, depth - 1)
            else:
                body = file.read(KEPT_BYTES)
            parts += [varint(tag), varint(len(body)), body]
            file.seek(field_end)
        else:
            file.seek(start)
            parts.append(file.read(header_size + size))
    return b"".join(parts)


def _field_header(data: bytes) -> tuple[int, int, int]:
    """The tag, the size of the header, and the size of what follows it."""
    tag, position = read_varint(data, 0)
    kind = tag & 7
    if tag >> 3 and kind in (FIXED_32, FIXED_64):
        return tag, position, 4 if kind == FIXED_32 else 8
    if tag >> 3 and kind in (VARINT, WITH_LENGTH):
        number, position = read_varint(data, position)
        return tag, position, number if kind == WITH_LENGTH else 0
    raise Malformed("it is not a field")
