"""Cases for the ops that work on ids and words."""

import numpy as np

from .inputs import FLOATS, how_many, numbers, sizes


def _beams(random):
    for shape in [sizes(random, 9, 3, 4) for _ in range(40)] + [(1, 1, 1), (0, 2, 2), (3, 0, 2)]:
        yield random.randint(0, 7, shape), random.randint(0, shape[2], shape)


def _as_int32(runs):
    return [[np.array(each, "int32") for each in run] for run in runs]


def gather_tree(random):
    runs = [
        [ids, parents, random.randint(0, len(ids) + 3, ids.shape[1]), random.choice([0, 6, 99])]
        for ids, parents in _beams(random)
    ]
    ids = np.ones((3, 2, 2))
    runs += [[ids, ids * parent, [3, 3], 9] for parent in (-1, 5)]
    runs += [
        [ids, ids, [3], 9],
        [ids, ids[1:], [3, 3], 9],
        [ids, ids, [3, 3], [9]],
        [ids[0], ids[0], [3, 3], 9],
    ]
    yield "GatherTree", {"T": "int32"}, _as_int32(runs)


def gather_tree_without_end_token(random):
    runs = [[ids, parents, random.randint(0, len(ids) + 1, ids.shape[1:])] for ids, parents in _beams(random)]
    ids = np.ones((3, 2, 2))
    runs += [[ids, -ids, ids[0] * 3], [ids, ids, ids[0, :1]], [ids, ids[1:], ids[0]]]
    yield "GatherTree", {"T": "int32"}, _as_int32(runs)


def embedding_bag(random):
    for dtype in FLOATS:
        for combiner in [{}, {"combiner": "MEAN"}]:
            index_type = "int32" if combiner else "int64"
            runs, grads = [], []
            shapes = [sizes(random, 4, 6, 7, 5) for _ in range(how_many(dtype))] + [
                (0, 2, 3, 2),
                (2, 0, 3, 2),
            ]
            for bags, length, rows, depth in shapes:
                ids = random.randint(0, rows, (bags, length)).astype(index_type)
                runs.append([ids, numbers(random, (rows, depth), dtype), numbers(random, ids.shape, dtype)])
                grads += [runs[-1] + [numbers(random, (bags, depth), dtype)]] * bool(length)
            ids, table = np.zeros((2, 3), index_type), numbers(random, (3, 2), dtype)
            runs += [[ids, table, table], [ids[0], table, table[:, 0]]]
            attrs = dict(combiner, T=dtype, Tindices=index_type)
            yield "EmbeddingBag", attrs, runs
            yield "EmbeddingBagGrad", attrs, grads


def _features(random, shape, dtype):
    if dtype == "int64":
        return random.choice(np.array([0, 1, 7, -3, 123456789, 2**63 - 1, -(2**63)], "int64"), shape)
    words = [b"", b"a", b"cat", "猫".encode(), b"a_X_b", b"rather longer than sixteen bytes", b"x" * 70]
    return np.array(words, object)[random.randint(0, len(words), shape)]


def _cross_inputs(random, batch, sparse_types, dense_types, most):
    indices = [
        np.array(
            [[row, n] for row in range(batch) for n in range(random.randint(most + 1))], "int64"
        ).reshape(-1, 2)
        for _ in sparse_types
    ]
    values = [_features(random, len(each), dtype) for each, dtype in zip(indices, sparse_types)]
    shapes = [np.array([batch, most], "int64") for _ in sparse_types]
    return (
        indices
        + values
        + shapes
        + [_features(random, (batch, random.randint(1, 3)), each) for each in dense_types]
    )


def feature_cross(random):
    for sparse_types, dense_types, out_type, buckets, key in [
        (["string", "string"], [], "int64", 1000, 956888297470),
        (["string", "int64"], ["string", "int64"], "int64", 0, -5),
        ([], ["int64", "string"], "int64", 2**62 + 12345, 0),
        (["int64"], [], "int64", 7, 1),
        (["string"], ["string"], "string", 0, 1),
        (["int64", "string"], ["int64"], "string", 10, 1),
    ]:
        hashed = out_type == "int64"
        attrs = {
            "N": len(sparse_types),
            "sparse_types": sparse_types,
            "dense_types": dense_types,
            "hashed_output": hashed,
            "num_buckets": buckets,
            "out_type": out_type,
            "internal_type": "int64" if hashed or "int64" in sparse_types + dense_types else "string",
        }
        shapes = [(1, 3), (2, 3), (4, 3), (5, 2), (6, 3), (2, 0), (0, 1)]
        runs = [_cross_inputs(random, batch, sparse_types, dense_types, most) for batch, most in shapes]
        yield "SparseFeatureCross", attrs, runs
        yield "SparseFeatureCrossV2", dict(attrs, hash_key=key), runs
