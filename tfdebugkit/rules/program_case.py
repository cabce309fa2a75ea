"""What a rule on programs is given: programs that import each other, their date and their destination."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from tfdebugkit.advice import advise, command
from tfdebugkit.edit.source.destination import Destination
from tfdebugkit.edit.source.patch import Patch
from tfdebugkit.edit.source.renaming import Renaming
from tfdebugkit.formatting import aligned, path_argument, some
from tfdebugkit.options import Options
from tfdebugkit.programs.dating import Date
from tfdebugkit.programs.groups import Group
from tfdebugkit.programs.side_files import SideFiles
from tfdebugkit.programs.source import span_of
from tfdebugkit.programs.tree import Node
from tfdebugkit.report import Severity
from tfdebugkit.rules.case import Case
from tfdebugkit.rules.problem import Problem, Repair
from tfdebugkit.targets.names.record import Signature, signatures_in
from tfdebugkit.targets.names.stacks import Stack, Stacks, described, each_of

DIFFERS = "it runs, and its results differ"


@dataclass
class ProgramCase(Case):
    group: Group
    options: Options
    files: SideFiles
    target: Stacks
    # The rest comes from the programs as they were found, and holds while they are edited.
    date: Date
    destination: Destination
    python_2: set[str] = field(default_factory=set)
    # The new ending of each path that some program of the project saves under.
    renamed_files: dict[str, str] = field(default_factory=dict)
    # The models that `fix` has written beside the old ones, as NAME.keras.
    moved_models: set[str] = field(default_factory=set)
    # The files of models that `fix` has repaired. None before it has tried.
    repaired_files: set[str] | None = None

    @cached_property
    def renaming(self) -> Renaming:
        return Renaming(self.group, self.destination)

    @cached_property
    def target_stack(self) -> Stack:
        return next(each_of(self.target))

    @cached_property
    def has_keras_3(self) -> bool:
        return self.destination.has_keras_3

    @cached_property
    def may_be_current(self) -> bool:
        """True if nothing shows that the programs were written for another release than the target."""
        return bool(self.date.stacks & self.destination.stacks & self.target) or not self.date.is_old

    def patch(self, at: Node) -> Patch:
        return Patch(self.group, at, self.destination.stacks)

    def signature(self, name: str) -> Signature | None:
        """The signature of the name, or of what replaces it, at the destination."""
        found = signatures_in(self.renaming.wanted(name) or name, self.destination.stacks)
        return found[0] if found else None

    def old_signatures(self, key: str) -> list[Signature]:
        """The signatures that a name of Keras may have had for these programs."""
        return signatures_in(f"{self.group.keras_root}.{key}", self.date.stacks)

    def meant(
        self, in_standalone: Callable[[Stack], bool], in_tf_keras: Callable[[Stack], bool]
    ) -> bool | None:
        """Whether something held for the Keras that the programs import. None if their date does not tell."""
        if self.may_be_current:
            return False
        is_plain = self.group.keras_root == "keras"
        return self.date.verdict(
            lambda e: in_standalone(e) if is_plain and e.is_standalone else in_tf_keras(e)
        )

    @cached_property
    def written_for(self) -> str:
        releases = described(self.date.stacks, of_keras=self.group.keras_root == "keras")
        return f"{releases}, by {some(self.date.reasons, 3)}" if self.date.reasons else releases

    def problem(
        self,
        severity: Severity,
        headline: str,
        node: Node,
        so: str,
        cure: str,
        patch: Patch | None = None,
        *,
        is_dated: bool = False,
        safe: bool = True,
        is_first_step: bool = False,
        **facts: Any,
    ) -> Problem:
        """`so` says what happens today, and `cure` what to write. `is_dated` adds what the date rests on.

        With `is_first_step`, the program is checked again before any of its names is changed.
        """
        rows = [("written for", self.written_for)] if is_dated else []
        evidence = aligned([*rows, ("so", so)] if so else rows)
        if patch is None:
            return Problem(severity, headline, evidence, cure, facts=facts, places=[span_of(node)])
        repair = Repair(cure, safe=safe, check_again_after=is_first_step, edits=patch.edits)
        advice = cure + (self._or_fix if safe else advise(", or run: {}", self._command("--unsafe")))
        return Problem(
            severity, headline, evidence, advice, facts=facts, repair=repair, places=[span_of(node)]
        )

    def undated(self, headline: str, node: Node, then: str, now: str) -> Problem:
        """For a line that is valid today and may have meant something else."""
        evidence = aligned([("written for", self.written_for), ("either", then), ("or", now)])
        advice = advise("say which release it ran on with {--written-by VERSION}, such as 2.3 or keras-2.2.4")
        return Problem("warning", headline, evidence, advice, places=[span_of(node)])

    @cached_property
    def fix_command(self) -> str:
        return self._command()

    @cached_property
    def _or_fix(self) -> str:
        return advise(", or run: {}", self.fix_command)

    @cached_property
    def pin_advice(self) -> str:
        pin = command("pin", path_argument(self.group.project.given))
        return advise("write it anew, or find the release on which it runs unchanged: {}", pin)

    def _command(self, *more: str) -> str:
        given = path_argument(self.group.project.given)
        return command("fix", given, "-o", "fixed", *self.options.carried_flags, *more)
