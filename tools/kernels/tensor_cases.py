"""Cases for the ops that work on any tensor."""

import numpy as np

from .inputs import FLOATS, how_many, numbers, scalars, sizes


def activations(random):
    edges = [0, -0.0, 0.5, -0.5, -1.25, 0.3, 1e-3, 12, -12, 30, -30]
    bounds = {"lower": -1.25, "upper": 0.3}
    variants = [("Gelu", {"approximate": False}), ("Hardshrink", bounds), ("Softshrink", bounds)]
    variants += [(op, {}) for op in ["Gelu", "Hardshrink", "Softshrink", "Lisht", "Mish", "Tanhshrink"]]
    for op, attrs in variants:
        for dtype in FLOATS:
            inputs = [numbers(random, shape, dtype, 2) for shape in [(80,), (2, 3, 4), (), (0, 2)]]
            inputs += scalars(dtype, edges, [np.nan] if "shrink" in op else [100])
            yield op, dict(attrs, T=dtype), [[x] for x in inputs]
            yield op + "Grad", dict(attrs, T=dtype), [[numbers(random, x.shape, dtype), x] for x in inputs]


def rrelu(random):
    for dtype in FLOATS:
        inputs = [numbers(random, shape, dtype, 2) for shape in [(80,), (2, 3, 4), (), (0, 2)]]
        inputs += scalars(dtype, [0, -0.0, 0.5, -30, np.nan])
        for lower, upper in [(0.125, 1 / 3), (0.5, 0.5)]:
            yield (
                "Rrelu",
                {"T": dtype, "lower": lower, "upper": upper, "training": False},
                [[x] for x in inputs],
            )
        others = [[numbers(random, x.shape, dtype), x, numbers(random, x.shape, dtype)] for x in inputs]
        yield "RreluGrad", {"T": dtype}, others


PERIODIC = [
    ("float32", [1, 6, 4, None], [(1, 3, 2, 4), (1, 3, 2, 12), (1, 6, 4, 2), (1, 2, 1, 24)]),
    ("float64", [None, 6], [(12, 2), (4, 3), (1, 6)]),
    ("int32", [4, None, 6], [(2, 12, 2), (1, 8, 3)]),
    ("int64", [2, 4, 4, 4, None], [(1, 2, 2, 2, 16), (2, 4, 1, 2, 16)]),
]


def periodic_resample(random):
    for dtype, shape, inputs in PERIODIC:
        yield (
            "PeriodicResample",
            {"T": dtype, "shape": shape},
            [[numbers(random, each, dtype)] for each in inputs],
        )
    uneven = [(3, 8), (2, 7), (4, 9), (1, 2), (0, 4), (2, 3, 4)]
    yield (
        "PeriodicResample",
        {"T": "float32", "shape": [5, None]},
        [[numbers(random, each)] for each in uneven],
    )


def periodic_shrink(random):
    """1.5 did not check for this."""
    yield (
        "PeriodicResample",
        {"T": "float32", "shape": [3, None]},
        [[numbers(random, (size, 6))] for size in (3, 4)],
    )


def periodic_resample_grad(random):
    for dtype, shape, inputs in PERIODIC:
        grad = numbers(random, inputs[0], dtype).reshape([size or -1 for size in shape])
        attrs = {"T": dtype, "original_shape": list(inputs[0]), "desired_shape": shape}
        yield "PeriodicResampleOpGrad", attrs, [[grad]]


def reduce_slice(random):
    for op, types in [
        ("Sum", FLOATS + ["int32", "int64", "uint8", "complex64"]),
        ("Prod", FLOATS + ["int32", "int16", "complex128"]),
        ("Max", FLOATS + ["int32", "int8", "uint16"]),
        ("Min", FLOATS + ["int64", "uint8"]),
    ]:
        for dtype in types:
            index_type = "int64" if "64" in dtype else "int32"
            runs = []
            for count in range(how_many(dtype)):
                data = numbers(random, sizes(random, 7, 6, 4)[: random.randint(1, 4)], dtype)
                axis = random.randint(data.ndim)
                indices = random.randint(0, data.shape[axis] + 3, [(5, 2), (5,), (5, 1)][count % 3])
                runs.append([data, indices, axis])
            data = numbers(random, (4, 2), dtype)
            runs += [
                [data, indices, 0]
                for indices in ([], [2], np.zeros((0, 2)), [[0, 4], [1, 1], [3, 1], [2, 9]])
            ]
            runs.append([data[:0], [0, 2], 0])
            if dtype == "float32":
                runs.append(
                    [np.array([5, np.nan, 3, -np.inf, np.inf], dtype), [[0, 2], [0, 3], [3, 4], [4, 5]], 0]
                )
            runs = [
                [data, np.array(indices, index_type), np.array(axis, "int64")] for data, indices, axis in runs
            ]
            yield "ReduceSlice" + op, {"T": dtype, "Tindices": index_type}, runs


def compare_and_bitpack(random):
    for dtype in FLOATS + ["bool", "int8", "int16", "int32", "int64"]:
        shapes = [(8,), (3, 16), (2, 2, 40), (0, 8), (2, 0), (2, 12), (8, 1)]
        inputs = [random.randint(-1, 3, shape).astype(dtype) for shape in shapes]
        runs = [[x, threshold] for x in inputs for threshold in scalars(dtype, 0, 1)]
        if dtype in FLOATS:
            runs.append(scalars(dtype, [np.nan, np.inf, -np.inf, 0.25, 0.26, 0.24, 0, 1], 0.25))
        yield "CompareAndBitpack", {"T": dtype}, runs


def batch_norm(random):
    for dtype in FLOATS:
        for scaled in [True, False]:
            runs, grads = [], []
            for shape in [sizes(random, 2, 3, 3, 4) for _ in range(4)] + [(0, 2, 2, 3), (2, 3)]:
                t, backprop = numbers(random, shape, dtype), numbers(random, shape, dtype)
                mean, variance, beta, gamma = numbers(random, (4, shape[-1]), dtype)
                runs.append([t, mean, abs(variance), beta, gamma])
                grads.append([t, mean, abs(variance), gamma, backprop])
            attrs = {
                "T": dtype,
                "variance_epsilon": 0.0625 if scaled else 1e-3,
                "scale_after_normalization": scaled,
            }
            yield "BatchNormWithGlobalNormalization", attrs, runs
            yield "BatchNormWithGlobalNormalizationGrad", attrs, grads


def top_k(random):
    variants = [{"T": dtype, "k": 3} for dtype in FLOATS + ["int32", "int64", "uint8"]]
    for attrs in variants + [{"T": "float32", "k": 1, "sorted": False}, {"T": "float32", "k": 0}]:
        shapes = [(3,), (4, 9), (2, 3, 20), (0, 5), (2, 2)]
        yield "TopK", attrs, [[random.randint(0, 6, shape).astype(attrs["T"])] for shape in shapes]


def tile_grad(random):
    for dtype in FLOATS + ["int16", "int32", "int64", "complex64", "complex128"]:
        runs = []
        for count in range(how_many(dtype)):
            multiples = np.array(sizes(random, 3, 2, 2, 2, 2)[: count % 5 + 1], "int32")
            runs.append(
                [
                    numbers(random, multiples * sizes(random, 3, 2, 2, 1, 2)[: len(multiples)], dtype),
                    multiples,
                ]
            )
        runs += [[numbers(random, (4, 3), dtype), np.array(each, "int32")] for each in ([1, 1], [3, 1], [2])]
        yield "TileGrad", {"T": dtype}, runs


def self_adjoint_eig(random):
    for op, batches in [("SelfAdjointEig", [()]), ("BatchSelfAdjointEig", [(), (2,), (2, 2)])]:
        for dtype in ["float32", "float64"]:
            # They are not symmetric, which shows which triangle is read.
            inputs = [
                numbers(random, batch + (side, side), dtype) for batch in batches for side in (1, 2, 3, 5, 8)
            ]
            yield (
                op,
                {"T": dtype},
                [[each] for each in inputs + [np.eye(3, dtype=dtype), np.ones((2, 3), dtype)]],
            )
