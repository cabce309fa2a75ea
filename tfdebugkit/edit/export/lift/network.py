"""Lift an excerpt, op by op, into the description of a Keras model."""

from collections import defaultdict
from dataclasses import replace
from graphlib import TopologicalSorter

from tfdebugkit.advice import Flag, advise
from tfdebugkit.edit.export.inference.shapes import Shapes, trial_shapes
from tfdebugkit.edit.export.inference.sizes import Sized
from tfdebugkit.edit.export.lift import elementwise, images, layout, weighted
from tfdebugkit.edit.export.lift.context import Context
from tfdebugkit.edit.export.lift.training import can_be_freed, fit_training, free_variable, misfits
from tfdebugkit.edit.export.lift.training_graph import TrainingGraph
from tfdebugkit.formatting import some
from tfdebugkit.graph.view import VARIABLE_OPS, Graph, closure, node_of
from tfdebugkit.network.history.releases import Release
from tfdebugkit.network.model import Network, Tensor, Unsupported, input_tensor
from tfdebugkit.report import UsageError
from tfdebugkit.rows import TensorRow
from tfdebugkit.targets.errors import TensorFlowRaised
from tfdebugkit.targets.schemas import Proto

LIFTERS = elementwise.LIFTERS | images.LIFTERS | layout.LIFTERS | weighted.LIFTERS


class Obstacles(Exception):
    """The nodes that have no form in Keras, by their op and the reason."""

    def __init__(self, nodes: dict[tuple[str, str], list[str]]) -> None:
        self.nodes = nodes


def lift(sized: Sized, input_names: list[str], whole: Graph, keras: Release) -> Network:
    """`whole` is the graph that the excerpt is from. Raises Obstacles, with all of them."""
    excerpt, was_frozen = sized.excerpt, not whole.top.with_op(*VARIABLE_OPS)
    rows, trials = _trials(sized)
    inputs = dict(zip(input_names, rows, strict=True))
    graph = Context(excerpt, trials, set(), was_frozen)
    network = _layers(graph, inputs)
    while more := can_be_freed(graph, network, misfits(graph, network).keys() - graph.free, keras):
        freer = Context(excerpt, trials, graph.free | more, was_frozen)
        try:
            graph, network = freer, _layers(freer, inputs)
        except Obstacles:
            break
    if graph.free:
        excerpt.notes.append(
            f"these are tied or fit no layer, and each has a layer of its own: {some(sorted(graph.free))}"
        )
    fit_training(graph, network, TrainingGraph(whole, excerpt))
    return network


def _layers(graph: Context, rows: dict[str, TensorRow]) -> Network:
    obstacles = defaultdict(list)
    for name, row in rows.items():
        graph.tensors[row.name] = input_tensor(name, row.shape, row.dtype)
    inputs = list(graph.tensors.values())
    for name in sorted(graph.free):
        graph.tensors[f"{name}:0"] = free_variable(graph, name, inputs[0])
    for node in _in_order(graph):
        if node.name in graph.absorbed:
            continue
        try:
            if node.op not in LIFTERS:
                raise Unsupported("")
            made = LIFTERS[node.op](graph, node)
        except Unsupported as refusal:
            obstacles[node.op, str(refusal)].append(node.name)
            made = inputs[:1] * len(
                graph.trials[0].by_node.get(node.name, ())
            )  # Stand-ins, to find the others.
        if node.name not in graph.absorbed:
            results = [made] if isinstance(made, Tensor) else made
            graph.tensors |= {f"{node.name}:{index}": each for index, each in enumerate(results)}
    for name in _effects(graph):
        obstacles[graph.top.by_name[name].op, ""].append(name)
    for name in graph.outputs if not obstacles else ():
        if name not in graph.tensors:
            obstacles[graph.producer(name).op, "as an output that needs no input"].append(node_of(name))
    if obstacles:
        raise Obstacles(dict(obstacles))
    return Network("model", inputs, [graph.tensors[name] for name in graph.outputs])


def _trials(sized: Sized) -> tuple[list[TensorRow], tuple[Shapes, Shapes]]:
    """The inputs of the Keras model, and the graph's shapes for two sizes of their open axes."""
    rows = []
    for declared, likely in zip(sized.excerpt.inputs, sized.likely, strict=True):
        if likely.shape is None:
            raise UsageError(
                advise(
                    "the graph does not give the shape of {}: add {}",
                    likely.name,
                    Flag("--input", f"{likely.name}=-1,SIZE"),
                )
            )
        is_open = likely.shape and declared.shape is not None and declared.shape[0] is None
        rows.append(replace(likely, shape=(None, *likely.shape[1:])) if is_open else likely)
    try:
        first = trial_shapes(sized.excerpt, rows, 3, [224, 32])
        return rows, (first, trial_shapes(sized.excerpt, rows, 5, [288, 64]))
    except TensorFlowRaised as error:
        why = (error.shape_failure or ("", error.text))[1]
        names = some(row.name for row in rows)
        raise UsageError(
            advise("give the shape of {} with {--input}, for the graph needs a certain size: {}", names, why)
        ) from None


def _in_order(graph: Context) -> list[Proto]:
    fed = {node_of(row.name) for row in graph.excerpt.inputs}
    wanted = graph.needed & graph.data - fed - graph.free
    names = [name for name in graph.top.by_name if name in wanted]

    def sources(name: str) -> list[str]:
        nodes = map(graph.producer, graph.operands(name))
        return [node.name for node in nodes if node.op != "NextIteration"]

    order = TopologicalSorter({name: sources(name) for name in names}).static_order()
    return [graph.top.by_name[name] for name in order if name in wanted]


def _effects(graph: Context) -> list[str]:
    """Nodes that need no data, and still do more than compute a constant."""
    top = graph.top
    reached = closure(map(node_of, graph.excerpt.outputs), top.sources.__getitem__)
    acting = [node.name for node in top.nodes if node.op.startswith(("Random", "Truncated", "Assign"))]
    return [name for name in acting if name in reached and name not in graph.needed & graph.data]
