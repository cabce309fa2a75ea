"""Lifting a ResNet-50, predicting with it, and reading one tensor of a 2 GB checkpoint.

Usage: python benchmarks/training.py TF1_PYTHON [--runs N] [--scale SHARE]. It needs about 3 GB of free disk.
"""

import argparse
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from speed import HERE, KIT, measure

BATCH = 32
RESTORE = """
import tensorflow.compat.v1 as tf
session = tf.Session(graph=tf.Graph())
with session.graph.as_default():
    tf.train.import_meta_graph("in/resnet.meta").restore(session, "in/resnet")
"""
READ_ONE = "import tfdebugkit; w = tfdebugkit.weights('a/m'); print(w[max(w)].nbytes)"
PEER_READ_ONE = """
import tensorflow as tf
reader = tf.train.load_checkpoint("a/m")
reader.get_tensor(max(reader.get_variable_to_shape_map()))
"""


def medians(commands: list[list[str]], folder: Path, runs: int) -> list[tuple[float, ...]]:
    """Seconds and peak MB of each, as whole processes in turn, after one round that fills the caches."""
    rounds = [[measure(words, folder) for words in commands] for _ in range(runs + 1)]
    return [tuple(map(statistics.median, zip(*each[1:], strict=True))) for each in zip(*rounds, strict=True)]


def row(job: str, peer: str, ours: float, theirs: float, unit: str = "s") -> None:
    print(f"| {job} | {peer} | {ours / theirs:.2f} | {ours:,.2f} / {theirs:,.2f} {unit} |", flush=True)


def lifting(folder: Path, runs: int) -> None:
    lift = [KIT, "fix", "in/resnet", "-o", "out", "--to", "keras"]
    peer, quick, full = medians([[sys.executable, "-c", RESTORE], [*lift, "--quick"], lift], folder, runs)
    row("Lifting ResNet-50, `--quick`", "import and restore", quick[0], peer[0])
    row("Lifting it and comparing with the graph", "import and restore", full[0], peer[0])


def predicting(folder: Path, runs: int) -> None:
    import keras
    import numpy as np
    import tensorflow.compat.v1 as tf

    images = np.random.default_rng(0).random((BATCH, 224, 224, 3), "float32")
    model, session = keras.models.load_model(folder / "out" / "model.keras"), tf.Session(graph=tf.Graph())
    with session.graph.as_default():
        prefix = str(folder / "in" / "resnet")
        tf.train.import_meta_graph(f"{prefix}.meta").restore(session, prefix)
    calls = [
        lambda: model.predict_on_batch(images),
        lambda: session.run("logits:0", {"images:0": images, "training:0": False}),
    ]
    ours, theirs = (call().reshape(BATCH, -1) for call in calls)
    np.testing.assert_allclose(ours, theirs, atol=1e-3 * np.abs(theirs).max())
    seconds: list[list[float]] = [[], []]
    for _ in range(runs):
        for call, times in zip(calls, seconds, strict=True):
            started = time.perf_counter()
            call()
            times.append(time.perf_counter() - started)
    row(f"Predicting {BATCH} images", "the graph in a session", *map(statistics.median, seconds))


def reading(folder: Path, runs: int, scale: float) -> None:
    measure([sys.executable, str(HERE / "inputs.py"), "weights", str(scale)], folder)
    shutil.rmtree(folder / "b")
    peer, ours = medians([[sys.executable, "-c", code] for code in (PEER_READ_ONE, READ_ONE)], folder, runs)
    size = int((folder / "log").read_text()) / 1e6
    job = f"One tensor of {size:,.0f} MB out of {2 * scale:g} GB"
    row(f"{job}, peak memory", "`load_checkpoint`", ours[1], peer[1], "MB")
    row(f"{job}, time", "`load_checkpoint`", ours[0], peer[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tf1_python", help="an interpreter with TensorFlow 1.15, which has slim")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--scale", type=float, default=1, help="of the 2 GB")
    arguments = parser.parse_args()
    print("| Job | Peer | Ours over the peer's | Ours / peer |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        reading(folder, arguments.runs, arguments.scale)
        (folder / "in").mkdir()
        writer = [arguments.tf1_python, HERE / "slim_resnet.py"]
        subprocess.run(writer, cwd=folder / "in", check=True, capture_output=True)
        lifting(folder, arguments.runs)
        predicting(folder, arguments.runs)


if __name__ == "__main__":
    main()
