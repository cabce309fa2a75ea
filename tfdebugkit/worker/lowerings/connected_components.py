"""ImageConnectedComponents: one id for each patch of equal, non-zero pixels that share edges.

A patch's id is one more than the position of its root pixel. Which pixel that is depends on the order in
which patches merge, so the order is the original's: square tiles double in size, and each tile closes
first its upright seam from the top, then its level seam from the left. All tiles work at once.
"""

import tensorflow as tf

from .checks import with_rank


def connected_components(image: tf.Tensor) -> tf.Tensor:
    image = with_rank(image, 3)
    if image.dtype.is_integer or image.dtype.is_bool:
        image = tf.cast(image, tf.int64)  # TensorFlow 1.15 cannot compare every integer type.
    shape, pixels = tf.shape(image), tf.reshape(image, [-1])
    filled = tf.not_equal(pixels, tf.zeros([], image.dtype))

    def merge_tiles(side: tf.Tensor, roots: tf.Tensor, ranks: tf.Tensor) -> tuple:
        pairs = seam_pairs(shape, side)
        first, second = tf.unstack(tf.gather(pixels, pairs), 2, axis=1)
        joined = tf.equal(first, second) & tf.gather(filled, pairs[:, 0]) & (pairs[:, 0] < pairs[:, 1])
        # A pair that does not join becomes its first pixel twice. Steps at which no tile joins are skipped.
        pairs = tf.where(joined[:, None], pairs, pairs[:, :1])
        old = tf.gather(roots, tf.gather(pairs, tf.where(tf.reduce_any(joined, 1))[:, 0]))
        new, new_ranks = join_in_order(old, tf.gather(ranks, old))
        count = tf.size(roots)
        moved = tf.gather(
            tf.math.unsorted_segment_max(tf.where(tf.equal(old, new), -1, new), old, count), roots
        )
        ranks = tf.maximum(ranks, tf.math.unsorted_segment_max(new_ranks, new, count))
        return side * 2, tf.where(moved < 0, roots, moved), ranks

    positions = tf.range(tf.size(pixels))
    _, roots, _ = tf.while_loop(
        lambda side, *_: side // 2 < tf.reduce_max(shape[1:]),
        merge_tiles,
        (2, positions, tf.zeros_like(positions)),
        shape_invariants=(tf.TensorShape([]), tf.TensorShape([None]), tf.TensorShape([None])),
    )
    return tf.reshape(tf.cast(tf.where(filled, roots + 1, 0), tf.int64), shape)


def seam_pairs(shape: tf.Tensor, side: tf.Tensor) -> tf.Tensor:
    """Positions of the pixels that face each other across seams, [step, 2, tile]; 0 and 0 past the border."""
    batch, height, width = tf.unstack(shape, 3)
    down, across = (height + side - 1) // side, (width + side - 1) // side
    tile = tf.range(batch * down * across)
    image, top, left = tile // (down * across), tile // across % down * side, tile % across * side
    along, astride = tf.range(side)[:, None, None], side // 2 - tf.constant([[1], [0]])
    seams = []
    for y, x in [(top + along, left + astride), (top + astride, left + along)]:
        inside = tf.reduce_all((y < height) & (x < width), 1, keepdims=True)
        seams.append(tf.where(inside, (image * height + y) * width + x, 0))
    return tf.concat(seams, 0)


def join_in_order(roots: tf.Tensor, ranks: tf.Tensor) -> tuple:
    """Join each step's two patches. The first root stays if its rank is lower; else the second's rises."""

    def join(step: tf.Tensor, roots: tf.Tensor, ranks: tf.Tensor) -> tuple:
        first, second = tf.unstack(tf.gather(roots, step), 2)
        first_rank, second_rank = tf.unstack(tf.gather(ranks, step), 2)
        first_stays = first_rank < second_rank
        root = tf.where(first_stays, first, second)
        rank = tf.where(first_stays, first_rank, second_rank + tf.cast(tf.not_equal(first, second), tf.int32))
        merged = tf.equal(roots, first) | tf.equal(roots, second)
        return step + 1, tf.where(merged, root, roots), tf.where(merged, rank, ranks)

    steps = tf.shape(roots)[0]
    return tf.while_loop(
        lambda step, *_: step < steps,
        join,
        (0, roots, ranks),
        shape_invariants=(tf.TensorShape([]), tf.TensorShape([None] * 3), tf.TensorShape([None] * 3)),
    )[1:]
