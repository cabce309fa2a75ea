"""Damage old programs at random. What parsed still parses after `fix`, and a second `fix` changes nothing.

Usage: python -m tests.robustness.program_mutations COUNT
"""

import ast
import random
import re
import sys
import tempfile
from pathlib import Path

import tfdebugkit
from tests.programs.generated import generated
from tests.programs.running import write_project
from tests.programs.tutorials import TUTORIALS
from tests.programs.written import PROGRAMS

REWORDINGS = [
    (r", ", ",  # 注释, (\n\t"),
    (r"\((\w+)([,)])", r"((\1)\2"),
    (r"\)\n", ",)\n"),
    (r"\n(?=\w)", "; "),
    (r"\n(\w[^\n:]*)\n", r"\nif x: \1\n"),
    (r"\n(\w[^\n:]*)\n", r"\ndef f(keras, tf, math):\n\t\1\n"),
    (r"\n[^\n]*", ""),
    (r"\b\d+\b", "*sizes"),
    (r"\w+=[\w.']+", "**more"),
    (r"\([^()]*\)", "()"),
    (r"\([^()]*\)", "(n for n in '名')"),
    (r"\.", " \\\n . "),
    (r"'\w+'", "f'{np.int}'"),
    (r"print\((.*)\)", r"print \1"),
    (r".", ""),
]


def mutated(seed):
    chance = random.Random(seed)
    files = dict(chance.choice([generated(seed), chance.choice(list((PROGRAMS | TUTORIALS).values()))])[1])
    text = files["main.py"]
    for _ in range(chance.randint(1, 6)):
        pattern, new = chance.choice(REWORDINGS)
        if matches := list(re.finditer(pattern, text)):
            match = chance.choice(matches)
            text = text[: match.start()] + match.expand(new.replace("\\\n", "\\\\\n")) + text[match.end() :]
    return files | {"main.py": text.replace("\n", chance.choice(["\n", "\r\n"]))}


def parses(path):
    try:
        return bool(ast.parse(path.read_bytes()))
    except SyntaxError:
        return False


def fault_of(seed):
    with tempfile.TemporaryDirectory() as scratch:
        project = write_project(Path(scratch, "p"), mutated(seed))
        report = tfdebugkit.fix(project, Path(scratch, "out"), quick=True)
        if crashed := [each for each in report.findings if each.rule == "failed-check"]:
            return crashed[0].message
        if report.out and parses(project / "main.py") and not parses(Path(report.out, "main.py")):
            return "the copy does not parse"
        return report.out and tfdebugkit.fix(report.out, diff=True, quick=True).diff


if __name__ == "__main__":
    faults = {seed: fault for seed in range(int(sys.argv[1])) if (fault := fault_of(seed))}
    sys.exit("\n".join(f"{seed}: {fault}" for seed, fault in faults.items()) or 0)
