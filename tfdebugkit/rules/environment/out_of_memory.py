"""A tensor does not fit in the memory of the GPU, or of the machine.

The tensor that the error names is only the last straw. Its first size is usually the batch, and halving the
batch halves most of what a step needs. A tensor with two large sizes and no batch is a layer's weights,
most often of a `Dense` after `Flatten`. Only `explain` reports this rule.
"""

from math import ceil, prod

from tfdebugkit.formatting import shape_text
from tfdebugkit.rules.problem import Problem
from tfdebugkit.rules.symptom import MatchedError, Symptom, answer, shapes_in

BYTES = {"double": 8, "int64": 8, "half": 2, "uint8": 1, "bool": 1}
SMALLER_BATCH = (
    "write a smaller batch, as in fit(..., batch_size=8) or dataset.batch(8), and start Python again"
)
OTHERS = "end other programs and kernels that hold the GPU: nvidia-smi lists them"
LARGEST_USUAL_BATCH = 4096


def _explain(error: MatchedError) -> Problem:
    shape = shapes_in(error["given"])[0]
    size = prod(each or 1 for each in shape) * BYTES.get(error.following(r"and type (\w+)"), 4)
    device = "machine" if "by allocator cpu" in error.after or "mklcpu" in error.after else "GPU"
    is_weights = len(shape) == 2 and (shape[0] or 0) > LARGEST_USUAL_BATCH
    fewer = "if these are a Dense layer's weights, write GlobalAveragePooling2D() in place of Flatten()"
    lines = [fewer if is_weights else "", SMALLER_BATCH, OTHERS if device == "GPU" else ""]
    return error.problem(
        f"a tensor of {shape_text(shape)}, {ceil(size / 2**20):,} MiB, "
        f"does not fit in the {device}'s free memory",
        "it is small, so the memory was full already" if size < 2**24 else "",
        help="\n".join(filter(None, lines)),
    )


SYMPTOMS = [
    Symptom(_explain, ["OOM when allocating tensor <with|of> shape {given}"], "specific"),
    Symptom(
        answer("the GPU's memory is full", help=f"{SMALLER_BATCH}\n{OTHERS}"),
        [
            "OOM when allocating tensor",
            "<Resource exhausted|ResourceExhaustedError>: ... failed to allocate memory",
            "Out of memory while trying to allocate",
            "CUDA_ERROR_OUT_OF_MEMORY",
            "Allocator (GPU_ ... ran out of memory trying to allocate",
        ],
        "aftermath",
        needs=r"tensorflow|keras|ResourceExhausted|bfc|\[Op:",
    ),
    Symptom(
        answer(
            "the whole data set was copied to the GPU, and does not fit",
            help="give fit a generator or a tf.data pipeline that is built under "
            "tf.device('CPU'), in small batches",
        ),
        ["Dst tensor is not initialized"],
    ),
    Symptom(
        answer("a tensor takes much of this machine's memory", help=SMALLER_BATCH, severity="note"),
        ["exceeds 10% of <free|> system memory"],
        "chatter",
    ),
    Symptom(
        answer("TensorFlow ran out of memory", "the rest of the message says where", help=SMALLER_BATCH),
        ["ResourceExhaustedError: <2 root error|Graph execution error>"],
        "aftermath",
    ),
]
