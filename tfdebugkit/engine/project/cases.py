"""From a project to one case for each group of its programs, with its date and its destination."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial

from tfdebugkit.edit.source.destination import Destination, destination_of
from tfdebugkit.engine.project.keras_files import checkpoint_with, keras_file_facts
from tfdebugkit.options import Options
from tfdebugkit.programs import dating
from tfdebugkit.programs.dating import Clue, Date
from tfdebugkit.programs.groups import Group, groups_of
from tfdebugkit.programs.opened_files import accesses
from tfdebugkit.programs.path_literals import matches
from tfdebugkit.programs.project import Project
from tfdebugkit.programs.saving_habits import restored_objects
from tfdebugkit.programs.side_files import SideFiles
from tfdebugkit.programs.strays import apart_from_strays
from tfdebugkit.programs.values import GAP
from tfdebugkit.rules.code.saved_file_name import new_names
from tfdebugkit.rules.program_case import ProgramCase
from tfdebugkit.targets.names.stacks import Stacks, legacy_stack, nearest_stack, stacks_where

LAST_FOR_PYTHON_2 = (2, 1)


def target_stack(options: Options) -> Stacks:
    return nearest_stack(options.target.facts.release, options.target.keras.release)


def undated_case(project: Project, options: Options) -> ProgramCase:
    """All programs as one group, for the rules that look only at syntax."""
    target = target_stack(options)
    group = Group(project, list(project.programs))
    return ProgramCase(group, options, SideFiles(project), target, Date(), Destination(target))


def cases_of(project: Project, options: Options, python_2: set[str]) -> list[ProgramCase]:
    target = target_stack(options)
    files = SideFiles(project, cache(partial(keras_file_facts, project)), partial(checkpoint_with, project))
    groups = (part for group in groups_of(project) for part in apart_from_strays(group))
    dates = {group: _date_of(group, files, options, python_2) for group in groups}
    _share_dates(dates)
    cases = [
        ProgramCase(group, options, files, target, date, destination_of(group, date, target), python_2)
        for group, date in dates.items()
    ]
    writers = (case.group for case in cases if case.destination.needs_keras_2)
    written = {
        text for e in writers for each in accesses(e) if each.writes for text in e.values.texts(each.path)
    }
    if written := written - {GAP}:
        cases = [_following_writers(case, written) for case in cases]
    saving = (case for case in cases if case.has_keras_3 and case.group.keras_root)
    renamed = {path: ending for case in saving for path, ending in case.once(new_names).items()}
    for case in cases:
        case.renamed_files = renamed
    return cases


def _following_writers(case: ProgramCase, written: set[str]) -> ProgramCase:
    """A program that loads what another writes on tf-keras runs there too."""
    if not case.has_keras_3 or dating.is_only_new(Clue(case.date.stacks, "")):
        return case
    reasons = tuple(
        ("it loads what another program writes with Keras 2", each.call)
        for each in accesses(case.group)
        if each.action in ("load_model", "load_weights")
        and any(matches(old, new) for old in written for new in case.group.values.texts(each.path))
    )
    if not reasons:
        return case
    return replace(case, destination=case.destination._replace(stacks=legacy_stack(), needs_keras_2=reasons))


def after_edits(case: ProgramCase, project: Project) -> ProgramCase:
    return replace(case, group=Group(project, case.group.files))


def _date_of(group: Group, files: SideFiles, options: Options, python_2: set[str]) -> Date:
    date = Date()
    if options.written_by:
        version = re.sub(r"(?i)^keras\W*", "", options.written_by)
        package = "tensorflow" if version == options.written_by else "keras"
        date.narrow(
            [dating.release_clue(package, version, f"the release that you named, {options.written_by}")]
        )
    if not group.imports:
        return date
    date.narrow(dating.spelling_clues(group))
    date.narrow(dating.python_clue(LAST_FOR_PYTHON_2, "Python 2") for name in group.files if name in python_2)
    of_runs = [*dating.notebook_clues(group), *_model_clues(group, files)]
    # What ran on Keras 3 is of today, though its requirements were never raised.
    date.narrow(filter(dating.is_only_new, of_runs))
    date.narrow(dating.requirement_clues(group, files.pins))
    date.narrow(of_runs)
    return date


def _model_clues(group: Group, files: SideFiles) -> Iterator[Clue]:
    if group.mentions("Cell") and (checkpoint := files.checkpoint_of_early_cells):
        yield Clue(stacks_where(lambda stack: stack.tensorflow < (1, 2)), f"the keys in {checkpoint}")
    if not group.keras_root:
        return
    if any(restored_objects(group)) and (checkpoint := files.checkpoint_of_keras_2):
        yield Clue(stacks_where(lambda stack: stack.keras < (3,)), f"the keys in {checkpoint}")
    named = dict.fromkeys(name for each in accesses(group) for name in group.values.paths(each.path))
    # Published weights are older than the programs that start from them.
    own = (name for name in named if not re.search(r"notop|no_top|_tf_dim_ordering", name))
    writers = {name: facts.version for name in own if (facts := files.keras_file(name)) and facts.version}
    stacks = 0
    for version in writers.values():
        stacks |= dating.writer_stacks(version, group.keras_root)
    if writers:
        yield Clue(stacks, f"the Keras that wrote {next(iter(writers))}")


def _share_dates(dates: dict[Group, Date]) -> None:
    """A script that predicts shows less of its age than the one that trains, and must be ported like it."""
    by_folder = defaultdict(list)
    for group in dates:
        if group.keras_root:
            by_folder[group.programs[0].folder, group.keras_root].append(group)
    for groups in by_folder.values():
        shared = Date().stacks
        for group in groups:
            shared &= dates[group].stacks
        oldest = min(groups, key=lambda group: dates[group].stacks.bit_count())
        for group in groups:
            dates[group].narrow([Clue(shared, f"{oldest.files[0]} beside it")])
