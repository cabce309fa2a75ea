"""Time the GatherTree lowering against our C++ kernel: the op alone, and in the whole date model.

Usage: python benchmarks/gather_tree.py      (needs g++ on Linux)

Both sides run in turns in one process, on equal inputs, and must give equal outputs.
"""

import json
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np
import tensorflow as tf

import tfdebugkit
from tfdebugkit.notebook import native

DATES = native.SOURCES.parent / "data" / "dates"
ROUNDS, WARM_UP = 300, 10


def one_op_graph():
    graph = tf.compat.v1.GraphDef()
    names = ["step_ids", "parent_ids", "lengths", "end_token"]
    for name in names:
        graph.node.add(name=name, op="Placeholder").attr["dtype"].type = tf.int32.as_datatype_enum
    graph.node.add(name="beams", op="GatherTree", input=names).attr["T"].type = tf.int32.as_datatype_enum
    return graph.SerializeToString()


def random_beams(steps, batch, width):
    """Every beam is of full length, so every parent is followed."""
    random = np.random.default_rng(0)
    return {
        "step_ids:0": random.integers(0, 30_000, (steps, batch, width), np.int32),
        "parent_ids:0": random.integers(0, width, (steps, batch, width), np.int32),
        "lengths:0": np.full(batch, steps, np.int32),
        "end_token:0": np.int32(2),
    }


def dates(count):
    recording = json.loads((DATES / "recording.json").read_text(encoding="utf-8"))
    texts = [example["text"] for example in recording["examples"][:count]]
    alphabet, width = recording["input_alphabet"], max(map(len, texts))
    padded = [text.ljust(width, alphabet[recording["padding_id"]]) for text in texts]
    return {recording["input"]: np.int32([[alphabet.index(letter) for letter in text] for text in padded])}


def open_session(path):
    with tf.Graph().as_default() as graph:
        tf.import_graph_def(tf.compat.v1.GraphDef.FromString(Path(path).read_bytes()), name="")
    return tf.compat.v1.Session(graph=graph)


def compare(label, graphs, fetch, feeds):
    sessions = [open_session(path) for path in graphs]
    np.testing.assert_array_equal(*(session.run(fetch, feeds) for session in sessions))
    seconds = [[], []]
    for turn in range(WARM_UP + ROUNDS):
        for side in (turn % 2, 1 - turn % 2):
            start = time.perf_counter()
            sessions[side].run(fetch, feeds)
            seconds[side].append(time.perf_counter() - start)
    kernel, lowering = (1000 * statistics.median(times[WARM_UP:]) for times in seconds)
    print(f"| {label} | {kernel:.2f} | {lowering:.2f} | {lowering / kernel:.2f} |")


def main(scratch):
    (scratch / "op.pb").write_bytes(one_op_graph())
    op, model = (
        (path, tfdebugkit.fix(path, scratch / f"repaired_{path.stem}").model)
        for path in (scratch / "op.pb", DATES / "frozen.pb")
    )
    tf.load_op_library(str(native.build(scratch / "native").op_library))
    print("| Case | Kernel, ms | Repaired graph, ms | Ratio |\n|---|---|---|---|")
    for shape in [50, 32, 5], [200, 128, 10]:
        compare(f"GatherTree alone, {shape}", op, "beams:0", random_beams(*shape))
    for count in 1, 20:
        compare(f"The date model, batch of {count}", model, "predicted_ids:0", dates(count))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
