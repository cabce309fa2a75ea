"""Follow the shapes of given inputs through a graph, with TensorFlow's own inference."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from graphlib import TopologicalSorter

from tfdebugkit.advice import advise
from tfdebugkit.formatting import shape_text, some
from tfdebugkit.graph import roles
from tfdebugkit.graph.flatten import flatten
from tfdebugkit.graph.harmless import is_harmless
from tfdebugkit.graph.op_defs import output_index, type_of
from tfdebugkit.graph.tensors import set_shape, shape_of
from tfdebugkit.graph.view import PLACEHOLDER_OPS, Graph, Scope, closure, data_inputs, node_of
from tfdebugkit.report import Shape, SkippedShapes
from tfdebugkit.rows import FlowStep
from tfdebugkit.rules.model_case import ModelCase
from tfdebugkit.rules.shape._batch import mark_batch_change
from tfdebugkit.targets.errors import TensorFlowRaised, WorkerError
from tfdebugkit.targets.interpreter import OWN
from tfdebugkit.targets.jobs import InferShapes
from tfdebugkit.targets.protos import (
    NodeDef,
    OpDefs,
)
from tfdebugkit.targets.schemas import dtype_number, message
from tfdebugkit.targets.snapshot import snapshot
from tfdebugkit.targets.target import Target

# A larger constant is a weight: only its shape matters.
MOST_CONSTANT_ELEMENTS = 1024
MOST_FAILURES = 10
MEASURING_OPS = ("Shape", "ShapeN", "Size", "Rank")
Shapes = dict[str, list[Shape]]


@dataclass
class ShapeFlow:
    top: Scope | None = None
    steps: list[FlowStep] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)  # why some of the graph was not followed


def flow_of(case: ModelCase) -> ShapeFlow:
    """For `case.once`."""
    graph, flow = case.model.main_graph, ShapeFlow()
    given = {name: shape for name, shape in case.options.inputs.items() if shape is not None}
    if graph is not None:
        flow = (
            follow(graph, given, case.options.target)
            if given
            else ShapeFlow(gaps=[advise("no {--input} was given")])
        )
    for gap in flow.gaps:
        case.skipped.append(SkippedShapes(gap))
    return flow


def follow(graph: Graph, given: Mapping[str, Shape], target: Target) -> ShapeFlow:
    # Shapes follow the same rules in every release, so the installed one stands in for a recorded one.
    interpreter = target.interpreter or OWN
    ops = snapshot(interpreter).ops
    inputs = {roles.input_node(graph, name): shape for name, shape in given.items()}
    flat = flatten(graph, ops, graph.top.descendants(inputs))
    top, flow = flat.top, ShapeFlow(flat.top)
    wanted = top.descendants(inputs) & roles.forward_nodes(flat)
    kept = (
        closure(wanted, lambda name: () if name in inputs else top.sources.get(name, ())) & top.by_name.keys()
    )
    lacking = {op for op in flat.ops if op not in ops}
    broken = {name for name, scope in flat.functions.items() if not lacking.isdisjoint(scope.by_op)}
    unknown = [name for name in kept - inputs.keys() if top.by_name[name].op in lacking]
    if unknown:
        flow.gaps.append(f"nothing is known past {some(sorted(unknown))}, whose op TensorFlow lacks")
        kept -= top.descendants(unknown)
    # Inference computes constants, so it must not be shown a node that could read a file.
    for name in sorted(kept - inputs.keys()):
        node = top.by_name[name]
        if node.op in ops and not ops[node.op].is_stateful and not is_harmless(node) and name in kept:
            flow.gaps.append(f"nothing is known past {name}, whose op {node.op} may touch files")
            kept -= top.descendants([name])
    errors: dict[str, str] = {}
    shapes: Shapes = {}
    while len(errors) <= MOST_FAILURES:
        try:
            shapes = interpreter.run(InferShapes(_light_copy(flat, kept, inputs, broken, ops)))
            break
        except WorkerError as error:
            failure = error.shape_failure if isinstance(error, TensorFlowRaised) else None
            if failure is None or failure[0] not in kept:
                flow.gaps.append(f"TensorFlow cannot import the graph; repair it first ({str(error)[:120]})")
                break
            errors[failure[0]] = failure[1]
            kept -= top.descendants([failure[0]])
    flow.steps = mark_batch_change(top, _steps(flat, inputs, shapes, errors)) if shapes else []
    return flow


def _light_copy(
    graph: Graph, kept: set[str], inputs: dict[str, Shape], broken_functions: set[str], ops: OpDefs
) -> bytes:
    copy = message("GraphDef")(versions=graph.proto.versions)
    nodes = [node for node in graph.top.nodes if node.name in kept]
    for name in sorted(graph.reachable_functions(graph.callees(nodes)) - broken_functions):
        copy.library.function.append(graph.functions[name].function)
    for node in nodes:
        shape = shape_of(node.attr["value"].tensor.tensor_shape) if node.op == "Const" else ()
        if node.name in inputs or math.prod(size or 0 for size in shape or ()) > MOST_CONSTANT_ELEMENTS:
            stand_in = copy.node.add(
                name=node.name, op="Placeholder", input=node.input if node.op == "Const" else ()
            )
            stand_in.attr["dtype"].type = dtype_number(type_of(graph.top, node.name, ops) or "float32")
            set_shape(stand_in.attr["shape"].shape, inputs.get(node.name, shape))
        else:
            attrs = {name: node.attr[name] for name in node.attr if not name.startswith("_")}
            copy.node.add(name=node.name, op=node.op, input=node.input, attr=attrs)
    return bytes(copy.SerializeToString())


def _steps(graph: Graph, inputs: dict[str, Shape], shapes: Shapes, errors: dict[str, str]) -> list[FlowStep]:
    top = graph.top

    def shape(reference: str) -> Shape:
        index, known = output_index(reference, None, None), shapes.get(node_of(reference), [])
        return known[index] if index < len(known) else None

    def carriers(name: str) -> list[str]:
        users = dict.fromkeys(
            each for each in top.consumers.get(name, ()) if each in shapes or each in errors
        )
        takes = (each for each in users if name in map(node_of, data_inputs(top.by_name[each])))
        return [each for each in takes if top.by_name[each].op not in MEASURING_OPS]

    members = closure(inputs, carriers) | errors.keys()
    steps = []
    for name in _in_order(top, members, inputs):
        node = top.by_name[name]
        references = [] if name in inputs else data_inputs(node)
        error = errors.get(name) or (_refused_feed(graph, node, inputs[name]) if name in inputs else None)
        sources = [source for source in dict.fromkeys(map(node_of, references)) if source in members]
        steps.append(
            FlowStep(name, node.op, shape(name), [shape(each) for each in references], sources, error)
        )
    return steps


def _refused_feed(graph: Graph, node: NodeDef, given: Shape) -> str | None:
    declared = graph.declared_shape(node) if node.op in (*PLACEHOLDER_OPS, "PlaceholderWithDefault") else None
    if declared is None or given is None:
        return None
    fits = len(declared) == len(given) and all(
        None in pair or pair[0] == pair[1] for pair in zip(declared, given, strict=True)
    )
    return None if fits else f"It is declared as {shape_text(declared)} and cannot be fed {shape_text(given)}"


def _in_order(top: Scope, members: set[str], inputs: dict[str, Shape]) -> list[str]:
    def waits_for(name: str) -> list[str]:
        sources = () if name in inputs else top.sources[name]
        return [
            each for each in sources if each in members and not top.by_name[each].op.endswith("NextIteration")
        ]

    # A sound graph has no other cycle than through NextIteration, and TensorFlow has imported this one.
    return list(
        TopologicalSorter({name: waits_for(name) for name in top.by_name if name in members}).static_order()
    )
