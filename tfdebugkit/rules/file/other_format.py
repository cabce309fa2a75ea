"""The file is in another format.

Keras, TFLite, ONNX and PyTorch files have their own loaders, whatever their extension says. The format is
told from a few bytes: nothing is unpickled or opened.
"""

from collections.abc import Iterator

from tfdebugkit.rules.case import Case
from tfdebugkit.rules.problem import Problem
from tfdebugkit.rules.wording import literal

LOADERS = {
    "Keras HDF5": ("a Keras HDF5 (.h5) file", "keras.models.load_model({}), or model.load_weights for weights alone"),
    "Keras": ("a Keras (.keras) file", "keras.models.load_model({})"),
    "TFLite": ("a TFLite model", "tf.lite.Interpreter(model_path={})"),
    "ONNX": ("an ONNX model", "onnxruntime.InferenceSession({})"),
    "PyTorch": ("a PyTorch file", "torch.load({}, weights_only=True)"),
    "pickle": ("a Python pickle", "the library that wrote it, and only if you trust it: a pickle can run code"),
    "NumPy": ("a NumPy array", "numpy.load({})"),
    "safetensors": ("a safetensors file", "safetensors.numpy.load_file({})"),
    "chunked SavedModel": ("a SavedModel in chunks, which tfdebugkit cannot read", "tf.saved_model.load on its folder"),
}


def check(case: Case) -> Iterator[Problem]:
    for damage in case.model.damaged("other_format"):
        facts = {"path": str(damage.file), "format": damage.detail}
        if damage.detail in LOADERS:
            what, loader = LOADERS[damage.detail]
            headline = f"{damage.file} is {what}"
            advice = f"load it with {loader.format(literal(damage.file))}"
            evidence = ["TensorFlow's loaders of graphs and checkpoints cannot read it, and its content was not checked"]
        else:
            headline = f"{damage.file} is no graph or checkpoint, nor any other model format that we know"
            advice = "check where it came from: it may be corrupt from its first bytes, or encrypted"
            evidence = []
        yield Problem("error", headline, evidence, advice, damage.file, facts)
