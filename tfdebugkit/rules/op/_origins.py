"""Where an op lives, or lived. tools/facts/record_op_history.py writes the data."""

import json
import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

from tfdebugkit.targets.releases.ops import releases_with_op


class OpSource(NamedTuple):
    source: str  # completes "The op came from ..."
    advice: str


def _package(name: str, module: str) -> OpSource:
    return OpSource(
        name, f"install the {name} release that suits your TensorFlow, and `import {module}` before loading"
    )


def _training_only(name: str, module: str) -> OpSource:
    return OpSource(
        name, f"`import {module}` before loading, or export an inference graph, which needs none of it"
    )


_ADDONS = OpSource(
    "TensorFlow Addons",
    "Addons ended with 0.23, for tensorflow 2.15 and not for tensorflow-cpu: load the model there after "
    "`tensorflow_addons.register_all()`, or export it again without this op",
)
# Packages whose ops we know by the pattern of their names.
_BY_NAME = {
    r"Addons>.*": _ADDONS,
    r"Sentencepiece(Encode(Dense|Sparse)|Decode|GetPiece(Size|Type)|PieceToId|IdToPiece)": OpSource(
        "tf-sentencepiece",
        "that package ended with TensorFlow 2.2: `import tf_sentencepiece` on a version that it supports, "
        "or use a later export of the model, built on tensorflow-text",
    ),
    r"TFText>.*|Sentencepiece\w+|TFSentencepiece\w+|\w+TokenizeWithOffsets|Fast(Wordpiece|Bert)\w+"
    r"|RegexSplitWithOffsets|CaseFoldUTF8|NormalizeUTF8\w*|FindSourceOffsets|SentenceFragments\w*"
    r"|ConstrainedSequence|MaxSpanningTree|TokenizerFromLogits": _package(
        "tensorflow-text", "tensorflow_text"
    ),
    r"SimpleML\w+": _package("TensorFlow Decision Forests", "tensorflow_decision_forests"),
    r"IO>.*|Io[A-Z]\w+": _package("tensorflow-io", "tensorflow_io"),
    r"TFRA>.*": _package("TensorFlow Recommenders Addons", "tensorflow_recommenders_addons"),
    r"Scann>.*": _package("ScaNN", "scann"),
    r"Tfq[A-Z]\w+": _package("TensorFlow Quantum", "tensorflow_quantum"),
    r"Monotonic(Projection|LowerBound)|(Hypercube|Simplex)(Interpolation|Gradient)|PwlIndexing\w+": _package(
        "TensorFlow Lattice 0.9", "tensorflow_lattice"
    ),
    r"(Unbounded|Entropy)\w*(En|De)code\w*|CreateRange(En|De)coder|PmfToQuantizedCdf": _package(
        "tensorflow-compression", "tensorflow_compression"
    ),
    r"Horovod\w+": _training_only("Horovod", "horovod.tensorflow"),
    r"Byteps\w+": _training_only("BytePS", "byteps.tensorflow"),
    r"Dali(Dataset)?|DALIDataset": _training_only("NVIDIA DALI", "nvidia.dali.plugin.tf"),
    r"TRTEngineOp|\w+TRTResource\w*|GetCalibrationDataOp": OpSource(
        "TF-TRT, the TensorRT converter",
        "run it on a GPU build of TensorFlow that has TensorRT, or use the model from before the conversion",
    ),
    r"\w+_TRT": OpSource(
        "a TensorRT plug-in", "only TensorRT runs it: use the model from before the conversion"
    ),
    r"TFLite_\w+": OpSource(
        "TensorFlow Lite", "this graph is meant for the Lite converter: export an ordinary one to run it here"
    ),
    r"NeuronOp\w*": _package("AWS Neuron", "tensorflow_neuron"),
    r"_Mkl\w+": OpSource(
        "an Intel MKL build of TensorFlow", "use the graph from before that build optimised it"
    ),
}


@cache
def _history(part: str) -> dict[str, str]:
    rows = json.loads(Path(__file__).with_name("_history.json").read_bytes())[part]
    return {op: key for key, ops in rows.items() for op in ops.split()}


def is_core_op(op: str) -> bool:
    """Today's TensorFlow has the op."""
    return op in _history("core_since")


def core_since(op: str) -> str | None:
    """The first release with the op built in. Before 1.15, unrecorded releases may have had it earlier."""
    since = _history("core_since").get(op)
    having = releases_with_op(op) if since and since.startswith("2") else []
    return having[0].name if having else since


def former_home(op: str) -> str | None:
    """The tf.contrib module that held an op which is now built in."""
    return _history("moved_from").get(op)


def origin(op: str) -> OpSource | None:
    """Where an op that today's TensorFlow lacks came from, if we know."""
    if is_core_op(op):
        return None
    home, _, release = _history("gone").get(op, "").partition(" ")
    named = next((found for pattern, found in _BY_NAME.items() if re.fullmatch(pattern, op)), None)
    if home == "core" and not named:
        release = having[-1].name if (having := releases_with_op(op)) else release
        return OpSource(
            f"TensorFlow {release} and earlier",
            f"load the model on TensorFlow {release}, or export it again without this op",
        )
    if home.startswith("tf.contrib"):
        return OpSource(
            home,
            f"tf.contrib is not in TensorFlow 2: load the model on TensorFlow {release} after "
            f"`import {home.replace('tf', 'tensorflow', 1)}`, or export it again without this op",
        )
    if home.startswith("tfa") and release != "2.15":
        return OpSource(
            _ADDONS.source,
            f"later releases dropped it: load the model on TensorFlow {release} with Addons 0.10, after "
            "`tensorflow_addons.register_all()`, or export it again without this op",
        )
    return named
