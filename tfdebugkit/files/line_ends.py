"""Binary files that went through a text-mode transfer."""

import io
import shutil
from pathlib import Path
from typing import Any

CHUNK_SIZE = 1 << 20


def only_crlf(data: bytes) -> bool:
    """Every line feed follows a carriage return, which in binary data is no accident."""
    return 0 < data.count(b"\n") == data.count(b"\r\n")


class _Undone(io.RawIOBase):
    def __init__(self, path: Path) -> None:
        self._file = path.open("rb")
        self._ready = self._held = b""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while not self._ready:
            fresh = self._file.read(CHUNK_SIZE)
            chunk = self._held + fresh
            if not chunk:
                return 0
            # A pair may straddle two chunks.
            self._held = b"\r" if fresh and chunk.endswith(b"\r") else b""
            self._ready = chunk[: len(chunk) - len(self._held)].replace(b"\r\n", b"\n")
        size = min(len(buffer), len(self._ready))
        buffer[:size], self._ready = self._ready[:size], self._ready[size:]
        return size

    def close(self) -> None:
        self._file.close()
        super().close()


def open_undone(path: Path) -> io.BufferedReader:
    """The file as it was before each LF became CRLF."""
    return io.BufferedReader(_Undone(path), CHUNK_SIZE)


def undo(source: Path, target: Path) -> None:
    with open_undone(source) as undone, target.open("wb") as file:
        shutil.copyfileobj(undone, file, CHUNK_SIZE)
