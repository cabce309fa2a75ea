"""Save a checkpoint in the current folder, read it under several spellings, and print the outcomes as JSON.

This is a script for another interpreter, so it imports nothing of tfdebugkit.
"""

import json

import tensorflow as tf

PATHS = [
    "old/logs/model.ckpt-300",
    "old/logs//model.ckpt-300",
    "old//logs/model.ckpt-300",
    "old/logs//./model.ckpt-300",
]


def outcome(path: str) -> str:
    try:
        tf.train.load_variable(path, "weights")
    except tf.errors.OpError as error:
        return f"{type(error).__name__}: {error.message}"
    return "restores"


if __name__ == "__main__":
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        session.run(tf.Variable([1.0, 2.0], name="weights").initializer)
        tf.io.gfile.makedirs("old/logs")
        tf.compat.v1.train.Saver().save(session, "old/logs/model.ckpt", global_step=300)
    print(json.dumps({"version": tf.__version__, "outcomes": {path: outcome(path) for path in PATHS}}))
