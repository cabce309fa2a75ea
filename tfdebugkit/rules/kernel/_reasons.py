"""Read the list of kernels that TensorFlow prints when it finds none to suit a node."""

import re

from tfdebugkit.advice import advise
from tfdebugkit.report import Skipped
from tfdebugkit.rules.problem import Problem
from tfdebugkit.rules.symptom import MatchedError, causes, command_for, dtype_name
from tfdebugkit.targets.snapshot import cached_snapshot

_KERNEL = re.compile(r"device=\W{0,2}(\w+)\W{0,2}(?:; label=\W\w+\W)?((?:;? ?\w+ in \[[^\]]*\])*)")
_GPU_ONLY = {
    "Cudnn": (
        "run it with a GPU that TensorFlow can see, or load the weights into a plain LSTM or GRU layer, "
        "which runs anywhere"
    ),
    "Nccl": (
        "NCCL needs Linux and NVIDIA GPUs: elsewhere use "
        "MirroredStrategy(cross_device_ops=tf.distribute.ReductionToOneDevice())"
    ),
}


def no_kernel(error: MatchedError) -> Problem:
    op, text = error.op, error.after.replace("\n", " ")
    asked = dict(reversed(re.findall(r"(\w+)=(DT_[A-Z\d_]+)", text)))
    kernels = [
        (
            device,
            {attr: re.findall(r"DT_\w+", types) for attr, types in re.findall(r"(\w+) in \[(.*?)\]", limits)},
        )
        for device, limits in _KERNEL.findall(text)
        if not device.startswith(("XLA", "TPU", "job"))
    ]
    device = error["device"] or "CPU"
    here = [limits for name, limits in kernels if name in (device, "DEFAULT")]
    if not here and re.search(r"Registered devices: ?\[[^\]]*\bGPU", text):
        device, here = "GPU", [limits for name, limits in kernels if name == "GPU"]
    for prefix, advice in _GPU_ONLY.items():
        if op.startswith(prefix) and not here:
            return error.problem(
                f"{op} runs only on an NVIDIA GPU, and this TensorFlow cannot use one", help=advice, op=op
            )
    if device.startswith(("XLA", "TPU")):
        return error.problem(
            f"XLA cannot compile {op} for {device}",
            help="turn jit_compile off, or move the op out of the compiled function",
        )
    if kernels and not here:
        others = " and ".join(sorted({name for name, _ in kernels}))
        return error.problem(
            f"the kernels listed for {op} are all for the {others}, and it had to run on the {device}",
            help="run it where tf.config.list_physical_devices() shows such a device, or replace the op",
            op=op,
        )
    if "no registered kernels" in text:
        return error.problem(
            f"this program knows the op {op}, and has no kernel for it at all",
            *causes(
                "the kernel is for a GPU or TPU, and this build of TensorFlow is for the CPU",
                "this is a mobile or static build, which leaves out most kernels",
                "it is a custom op whose kernel was not compiled in, or an op whose kernel was retired",
            ),
            help=advise("to see whether a full TensorFlow runs it, run: {}", command_for("check", error)),
            op=op,
        )
    attr, types = _failing_attribute(asked, here)
    where = f"its {device} kernels take"
    if not types and (snapshot := cached_snapshot()) and snapshot.has_op(op):
        types = snapshot.kernel_types(op, attr, device)
        where = f"on TensorFlow {snapshot.version}, {where}"
    elif not types:
        error.skipped.append(
            Skipped("kernel types", "the text does not list them, and TensorFlow was not started")
        )
    return _wrong_type(error, op, dtype_name(asked.get(attr, "")), device, types, where)


def _failing_attribute(asked: dict[str, str], kernels: list[dict[str, list[str]]]) -> tuple[str, list[str]]:
    offered: dict[str, list[str]] = {}
    for limits in kernels:
        for attr, types in limits.items():
            offered.setdefault(attr, []).extend(types)
    failing = [attr for attr, dtype in asked.items() if offered.get(attr) and dtype not in offered[attr]]
    attr = next(iter(failing or offered), "T")
    return attr, sorted({dtype_name(dtype) for dtype in offered.get(attr, [])})


def _wrong_type(
    error: MatchedError, op: str, dtype: str, device: str, types: list[str], where: str
) -> Problem:
    listed = f"{where} {', '.join(types)}" if types else ""
    if dtype in types:
        return error.problem(
            f"no {device} kernel of {op} took this node, though there is one for {dtype}",
            listed,
            *causes(
                "the failing TensorFlow is older or smaller", "another attribute of the node rules it out"
            ),
            help=advise("run: {}", command_for("check", error)),
            op=op,
            dtype=dtype,
        )
    target = "float32" if "float32" in types or not types else types[0]
    return error.problem(
        f"{op or 'the op'} has no {device} kernel for {dtype or 'the type of its input'}",
        listed,
        "a session places every node of its graph, so even a run that does not use this one fails"
        if "No OpKernel" in error.sentence
        else "",
        "mobile builds keep only a few types: there, export a graph for inference alone, "
        "or rebuild TensorFlow"
        if error.near(r"android|\bios\b|raspberry|java\.lang")
        else "",
        help=f"cast the input first, as in tf.cast(x, tf.{target})",
        op=op,
        dtype=dtype,
        types=types,
    )


def type_not_allowed(error: MatchedError) -> Problem:
    allowed = error.following(r"allowed values: ([a-z\d, ]+)").replace(",", " ").split()
    op = error.following(r"Op ?<\s*name=([\w>]+)") or error.op
    names = list(map(dtype_name, allowed))
    wanted = next((each for each in ("float32", "int32", *names) if each in names), "float32")
    is_size = error["name"] in ("shape", "size", "multiples", "indices") and wanted == "int32"
    return error.problem(
        f"{op or 'the op'} does not accept {dtype_name(error['dtype'])}",
        f"it takes {', '.join(names)}" if names else "",
        help="compute sizes and indices with //, since / gives a float in Python 3"
        if is_size
        else f"cast the input first, as in tf.cast(x, tf.{wanted})",
        op=op,
    )
