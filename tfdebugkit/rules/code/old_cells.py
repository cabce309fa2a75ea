"""The recurrent cells of TensorFlow 1 had other weights, or other names for them.

- Up to TensorFlow 1.0, `MultiRNNCell([cell] * n)` gave each layer its own weights. Later the layers share one
  set, or fail to. `fix` copies the cell.
- Up to 1.1, a cell's variables were `Linear/Matrix` or `weights`, and are now `kernel`. Those of Keras's
  `LSTM` and `GRU` have gained the name of their cell. A short helper restores such a checkpoint as it is.
"""

import ast
from collections.abc import Iterator

from tfdebugkit.edit.source.helper_code import is_in_helper
from tfdebugkit.programs.opened_files import accesses
from tfdebugkit.programs.source import source_of
from tfdebugkit.programs.tree import Node, argument, last_name
from tfdebugkit.rules.problem import Problem
from tfdebugkit.rules.program_case import ProgramCase


def check(case: ProgramCase) -> Iterator[Problem]:
    group = case.group
    if not case.destination.is_graph:
        return
    for call in group.nodes(ast.Call) if group.mentions("MultiRNNCell") else ():
        if last_name(call.func) == "MultiRNNCell" and (cells := argument(call, 0, "cells")):
            for source in group.values.sources(cells):
                yield from _repeated(case, source)
    has_early_names = group.mentions("Cell") and case.files.checkpoint_of_early_cells
    if has_early_names or case.date.is_old and any(group.keras_calls(r"layers\.(LSTM|GRU|SimpleRNN)")):
        for call in (each.call for each in accesses(group) if each.action == "restore"):
            is_of_saver = all(name.endswith(".Saver") for name in group.makers(call.func.value))
            if is_of_saver and not is_in_helper(call, "restore_old_cells"):
                patch, headline = case.patch(call), "the variables of recurrent cells have other names now"
                patch.call_instead(call, patch.helper("restore_old_cells"))
                so, cure = "restore does not find them in an old checkpoint", "restore them by a short helper"
                yield case.problem("error" if has_early_names else "warning", headline, call, so, cure, patch)


def _repeated(case: ProgramCase, cells: Node) -> Iterator[Problem]:
    match cells:
        case ast.BinOp(op=ast.Mult(), left=ast.List(elts=[cell]), right=count):
            were_apart = case.date.verdict(lambda stack: stack.tensorflow < (1, 1))
        case _:
            return
    headline, now = "each layer of these cells had weights of its own", "the layers share their weights"
    if were_apart:
        patch = case.patch(cells)
        patch.replace(cells, f"{patch.helper('copies_of_cell')}({source_of(cell)}, {source_of(count)})")
        yield case.problem("warning", headline, cells, f"{now} now", "copy the cell", patch, is_dated=True)
    elif were_apart is None and case.group.values.constant(count) != 1:
        yield case.undated(headline, cells, "up to TensorFlow 1.0 they had", now)
