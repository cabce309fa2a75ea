"""Which nodes are known to touch no file, no network and no code outside TensorFlow.

harmless_ops.txt lists such ops of TensorFlow 1.15 to 2.22. An op that is not listed counts as harmful,
whether it is new, a library's, or was overlooked. An op that only calls functions is listed: what those
hold is judged by itself.
"""

from functools import cache
from pathlib import Path

from tfdebugkit.graph.view import attribute
from tfdebugkit.targets.protos import NodeDef

LOG_STREAMS = ("stdout", "stderr", "log(info)", "log(warning)", "log(error)")


@cache
def harmless_ops() -> frozenset[str]:
    return frozenset(Path(__file__).with_name("harmless_ops.txt").read_text("ascii").split())


def is_harmless(node: NodeDef) -> bool:
    if node.op == "PrintV2":
        return attribute(node, "output_stream", "stderr") in LOG_STREAMS
    if node.op == "FixedUnigramCandidateSampler":
        return not attribute(node, "vocab_file")
    return node.op in harmless_ops()
