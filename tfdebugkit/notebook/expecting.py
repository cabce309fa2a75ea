"""Let a cell fail on purpose, and fail the notebook if it does not."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from IPython.display import display

from tfdebugkit.notebook.boxes import AMBER, RED, Box

# What differs from one machine to the next, and what stands in its place.
ELISIONS = {
    r"(?sm)defined at \(most recent call last\):.*?(?=^Node: )": "…\n",
    r"(?s)Original stack trace for .*": "",
    r"(?s)(Registered kernels:|All kernels registered for op \w+:).*": r"\1 …",
    r"(Expected one of )\{.*?\}": r"\1…",
    r"(in binary running on )\S+?\.(?=\s|$)": r"\1….",
}


@dataclass
class Failure:
    """Holds the whole exception, once the block has ended."""

    error: Exception | None = None


@dataclass(frozen=True)
class Recording:
    """An error as another version raised it."""

    version: str
    installed: str
    kind: str
    text: str


@contextmanager
def expect_error(
    kind: type[Exception], containing: str = "", recorded: Recording | None = None
) -> Iterator[Failure]:
    """Show the error that the block raises, and carry on.

    An error of another kind passes through. No error, or one without the text, is an AssertionError.
    With `recorded`, the version at hand may differ: any error will do, and the recording stands in for none.
    """
    failure, caught = Failure(), Exception if recorded else kind
    try:
        yield failure
    except caught as error:
        if containing not in str(error) and not recorded:
            raise AssertionError(f"the {type(error).__name__} does not say {containing!r}") from error
        failure.error = error
        display(Box(RED, type(error).__name__, code=shortened(str(error))))
    else:
        if not recorded:
            raise AssertionError(f"expected {kind.__name__}, but nothing failed")
        failure.error = kind(recorded.text)
        display(not_reproduced(recorded.installed, recorded.version))
        display(Box(RED, f"{recorded.kind}, on {recorded.version}", code=shortened(recorded.text)))


def not_reproduced(installed: str, recorded_on: str) -> Box:
    words = f"So what follows is a recording, made on {recorded_on}."
    return Box(AMBER, f"This does not go wrong on your {installed}", words)


def shortened(message: str) -> str:
    """Without stack frames, the list of kernels and the machine's name."""
    for pattern, replacement in ELISIONS.items():
        message = re.sub(pattern, replacement, message)
    return re.sub(r"\n{2,}", "\n", message).strip()
