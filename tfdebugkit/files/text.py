"""Bytes to text."""

from typing import NamedTuple

# What consoles and editors write. Left to choose among all codecs, short texts are often misjudged.
ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_32", "gb18030", "cp1252", "latin_1"]


class Decoded(NamedTuple):
    text: str
    encoding: str
    has_bom: bool

    @property
    def is_guess(self) -> bool:
        """Nothing in a file tells one legacy encoding from another."""
        return not self.encoding.startswith("UTF")

    @property
    def description(self) -> str:
        if self.is_guess:
            return "a legacy encoding"
        return self.encoding + (" with a byte-order mark (BOM)" if self.has_bom else "")


def decode(data: bytes) -> Decoded | None:
    """None if it is not text."""
    from charset_normalizer import from_bytes

    matches = from_bytes(data, cp_isolation=ENCODINGS, threshold=10, preemptive_behaviour=False)
    # Bytes that are valid UTF-8 are UTF-8, however odd they look as language.
    match = min(matches, key=lambda each: each.encoding != "utf_8" or "\0" in str(each), default=None)
    return None if match is None else Decoded(str(match), match.encoding.upper().replace("_", "-"), match.bom)
