"""The keys under which the pieces of a partitioned variable are stored."""

from tfdebugkit.targets.schemas import Proto

# (start, length) in each dimension; a length of -1 takes all.
Extents = tuple[tuple[int, int], ...]
ESCAPES = {0x00: b"\x00\xff", 0xFF: b"\xff\x00"}


def extents_of(slice_proto: Proto) -> Extents:
    return tuple((e.start, e.length if e.HasField("length") else -1) for e in slice_proto.extent)


def slice_key(name: bytes, extents: Extents) -> bytes:
    escaped = b"".join(ESCAPES.get(byte, bytes([byte])) for byte in name)
    rank = len(extents).to_bytes((len(extents).bit_length() + 7) // 8, "big")
    numbers = b"".join(_ordered(number) for extent in extents for number in extent)
    return b"\x00" + escaped + b"\x00\x01" + bytes([len(rank)]) + rank + numbers


def piece_shape(shape: tuple[int, ...], extents: Extents | None) -> tuple[int, ...]:
    if extents is None:
        return shape
    return tuple(size if length < 0 else length for size, (_, length) in zip(shape, extents, strict=False))


def region(extents: Extents) -> tuple[slice, ...]:
    return tuple(slice(start, None if length < 0 else start + length) for start, length in extents)


def _ordered(number: int) -> bytes:
    """A signed number whose bytes sort as it does: its length in unary, then its two's complement."""
    length = (number if number >= 0 else ~number).bit_length() // 7 + 1
    marker = ((1 << length) - 1) << 7 * length
    return ((number % (1 << 8 * length)) ^ marker).to_bytes(length, "big")
