"""An optimizer of the program's own builds its step in `get_updates`, as Keras did up to 2.3.

No public optimizer of today has that method called. tf-keras keeps the old base class for graphs, so `fix`
derives the class from a short helper around it, and runs the program in a graph. A class that derives from
`Adam` or the like, or whose `get_updates` takes Keras 1's `constraints`, has no faithful port.
"""

import ast
from collections.abc import Iterator

from tfdebugkit.programs.own_classes import graph_steps
from tfdebugkit.programs.tree import enclosing
from tfdebugkit.rules.problem import Problem
from tfdebugkit.rules.program_case import ProgramCase
from tfdebugkit.targets.names.stacks import legacy_stack

STAGE = "stack"


def check(case: ProgramCase) -> Iterator[Problem]:
    if case.target_stack.tensorflow < (2, 4):
        return
    for method in graph_steps(case.group):
        owner, patch, cure = enclosing(method, ast.ClassDef), None, case.pin_advice
        is_plain = [case.group.keras_key(base) for base in owner.bases] == ["optimizers.Optimizer"]
        if is_plain and len(method.args.args) == 3 and case.destination.stacks == legacy_stack():
            patch, cure = case.patch(owner.bases[0]), "derive it from the old base class in tf-keras"
            patch.replace(owner.bases[0], patch.helper("OldOptimizer"))
        headline, so = "Keras no longer calls an optimizer's get_updates", "it raises, or takes other steps"
        yield case.problem("error", headline, owner.bases[0], so, cure, patch)
