"""Guess, from two counts of values, which size differs from the one that a reshape assumes."""

from collections.abc import Iterator
from fractions import Fraction
from math import isqrt

LARGEST_SIDE = 2048
BATCHES = (32, 64, 1, 16, 128, 8, 100, 4, 2, 256, 50, 10, 20, 5, 200, 512)
IMAGE_SIDES = (28, 32, 48, 50, 64, 96, 100, 128, 150, 200, 224, 227, 256, 299, 416, 512)
_RATIOS = {
    Fraction(3): "colour images where grey ones are expected",
    Fraction(1, 3): "grey images where colour ones are expected",
    Fraction(4, 3): "images with an alpha channel where RGB is expected",
    Fraction(4): "sides twice as long, RGBA for grey, or float32 bytes decoded as uint8",
    Fraction(1, 4): "sides half as long, or uint8 bytes decoded as float32",
    Fraction(2): "a doubled batch, or 64-bit values decoded as 32-bit",
    Fraction(1, 2): "a halved batch, or 32-bit values decoded as 64-bit",
}


def exact_size_clues(have: int, need: int) -> list[str]:
    """For a reshape with every size fixed."""
    if min(have, need) <= 0:
        return ["the tensor is empty: a record or a batch has no data"] if have == 0 else []
    ratio, clues = Fraction(have, need), []
    if ratio in _RATIOS:
        clues.append(f"{have} is {ratio} times {need}: {_RATIOS[ratio]}")
    for batch in BATCHES:
        if have < need and need % batch == 0 and have % (row := need // batch) == 0:
            clues.append(
                f"{have} = {have // row} x {row} and {need} = {batch} x {row}: "
                "a short last batch meets a fixed batch size, so write -1 for it"
            )
            break
    for side, depth in _squares(need):
        if have % depth == 0 and (other := isqrt(have // depth)) ** 2 * depth == have and other > 1:
            clues.append(
                f"{have} = {other} x {other} x {depth} and {need} = {side} x {side} x {depth}: "
                "another image size"
            )
            break
    if ratio.denominator == 1 and not clues:
        clues.append(
            f"{have} = {ratio} x {need}: the target shape leaves out an axis of {ratio}, perhaps the batch"
        )
    return clues or [
        f"{have} and {need} share no telling factor: reshape cannot resize an image or decode a file"
    ]


def row_size_clues(have: int, row: int) -> list[str]:
    """For a reshape to [-1, ...] with `row` values in each row."""
    if min(have, row) <= 0:
        return []
    other_side, other_depth = [], []
    for side, depth in _squares(row):
        for rank, batch in enumerate([*BATCHES, *range(3, 64)]):
            if have % batch:
                continue
            each, sums = have // batch, f"{row} = {side} x {side} x {depth}, and {have} = {batch} x "
            other = isqrt(each // depth)
            if other > 1 and other * other * depth == each:
                clue = (
                    f"{sums}{other} x {other} x {depth}: the input size or the pooling gives sides of {other}"
                )
                distance = max(side / other, other / side) + min(rank, len(BATCHES)) / 20 + side / 1000
                other_side.append((_oddness(side, depth), distance, clue))
            elif batch in BATCHES and each % (side * side) == 0:
                channels = each // (side * side)
                clue = f"{sums}{side} x {side} x {channels}: {channels} channels or outputs, not {depth}"
                other_depth.append((_oddness(side, depth), rank / 20 - side, clue))
    best = [min(clues) for clues in (other_side, other_depth) if clues]
    return [clue for oddness, _, clue in best if oddness == min(best)[0]]


def _oddness(side: int, depth: int) -> int:
    """0 for a usual image, 1 for a usual feature map, 2 for anything else."""
    if depth in (1, 3) and side in IMAGE_SIDES:
        return 0
    return 1 if depth in (8, 16, 32, 64, 128, 256, 512, 1024, 2048) else 2


def _squares(count: int) -> Iterator[tuple[int, int]]:
    """Each way to read a count as side x side x depth, the largest side first."""
    for side in range(min(isqrt(count), LARGEST_SIDE), 2, -1):
        if count % (side * side) == 0:
            yield side, count // (side * side)
