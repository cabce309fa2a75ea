"""Checking programs beside `ast.parse`, and porting a project beside tf_upgrade_v2.

Usage: python -m benchmarks.programs [--runs N]. Prints a Markdown table of processor seconds.

The files to check are sources of the installed tf-keras, Keras and tf-slim, as one package of the project's
own.
"""

import argparse
import compileall
import importlib.util
import os
import shutil
import subprocess
import sys
import tempfile
from itertools import chain, islice
from pathlib import Path

from tests.programs.generated import generated

BIN = Path(sys.executable).parent
PARSE = "import ast, pathlib, sys\nfor f in pathlib.Path(sys.argv[1]).rglob('*.py'): ast.parse(f.read_text())"


def seconds(*words):
    shutil.rmtree("out", ignore_errors=True)
    before = sum(os.times()[2:4])
    assert subprocess.run(words, capture_output=True).returncode in (0, 1)
    return sum(os.times()[2:4]) - before


def write_sources(folder):
    roots = [Path(importlib.util.find_spec(name).origin).parent for name in ("tf_keras", "keras", "tf_slim")]
    paths = chain.from_iterable(sorted(root.rglob("*.py")) for root in roots)
    for path in islice(paths, 1000):
        copy = folder / "own" / path.relative_to(roots[0].parent)
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(
            path.read_bytes()
            .replace(b"from tf_keras.src", b"from own.tf_keras.src")
            .replace(b"from keras.src", b"from own.keras.src")
        )


def main(runs):
    # As pip does when it installs the kit, and has done for the peer.
    compileall.compile_dir(Path(importlib.util.find_spec("tfdebugkit").origin).parent, quiet=1)
    write_sources(Path("1000"))
    for number in range(10):
        shutil.copytree("1000", f"10000/{number}")
    Path("old").mkdir()
    for seed in range(1, 160, 4):
        Path(f"old/train_{seed}.py").write_text(generated(seed)[1]["main.py"])
    jobs = [
        (
            f"`check` of {count:,} files",
            ["check", str(count)],
            "`ast.parse`",
            [sys.executable, "-c", PARSE, str(count)],
        )
        for count in (1000, 10_000)
    ]
    upgrade = [BIN / "tf_upgrade_v2", "--intree", "old", "--outtree", "out"]
    jobs.append(
        ("`fix --quick` of 40 old scripts", ["fix", "old", "-o", "out", "--quick"], "tf_upgrade_v2", upgrade)
    )
    print("| Job | Seconds | Peer | Its seconds | Ratio |\n|---|--:|---|--:|--:|")
    for name, words, peer, peer_words in jobs:
        turns = [(seconds(BIN / "tfdebugkit", *words), seconds(*peer_words)) for _ in range(runs)]
        ours, theirs = map(min, zip(*turns, strict=True))
        print(f"| {name} | {ours:.2f} | {peer} | {theirs:.2f} | {ours / theirs:.3f} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3)
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        main(parser.parse_args().runs)
        os.chdir(os.pardir)
