"""Each job beside its peer, as whole processes in turn, at full size and at a tenth.

Usage: python benchmarks/speed.py [PATTERN] [--runs N]. It needs about 7 GB of free disk.
"""

import argparse
import compileall
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
KIT, SAVED_MODEL_CLI = (
    str(Path(sys.executable).with_name(name)) for name in ("tfdebugkit", "saved_model_cli")
)


class Job(NamedTuple):
    name: str
    input: str  # a function of inputs.py
    ours: str
    peer: list[str]
    peer_name: str
    size: int = 0  # at full scale, for the blank in the name
    status: int = 0
    scales: tuple[float, ...] = (1, 0.1)


def peer(function: str) -> list[str]:
    return [sys.executable, str(HERE / "peers.py"), function]


def without_range(path: str) -> list[str]:
    """A search leaves the range out."""
    return [KIT, "inspect", path, "--find", "^$"]


INSPECT = [sys.executable, "-m", "tensorflow.python.tools.inspect_checkpoint", "--file_name=a/m"]
SHOW = [SAVED_MODEL_CLI, "show", "--all", "--dir", "saved"]
COPY = [sys.executable, "-c", "import shutil; shutil.copytree('a', 'out')"]
JOBS = [
    Job("`check`, small checkpoint", "small", "check a/m", INSPECT, "inspect_checkpoint", scales=(1,)),
    Job("`check`, small SavedModel", "small", "check saved", SHOW, "saved_model_cli", scales=(1,)),
    Job(
        "`inspect`, small checkpoint",
        "small",
        "inspect a/m",
        without_range("a/m"),
        "the same without the range",
        scales=(1,),
    ),
    Job(
        "`inspect`, small SavedModel",
        "small",
        "inspect saved",
        without_range("saved"),
        "the same without the range",
        scales=(1,),
    ),
    Job("`check`, {} MB of weights", "weights", "check a/m", peer("read_all"), "reading every tensor", 2000),
    Job(
        "`fix --quick`, renaming in {} MB",
        "weights",
        "fix a -o out --quick --rename ^=new/",
        COPY,
        "copying the files",
        2000,
    ),
    Job("`diff`, two of {} MB", "weights", "diff a b", peer("diff"), "TensorFlow and NumPy", 2000),
    Job("`check`, {} tensors", "tensors", "check a/m", peer("list_variables"), "list_variables", 100_000),
    Job(
        "`check`, a chain of {} nodes",
        "chain",
        "check graph.pb",
        peer("import_graph"),
        "import_graph_def",
        100_000,
    ),
    Job(
        "`check`, {} MB frozen graph",
        "frozen",
        "check graph.pb",
        peer("import_graph"),
        "import_graph_def",
        500,
    ),
    Job(
        "`check`, {} renamed variables",
        "renamed",
        "check graph.pb --checkpoint a",
        peer("import_graph"),
        "import_graph_def",
        10_000,
        status=1,
    ),
    Job("`check`, {} small models", "tree", "check tree", SHOW, "one saved_model_cli", 1000),
]


def measure(words: list[str], folder: Path, status: int = 0) -> tuple[float, float]:
    """Seconds, and the peak MB of the largest process."""
    shutil.rmtree(folder / "out", ignore_errors=True)
    with open(folder / "log", "w+b") as log:
        started = time.perf_counter()
        _, code, usage = os.wait4(subprocess.Popen(words, cwd=folder, stdout=log, stderr=log).pid, 0)
        seconds = time.perf_counter() - started
    if os.waitstatus_to_exitcode(code) != status:
        sys.exit(f"{words} failed:\n{(folder / 'log').read_text()[-2000:]}")
    return seconds, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)


def row(job: Job, scale: float, folder: Path, runs: int) -> str:
    ours = [KIT, *job.ours.split()]
    measure(ours, folder, job.status)  # Both sides then read from the page cache.
    samples = [(*measure(ours, folder, job.status), *measure(job.peer, folder)) for _ in range(runs)]
    time_, memory, peer_time, peer_memory = map(statistics.median, zip(*samples, strict=True))
    name = job.name.format(f"{round(job.size * scale):,}")
    return (
        f"| {name} | {job.peer_name} | {peer_time / time_:.2f} | {time_:.2f} / {peer_time:.2f}"
        f" | {memory:,.0f} / {peer_memory:,.0f} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="only the jobs whose name matches")
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    compileall.compile_dir(HERE.parent / "tfdebugkit", quiet=1)
    jobs = [job for job in JOBS if re.search(arguments.pattern, job.name)]
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["TFDEBUGKIT_CACHE"] = str(Path(scratch, "cache"))
        fixture = HERE.parent / "tests" / "fixtures" / "models" / "lstm_115"
        print(f"The first, cold check: {measure([KIT, 'check', str(fixture)], Path(scratch))[0]:.1f} s\n")
        print(
            "| Job | Peer | Times faster | Seconds, ours / peer | Peak MB, ours / peer"
            " |\n|---|---|---|---|---|"
        )
        for name, scale in dict.fromkeys((job.input, scale) for job in jobs for scale in job.scales):
            folder = Path(scratch, "inputs")
            folder.mkdir()
            measure([sys.executable, str(HERE / "inputs.py"), name, str(scale)], folder)
            for job in jobs:
                if job.input == name:
                    print(row(job, scale, folder, arguments.runs), flush=True)
            shutil.rmtree(folder)


if __name__ == "__main__":
    main()
