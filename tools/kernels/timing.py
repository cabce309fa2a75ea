"""Time a graph. As a script it times an original kernel, for each path that arrives on standard input."""

import sys
import time

from . import original, storage


def fastest(graph, feeds, fetches, inputs, seconds=0.4):
    """The shortest of at least five runs, in seconds. Other work on the machine can only lengthen a run."""
    times = []
    with original.tf.Session(graph=graph) as session:
        session.run(fetches, dict(zip(feeds, inputs)))
        while len(times) < 5 or sum(times) < seconds:
            start = time.perf_counter()
            session.run(fetches, dict(zip(feeds, inputs)))
            times.append(time.perf_counter() - start)
    return min(times)


if __name__ == "__main__":
    original.load_op_libraries()
    for line in sys.stdin:
        job = storage.load(line.rstrip("\n"))
        print(fastest(*original.build(**job), inputs=job["inputs"]), flush=True)
