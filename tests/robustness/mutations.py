"""Cut, flip and splice the fixtures at any offset. `python -m tests.robustness.mutations N` runs N cases."""

import json
import random
import shutil
import sys
import tempfile
import time
import traceback
from pathlib import Path

import tfdebugkit
from tests.support import FIXTURES, about
from tfdebugkit.formats.checkpoint.table import FOOTER_SIZE, TABLE_MAGIC

MODELS = sorted(path.parent for path in FIXTURES.glob("*/about.json"))
NOT_THE_MODELS = ("about.json", "reference.npz", "with_producer.pb", "too_new.pb", "fingerprint.pb")
HUGE_LENGTH = b"\xff\xff\xff\xff\xff\xff\xff\x7f"
PATIENCE_SECONDS = 60  # Enough to start TensorFlow on a busy machine.


def mutated(data, chance):
    at, other = chance.randrange(len(data)), chance.randrange(len(data))
    piece = data[other : other + chance.choice([1, 4, 64, 2000])]
    return chance.choice(
        [
            data[:at],
            data[:at] + bytes([data[at] ^ 1 << chance.randrange(8)]) + data[at + 1 :],
            data[:at] + chance.randbytes(1) + data[at + 1 :],
            data[:at] + piece + data[at:],
            data[:at] + piece + data[at + len(piece) :],
            data[:at] + data[at + len(piece) :],
            data[:at] + HUGE_LENGTH + data[at + len(HUGE_LENGTH) :],
        ]
    )


def is_covered(file, before, after):
    """A checksum covers every byte of the weights but a footer's padding, and bytes added past their end."""
    if ".data-" in file.name:
        return after[: len(before)] != before
    return before.endswith(TABLE_MAGIC) and after[: len(before) - FOOTER_SIZE] != before[:-FOOTER_SIZE]


def try_case(seed, scratch):
    chance = random.Random(seed)
    source = chance.choice(MODELS)
    folder = scratch / source.name
    if not folder.exists():
        shutil.copytree(source, folder, ignore=shutil.ignore_patterns(*NOT_THE_MODELS))
    file = chance.choice(sorted(path for path in folder.rglob("*") if path.is_file() and path.stat().st_size))
    before, model = file.read_bytes(), folder / about(source)["model"]
    after, started = mutated(before, chance), time.monotonic()
    file.write_bytes(after)
    try:
        report = tfdebugkit.check(folder if seed % 2 else model)
        assert json.dumps(report.to_dict()) and str(report)
        crashed = [each.message for each in report.findings if each.rule == "failed-check"]
        assert not crashed, crashed
        if is_covered(file, before, after):
            assert any(each.family == "file" and each.severity == "error" for each in report.findings), file
        if seed % 3 == 0:
            assert str(tfdebugkit.inspect(model))
        if seed % 10 == 1:
            assert str(tfdebugkit.diff(source / about(source)["model"], model))
        if seed % 25 == 2:
            assert str(tfdebugkit.fix(model, scratch / "out", quick=True, unsafe=True))
    except tfdebugkit.UsageError as refusal:
        assert str(refusal)
    finally:
        file.write_bytes(before)
        shutil.rmtree(scratch / "out", ignore_errors=True)
    if time.monotonic() - started > PATIENCE_SECONDS:
        raise TimeoutError(file)


def main(count, first=0, attempt=try_case):
    failures = 0
    with tempfile.TemporaryDirectory() as scratch:
        for seed in range(first, first + count):
            try:
                attempt(seed, Path(scratch))
            except Exception:
                failures += 1
                print(f"seed {seed}:", *traceback.format_exc().splitlines()[-4:], sep="\n  ", flush=True)
    print(f"{count:,} cases, {failures} failures")
    return failures > 0


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
