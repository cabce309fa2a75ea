"""What changed between two models, part by part."""

from typing import Any

from tfdebugkit.advice import advise
from tfdebugkit.engine.check.diagnosis import reading_faults, unavailable
from tfdebugkit.engine.diff.distance import compare_values
from tfdebugkit.engine.diff.nodes import node_rows
from tfdebugkit.engine.diff.renumbering import names_in_first, renamed
from tfdebugkit.engine.diff.rows import paired_rows
from tfdebugkit.engine.reading import load
from tfdebugkit.files.progress import progress
from tfdebugkit.formats.weights import OBJECT_GRAPH_KEY, Variable, Weights
from tfdebugkit.formatting import shape_text
from tfdebugkit.options import Options
from tfdebugkit.report import Diff, Skipped, UsageError
from tfdebugkit.rows import DiffRow
from tfdebugkit.targets.errors import TensorFlowUnavailable


def diff(first: Any, second: Any, checkpoint: str | None = None) -> Diff:
    """`checkpoint` has weights to take the place of the second model's own."""
    try:
        a, b = load(first, Options()), load(second, Options(checkpoint=checkpoint))
        result = Diff(reading_faults(a) + reading_faults(b), a=a.location.path, b=b.location.path)
    except TensorFlowUnavailable as error:
        return Diff([unavailable(error)])
    if bool(a.network) != bool(b.network) and result.ok:
        from tfdebugkit.engine.diff.forms import in_keras_terms

        a, b = in_keras_terms(a, b, result.skipped), in_keras_terms(b, a, result.skipped)
    names = {}
    if a.network and b.network:
        from tfdebugkit.engine.diff.layers import layer_rows

        names = names_in_first(a.network, b.network)
        result.layers = layer_rows(a.network, b.network, names)
    if a.weights is not None and b.weights is not None:
        lost = {name for damage in a.damage + b.damage for name in damage.variables}
        result.variables = _variable_rows(a.weights, b.weights, lost, names)
    elif a.weights is not None or b.weights is not None:
        result.skipped.append(Skipped("variables", "only one of the two has weights"))
    if a.main_graph and b.main_graph:
        result.nodes = node_rows(a.main_graph, b.main_graph)
    elif a.main_graph or b.main_graph:
        result.skipped.append(Skipped("nodes", "only one of the two has a graph"))
    if result.ok and {"variables", "nodes"} <= {each.check for each in result.skipped}:
        raise UsageError(
            advise(
                "a graph and a checkpoint cannot be compared; try: "
                "{tfdebugkit check GRAPH --checkpoint PREFIX}"
            )
        )
    if names:
        why = (
            "the layers are numbered differently, so they are paired in order, under the first model's names"
        )
        result.skipped.append(Skipped("names", why))
    return result


def _describe(variable: Variable) -> str:
    return f"{variable.dtype} {shape_text(variable.shape)}"


def _variable_rows(a: Weights, b: Weights, lost: set[str], names: dict[str, str]) -> list[DiffRow]:
    def compare(name: str, old: Variable, new: Variable) -> DiffRow:
        before, after = _describe(old), _describe(new)
        advance(old.size)
        if old.shape != new.shape:
            return DiffRow(name, "reshaped", before, after)
        if old.dtype != new.dtype:
            return DiffRow(name, "retyped", before, after)
        values = None if name in lost else compare_values(a, old, b, new)
        if values is None:
            return DiffRow(name, "unreadable", before, after)
        if values.equal:
            return DiffRow(name, "unchanged", before, after, values.relative, values.non_finite)
        return DiffRow(name, "changed", before, after, values.relative, values.non_finite)

    with progress(sum(each.size for each in a.variables.values()), "comparing", "value") as advance:
        rows = paired_rows(a.variables, renamed(b.variables, names), _describe, compare)
    return [row for row in rows if row.name != OBJECT_GRAPH_KEY]
