"""The sorted table of an .index file and of a V1 checkpoint."""

import io
import os
from collections.abc import Iterable, Iterator
from typing import BinaryIO

from tfdebugkit.files.sniff import TABLE_MAGIC
from tfdebugkit.files.wire import Malformed, crc32c, extend_crc32c, masked, read_varint, varint

FOOTER_SIZE = 48
TRAILER_SIZE = 5
BLOCK_SIZE = 256 * 1024
RESTART_INTERVAL = 16
RAW, SNAPPY = 0, 1
# Snappy cannot shrink anything by more than this, so a larger claim is damage.
SNAPPY_MOST_GAIN = 32

Entry = tuple[bytes, bytes]
Handle = tuple[int, int]


class NoFooter(Malformed):
    """The file does not end as a table does."""


class Table:
    """Iterating gives the entries of every sound block; `bad_blocks` then holds the last key of the rest."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._size = file.seek(0, io.SEEK_END)
        file.seek(max(0, self._size - FOOTER_SIZE))
        footer = file.read(FOOTER_SIZE)
        if len(footer) < FOOTER_SIZE or not footer.endswith(TABLE_MAGIC):
            raise NoFooter("the table's footer is not there")
        meta_handle, position = _handle(footer, 0)
        self._block(meta_handle)
        index = self._block(_handle(footer, position)[0])
        self._blocks = [(key, _handle(value, 0)[0]) for key, value in _entries(index)]
        self.bad_blocks: list[bytes] = []

    def __iter__(self) -> Iterator[Entry]:
        self.bad_blocks = []
        for last_key, handle in self._blocks:
            try:
                yield from _entries(self._block(handle))
            except Malformed:
                self.bad_blocks.append(last_key)

    def get(self, key: bytes) -> bytes | None:
        handle = next((handle for last_key, handle in self._blocks if last_key >= key), None)
        return dict(_entries(self._block(handle))).get(key) if handle else None

    def _block(self, handle: Handle) -> bytes:
        offset, size = handle
        if offset + size + TRAILER_SIZE > self._size:
            raise Malformed("a block lies past the end of the file")
        self._file.seek(offset)
        block, trailer = self._file.read(size), self._file.read(TRAILER_SIZE)
        if masked(extend_crc32c(crc32c(block), trailer[:1])) != int.from_bytes(trailer[1:], "little"):
            raise Malformed(f"the block at byte {offset:,} fails its checksum")
        return _decompressed(block) if trailer[0] == SNAPPY else block


def _decompressed(block: bytes) -> bytes:
    import cramjam

    if read_varint(block, 0)[0] > SNAPPY_MOST_GAIN * len(block):
        raise Malformed("a compressed block claims an impossible size")
    try:
        return bytes(cramjam.snappy.decompress_raw(block))
    except cramjam.DecompressionError as error:
        raise Malformed(f"a block does not decompress: {error}") from None


def _handle(data: bytes, position: int) -> tuple[Handle, int]:
    offset, position = read_varint(data, position)
    size, position = read_varint(data, position)
    return (offset, size), position


def _entries(block: bytes) -> list[Entry]:
    end = len(block) - 4 * (int.from_bytes(block[-4:], "little") + 1)
    entries, key, position = [], b"", 0
    while position < end:
        shared, unshared, length = block[position : position + 3]
        if shared | unshared | length < 0x80:
            position += 3
        else:
            shared, position = read_varint(block, position)
            unshared, position = read_varint(block, position)
            length, position = read_varint(block, position)
        start = position + unshared
        key = key[:shared] + block[position:start]
        position = start + length
        entries.append((key, block[start:position]))
    if position != end:
        raise Malformed("a block's entries overrun it")
    return entries


def first_value(data: bytes) -> bytes:
    """What is left of the entry with the empty key, read from the start of a table that was cut short."""
    length, position = read_varint(data, 2)
    return data[position : position + length]


def write_table(file: BinaryIO, entries: Iterable[Entry]) -> None:
    def write_block(block: list[Entry]) -> bytes:
        data = _encode_block(block)
        handle = varint(file.tell()) + varint(len(data))
        data += bytes([RAW])
        file.write(data + masked(crc32c(data)).to_bytes(4, "little"))
        return handle

    blocks: list[list[Entry]] = [[]]
    size = 0
    for entry in sorted(entries):
        if size >= BLOCK_SIZE:
            blocks.append([])
            size = 0
        blocks[-1].append(entry)
        size += len(entry[0]) + len(entry[1])
    index = [(block[-1][0], write_block(block)) for block in blocks]
    file.write(
        (write_block([]) + write_block(index)).ljust(FOOTER_SIZE - len(TABLE_MAGIC), b"\0") + TABLE_MAGIC
    )


def _encode_block(entries: list[Entry]) -> bytes:
    data, restarts, previous = bytearray(), [0], b""
    for number, (key, value) in enumerate(entries):
        if number and number % RESTART_INTERVAL == 0:
            restarts.append(len(data))
            previous = b""
        shared = len(os.path.commonprefix([previous, key]))
        data += varint(shared) + varint(len(key) - shared) + varint(len(value)) + key[shared:] + value
        previous = key
    return bytes(data) + b"".join(number.to_bytes(4, "little") for number in (*restarts, len(restarts)))
