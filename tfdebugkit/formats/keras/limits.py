"""What a Keras file may ask of its reader. docs/keras.md states the same figures."""

from pathlib import Path

from tfdebugkit.report import UsageError

CONFIG_BYTES = 64 * 2**20
CONFIG_VALUES = 5_000_000
CONFIG_DEPTH = 100
HDF5_OBJECTS = 200_000
# The HDF5 library gets this long for a file, and a second more for each HDF5_BYTES_PER_SECOND of it.
HDF5_SECONDS = 20
HDF5_BYTES_PER_SECOND = 2_000_000
# Compressed data may unpack to this many times its size, or to UNPACKED_FLOOR if that is more.
UNPACKED_RATIO = 100
UNPACKED_FLOOR = 256 * 2**20


def most_unpacked(packed_bytes: int) -> int:
    return max(UNPACKED_FLOOR, UNPACKED_RATIO * packed_bytes)


def unpacks_too_far(path: Path) -> UsageError:
    return UsageError(f"{path} unpacks to more than the limit of {UNPACKED_RATIO} times its size")
