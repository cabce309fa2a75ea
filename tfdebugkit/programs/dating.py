"""Which installations a group of programs may have been written for, and what shows it.

Each clue narrows the set. One that contradicts those before it is passed over, so the firmest come first:
code cannot have run where its names were missing, while a requirements file may have been raised without a
run.
"""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from tfdebugkit.network.history import BEFORE_KERAS_1, SOME_KERAS_1, SOME_KERAS_3
from tfdebugkit.programs.groups import Group
from tfdebugkit.programs.keras_2_habits import HABITS, habits_in
from tfdebugkit.programs.metric_keys import keys_read, metrics_asked_for, renamed_metrics
from tfdebugkit.programs.requirements import Pin
from tfdebugkit.programs.source import program_of
from tfdebugkit.programs.tree import argument, last_name, text_in
from tfdebugkit.targets.names.record import is_recorded, stacks_with
from tfdebugkit.targets.names.stacks import (
    Release,
    Stack,
    Stacks,
    each_of,
    every_stack,
    keras_3_stacks,
    legacy_stack,
    stacks_where,
)
from tfdebugkit.targets.snapshot import release

KERAS_1_KEYWORDS = {"nb_epoch", "border_mode", "subsample", "W_regularizer", "nb_filter", "samples_per_epoch"}
KERAS_1_KEYWORDS |= {"init", "inner_activation", "dropout_W", "filter_length", "pool_length", "dim_ordering"}
TESTS: dict[str, Callable[[Stack], bool]] = {
    "standalone": lambda stack: stack.is_standalone,
    "keras 3": lambda stack: stack.has_keras_3,
    "before keras 3": lambda stack: stack.keras < (3,),
    "from 2.11": lambda stack: stack.tensorflow >= (2, 11),
    "before 2.6": lambda stack: stack.tensorflow < (2, 6),
    "before 2.2": lambda stack: stack.tensorflow < (2, 2),
    "before 1.5": lambda stack: stack.tensorflow < (1, 5),
    "tensorflow 1": lambda stack: stack.tensorflow < (2,),
    "tensorflow 2": lambda stack: stack.tensorflow >= (2,),
    "keras before 2.3": lambda stack: stack.keras < (2, 3),
    "keras before 2.2": lambda stack: stack.keras < (2, 2),
}
METHODS = {
    "fit_generator": "before keras 3",
    "predict_generator": "before keras 3",
    "predict_classes": "before 2.6",
}
OF_OPTIMIZERS = {"lr": "before keras 3", "weight_decay": "from 2.11", "use_ema": "from 2.11"}
IN_OUTPUTS = {
    "━━━━━━━━━━": "keras 3",
    "Using TensorFlow backend": "standalone",
    "Using Theano backend": "standalone",
    "samples, validate on": "before 2.2",
    "[==============================]": "before keras 3",
}
# The last TensorFlow with a wheel for each old Python.
LAST_FOR_PYTHON: dict[Release, Release] = {
    (2, 7): (2, 1),
    (3, 4): (1, 15),
    (3, 5): (2, 3),
    (3, 6): (2, 6),
    (3, 7): (2, 11),
    (3, 8): (2, 13),
}


class Clue(NamedTuple):
    stacks: Stacks
    reason: str
    # It may stem from a machine on which the code never ran, so it only sharpens a date that is already old.
    is_weak: bool = False


@dataclass
class Date:
    stacks: Stacks = field(default_factory=every_stack)
    reasons: list[str] = field(default_factory=list)

    @property
    def is_old(self) -> bool:
        return not self.stacks & keras_3_stacks()

    def narrow(self, clues: Iterable[Clue]) -> None:
        for clue in clues:
            if self.stacks & clue.stacks not in (0, self.stacks) and (self.is_old or not clue.is_weak):
                self.stacks &= clue.stacks
                self.reasons.append(clue.reason)

    def verdict(self, holds: Callable[[Stack], bool]) -> bool | None:
        """None if it holds for some of the installations and not for others."""
        answers = set(map(holds, each_of(self.stacks)))
        return answers.pop() if len(answers) == 1 else None


@cache
def _where(test: str) -> Stacks:
    return stacks_where(TESTS[test])


def spelling_clues(group: Group) -> list[Clue]:
    """A name that only Keras 3 has comes first: a stale name beside it does not make the code old."""
    names = [*group.uses, *(each.name for each in group.imports)]
    clues = list(
        {stacks_with(name): Clue(stacks_with(name), name) for name in names if is_recorded(name)}.values()
    )
    if any(name.endswith(".flags.FLAGS._parse_flags") for name in group.uses):
        clues.append(Clue(_where("before 1.5"), "FLAGS._parse_flags"))
    if group.keras_root:
        clues += _keras_clues(group)
    return sorted(clues, key=lambda clue: (not is_only_new(clue), (clue.stacks & every_stack()).bit_count()))


def is_only_new(clue: Clue) -> bool:
    return not clue.stacks & every_stack() & ~keras_3_stacks() & ~legacy_stack()


def _keras_clues(group: Group) -> Iterator[Clue]:
    calls = [use.call for uses in group.keras_uses.values() for use in uses if use.call]
    keywords = {
        each.arg for call in calls + group.method_calls("fit", "fit_generator") for each in call.keywords
    }
    for name in sorted(keywords & KERAS_1_KEYWORDS):
        yield Clue(_where("standalone"), f"{name}=")
    settings = {each.arg for _, use in group.keras_calls(r"optimizers\.\w+") for each in use.call.keywords}
    yield from (Clue(_where(test), f"{name}=") for name, test in OF_OPTIMIZERS.items() if name in settings)
    if any(use.call for use in group.uses.get("keras.layers.merge", ())):
        yield Clue(_where("keras before 2.2"), "merge()")
    for attribute in filter(group.may_be_model, group.attributes(*METHODS)):
        yield Clue(_where(METHODS[attribute.attr]), attribute.attr)
    for call in group.method_calls("compile"):
        third = argument(call, 2)
        if any(map(text_in, getattr(third, "elts", ()))) and group.is_model(call.func.value):
            yield Clue(_where("before keras 3"), "metrics in the third place of compile")
    if any(
        last_name(e.value) == "optimizer" and group.is_model(getattr(e.value, "value", e))
        for e in group.attributes("lr")
    ):
        yield Clue(_where("before keras 3"), "optimizer.lr")
    for _, node in habits_in(group, (each for each in HABITS if each.raises)):
        yield Clue(_where("before keras 3"), f"line {node.lineno} of {program_of(node).name}")
    for asked, _ in renamed_metrics(group):
        yield Clue(_with_old_keys(group), f"the old key for {asked.value!r}")
    if group.mentions("accuracy") and any(key in ("accuracy", "val_accuracy") for key, _ in keys_read(group)):
        yield Clue(~_with_old_keys(group), "the key 'accuracy'")
    if group.keras_root == "keras" and "learning_rate" in keywords:
        yield Clue(~_where("keras before 2.3"), "learning_rate=")


def _with_old_keys(group: Group) -> Stacks:
    return _where("keras before 2.3" if group.keras_root == "keras" else "tensorflow 1")


def requirement_clues(group: Group, pins: dict[str, list[Pin]]) -> Iterator[Clue]:
    """The files in the group's folder and above it, the nearest first."""
    folders = {str(each) for program in group.programs for each in (program.folder, *program.folder.parents)}
    for name in sorted(pins, key=lambda name: -name.count("/")):
        if (posixpath.dirname(name) or ".") in folders:
            for pin in pins[name]:
                yield Clue(_allowed_by(pin), f"{pin.text} in {name}", is_weak=pin.package == "python")


def _allowed_by(pin: Pin) -> Stacks:
    if pin.package == "python":
        last = max(
            (LAST_FOR_PYTHON.get(each, (9,)) for each in [*LAST_FOR_PYTHON, (3, 12)] if pin.allows(each)),
            default=(9,),
        )
        return stacks_where(lambda stack: stack.tensorflow <= last)
    return _of_releases(pin.package, pin.allows)


def _of_releases(package: str, allows: Callable[[tuple[int, ...]], bool]) -> Stacks:
    """A release that was not recorded counts as the recorded one before it."""
    recorded = sorted({getattr(stack, package) for stack in each_of(every_stack())})
    minors = [(major, minor) for major in range(4) for minor in range(40)]
    allowed = {
        max((e for e in recorded if e <= minor), default=recorded[0]) for minor in filter(allows, minors)
    }
    return stacks_where(lambda stack: getattr(stack, package) in allowed)


def release_clue(package: str, version: str, reason: str) -> Clue:
    return Clue(_of_releases(package, release(version).__eq__), reason)


def notebook_clues(group: Group) -> Iterator[Clue]:
    for program in group.programs:
        if chosen := re.search(r"(?m)^\s*%tensorflow_version +([12])", program.text):
            yield Clue(_where(f"tensorflow {chosen[1]}"), f"%tensorflow_version in {program.name}")
        if not program.outputs:
            continue
        reason = f"the output of {program.name}"
        printed = set(map(release, re.findall(r"(?m)^.{0,25}?\b(\d\.\d+\.\d+)'?$", program.outputs)))
        for package in ("tensorflow", "keras"):
            if printed and f"{package}.__version__" in group.uses:
                yield Clue(_of_releases(package, printed.__contains__), reason)
        yield from (
            Clue(_where(test), reason) for text, test in IN_OUTPUTS.items() if text in program.outputs
        )
        asked = {each.value for each in metrics_asked_for(group)}
        if "- accuracy: " in program.outputs:
            yield Clue(~_with_old_keys(group), reason)
        elif "- acc: " in program.outputs and "accuracy" in asked and "acc" not in asked:
            yield Clue(_with_old_keys(group), reason)
        if release(program.python) >= (3, 8):
            yield Clue(~_where("before 2.2"), f"Python {program.python} in {program.name}", is_weak=True)
        if last := LAST_FOR_PYTHON.get(release(program.python)):
            yield python_clue(last, f"Python {program.python} in {program.name}", is_weak=True)


def python_clue(last_tensorflow: tuple[int, ...], reason: str, is_weak: bool = False) -> Clue:
    return Clue(stacks_where(lambda stack: stack.tensorflow <= last_tensorflow), reason, is_weak)


def writer_stacks(version: str, keras_root: str) -> Stacks:
    """Where a Keras file of this `keras_version` may have been written, by code that imports this Keras."""
    if version == SOME_KERAS_3:
        return keras_3_stacks()
    number = (1, 2) if version in (SOME_KERAS_1, BEFORE_KERAS_1) else release(version)
    in_tensorflow: dict[Release, list[Release]] = {
        (2, 1): [(1, 8), (1, 12)],
        (2, 2): [(1, 12), (1, 15), (2, 0)],
        (2, 3): [(2, 1), (2, 2)],
    }
    if version.endswith("-tf") or number == (2, 4):
        releases = in_tensorflow.get(number, [(2, 3), (2, 4)])
        is_possible = keras_root != "keras" or number == (2, 4)
        return stacks_where(lambda stack: is_possible and stack.tensorflow in releases)
    if not number or number < (2, 4) and keras_root != "keras":
        return 0
    return _of_releases("keras", number.__eq__)
