"""Varints and checksums, as TensorFlow's files hold them."""

import google_crc32c

MASK_DELTA = 0xA282EAD8
crc32c = google_crc32c.value
extend_crc32c = google_crc32c.extend


class Malformed(ValueError):
    """Bytes that cannot be what they should be."""


def masked(crc: int) -> int:
    return (((crc >> 15) | (crc << 17)) + MASK_DELTA) & 0xFFFFFFFF


def read_varint(data: bytes, position: int) -> tuple[int, int]:
    """The value, and the position after it."""
    value = 0
    for index, byte in enumerate(data[position : position + 10]):
        value |= (byte & 0x7F) << 7 * index
        if byte < 0x80:
            return value, position + index + 1
    raise Malformed("a number does not end")


def varint(value: int) -> bytes:
    encoded = bytearray()
    while value >= 0x80:
        encoded.append(value & 0x7F | 0x80)
        value >>= 7
    return bytes([*encoded, value])
