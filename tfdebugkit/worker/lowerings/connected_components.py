"""ImageConnectedComponents: one id for each patch of equal, non-zero pixels that share edges.

A patch's id is one more than the position of its root pixel. Which pixel that is depends on the order in
which patches merge, so the order is the original's: square tiles double in size, and each tile closes
first its upright seam from the top, then its level seam from the left. All tiles work at once.
"""

import tensorflow as tf

from .checks import with_rank


def connected_components(image: tf.Tensor) -> tf.Tensor:
    image = with_rank(image, 3)
    if image.dtype.is_integer:
        image = tf.cast(image, tf.int64)  # TensorFlow 1.15 cannot compare every integer type.
    shape, filled = tf.shape(image), tf.not_equal(image, tf.zeros([], image.dtype))
    joins_right = tf.equal(image[:, :, :-1], image[:, :, 1:]) & filled[:, :, 1:]
    joins_below = tf.equal(image[:, :-1], image[:, 1:]) & filled[:, 1:]

    def merge_tiles(side: tf.Tensor, parents: tf.Tensor, ranks: tf.Tensor) -> tuple:
        tiles, pairs = seam_pairs(joins_right, joins_below, shape, side)
        old = by_step_and_tile(tiles, roots_of(pairs, parents))
        new, new_ranks = join_in_order(old, tf.gather(ranks, old))
        moved = tf.where(tf.reshape(tf.not_equal(old, new), [-1]))[:, 0]
        old, new, new_ranks = (tf.gather(tf.reshape(each, [-1]), moved) for each in (old, new, new_ranks))
        parents = tf.tensor_scatter_nd_update(parents, old[:, None], new)
        return side * 2, parents, tf.tensor_scatter_nd_update(ranks, new[:, None], new_ranks)

    # A pixel is known by its position plus one, and 0 stands for none.
    _, parents, _ = tf.while_loop(
        lambda side, *_: side // 2 < tf.reduce_max(shape[1:]),
        merge_tiles,
        (4, *first_tiles(joins_right, joins_below, shape)),
        shape_invariants=(tf.TensorShape([]), tf.TensorShape([None]), tf.TensorShape([None])),
    )
    # Each round halves every pixel's way to its root.
    _, roots = tf.while_loop(
        lambda before, now: tf.reduce_any(tf.not_equal(before, now)),
        lambda _, now: (now, tf.gather(now, now)),
        (parents, tf.gather(parents, parents)),
        shape_invariants=(tf.TensorShape([None]),) * 2,
    )
    roots = tf.reshape(roots[1:], shape)
    return tf.cast(roots * tf.cast(filled, tf.int32), tf.int64)


def first_tiles(joins_right: tf.Tensor, joins_below: tf.Tensor, shape: tf.Tensor) -> tuple:
    """Parents and ranks after tiles of side 2. These can join in only 16 ways, so each way is done once."""
    corners = tf.constant([[0, 1], [2, 3], [0, 2], [1, 3]])[:, :, None]
    is_joined = tf.range(16) // tf.constant([1, 2, 4, 8])[:, None, None] % 2
    old = corners * is_joined + corners[:, :1] * (1 - is_joined)
    # Steps 0, 1 and 3 name the corners 0, 2 and 1; a last, empty step names corner 3.
    old = tf.concat([old, tf.fill([1, 2, 16], 3)], 0)
    new, ranks = (tf.transpose(tf.gather(each[:, 0], [0, 3, 1, 4])) for each in join_in_order(old, old * 0))
    seams = tf.cast(seams_of_tiles(joins_right, joins_below, shape, 2), tf.int32)
    ways = tf.add_n([each * 2**step for step, each in enumerate(tf.unstack(seams, 4, axis=3))])
    offsets = new // 2 * shape[2] + new % 2 - tf.constant([0, 0, 1, 1]) * shape[2] - tf.constant([0, 1, 0, 1])

    def by_pixel(table: tf.Tensor) -> tf.Tensor:
        tiles = tf.reshape(tf.gather(table, ways), tf.concat([tf.shape(ways), [2, 2]], 0))
        whole = tf.reshape(tf.transpose(tiles, [0, 1, 3, 2, 4]), tf.shape(ways) * [1, 2, 2])
        return tf.pad(tf.reshape(whole[:, : shape[1], : shape[2]], [-1]), [[1, 0]])

    return tf.range(tf.reduce_prod(shape) + 1) + by_pixel(offsets), by_pixel(ranks)


def seams_of_tiles(
    joins_right: tf.Tensor, joins_below: tf.Tensor, shape: tf.Tensor, side: tf.Tensor
) -> tf.Tensor:
    """Whether the pixels that face each other across a seam join, [image, tile down, tile across, step]."""
    batch, down, across = shape[0], (shape[1] + side - 1) // side, (shape[2] + side - 1) // side

    def padded(joins: tf.Tensor, height: tf.Tensor, width: tf.Tensor) -> tf.Tensor:
        return tf.pad(joins, [[0, 0], [0, height - tf.shape(joins)[1]], [0, width - tf.shape(joins)[2]]])

    upright = padded(joins_right[:, :, side // 2 - 1 :: side], down * side, across)
    upright = tf.transpose(tf.reshape(upright, [batch, down, side, across]), [0, 1, 3, 2])
    level = padded(joins_below[:, side // 2 - 1 :: side], down, across * side)
    return tf.concat([upright, tf.reshape(level, [batch, down, across, side])], 3)


def seam_pairs(joins_right: tf.Tensor, joins_below: tf.Tensor, shape: tf.Tensor, side: tf.Tensor) -> tuple:
    """Each pair that joins across a seam, in order: its tile, and its pixels as [2, pair]."""
    seams, width = seams_of_tiles(joins_right, joins_below, shape, side), shape[2]
    found = tf.cast(tf.where(tf.reshape(seams, [-1]))[:, 0], tf.int32)
    tiles = found // (2 * side)
    images, down, across = (tf.range(tf.shape(seams)[axis]) for axis in range(3))
    corners = 1 + (images[:, None, None] * shape[1] + down[:, None] * side) * width + across * side
    along, astride = tf.range(side), side // 2 - tf.constant([[1], [0]])
    offsets = tf.concat([along * width + astride, astride * width + along], 1)
    steps = found - tiles * 2 * side
    return tiles, tf.gather(tf.reshape(corners, [-1]), tiles) + tf.gather(offsets, steps, axis=1)


def roots_of(pixels: tf.Tensor, parents: tf.Tensor) -> tf.Tensor:
    return tf.while_loop(
        lambda now, above: tf.reduce_any(tf.not_equal(now, above)),
        lambda now, above: (above, tf.gather(parents, above)),
        (pixels, tf.gather(parents, pixels)),
        shape_invariants=(tf.TensorShape([None] * pixels.shape.rank),) * 2,
    )[0]


def by_step_and_tile(tiles: tf.Tensor, roots: tf.Tensor) -> tf.Tensor:
    """The pairs as [step, 2, tile], filled up with 0. One that repeats the pair before it changes nothing."""
    before = tf.pad(roots, [[0, 0], [1, 0]])[:, :-1]
    kept = tf.where(tf.not_equal(roots[0], before[0]) | tf.not_equal(roots[1], before[1]))[:, 0]
    tiles = tf.pad(tf.gather(tiles, kept), [[1, 1]], constant_values=-1)
    edges = tf.cast(tf.where(tf.not_equal(tiles[1:], tiles[:-1]))[:, 0], tf.int32)
    starts, counts = edges[:-1], edges[1:] - edges[:-1]
    steps = tf.range(tf.maximum(tf.reduce_max(counts), 0))[:, None]
    places = (starts + steps + 1) * tf.cast(steps < counts, tf.int32)
    pairs = tf.pad(tf.gather(roots, kept, axis=1), [[0, 0], [1, 0]])
    return tf.stack([tf.gather(pairs[0], places), tf.gather(pairs[1], places)], 1)


def join_in_order(roots: tf.Tensor, ranks: tf.Tensor) -> tuple:
    """Join each step's two patches. The first root stays if its rank is lower; else the second's rises."""

    def join(step: tf.Tensor, roots: tf.Tensor, ranks: tf.Tensor) -> tuple:
        first, second = tf.unstack(tf.gather(roots, step), 2)
        first_rank, second_rank = tf.unstack(tf.gather(ranks, step), 2)
        first_stays = first_rank < second_rank
        root = tf.where(first_stays, first, second)
        rank = tf.where(first_stays, first_rank, second_rank + tf.cast(tf.not_equal(first, second), tf.int32))
        # Several times as fast as tf.where, which broadcasts slowly.
        merged = tf.cast(tf.equal(roots, first) | tf.equal(roots, second), tf.int32)
        return step + 1, roots + merged * (root - roots), ranks + merged * (rank - ranks)

    steps = tf.shape(roots)[0]
    return tf.while_loop(
        lambda step, *_: step < steps,
        join,
        (0, roots, ranks),
        shape_invariants=(tf.TensorShape([]), tf.TensorShape([None] * 3), tf.TensorShape([None] * 3)),
    )[1:]
