"""Find the rules' wordings in a text, in time that grows only in step with its length."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate, islice

from tfdebugkit.rules.error_patterns import anchors, fields, pattern, squeezed
from tfdebugkit.rules.symptom import MatchedError, Symptom

PIECE = 2000
REACH = 1500  # how far a match may stretch beyond the piece that holds its anchor
MOST_PIECES = 25  # for one wording, from each end of the text
_STRING_IN_CODE = re.compile(
    r"(?:raise [\w.]+\(\s*(?:\d+ )?|^(?:-+> ?)?\d+ [^'\"\n]{0,60}?[ (=]?)f?['\"](?!\w+['\"] )[^\n]*\Z"
    r"|^\d+ +#[^\n]*\Z",
    re.MULTILINE,
)
# The line under a frame of Python's own traceback is source, unless it is the error itself.
_STRING_UNDER_FRAME = re.compile(
    r'File "[^\n]*", line \d+, in \S+\n(?! *[\w.]*(?:Error|Exception): )[^\n]*[=(\[,] ?[rfb]?[\'"][^\n]*\Z'
)
_START_OF_MESSAGE = re.compile(r"\n| [\w.]{1,80}(?:Error|Version): ")
_BLANK_IN_CODE = re.compile(r"%[sdr]\b|\{[\w.]*\}(?!\})")


class Haystack:
    """Patterns are slow, so each runs only around the places where its anchor is."""

    def __init__(self, text: str) -> None:
        self.text = text
        pieces = [squeezed(text[start : start + PIECE]) for start in range(0, len(text), PIECE)]
        self._letters = b"".join(pieces)
        self._starts = [0, *accumulate(map(len, pieces))]
        self._pieces: dict[bytes, list[int]] = {}
        self.left_unread = False

    def matches(self, symptom: Symptom) -> list[MatchedError]:
        found: list[MatchedError] = []
        taken: set[int] = set()
        for wording in symptom.wordings:
            for piece in self._candidates(wording):
                start, end = piece * PIECE, (piece + 1) * PIECE
                for match in self._outside_source_code(wording, max(0, start - REACH), end + REACH):
                    span = range(*match.span())
                    if span.start < end and span.stop > start and taken.isdisjoint(span):
                        taken.update(span)
                        found.append(MatchedError(self.text, span.start, span.stop, fields(match), found))
        found.sort(key=lambda error: error.start)
        return found

    def _outside_source_code(self, wording: str, start: int, end: int) -> Iterator[re.Match[str]]:
        while match := pattern(wording).search(self.text, start, end):
            if self._is_source_code(match):
                # It may run on into the real message.
                message = _START_OF_MESSAGE.search(self.text, match.start() + 1, match.end())
                start = message.start() if message else match.end()
            else:
                yield match
                start = match.end()

    def _candidates(self, wording: str) -> list[int]:
        longest, *others = anchors(wording)

        def holds_the_others(piece: int) -> bool:
            start, end = max(0, self._starts[piece] - REACH), self._starts[piece + 1] + REACH
            return all(self._letters.find(run, start, end) >= 0 for run in others)

        pieces = self._pieces_with(longest)
        first = list(islice(filter(holds_the_others, pieces), 2 * MOST_PIECES + 1))
        if len(first) <= 2 * MOST_PIECES:
            return first
        self.left_unread = True
        return first[:MOST_PIECES] + sorted(islice(filter(holds_the_others, reversed(pieces)), MOST_PIECES))

    def _pieces_with(self, anchor: bytes) -> list[int]:
        if anchor not in self._pieces:
            pieces, position = [], self._letters.find(anchor)
            while position >= 0:
                pieces.append(bisect_right(self._starts, position) - 1)
                position = self._letters.find(anchor, self._starts[pieces[-1] + 1])
            self._pieces[anchor] = pieces
        return self._pieces[anchor]

    def _is_source_code(self, match: re.Match[str]) -> bool:
        """Tracebacks quote TensorFlow's source, with the messages of errors that were never raised."""
        if any(_BLANK_IN_CODE.match(value) for value in match.groupdict("").values()):
            return True
        if _STRING_UNDER_FRAME.search(self.text[max(0, match.start() - 500) : match.start()]):
            return True
        if re.match(r"\w*(Error|Version): ", match[0]):
            return False
        lead = self.text[max(0, match.start() - 200) : match.start()]
        lead = re.split(r"(?:Error|Exception)(?: \(see above for traceback\))?: ", lead)[-1]
        return bool(_STRING_IN_CODE.search(lead))
