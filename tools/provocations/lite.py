"""The converter and the runtime of TensorFlow Lite, from TensorFlow 2 on."""

import importlib.util

import numpy as np
import tensorflow as tf


def run(case):
    case()


def converted(function, shape=(1, 4), select=False, custom=False):
    concrete = tf.function(function, autograph=False).get_concrete_function(tf.TensorSpec(shape))
    converter = tf.lite.TFLiteConverter.from_concrete_functions([concrete])
    converter.allow_custom_ops = custom
    if select:
        converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS, tf.lite.OpsSet.SELECT_TF_OPS]
    return converter.convert()


def invoke(model, values=None):
    interpreter = tf.lite.Interpreter(model_content=model)
    interpreter.allocate_tensors()
    interpreter.set_tensor(0, np.ones((1, 4), "float32") if values is None else values)
    interpreter.invoke()


def determinant(x):
    return tf.linalg.det(tf.reshape(x, [2, 2]))


def of_open_length(x):
    return tf.map_fn(lambda row: tf.where(row > 0), x, tf.int64)


def newer_version():
    from tensorflow.lite.tools import flatbuffer_utils

    model = flatbuffer_utils.convert_bytearray_to_object(bytearray(converted(tf.exp)))
    model.operatorCodes[0].version = 99
    invoke(bytes(flatbuffer_utils.convert_object_to_bytearray(model)))


def cases():
    found = {
        "lite_select_op": lambda: converted(determinant),
        "lite_custom_op": lambda: invoke(converted(determinant, custom=True)),
        "lite_select_at_run": lambda: invoke(converted(determinant, select=True)),
        "lite_tensor_list": lambda: converted(of_open_length, (None, None)),
        "lite_open_shape": lambda: converted(tf.exp, (1, None, None, 3)),
        "lite_type": lambda: invoke(converted(tf.exp), np.ones((1, 4))),
        "lite_rank": lambda: invoke(converted(tf.exp), np.ones(4, "float32")),
        "lite_size": lambda: invoke(converted(tf.exp), np.ones((1, 5), "float32")),
    }
    if importlib.util.find_spec("tensorflow.lite.tools"):
        found["lite_newer_version"] = newer_version
    return found


CASES = cases() if tf.__version__.startswith("2.") else {}
