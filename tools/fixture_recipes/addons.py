"""TensorFlow 2 SavedModels that use ops of TensorFlow Addons."""

import numpy as np
import tensorflow as tf

from .writing import Written, normal, recipe


def saved_model(module, **arguments):
    """Save `module` with `serve` as its signature, and record it under the signature's tensor names."""
    from tensorflow.python.tools.saved_model_utils import get_meta_graph_def

    specs = {name: tf.TensorSpec([None] * value.ndim, value.dtype, name) for name, value in arguments.items()}
    tf.saved_model.save(module, "saved_model", module.serve.get_concrete_function(**specs))
    signature = get_meta_graph_def("saved_model", "serve").signature_def["serving_default"]
    results = module.serve.get_concrete_function(**specs)(**tf.nest.map_structure(tf.constant, arguments))
    inputs = {signature.inputs[name].name: value for name, value in arguments.items()}
    outputs = {signature.outputs[name].name: value.numpy() for name, value in results.items()}
    return Written("saved_model", inputs, outputs)


@recipe("2.15.1")
def addons_215():
    """Addons>GatherTree in a nested function, and in the body of a loop."""
    from tensorflow_addons.seq2seq.beam_search_decoder import _beam_search_so

    gather_tree = _beam_search_so.ops.addons_gather_tree
    module = tf.Module()
    module.end_token = tf.Variable(7, name="end_token")

    @tf.function(autograph=False)
    def backtrack(step_ids, parent_ids, lengths):
        return gather_tree(step_ids, parent_ids, lengths, module.end_token)

    @tf.function(autograph=False)
    def serve(step_ids, parent_ids, lengths):
        def turn(count, ids):
            return count + 1, gather_tree(ids, parent_ids, lengths, module.end_token)

        _, twice = tf.while_loop(lambda count, _: count < 2, turn, [0, step_ids])
        return {"beams": backtrack(step_ids, parent_ids, lengths), "twice": twice}

    module.serve = serve
    step_ids, parent_ids = (np.random.randint(0, limit, (6, 2, 3), np.int32) for limit in (8, 3))
    return saved_model(module, step_ids=step_ids, parent_ids=parent_ids, lengths=np.int32([6, 4]))


@recipe("2.15.1")
def addons_unused_215():
    """Addons>SkipGramGenerateCandidates in a saved function that the signature never calls."""
    import tensorflow_addons as addons

    module = tf.Module()
    module.weights = tf.Variable(normal(4, 2), name="weights")
    module.serve = tf.function(lambda x: {"y": tf.matmul(x, module.weights)}, autograph=False)
    module.training_pairs = tf.function(
        lambda ids: addons.text.skip_gram_sample(ids, seed=1),
        [tf.TensorSpec([None], tf.int64)],
        autograph=False,
    )
    return saved_model(module, x=normal(3, 4))
