"""Say how two shapes differ, and what usually makes them differ in that way."""

import re
from collections.abc import Sequence
from math import prod

from tfdebugkit.advice import advise
from tfdebugkit.formatting import shape_text, some
from tfdebugkit.rules.error_patterns import SHAPE
from tfdebugkit.rules.problem import Problem
from tfdebugkit.rules.symptom import MatchedError, Reader, shapes_in

Sizes = tuple[int | None, ...]
TRACE = advise("to trace the sizes in a saved graph, run: {tfdebugkit check MODEL --input NAME=SHAPE}")

COMPARE = "print the shapes of its inputs just before that op, and correct the odd one\n" + TRACE
CHANNELS_LAST = (
    'put the channels last, in the data and in the input\'s shape, and use data_format="channels_last"\n'
    "for data that has them first: x = np.moveaxis(x, 1, -1)"
)


def shape_problem(error: MatchedError, headline: str, *evidence: str, help: str) -> Problem:
    """With every shape and size of the message among the facts."""
    text = error.sentence
    numbers = [int(n) for n in re.findall(r"(?<![\w./:#\[-])\d{1,19}(?![\w/])", re.sub(SHAPE, " ", text))]
    sizes = [int(error[name]) for name in ("have", "need") if error[name]] or list(filter(None, numbers))
    return error.problem(headline, *evidence, help=help, op=error.op, shapes=shapes_in(text), sizes=sizes)


def operands(headline: str, *evidence: str, help: str = COMPARE) -> Reader:
    """A reader that shows the shapes in the message under a fixed headline."""

    def read(error: MatchedError) -> Problem:
        return shape_problem(error, headline.format_map(error), *shown(error), *evidence, help=help)

    return read


def inputs_of(error: MatchedError) -> list[Sizes]:
    text = error.sentence.rpartition("with input shapes")[2].partition(" and with ")[0]
    return shapes_in(text)


def shown(error: MatchedError) -> list[str]:
    shapes, op = inputs_of(error), error.op
    place = f"{error.node} ({op})" if error.node and op and op != error.node else error.node or op
    return [f"at {place}" if place else "", f"shapes: {some(map(shape_text, shapes))}" if shapes else ""]


def fits(given: Sequence[int | None], expected: Sequence[int | None]) -> bool:
    return len(given) == len(expected) and all(
        None in (a, b) or a == b for a, b in zip(given, expected, strict=True)
    )


def difference(given: Sizes, expected: Sizes) -> tuple[str, str]:
    """What is wrong with data of the shape `given`, and what to do about it."""
    known = [size for size in given[1:] if size]
    wanted = [size for size in expected[1:] if size]
    if given[:1] == (0,):
        return "the data is empty", "find out why the loader gave no examples"
    if fits(given, expected[1:]):
        return "the batch axis is missing", "add it, even for one example: x[None], or dataset.batch(n)"
    if len(expected) > 2 and given[:1] in [(None,), (32,)] and fits(given[1:], expected[2:]):
        return (
            "the batch axis is missing, so Keras cut one example into batches",
            "add it: x[None], or dataset.batch(n)",
        )
    if fits(given, expected[:-1]) and expected[-1] == 1:
        return "the last axis, of size 1, is missing", "add it: x[..., None]"
    if fits(given, expected[:-1]) and len(expected) == 4:
        return (
            f"the images are grey, and the model needs {expected[-1]} channels",
            "convert them to RGB when loading",
        )
    if fits(given, expected[:-1]) and len(expected) == 2:
        return (
            "there is one number for each example, not a row",
            f"if they are classes, one-hot encode them to {expected[1]}",
        )
    if len(given) > len(expected) and fits([n for n in given[1:] if n != 1], expected[1:]):
        return "there is an extra axis of size 1", "remove it with np.squeeze(x, axis)"
    if fits(given[1:], expected):
        return (
            "there is one axis too many",
            "batch the data only once, and leave the batch out of input_shape",
        )
    if len(given) == len(expected) > 1 and fits(given[1:], expected[1:]):
        return (
            f"the model's batch size is fixed at {expected[0]}",
            "build it with None there, or drop the short last batch",
        )
    if len(given) == len(expected) > 2 and sorted(known) == sorted(wanted):
        return (
            "the same sizes come in another order",
            "transpose the data: check channels first or last, and height and width",
        )
    if known and len(wanted) == len(expected) - 1 and prod(known) == prod(wanted):
        return (
            "each example has the right number of values, in another shape",
            f"reshape it: x.reshape({(-1, *wanted)})",
        )
    if len(given) == len(expected) == 4 and fits(given[:3], expected[:3]):
        return (
            f"the images have {given[3]} channels, not {expected[3]}",
            "convert them when loading: grey has 1, RGB 3, RGBA 4",
        )
    if len(given) == len(expected) == 4:
        return "the images have another size", f"resize them to {expected[1]} x {expected[2]}"
    if len(given) == len(expected) > 1 and fits(given[:-1], expected[:-1]):
        return (
            f"each example has {given[-1]} values, not {expected[-1]}",
            "prepare the data as in training: the same columns, padding, vocabulary and classes\n"
            "or build the model for this data, with keras.Input(x.shape[1:])",
        )
    if len(given) == len(expected) == 3 and given[2] == expected[2]:
        return (
            f"each sequence has {given[1]} steps, not {expected[1]}",
            f'pad or cut them: keras.utils.pad_sequences(x, {expected[1]}, "float32")',
        )
    return "", "prepare the data as in training, or build the model for this shape"
