"""Read the files in cures/: cells that fail, the words of their advice, and the cells that follow it.

    == RULE [TAG]     starts a mistake. Plain lines set it up, after cures/prelude.ipy.
    >> CODE           the cell that fails. After >>2 or >>3 it fails on that Keras alone, and on the other
                      the advice is that of a recording, as it is where there is no such cell.
    -- WORDS          words of the advice, in which … stands for a name or a number. The plain lines below
                      carry them out and assert the result. «» there stands for what the words have in such
                      marks, and «2» for the second. Each cure is tried in a shell of its own.

The tags:

    Keras 2, Keras 3          only this host has the error, or what the advice names
    to Keras 2, to Keras 3    the advice is to move to that release, so its host carries it out for both
    as recorded               the hosts fail in other words than the recording
    slow                      it starts another TensorFlow or pip, and is never in the sample
"""

import re
from dataclasses import dataclass, field
from pathlib import Path

from tfdebugkit.render.advice import PYTHON

FOLDER = Path(__file__).with_name("cures")
BLANK = r"[^\n;()]*?"


@dataclass
class Cure:
    place: str
    rule: str
    tags: list[str]
    setup: str
    failing: dict[int, str]  # by the major version of Keras
    words: list[str] = field(default_factory=list)
    code: str = ""

    def runs_on(self, keras):
        return all(tag.endswith(str(keras)) for tag in self.tags if "Keras" in tag)

    def counts_for(self, keras):
        return self.runs_on(keras) or any(tag.startswith("to Keras") for tag in self.tags)


def pattern(words):
    return re.compile(re.escape(words).replace("…", BLANK).replace("«", "(").replace("»", ")"))


def advice_of(finding):
    """As a notebook shows it."""
    return PYTHON.text(finding.help)


def _read(file):
    cures = []
    for number, line in enumerate(file.read_text("utf-8").splitlines(), 1):
        mark, _, rest = line.partition(" ")
        if mark == "==":
            rule, *tags = re.split(r" \[|, |\]", rest)
            setup, failing, cure = "", {}, None
        elif mark in (">>", ">>2", ">>3"):
            failing |= dict.fromkeys(map(int, mark[2:] or "23"), rest)
        elif mark == "--":
            if cure is None or cure.code:
                cures.append(cure := Cure(f"{file.name}:{number}", rule, tags, setup, failing))
            cure.words.append(rest)
        elif line and mark != "#" and cure:
            cure.code += line + "\n"
        elif line and mark != "#":
            setup += line + "\n"
    return cures


CURES = {cure.place: cure for file in sorted(FOLDER.glob("*.txt")) for cure in _read(file)}
