"""Random inputs. Each case function yields (op, attributes, runs), and a run is a list of input arrays."""

import numpy as np

FLOATS = ["float32", "float64", "float16"]


def numbers(random, shape, dtype="float32", scale=1.0):
    """Integers of their type's whole range, up to a million; floats with few digits, which compress."""
    if np.dtype(dtype).kind in "iu":
        limits = np.iinfo(dtype)
        return random.randint(max(limits.min, -(10**6)), min(limits.max, 10**6) + 1, shape).astype(dtype)
    if np.dtype(dtype).kind == "c":
        return (numbers(random, shape) + 1j * numbers(random, shape)).astype(dtype)
    return np.array(np.round(random.normal(0, scale, shape), 2), dtype)


def sizes(random, *limits):
    return tuple(int(random.randint(1, limit + 1)) for limit in limits)


def scalars(dtype, *values):
    return [np.array(value, dtype) for value in values]


def how_many(dtype):
    """Most runs go to the usual type."""
    return 12 if dtype == "float32" else 3
