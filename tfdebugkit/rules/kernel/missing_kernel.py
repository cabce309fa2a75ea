"""A node has no CPU kernel for its types.

An op's definition allows more types than its kernels take: Reciprocal accepts int32 and nothing computes
it. A session places the whole graph before it runs anything, so even `init` fails. Where only a GPU has the
kernel, this is a warning.

`fix` computes the node in a wider type and casts back where that keeps the result: float16 in float32, small
integers in int32. An integer reciprocal, root or quotient only makes sense as a float. That changes the
result's type, so it needs `--unsafe`.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from tfdebugkit.advice import advise
from tfdebugkit.edit.graph.retype import FloatResults, compute_in
from tfdebugkit.edit.plans import Refusal, for_each
from tfdebugkit.formatting import count, some
from tfdebugkit.graph.view import Site
from tfdebugkit.rules.kernel._matching import Types, has_kernel, types_of
from tfdebugkit.rules.kernel._reasons import no_kernel, type_not_allowed
from tfdebugkit.rules.model_case import ModelCase
from tfdebugkit.rules.problem import Problem, Repair
from tfdebugkit.rules.shared.attributes import objections
from tfdebugkit.rules.symptom import Symptom, answer
from tfdebugkit.rules.version.removed_op import refused_sites
from tfdebugkit.targets.protos import NodeDef
from tfdebugkit.targets.snapshot import Snapshot

BY_RELEASE = True
LESSON = "03_int32_reciprocal"
# TensorFlow rewrites these before it looks for kernels.
REWRITTEN = ("AccumulateNV2", "ParallelConcat")
INTEGERS = ("int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64")
WIDER = {
    **dict.fromkeys(("float16", "bfloat16"), ("float32",)),
    **dict.fromkeys(INTEGERS[:4], ("int32", "int64")),
    **dict.fromkeys(INTEGERS[4:6], ("int64",)),
}
# On integers these give the same in any width, overflow included.
_EXACT = """
    Abs Add AddN AddV2 ArgMax ArgMin BatchMatMul BatchMatMulV2 BiasAdd Conv2D Cumprod Cumsum Equal FloorDiv
    FloorMod Greater GreaterEqual Less LessEqual MatMul Max MaxPool Maximum Min Minimum Mod Mul Neg NotEqual
    Pow Prod Range Relu Relu6 Round Sign Square SquaredDifference Sub Sum Tile TopKV2 TruncateDiv TruncateMod
"""
EXACT_ON_INTEGERS = frozenset(_EXACT.split())


def check(case: ModelCase) -> Iterator[Problem]:
    for op in filter(case.tensorflow.has_op, case.ops):
        groups: dict[Types, list[Site]] = defaultdict(list)
        for node_group, types in case.verdicts_on(op, _types_without_kernel):
            if types is not None and not refused_sites(case, op):
                groups[types] += filter(case.is_placed, node_group)
        yield from (_problem(case, op, types, sites) for types, sites in groups.items() if sites)


def _types_without_kernel(tensorflow: Snapshot, node: NodeDef) -> Types | None:
    types = types_of(tensorflow.ops[node.op])(node)
    # An attribute that the op does not allow is another rule's matter.
    is_fine = (
        node.op in REWRITTEN or has_kernel(tensorflow.kernels(node.op), types) or objections(tensorflow, node)
    )
    return None if is_fine else types


def _problem(case: ModelCase, op: str, types: Types, sites: list[Site]) -> Problem:
    tensorflow, names = case.tensorflow, [site.name for site in sites]
    on_gpu = has_kernel(tensorflow.kernels(op, "GPU"), types)
    spelled = ", ".join(f"{attr}={' '.join(values)}" for attr, values in types)
    evidence, facts = [f"used by {some(names)}"], {"op": op, "device": "CPU", "nodes": names}
    repair, advice = None, "run it on a GPU, or export the model with ops that a CPU has"
    if not tensorflow.kernels(op):
        spelled = "any type"
    together = [tuple(name for name, other in types if other == values) for _, values in types]
    for attrs in dict.fromkeys([*((attr,) for attr, _ in types), *together]):
        if working := _working_types(case, op, types, attrs):
            dtype = dict(types)[attrs[0]][0]
            evidence.append(f"{' and '.join(attrs)} could be {', '.join(working)}")
            facts |= {"attr": attrs[0], "dtype": dtype, "kernel_types": working}
            advice = f"cast first, as in tf.cast(x, tf.{'float32' if 'float32' in working else working[0]})"
            try:
                repair = _repair(case, sites, attrs, dtype, working)
                advice += advise("; or run: {}", case.fix_command(*([] if repair.safe else ["--unsafe"])))
            except Refusal as refusal:
                evidence.append(f"a cast cannot be added to the saved graph: {refusal}")
            break
    if may_use_xla := tensorflow.has_xla_device and bool(tensorflow.kernels(op)):
        evidence.append("this release may hand it to XLA, which computes some such ops and fails on others")
    if on_gpu:
        evidence.append("a GPU kernel exists, so it runs only where there is a GPU")
    if op.startswith("CudnnRNN"):
        advice = (
            "on a CPU, rebuild the layer with CudnnCompatibleLSTMCell, "
            "CudnnCompatibleGRUCell or Keras's LSTM or GRU"
        )
    elif not on_gpu and not tensorflow.kernels(op):
        advice = "it needs XLA, a TPU or another build of TensorFlow; export the model for a CPU"
    is_called = any(map(case.is_called, sites))
    fails = is_called and not on_gpu
    headline = f"{op} ({count(len(sites), 'node')}) has no CPU kernel for {spelled} in {tensorflow.name}"
    return Problem(
        "error" if fails else "warning",
        headline,
        evidence,
        advice,
        case.graph_path,
        facts,
        repair,
        brief=f"no CPU kernel for {op} with {spelled}" + (", unless XLA computes it" if may_use_xla else ""),
        fails_at=("running" if may_use_xla else "loading") if is_called else None,
    )


def _working_types(case: ModelCase, op: str, types: Types, attrs: tuple[str, ...]) -> list[str]:
    """What these attributes could be, with the others as they are."""
    kernels = case.tensorflow.kernels(op)
    return [
        dtype
        for dtype in case.tensorflow.kernel_types(op, attrs[0])
        if has_kernel(kernels, tuple((name, (dtype,) if name in attrs else values) for name, values in types))
    ]


def _repair(
    case: ModelCase, sites: list[Site], attrs: tuple[str, ...], dtype: str, working: list[str]
) -> Repair:
    op, ops = sites[0].node.op, case.tensorflow.ops
    definition = ops[op]
    if (
        definition.is_stateful
        or any(each.is_ref for each in definition.input_arg)
        or op in ("Cast", "Bitcast")
    ):
        raise Refusal("the op works on stored values or their bits")
    if any(each.type_list_attr in attrs for each in (*definition.input_arg, *definition.output_arg)):
        raise Refusal("the op takes a list of types")
    wider = next((each for each in WIDER.get(dtype, ()) if each in working), None)
    if wider and (dtype not in INTEGERS or op in EXACT_ON_INTEGERS):
        edit = partial(compute_in, attrs=attrs, dtype=wider, ops=ops)
        return Repair(f"Compute {op} in {wider}, and cast the result back", for_each(edit, sites))
    if dtype not in INTEGERS or "float32" not in working or len(attrs) > 1:
        raise Refusal(f"no type with a kernel holds every {dtype}")
    graphs = [(graph, [site for site in sites if site.scope.graph is graph]) for graph in case.model.graphs]
    plans = [FloatResults(graph, ops, own, attrs[0]) for graph, own in graphs if own]
    title = f"Cast to float32 before {op}; its result becomes float32 too"
    return Repair(title, for_each(FloatResults.apply, plans), safe=False, check_again_after=True)


SYMPTOMS = [
    Symptom(
        no_kernel,
        [
            "No OpKernel was registered to support <Op {op}|>",
            "Could not find <valid|> device for node ... All kernels registered for op {op}",
            "Could not find <valid|> device for node",
            "No registered {op} OpKernel for {device} devices",
        ],
    ),
    Symptom(
        answer(
            "an op has no kernel for its type, or for this device",
            "the rest of the message names the op, the type and the kernels that there are",
            help="give the whole message; or to list every such node, run: {check}",
        ),
        ["No OpKernel was registered"],
        rank="vague",
    ),
    Symptom(
        type_not_allowed,
        [
            "Value for attr {attr} of {dtype} is not in the list of allowed values",
            "Value passed to parameter {name} has DataType {dtype} not in list of allowed values",
            "DataType {dtype} for attr {attr} not in list of allowed values",
        ],
    ),
    Symptom(
        answer(
            "an op that needs floating-point numbers was given integers",
            "it has no ordinary kernel for them, so XLA took it on, and failed",
            help="cast the input first, as in tf.cast(x, tf.float32)",
        ),
        ["Invalid cast from floating point type to {word} in ConstantR0WithType"],
    ),
    Symptom(
        answer(
            "the CPU kernel of this convolution lacks a feature that the GPU kernel has",
            "grouped convolutions are also reported when an image has more channels than the first "
            "layer expects",
            help="check the input's channels; if they are right, use a GPU or a newer TensorFlow",
        ),
        [
            "conv implementation does not support grouped convolutions",
            "currently does not support grouped convolutions on the CPU",
            "grouped convolutions are not supported on CPU",
            "do not yet support dilation rates larger than 1",
        ],
    ),
]
