import numpy as np
import pytest

import tfdebugkit
from tests.support import DATA, FIXTURES, edit, flip, freeze, save_variables, v1
from tfdebugkit.rows import TensorRow


def test_every_kind_of_change_to_variables(here):
    ones = np.ones(4, "f")
    shared = {"same": ones, "text": np.array([b"a"], object)}
    save_variables(
        "a/m", shared | {"moved": ones, "nan": ones, "gone": ones, "shape": ones, "type": ones}, meta=False
    )
    after = {
        "moved": ones * 1.5,
        "nan": ones * np.nan,
        "new": ones,
        "shape": ones[:2],
        "type": ones.astype("d"),
    }
    save_variables("b/m", shared | after, meta=False)
    result = tfdebugkit.diff("a", "b")
    assert {row.name: (row.change, row.relative_change, row.non_finite) for row in result.variables} == {
        "same": ("unchanged", 0, None),
        "text": ("unchanged", None, None),
        "moved": ("changed", pytest.approx(0.5), None),
        "nan": ("changed", None, "NaN in B"),
        "gone": ("removed", None, None),
        "new": ("added", None, None),
        "shape": ("reshaped", None, None),
        "type": ("retyped", None, None),
    }
    assert "moved 50%" in str(result)


def test_damaged_values_are_not_compared(here):
    for name in "ab":
        save_variables(f"{name}/m", {"w": np.ones(9)})
    edit(f"b/m{DATA}", flip)
    result = tfdebugkit.diff("a", "b")
    assert not result.ok and result.variables[0].change == "unreadable"


def test_every_kind_of_change_to_nodes(here):
    def graph(size, dtype, value, last):
        def build(tf):
            tf.placeholder("float32", [size], "shape"), tf.placeholder(dtype, [], "type")
            tf.constant(value, name="value"), tf.no_op("same"), tf.no_op(last)

        return freeze(f"{last}.pb", build)

    rows = tfdebugkit.diff(graph(1, "int32", 1, "gone"), graph(2, "int64", 2, "new")).nodes
    assert {row.name: row.change for row in rows} == {
        "shape": "reshaped",
        "type": "retyped",
        "value": "changed",
        "same": "unchanged",
        "gone": "removed",
        "new": "added",
    }


def test_a_graph_against_a_bare_checkpoint_is_a_wrong_call(here):
    with pytest.raises(tfdebugkit.UsageError, match="checkpoint=PREFIX"):
        tfdebugkit.diff(FIXTURES / "gather_tree_12", save_variables("a/m", {"w": 1.0}, meta=False))


def test_inspect_reads_a_model_that_tensorflow_cannot_load():
    result = tfdebugkit.inspect(FIXTURES / "beam_saved_115")
    assert (result.kind, result.written_by, result.ops["GatherTree"]) == ("SavedModel", "1.15.5", 1)
    assert [row.name for row in result.inputs + result.outputs] == ["words:0", "beams:0"]
    assert result.variables and "signature serving_default" in str(result)


def test_inspect_infers_outputs_past_loops_and_savers():
    result = tfdebugkit.inspect(FIXTURES / "lstm_115")
    assert TensorRow("y:0", "float32", None) in result.outputs
    assert not [row for row in result.outputs + result.inputs if "save" in row.name]


def test_a_placeholder_whose_type_is_damaged():
    graph = v1().GraphDef()
    graph.node.add(name="x", op="Placeholder").attr["dtype"].Clear()
    assert "x:0  unknown" in str(tfdebugkit.inspect(graph))
