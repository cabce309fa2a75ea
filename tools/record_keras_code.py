"""Record Lambdas and op layers, with the outputs that their writer gave, for tests/keras_code.

PYTHON tools/record_keras_code.py keras|tf.keras    with an interpreter that has the Keras to record
PYTHON tools/record_keras_code.py python            the bytecode alone, with any Python from 2.7
"""

import base64
import gzip
import json
import marshal
import os
import sys

import keras_code_cases as cases

FOLDER = os.path.join(os.path.dirname(os.path.abspath(__file__)), "..", "tests", "keras_code", "recordings")


def function_of(case, names):
    source = case.partition(": ")[2]
    names = dict(names, __name__="cases")
    code = source if source.startswith("def") else "f = " + source
    eval(compile(code, "cases.py", "exec"), names)
    return names["f"]


def save(name, recording):
    with gzip.GzipFile(os.path.join(FOLDER, name + ".json.gz"), "wb", mtime=0) as file:
        file.write(json.dumps(recording, sort_keys=True).encode())


def record_python():
    recording = {}
    for case in cases.LANGUAGE + [cases.DIVISION]:
        function = function_of(case, {})
        closure = [cell.cell_contents for cell in function.__closure__ or ()]
        code = base64.b64encode(marshal.dumps(function.__code__)).decode()
        recording[case] = [code, function.__defaults__, closure]
    save("python-{}.{}".format(*sys.version_info), recording)


def random_inputs(np):
    random = np.random.RandomState(0)
    shapes = {"x": (3, 4), "y": (3, 4), "s": (3, 3, 4), "steps": (2, 5, 4), "padded": (2, 3, 4)}
    inputs = {name: random.normal(size=shapes[name]).astype("float32") for name in sorted(shapes)}
    inputs["padded"][:, 2] = 0
    inputs["img"] = random.randint(0, 256, (2, 4, 6, 3)).astype("float32")
    inputs["ids"] = random.randint(0, 5, (3, 4)).astype("int32")
    return inputs


def run(keras, data, case, apply):
    keras.backend.clear_session()
    names = case.partition(":")[0].split()
    shapes = [(None, 4) if name == "steps" else data[name].shape[1:] for name in names]
    inputs = [keras.layers.Input(shape=s, dtype=data[n].dtype.name, name=n) for n, s in zip(names, shapes)]
    x = inputs if len(inputs) > 1 else inputs[0]
    if case in cases.MASKED:
        y = keras.layers.GlobalAveragePooling1D()(apply(keras.layers.Masking()(x)))
    else:
        y = apply(x)
    model = keras.models.Model(inputs, y)
    outputs = model.predict_on_batch([data[name] for name in names])
    outputs = outputs if isinstance(outputs, (list, tuple)) else [outputs]
    return {"config": json.loads(model.to_json()), "outputs": [each.tolist() for each in outputs]}


def record_keras(package):
    import numpy as np
    import tensorflow as tf

    keras = tf.keras if package == "tf.keras" else __import__("keras")
    is_third = hasattr(keras, "ops")
    backend = tf.keras.backend if is_third else keras.backend
    names = {"tf": tf, "np": np, "K": backend, "keras": keras, "ops": getattr(keras, "ops", 0), "SCALE": 2.0}
    data = random_inputs(np)
    recording = {"inputs": {name: [data[name].dtype.name, data[name].tolist()] for name in data}, "cases": {}}
    for case in cases.LANGUAGE + cases.CALLS + cases.MASKED + cases.REFUSED:
        function = function_of(case, names)
        ways = {"Lambda": lambda x, f=function: keras.layers.Lambda(f, name="subject")(x)}
        if package == "tf.keras" and case in cases.CALLS + cases.MASKED:
            ways["ops"] = function
        for way, apply in ways.items():
            try:
                result = run(keras, data, case, apply)
            except Exception as error:
                print("left out:", way, case.splitlines()[0], type(error).__name__)
                continue
            recording["version"] = result["config"].get("keras_version", getattr(keras, "__version__", ""))
            recording["cases"][way + " " + case] = dict(result, refused=case in cases.REFUSED)
    save("keras-" + recording["version"], recording)


if __name__ == "__main__":
    if sys.argv[1] == "python":
        record_python()
    else:
        record_keras(sys.argv[1])
