"""What it means when an op's inputs do not fit each other."""

from math import isqrt

from tfdebugkit.rules.problem import Problem
from tfdebugkit.rules.shape._reasons import CHANNELS_LAST, TRACE, inputs_of, shape_problem, shown
from tfdebugkit.rules.symptom import MatchedError

_FIT_WEIGHTS = "give the weights x.shape[-1] rows, or feed the size that they were made for\n"


def matmul(error: MatchedError) -> Problem:
    shapes = inputs_of(error)
    clue = "the weights were made for another input size, or the operands are the wrong way round"
    headline = "the inner sizes of a matrix product differ"
    if len(shapes) >= 2 and all(len(shape) >= 2 for shape in shapes[:2]):
        have, need = shapes[0][-1], shapes[1][-2]
        if have and need and have != need:
            headline = f"a matrix product gets rows of {have}, and its weights take {need}"
            clue = _flattened(have, need) or clue
    return shape_problem(error, headline, *shown(error), clue, help=_FIT_WEIGHTS + TRACE)


def _flattened(have: int, need: int) -> str:
    for depth in (2048, 1024, 512, 256, 128, 64, 32, 16, 3, 1):
        sides = [isqrt(size // depth) for size in (have, need)]
        if min(sides) > 1 and [side * side * depth for side in sides] == [have, need]:
            sums = (f"{side * side * depth} = {side} x {side} x {depth}" for side in sides)
            return f"perhaps {' and '.join(sums)}: the images have another size than in training"
    return ""


def concat(error: MatchedError) -> Problem:
    shapes = inputs_of(error)
    clue = ""
    if len(shapes) >= 2 and len(shapes[0]) == len(shapes[1]) >= 3:
        gaps = [abs(a - b) for a, b in zip(shapes[0][1:-1], shapes[1][1:-1], strict=True) if a and b]
        if max(gaps, default=0) == 1:
            clue = (
                "they are one apart, as when pooling halves an odd size: use sides that are a multiple of 32"
            )
    return shape_problem(
        error,
        "tensors that are joined must agree on every axis but the one they are joined on",
        *shown(error),
        clue,
        help="crop, pad or resize one of them, or join them on the axis on which they differ\n" + TRACE,
    )


def channels(error: MatchedError) -> Problem:
    return shape_problem(
        error,
        f"a convolution gets {error['have']} channels, and its filters were made for {error['need']}",
        *shown(error),
        help="convert the images when loading (grey has 1 channel, RGB 3, RGBA 4), "
        "and check that channels come last",
    )


def too_small(error: MatchedError) -> Problem:
    image = (inputs_of(error) or [()])[0]
    if len(image) == 4 and image[1] in (1, 3) and image[2] == image[3] and (image[2] or 0) > 4:
        headline = "the images have their channels first, and a layer takes them for the height"
        return shape_problem(error, headline, *shown(error), help=CHANNELS_LAST)
    return shape_problem(
        error,
        "the image or sequence has shrunk below the size of a convolution or pooling window",
        *shown(error),
        "each pooling or unpadded convolution takes some away; channels taken for height do so at once",
        help='use a larger input, fewer pooling layers or padding="same", and check that channels come last',
    )


def unequal(error: MatchedError) -> Problem:
    """The wordings that many ops share."""
    op, shapes = error.op, inputs_of(error)
    if "MatMul" in op:
        return matmul(error)
    if "Concat" in op:
        return concat(error)
    if op.startswith("Conv") and error["have"] and "Backprop" not in op:
        return channels(error)
    clue, advice = "", "give both one shape, or an axis of size 1 where one is to be repeated\n" + TRACE
    if error.near(r"loss|entropy|squared_?(error|difference)|metrics|accuracy"):
        clue = "if this is the loss or a metric, the last layer's size does not suit the labels"
        advice = "give the last layer one unit for each column of the labels: Dense(y.shape[-1])\n" + TRACE
    # Keras's merging layers leave the batch out of the shapes that they print.
    has_batch = not error.sentence.startswith(("Inputs have", "Operands"))
    if has_batch and len(shapes) == 2 and all(shapes) and shapes[0][1:] == shapes[1][1:]:
        clue = (
            "only the first axis differs: a fixed batch size meets a short batch, "
            "or a reshape changed the rows"
        )
    headline = f"the inputs of {op or 'an op'} have shapes that do not fit each other"
    return shape_problem(error, headline, *shown(error), clue, help=advice)
