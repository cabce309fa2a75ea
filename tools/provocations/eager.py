"""TensorFlow 2 and Keras, and the files of Keras 2 under Keras 3."""

import importlib
import os
import shutil
from pathlib import Path

import numpy as np
import tensorflow as tf

# The folder above is shared by all the interpreters of one run.
KERAS2 = Path("..", "keras2")


def run(case):
    tf.keras.backend.clear_session()
    case()


def dense(*units, shape=(8,), loss="mse"):
    layers = [tf.keras.layers.Dense(n) for n in units]
    model = tf.keras.Sequential([tf.keras.layers.InputLayer(shape), *layers])
    model.compile("sgd", loss)
    return model


def unbuilt():
    return tf.keras.Sequential([tf.keras.layers.Dense(4)])


def on_input(layer, *shapes):
    inputs = [tf.keras.Input(shape) for shape in shapes]
    return tf.keras.Model(inputs, layer(inputs if len(inputs) > 1 else inputs[0]))


def fit(loss, units, labels):
    dense(units, loss=loss).fit(np.ones((6, 8)), np.ones(labels), verbose=0)


def reload_weights(path, saved, loaded):
    dense(*saved).save_weights(path)
    dense(*loaded).load_weights(path)


def load_damaged(path, change):
    dense(4).save(path)
    Path(path).write_bytes(change(Path(path).read_bytes()))
    tf.keras.models.load_model(path)


def load_custom(path):
    class Attention2(tf.keras.layers.Dense):
        pass

    on_input(Attention2(2), (8,)).save(path)
    tf.keras.models.load_model(path)


def restore(**variables):
    path = tf.train.Checkpoint(kernel=tf.Variable(tf.ones([8, 4]))).save("objects/ckpt")
    return tf.train.Checkpoint(**variables).restore(path)


def exported():
    module = tf.Module()
    module.kernel = tf.Variable(tf.ones([8, 4]))
    module.f = tf.function(lambda x: x @ module.kernel, input_signature=[tf.TensorSpec([None, 8])])
    tf.saved_model.save(module, "module", signatures=module.f)
    return tf.saved_model.load("module")


def save_keras2_files():
    layers = tf.keras.layers
    KERAS2.mkdir(exist_ok=True)
    models = {
        "depthwise.h5": on_input(layers.DepthwiseConv2D(3), (8, 8, 3)),
        "lstm.h5": on_input(layers.LSTM(3), (8, 3)),
        "operator.h5": on_input(lambda x: x * 2.0, (8,)),
        "lambda.h5": on_input(layers.Lambda(lambda x: x * 2.0), (8,)),
        "slash.h5": on_input(layers.Dense(2, name="block/dense"), (8,)),
        "compiled.h5": dense(4),
        "functional.keras": on_input(layers.Dense(2), (8,)),
        "savedmodel": dense(4),
    }
    for name, model in models.items():
        model.save(str(KERAS2 / name))


def cases():
    layers, load_model = tf.keras.layers, tf.keras.models.load_model
    found = {
        "eager_reciprocal": lambda: tf.math.reciprocal(tf.constant([4, 5])),
        "eager_matmul": lambda: tf.ones([4, 256]) @ tf.ones([128, 10]),
        "eager_broadcast": lambda: tf.ones([32, 10]) + tf.ones([32, 7]),
        "eager_assign": lambda: tf.Variable(tf.ones([3])).assign(tf.ones([4])),
        "other_mixed_types": lambda: tf.matmul(tf.ones([2, 2]), tf.ones([2, 2], tf.float64)),
        "keras_input": lambda: dense(4).predict(np.ones((6, 5)), verbose=0),
        "keras_no_batch": lambda: on_input(layers.Conv2D(2, 3), (8, 8, 3)).predict(np.ones((8, 8, 3))),
        "keras_rank": lambda: on_input(layers.LSTM(3), (8,)),
        "keras_conv_rank": lambda: on_input(layers.Conv2D(2, 3), (8, 8)),
        "keras_too_small": lambda: on_input(layers.Conv2D(2, 5), (3, 3, 1)),
        "keras_concat": lambda: on_input(layers.Concatenate(), (8, 8, 3), (7, 7, 3)),
        "keras_add": lambda: on_input(layers.Add(), (8, 3), (7, 3)),
        "keras_reshape": lambda: on_input(layers.Reshape((5, 5)), (8, 3)),
        "keras_inputs": lambda: on_input(layers.Add(), (8,), (8,)).predict(np.ones((6, 8)), verbose=0),
        "keras_rows": lambda: fit("mse", 1, (5, 1)),
        "keras_categorical": lambda: fit("categorical_crossentropy", 10, (6, 1)),
        "keras_sparse": lambda: fit("sparse_categorical_crossentropy", 10, (6, 10)),
        "keras_binary": lambda: fit("binary_crossentropy", 3, (6, 2)),
        "keras_set_weights": lambda: dense(4).set_weights([np.ones((8, 3)), np.ones(3)]),
        "keras_weight_count": lambda: dense(4).set_weights([np.ones((8, 4))]),
        "h5_layer_count": lambda: reload_weights("a.weights.h5", [4], [4, 2]),
        "h5_shape": lambda: reload_weights("b.weights.h5", [4], [3]),
        "h5_whole_model_layers": lambda: (dense(4).save("c.h5"), dense(4, 2).load_weights("c.h5")),
        "h5_whole_model_shape": lambda: (dense(4).save("d.h5"), dense(3).load_weights("d.h5")),
        "h5_weights_only": lambda: (dense(4).save_weights("e.weights.h5"), load_model("e.weights.h5")),
        "h5_cut": lambda: load_damaged("cut.h5", lambda data: data[:2000]),
        "h5_web_page": lambda: load_damaged("page.h5", lambda data: b"<html></html>"),
        "h5_absent": lambda: dense(4).load_weights("absent.h5"),
        "keras_absent": lambda: load_model("absent.keras"),
        "h5_custom_layer": lambda: load_custom("custom.h5"),
        "keras_custom_layer": lambda: load_custom("custom.keras"),
        "keras_mse": lambda: fit("mse", 3, (6, 2)),
        "keras_unbuilt": lambda: (
            dense(4).save_weights("f.weights.h5"),
            unbuilt().load_weights("f.weights.h5"),
        ),
        "keras_layer_name": lambda: dense(4).get_layer("head"),
        "keras_disconnected": lambda: tf.keras.Model(
            tf.keras.Input((8,)), layers.Dense(2)(tf.keras.Input((8,)))
        )(np.ones((1, 8))),
        "keras_unknown_size": lambda: on_input(layers.Dense(2), (None,)),
        "keras_channels_first": lambda: on_input(layers.MaxPool2D(data_format="channels_first"), (3, 8, 8))(
            np.ones((1, 3, 8, 8))
        ),
        "keras_cut": lambda: load_damaged("cut.keras", lambda data: data[:2000]),
        "eager_reshape": lambda: tf.reshape(tf.ones([6, 5]), [4, 7]),
        "eager_batch_matmul": lambda: tf.ones([2, 4, 5]) @ tf.ones([2, 6, 3]),
        "eager_concat": lambda: tf.concat([tf.ones([4, 3]), tf.ones([5, 3])], 1),
        "eager_split": lambda: tf.split(tf.ones([4, 7]), 2, 1),
        "eager_channels": lambda: tf.nn.conv2d(tf.ones([1, 9, 9, 4]), tf.ones([3, 3, 3, 8]), 1, "SAME"),
        "eager_image_rank": lambda: tf.image.resize(tf.ones([9, 9]), [4, 4]),
        "eager_ensure_shape": lambda: tf.ensure_shape(tf.ones([9, 9]), [9, 3]),
        "eager_batching": lambda: list(tf.data.Dataset.range(1, 3).map(lambda n: tf.ones([n, 3])).batch(2)),
        "objects_shape": lambda: restore(kernel=tf.Variable(tf.ones([8, 3]))),
        "objects_unmatched": lambda: restore(other=tf.Variable(1.0)).assert_existing_objects_matched(),
        "objects_unused": lambda: restore().assert_consumed(),
        "objects_absent": lambda: tf.train.Checkpoint().restore("objects/ckpt-9"),
    }
    if tf.__version__.startswith("2."):
        found.update(
            no_contrib=lambda: importlib.import_module("tensorflow.contrib"),
            no_contrib_attribute=lambda: tf.contrib,
            no_session=lambda: tf.Session,
            no_optimizer=lambda: tf.train.AdamOptimizer,
            placeholder_in_eager=lambda: tf.compat.v1.placeholder(tf.float32),
            saver_in_eager=lambda: tf.compat.v1.train.Saver(),
            loaded_signature=lambda: exported().signatures["predict"],
            loaded_argument=lambda: exported().signatures["serving_default"](images=tf.ones([2, 8])),
            lite_absent=lambda: tf.lite.Interpreter("absent.tflite"),
            lite_other_format=lambda: tf.lite.Interpreter(model_content=b"<html>not found</html>"),
            loaded_predict=lambda: exported().predict,
            loaded_wrong_shape=lambda: exported().f(tf.ones([2, 5])),
            loaded_without_variables=lambda: (
                exported(),
                shutil.rmtree(os.path.join("module", "variables")),
                tf.saved_model.load("module"),
            ),
        )
    if tf.__version__.startswith("2.15"):
        found["files_for_keras3"] = save_keras2_files
    if hasattr(tf.keras, "ops"):
        found["keras3_weights_name"] = lambda: dense(4).save_weights("weights.ckpt")
        found["keras3_save_name"] = lambda: dense(4).save("folder")
        found["keras3_checkpoint"] = lambda: dense(4).load_weights("weights.ckpt")
        found["keras3_tf_function"] = lambda: tf.reshape(tf.keras.Input((8,)), [-1, 2])
        found["keras3_legacy_optimizer"] = lambda: tf.keras.optimizers.legacy.Adam()
        found["keras3_v1_layers"] = lambda: tf.compat.v1.layers.dense
        for path in (
            path for path in KERAS2.glob("*") if path.stem not in ("architecture", "huber", "nested")
        ):
            found["keras2_" + path.stem] = lambda path=path: load_model(str(path))
    return found


CASES = cases() if tf.__version__.startswith("2.") else {}
