"""Scripts of TensorFlow 1 and of TensorFlow 2 that share modules, and cannot run in the same mode."""

from tfdebugkit.programs.groups import Group
from tfdebugkit.targets.names.record import stacks_with
from tfdebugkit.targets.names.stacks import stacks_where

OF_GRAPHS = r"(Interactive)?Session|placeholder"


def apart_from_strays(group: Group) -> list[Group]:
    """The group less the scripts of the rarer kind, and then each of those alone."""
    old = {use.program for use in group.tensorflow_uses(OF_GRAPHS) if ".compat." not in use.name}
    if not old or len(group.programs) < 3:
        return [group]
    first = stacks_where(lambda stack: stack.tensorflow < (2,))
    new = {
        use.program
        for use in group.tensorflow_uses(".*")
        if stacks_with(use.name) and not stacks_with(use.name) & first
    }
    strays = min(old, new, key=len)
    imported = {
        group.project.program_at(e) for each in group.programs for e in group.project.imported_by(each)
    }
    if not strays or old & new or strays & imported:
        return [group]
    rest = [each.name for each in group.programs if each not in strays]
    alone = [[each.name] for each in group.programs if each in strays]
    return [Group(group.project, files, group.names) for files in (rest, *alone)]
