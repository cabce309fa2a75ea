"""Compute a node in a type that has a kernel."""

from collections.abc import Callable, Sequence
from functools import partial

from tfdebugkit.edit.graph.calls import Wrapper
from tfdebugkit.edit.plans import Refusal
from tfdebugkit.graph.op_defs import input_types, output_index, output_types
from tfdebugkit.graph.view import CALL_OPS, Graph, Scope, Site, data_inputs, node_of, tensor_of
from tfdebugkit.targets.protos import (
    NodeDef,
    OpDef,
    OpDefs,
)
from tfdebugkit.targets.schemas import Proto, dtype_number, message

# Ops that mean the same on floats as on integers, so that a result which became a float may flow through.
CARRIES_FLOATS = """
    Identity Snapshot StopGradient Reshape Squeeze ExpandDims Transpose Tile Slice StridedSlice Split SplitV
    Pack Unpack ConcatV2 Pad ReverseV2 Select SelectV2 Add AddV2 AddN Sub Mul Neg Abs Sign Square
    SquaredDifference Maximum Minimum MatMul BiasAdd Relu Sum Prod Max Min Cumsum Shape Size Rank ArgMax
    ArgMin Equal NotEqual Less LessEqual Greater GreaterEqual Reciprocal Inv RealDiv
""".split()


def compute_in(site: Site, attrs: Sequence[str], dtype: str, ops: OpDefs) -> None:
    """The result is cast back."""
    _wrap(site, attrs, dtype_number(dtype), ops, True, set())


def _wrap(
    site: Site, attrs: Sequence[str], wide: int, ops: OpDefs, cast_back: bool, already: set[int]
) -> None:
    """`already` lists the inputs that arrive in the new type."""
    node, definition = site.node, ops[site.node.op]
    widened = message("NodeDef")(op=node.op, attr={name: node.attr[name] for name in node.attr})
    for attr in attrs:
        widened.attr[attr].type = wide
    given = [wide if index in already else each for index, each in enumerate(input_types(node, definition))]
    wrapper = Wrapper(ops, given)

    def cast(tensors: list[str], old: list[int], new: list[int]) -> list[str]:
        return [
            tensor if a == b else wrapper.op("Cast", tensor, SrcT=("type", a), DstT=("type", b))
            for tensor, a, b in zip(tensors, old, new, strict=True)
        ]

    inner = wrapper.copy(widened, cast(wrapper.arguments, given, input_types(widened, definition)))
    computed = output_types(widened, definition)
    returned = output_types(node, definition) if cast_back else computed
    wrapper.install(site, "cast", cast(wrapper.outputs(inner), computed, returned), returned)


class FloatResults:
    """Plans to make integer nodes, and all that is computed from them, float32. Raises Refusal."""

    def __init__(self, graph: Graph, ops: OpDefs, sites: list[Site], attr: str) -> None:
        self._graph, self._ops, self._float = graph, ops, dtype_number("float32")
        self._wrapped: dict[tuple[str, str], tuple[Site, str, set[int]]] = {}
        self._steps: list[Callable[[], None]] = []
        self._pending: list[tuple[Scope, NodeDef, int]] = []
        for site in sites:
            self._retype(site, attr)
        while self._pending:
            self._follow(*self._pending.pop())

    def apply(self) -> None:
        for step in self._steps:
            step()
        for site, attr, already in self._wrapped.values():
            definition = self._ops[site.node.op]
            if len(already) == len(input_types(site.node, definition)):
                site.node.attr[attr].type = self._float
            else:
                _wrap(site, [attr], self._float, self._ops, False, already)

    def _retype(self, site: Site, attr: str) -> set[int]:
        key = site.scope.name, site.node.name
        if key not in self._wrapped:
            self._wrapped[key] = site, attr, set()
            results = self._typed_by(site.node, attr, output_types)
            self._pending += [(site.scope, site.node, index) for index in results]
        return self._wrapped[key][2]

    def _typed_by(self, node: NodeDef, attr: str, types: Callable[[NodeDef, OpDef], list[int]]) -> list[int]:
        marked = message("NodeDef")(op=node.op, attr={name: node.attr[name] for name in node.attr})
        marked.attr[attr].type = mark = dtype_number("variant")
        return [index for index, each in enumerate(types(marked, self._ops[node.op])) if each == mark]

    def _follow(self, scope: Scope, source: NodeDef, output: int) -> None:
        def is_it(reference: str) -> bool:
            same = node_of(reference) == source.name
            return same and output_index(reference, source, self._ops.get(source.op)) == output

        for name in dict.fromkeys(scope.consumers.get(source.name, ())):
            node = scope.by_name[name]
            for index in [index for index, each in enumerate(data_inputs(node)) if is_it(each)]:
                if node.op == "Cast":
                    self._steps.append(partial(setattr, node.attr["SrcT"], "type", self._float))
                elif node.op in CARRIES_FLOATS and index in self._typed_by(node, "T", input_types):
                    self._retype(Site(scope, node), "T").add(index)
                else:
                    raise Refusal(f"{node.name} ({node.op}) needs its result as an integer")
        if scope.function is None:
            self._in_signatures(f"{source.name}:{output}")
            return
        for position, result in enumerate(scope.function.signature.output_arg):
            if is_it(scope.function.ret.get(result.name, "")):
                self._steps.append(partial(setattr, result, "type", self._float))
                self._in_callers(scope.name, position)

    def _in_signatures(self, tensor: str) -> None:
        for signature in self._graph.meta.signature_def.values() if self._graph.meta is not None else ():
            infos = [info for info in signature.outputs.values() if tensor_of(info.name) == tensor]
            self._steps += [partial(setattr, info, "dtype", self._float) for info in infos]

    def _in_callers(self, function: str, position: int) -> None:
        for scope in self._graph.scopes:
            for node in scope.nodes:
                if function not in self._graph.callees([node]):
                    continue
                if node.op not in CALL_OPS:
                    raise Refusal(f"{node.name} ({node.op}) needs its result as an integer")
                self._steps.append(partial(node.attr["Tout"].list.type.__setitem__, position, self._float))
                self._pending.append((scope, node, position))
        saved = self._graph.meta.object_graph_def.concrete_functions if self._graph.meta is not None else {}
        if function in saved:
            specs = _tensor_specs(saved[function].output_signature)[position : position + 1]
            self._steps += [partial(setattr, spec, "dtype", self._float) for spec in specs]


def _tensor_specs(value: Proto) -> list[Proto]:
    """In the order in which a function returns them."""
    kind = value.WhichOneof("kind")
    if kind == "tensor_spec_value":
        return [value.tensor_spec_value]
    if kind == "type_spec_value":
        raise Refusal("a function returns it beside a ragged or sparse tensor")
    children = [
        *(child for _, child in sorted(value.dict_value.fields.items())),
        *value.list_value.values,
        *value.tuple_value.values,
        *(pair.value for pair in value.named_tuple_value.values),
    ]
    return [spec for child in children for spec in _tensor_specs(child)]
