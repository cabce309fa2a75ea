"""The installations that programs were written for. A set of them is an integer with one bit for each."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

from tfdebugkit.targets.names.pages import recorded_libraries
from tfdebugkit.targets.snapshot import release

Release = tuple[int, ...]
Stacks = int
FIRST_WITH_KERAS_3 = (2, 16)


class Stack(NamedTuple):
    """A TensorFlow, and what `import keras` gives beside it."""

    tensorflow: Release
    keras: Release
    libraries: int  # one bit for each recorded library that it holds
    is_standalone: bool = False  # its Keras is 2.3 or earlier, and another than tf.keras
    is_legacy: bool = False  # TF_USE_LEGACY_KERAS is set, so tf.keras is tf-keras

    @property
    def has_keras_3(self) -> bool:
        return self.keras >= (3,) and not self.is_legacy


@cache
def all_stacks() -> list[Stack]:
    bits = {name: 1 << position for position, name in enumerate(recorded_libraries())}
    tensorflows, kerases = (
        {release(name.split()[1]): bit for name, bit in bits.items() if name.startswith(package)}
        for package in ("tensorflow", "keras")
    )
    stacks = []
    for tensorflow, own in tensorflows.items():
        if (2, 4) <= tensorflow < FIRST_WITH_KERAS_3:
            stacks.append(Stack(tensorflow, tensorflow, own))
        for keras, other in kerases.items():
            if keras >= (3,) and tensorflow >= FIRST_WITH_KERAS_3:
                stacks.append(Stack(tensorflow, keras, own | other | bits["beside"]))
            elif keras < (3,) and tensorflow < ((2, 4) if keras == (2, 3) else (2,)):
                stacks.append(Stack(tensorflow, keras, own | other, is_standalone=True))
    return [*stacks, Stack(max(tensorflows), max(kerases), bits["legacy"] | bits["beside"], is_legacy=True)]


def stacks_where(holds: Callable[[Stack], object]) -> Stacks:
    return sum(1 << position for position, stack in enumerate(all_stacks()) if holds(stack))


def each_of(stacks: Stacks) -> Iterator[Stack]:
    return iter(_members(stacks))


@cache
def _members(stacks: Stacks) -> list[Stack]:
    return [stack for position, stack in enumerate(all_stacks()) if stacks >> position & 1]


@cache
def every_stack() -> Stacks:
    return stacks_where(lambda stack: True)


@cache
def legacy_stack() -> Stacks:
    return stacks_where(lambda stack: stack.is_legacy)


@cache
def keras_3_stacks() -> Stacks:
    return stacks_where(lambda stack: stack.has_keras_3)


@cache
def newest_stack() -> Stacks:
    return nearest_stack((99,), (99,))


def nearest_stack(tensorflow: Release, keras: Release) -> Stacks:
    """The newest that is no newer than these. Before TensorFlow 2.4, it has the last standalone Keras."""
    stacks = [stack for stack in all_stacks() if not stack.is_legacy and stack.tensorflow <= tensorflow[:2]]
    if keras >= (3,):
        stacks = [stack for stack in stacks if stack.keras <= keras[:2]]
    best = max(stacks, default=all_stacks()[0])
    return stacks_where(lambda stack: stack == best)


@cache
def newest_tensorflow(stacks: Stacks) -> Release:
    return max(stack.tensorflow for stack in each_of(stacks))


def spelled(number: Release) -> str:
    return ".".join(map(str, number))


@cache
def described(stacks: Stacks, of_keras: bool) -> str:
    """As in "Keras 2.0 to 2.2" or "TensorFlow 1.15"."""
    numbers = [stack.keras if of_keras else stack.tensorflow for stack in each_of(stacks)]
    ends = dict.fromkeys(map(spelled, (min(numbers), max(numbers))))
    return f"{'Keras' if of_keras else 'TensorFlow'} {' to '.join(ends)}"
