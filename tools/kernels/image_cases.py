"""Cases for the ops that work on images."""

import numpy as np

from .inputs import FLOATS, how_many, numbers, scalars, sizes


def resampler(random):
    for dtype in FLOATS:
        runs = []
        for count in range(how_many(dtype)):
            data = numbers(random, sizes(random, 3, 6, 6, 3), dtype)
            points = data.shape[:1] + sizes(random, 5, 3, 2)[: (count + 1) % 4]
            runs.append([data, numbers(random, points + (2,), dtype, 2) + np.array(2, dtype)])
        edges = [-1e4, -1.5, -1, -0.5, 0, 0.5, 2, 2.5, 3, 3.5, 4, np.nan, np.inf]
        grid = np.stack(np.meshgrid(edges, edges), 2)[None].astype(dtype)
        data = numbers(random, (1, 3, 4, 2), dtype)
        runs += [[data, grid], [data, grid[:, :0]]]
        grads = [run + [numbers(random, run[1].shape[:-1] + run[0].shape[3:], dtype)] for run in runs]
        del grads[-1]  # With no points, the original leaves the gradient of the data unset.
        yield "Resampler", {"T": dtype}, runs + [[data, grid[0]], [data, grid[..., :1]], [data[0], grid]]
        yield "ResamplerGrad", {"T": dtype}, grads + [[data, grid, grid[:, :2]]]


def _transform_runs(random, dtype, horizon):
    runs = []
    for count in range(how_many(dtype)):
        images = numbers(random, sizes(random, 3, 8, 8, 3), dtype)
        noise = random.normal(size=(len(images) if count % 2 else 1, 8)) * [
            0.3,
            0.3,
            1,
            0.3,
            0.3,
            1,
            0.03,
            0.03,
        ]
        runs.append([images, noise + [1, 0, 0, 0, 1, 0, 0, 0]])
    images = numbers(random, (1, 12, 12, 1), dtype)
    ties = [
        [1, 0, 0.5, 0, 1, -0.5, 0, 0],
        [0.5, 0, -1.5, 0, -0.5, 4, 0, 0],
        [0.1, 0.3, 0.7, 0.7, 0.1, 0.3, 0, 0],
    ]
    ties += [[1, 0, 0, 0, 1, 0, 0.1, 0.2], [1, 0, 0.49999997, 0, 1, 0, 0, 0], [1, 0, 1e12, 0, 1, 0, 0, 0]]
    runs += [[images, [each]] for each in ties + [[1, 0, 0, 0, 1, 0, -0.25, 0]] * horizon]
    runs += [[images[:0], ties[:1]], [images, ties[:2]], [images, [ties[0][:6]]], [images[0], ties[:1]]]
    return [[images, np.array(transforms, "float32")] for images, transforms in runs]


def transform_without_interpolation(random):
    for dtype in ["float32", "uint8"]:
        yield "ImageProjectiveTransform", {"dtype": dtype}, _transform_runs(random, dtype, horizon=True)


def transform(random):
    for dtype in ["float32", "uint8"]:
        for interpolation in ["NEAREST", "BILINEAR"]:
            attrs = {"dtype": dtype, "interpolation": interpolation}
            yield "ImageProjectiveTransform", attrs, _transform_runs(random, dtype, horizon=False)


def transform_to_size(random):
    for dtype in FLOATS + ["uint8", "int32", "int64"]:
        for interpolation in ["NEAREST", "BILINEAR"]:
            runs = _transform_runs(random, dtype, horizon=True)
            runs = [run + [np.array(sizes(random, 6, 6), "int32") + 4] for run in runs]
            runs += [runs[0][:2] + [np.array(size, "int32")] for size in ([0, 3], [-1, 3], [3])]
            yield "ImageProjectiveTransformV2", {"dtype": dtype, "interpolation": interpolation}, runs


def adjust_hsv(random):
    shapes = [sizes(random, 3, 4, 2)[: 2 + count % 2] + (3,) for count in range(12)]
    shapes += [(0, 2, 3), (2, 3, 4), (4, 3)]
    runs = [[numbers(random, shape)] + scalars("float32", *random.normal(0, 2, 3)) for shape in shapes]
    runs += [[runs[0][0]] + scalars("float32", *each) for each in [(0, 1, 1), (np.pi, 0, 1), ([1, 1], 1, 1)]]
    yield "AdjustHsvInYiq", {"T": "float32"}, runs


def adjust_contrast(random):
    for dtype in ["float32", "float64", "uint8", "int8", "int16", "int32"]:
        shapes = [sizes(random, 2, 2, 4, 4, 3)[count % 3 :] for count in range(how_many(dtype))]
        runs = []
        for shape in shapes + [(0, 2, 2, 3), (2, 2)]:
            images = numbers(random, shape, dtype)
            limit = images.std() if images.size else 1
            runs.append([images] + scalars("float32", random.normal(1), -limit, limit * 2))
        yield "AdjustContrast", {"T": dtype}, runs + [[runs[0][0]] + scalars("float32", 2, 1, -1)]


def _spiral(side):
    image = np.zeros((side, side), "int64")
    y, x, dy, dx = 0, 0, 0, 1
    for length in [side - 1] + [each for each in range(side - 1, 0, -2) for _ in range(2)]:
        for _ in range(length):
            image[y, x] = 1
            y, x = y + dy, x + dx
        dy, dx = dx, -dy
    return image


def connected_components(random):
    for dtype in [
        "bool",
        "float32",
        "float16",
        "float64",
        "uint8",
        "int8",
        "uint16",
        "int16",
        "int32",
        "int64",
    ]:
        shapes = [sizes(random, 3, 20, 20) for _ in range(30 if dtype == "bool" else 2)]
        images = [random.choice(3, shape, p=[0.3, 0.6, 0.1]) for shape in shapes]
        if dtype == "bool":
            plain = [(1, 1, 1), (2, 1, 9), (2, 9, 1), (1, 16, 16), (1, 17, 33), (0, 3, 3), (1, 0, 3), (3, 3)]
            images += [np.ones(shape, "int64") for shape in plain]
            images += [_spiral(41)[None], np.indices((1, 6, 7)).sum(0) % 2, np.zeros((1, 4, 4), "int64")]
        values = np.array([-0.0, 0.5, np.nan] if dtype == "float32" else [0, 1, 2], dtype)
        yield "ImageConnectedComponents", {"dtype": dtype}, [[values[image]] for image in images]


def connected_words(random):
    """Addons 0.23 crashes on these."""
    words = np.array([b"", b"a", b"a", b"b"], object)
    yield (
        "ImageConnectedComponents",
        {"dtype": "string"},
        [[random.choice(words, (2, 7, 9))] for _ in range(3)],
    )


def _distance_runs(random, dtype, count):
    shapes = [sizes(random, 2, 16, 16, 2) for _ in range(count)]
    images = [(random.rand(*shape) < random.choice([0.5, 0.9, 0.98])) * 3 for shape in shapes]
    images += [
        random.rand(1, 70, 60, 1) < 0.995,
        np.zeros((1, 2, 3, 1)),
        np.ones((1, 3, 2, 1)),
        np.ones((3, 3)),
    ]
    images += [np.arange(300).reshape(shape) != 7 for shape in [(1, 1, -1, 1), (1, -1, 1, 1)]]
    return [[image.astype(dtype)] for image in images + [np.ones((0, 2, 2, 1))]]


def distances_of_floats(random):
    for dtype in FLOATS:
        yield "EuclideanDistanceTransform", {"dtype": dtype}, _distance_runs(random, dtype, how_many(dtype))


def distances_of_bytes(random):
    for dtype in ["float32", "float64"]:
        yield "EuclideanDistanceTransform", {"dtype": dtype}, _distance_runs(random, "uint8", how_many(dtype))


def correlation_cost(random):
    names = ["kernel_size", "max_displacement", "stride_1", "stride_2", "pad"]
    for values, layout in [
        ((1, 2, 1, 2, 2), None),
        ((3, 1, 1, 1, 0), "NCHW"),
        ((3, 3, 2, 2, 4), "NHWC"),
        ((1, 0, 3, 1, 1), "NCHW"),
    ]:
        kernel, reach, stride, step, pad = values
        attrs = dict(zip(names, values), T="float32", **({"data_format": layout} if layout else {}))
        runs, grads = [], []
        for count in range(5):
            batch, height, width, channels = np.add(sizes(random, 2, 4, 4, 3), [0, 4, 4, 0])
            batch *= count < 4
            shape = (batch, channels, height, width) if layout == "NCHW" else (batch, height, width, channels)
            runs.append([numbers(random, shape), numbers(random, shape)])
            cells = [(size + 2 * (pad - reach) - kernel) // stride + 1 for size in (height, width)]
            grads.append(runs[-1] + [numbers(random, [batch, (reach // step * 2 + 1) ** 2] + cells)])
        image, tiny = runs[0][0], numbers(random, (1, 1, 1, 1))
        yield "CorrelationCost", attrs, runs + [[tiny, tiny], [image, image[:, :, 1:]]]
        yield "CorrelationCostGrad", attrs, grads
