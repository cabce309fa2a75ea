"""Which branches of v1 conditionals never run, once some values are known."""

from tfdebugkit.graph.inference.values import Values
from tfdebugkit.graph.view import Scope, data_inputs, node_of, tensor_of

SWITCH_OPS = ("Switch", "RefSwitch")
MERGE_OPS = ("Merge", "RefMerge")


class Branches:
    def __init__(self, scope: Scope, values: Values) -> None:
        # For each Switch that is decided, the output that carries its value.
        self.taken: dict[str, int] = {}
        for node in scope.with_op(*SWITCH_OPS):
            decision = values.of(node.input[1])
            if decision is not None and decision.size == 1:
                self.taken[node.name] = int(bool(decision))
        self._untaken = {f"{name}:{1 - output}" for name, output in self.taken.items()}
        self.dead: set[str] = set()
        pending = [user for name in self.taken for user in scope.consumers.get(name, ())]
        while pending:
            node = scope.by_name[pending.pop()]
            if node.op in MERGE_OPS:
                inputs = [each for each in data_inputs(node) if not _closes_loop(scope, each)]
                dies = all(map(self.is_dead, inputs))
            else:
                dies = any(map(self.is_dead, node.input))
            if dies and node.name not in self.dead:
                self.dead.add(node.name)
                pending += scope.consumers.get(node.name, ())

    def is_dead(self, reference: str) -> bool:
        return node_of(reference) in self.dead or tensor_of(reference) in self._untaken


def _closes_loop(scope: Scope, reference: str) -> bool:
    return bool(scope.by_name[node_of(reference)].op == "NextIteration")
