"""A node asks for a kernel by a label that this TensorFlow does not have.

The attribute `_kernel` picks a special implementation of an op, such as one of an Intel MKL build. Without it
the ordinary kernel runs. That need not compute the same, so `fix` removes the label only with `--unsafe`.
"""

from collections.abc import Iterator

from tfdebugkit.advice import advise
from tfdebugkit.edit.graph.nodes import drop_attrs
from tfdebugkit.edit.plans import for_each
from tfdebugkit.formatting import count, some
from tfdebugkit.graph.view import Site, attribute
from tfdebugkit.rules.model_case import ModelCase
from tfdebugkit.rules.problem import Problem, Repair

BY_RELEASE = True
LABEL = "_kernel"


def check(case: ModelCase) -> Iterator[Problem]:
    tensorflow, sites = case.tensorflow, list[Site]()
    for op in filter(tensorflow.has_op, case.ops):
        for node_group in case.node_groups(op).values():
            label = attribute(node_group[0].node, LABEL)
            if label and not tensorflow.kernels(op, label=label):
                sites += filter(case.is_placed, node_group)
    if not sites:
        return
    ops, names = sorted({site.node.op for site in sites}), [site.name for site in sites]
    labels = sorted({str(attribute(site.node, LABEL)) for site in sites})
    yield Problem(
        "error" if any(map(case.is_called, sites)) else "warning",
        f"{some(ops, 3)} ({count(len(sites), 'node')}) asks for the kernel {some(labels)}, which"
        f" {tensorflow.name} lacks",
        [f"used by {some(names)}"],
        advise("use the build of TensorFlow that wrote it, or run: {}", case.fix_command("--unsafe")),
        case.graph_path,
        {"op": ops[0], "ops": ops, "attr": LABEL, "nodes": names},
        Repair(
            "Use the ordinary kernels", for_each(lambda site: drop_attrs(site.node, LABEL), sites), safe=False
        ),
        brief=f"the kernel {some(labels)}",
    )
