"""Time the GatherTree lowering against our C++ kernel: the op alone, and in the whole date model.

Usage: python benchmarks/gather_tree.py      (needs g++ on Linux)

Both sides run in turns in one process, on equal inputs. A repaired graph must give equal outputs.
"""

import json
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np
import tensorflow as tf

import tfdebugkit
from tfdebugkit.lessons import native

DATES = native.SOURCES.parent / "data" / "dates"
ROUNDS, WARM_UP = 300, 10
INPUTS = ["step_ids", "parent_ids", "lengths", "end_token"]


def one_op_graph():
    graph = tf.compat.v1.GraphDef()
    for name in INPUTS:
        graph.node.add(name=name, op="Placeholder").attr["dtype"].type = tf.int32.as_datatype_enum
    graph.node.add(name="beams", op="GatherTree", input=INPUTS).attr["T"].type = tf.int32.as_datatype_enum
    return graph.SerializeToString()


def two_gathers_graph():
    """Not GatherTree, but less than any lowering of it must do: read each parent once, then each id."""
    with tf.Graph().as_default() as graph:
        step_ids, parent_ids, _, _ = (tf.compat.v1.placeholder(tf.int32, name=name) for name in INPUTS)
        cells = tf.gather(tf.reshape(parent_ids, [-1]), parent_ids)
        tf.gather(tf.reshape(step_ids, [-1]), cells, name="beams")
    return graph.as_graph_def().SerializeToString()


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


def compare(label, graphs, fetch, feeds, equal=True):
    sessions = [open_session(path) for path in graphs]
    if equal:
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
    print("| Case | Kernel, ms | Core ops, ms | Ratio |\n|---|---|---|---|")
    for shape in [50, 32, 5], [200, 128, 10]:
        compare(f"GatherTree alone, {shape}", op, "beams:0", random_beams(*shape))
    floor = scratch / "floor.pb"
    floor.write_bytes(two_gathers_graph())
    compare(f"Two bare Gathers, {shape}", (op[0], floor), "beams:0", random_beams(*shape), equal=False)
    for count in 1, 20:
        compare(f"The date model, batch of {count}", model, "predicted_ids:0", dates(count))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
