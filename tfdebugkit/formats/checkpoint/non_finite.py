"""NaN and infinity among the bytes that the checksums read anyway. A healthy file needs no NumPy for this."""

from dataclasses import dataclass, field

from tfdebugkit.graph.tensors import numpy_type

# For each type: its size, and the values of its highest byte at which the exponent may be all ones.
TOP_BYTES = {
    "float16": (2, bytes([*range(0x7C, 0x80), *range(0xFC, 0x100)])),
    "bfloat16": (2, b"\x7f\xff"),
    "float32": (4, b"\x7f\xff"),
    "float64": (8, b"\x7f\xff"),
}
# Past the first of these, only the start of each tensor is looked at. Training that diverges fills a tensor.
MOST_BYTES, START_BYTES = 32 << 20, 64 << 10


@dataclass
class NonFinite:
    with_nan: list[str] = field(default_factory=list)
    with_infinity: list[str] = field(default_factory=list)
    complete: bool = True
    _budget: int = MOST_BYTES

    def look(self, name: str, dtype: str, data: bytes, is_start: bool) -> None:
        if dtype not in TOP_BYTES:
            return
        if self._budget < len(data):
            kept = data[: START_BYTES if is_start else 0]
            self.complete &= len(kept) == len(data)
            data = kept
        self._budget -= len(data)
        size, suspects = TOP_BYTES[dtype]
        tops = data[size - 1 :: size]
        if any(suspect in tops for suspect in suspects):
            self._look_closely(name, dtype, data[: len(tops) * size])

    def _look_closely(self, name: str, dtype: str, data: bytes) -> None:
        import numpy as np

        values = np.frombuffer(data, numpy_type(dtype))
        for names, test in (self.with_nan, np.isnan), (self.with_infinity, np.isinf):
            if name not in names[-1:] and test(values).any():
                names.append(name)
