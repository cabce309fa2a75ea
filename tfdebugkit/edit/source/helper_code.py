"""The text of the short helpers that are written into a project where today's stack has no equal."""

import ast
import re
from functools import cache
from pathlib import Path

from tfdebugkit.programs.tree import Node, enclosing
from tfdebugkit.targets.names.successors import V1, keras_name

# A name, or the key of a name of Keras, and the helper that stands in for it.
HELPERS = {
    "tensorflow.contrib.layers.l2_regularizer": "contrib_l2_regularizer",
    "tensorflow.contrib.layers.l1_regularizer": "contrib_l1_regularizer",
    "tensorflow.contrib.layers.flatten": "contrib_flatten",
    "tensorflow.contrib.layers.xavier_initializer": "contrib_xavier_initializer",
    "tensorflow.contrib.layers.xavier_initializer_conv2d": "contrib_xavier_initializer",
    "tensorflow.contrib.layers.embed_sequence": "embed_sequence",
    "tensorflow.contrib.rnn.OutputProjectionWrapper": "OutputProjectionWrapper",
    "tensorflow.contrib.training.HParams": "HParams",
    "tensorflow.contrib.learn.ModeKeys": "ModeKeys",
    "tensorflow.estimator.ModeKeys": "ModeKeys",
    "tensorflow.contrib.legacy_seq2seq.sequence_loss_by_example": "sequence_loss_by_example",
    "tensorflow.nn.seq2seq.sequence_loss_by_example": "sequence_loss_by_example",
    "tensorflow.models.rnn.seq2seq.sequence_loss_by_example": "sequence_loss_by_example",
    **{
        f"tensorflow.{module}.rnn_decoder": "old_rnn_decoder"
        for module in ("contrib.legacy_seq2seq", "nn.seq2seq", "models.rnn.seq2seq")
    },
    "tensorflow.contrib.seq2seq.sequence_loss": "contrib_sequence_loss",
    "tensorflow.contrib.learn.preprocessing.VocabularyProcessor": "WordNumbering",
    "wrappers.scikit_learn.KerasClassifier": "keras_wrappers.KerasClassifier",
    "wrappers.scikit_learn.KerasRegressor": "keras_wrappers.KerasRegressor",
    **{
        f"legacy.interfaces.legacy_{name}_support": "as_it_is"
        for name in "get_updates recurrent dense embedding conv1d conv2d conv3d batchnorm dropout".split()
    },
    "backend.symbolic": "as_it_is",
    "utils.has_arg": "has_arg",
    "utils.multi_gpu_model": "on_one_device",
    **{
        f"tensorflow.{module}._linear": "old_linear"
        for module in ("python.ops.rnn_cell_impl", "contrib.rnn.python.ops.core_rnn_cell")
    },
    "utils.convert_all_kernels_in_model": "flip_kernels",
    **{
        f"scipy.misc.{name}": f"scipy_misc.{name}"
        for name in "imread imsave imresize imrotate toimage fromimage".split()
    },
    "scipy.ndimage.imread": "scipy_misc.imread",
    "sklearn.cross_validation.KFold": "old_folds.KFold",
    "sklearn.cross_validation.StratifiedKFold": "old_folds.StratifiedKFold",
    "backend._get_available_gpus": "available_gpus",
    "backend.image_dim_ordering": "image_dim_ordering",
    "backend.set_image_dim_ordering": "set_image_dim_ordering",
    "tensorflow.examples.tutorials.mnist.input_data": "mnist_input_data",
    "tensorflow.contrib.learn.python.learn.datasets.mnist": "mnist_input_data",
}
FOLDER = Path(__file__).with_name("helpers")
# These become part of a model, and are registered so that it can be saved and loaded.
REGISTERED = ["old_hard_sigmoid", "OldBilinearUpSampling2D", "OldBidirectional", "SummedOverBatch"]
REGISTERED += ["OldEmbedding", "OldBatchNormalization", "OnProbabilities", "old_hinge", "old_squared_hinge"]


@cache
def helper_source(name: str) -> str:
    """Each file of `helpers/` defines one name. The kit never imports them."""
    return (FOLDER / f"{name}.py").read_text("utf-8").strip()


@cache
def helper_for(name: str) -> tuple[str, str] | None:
    """The helper that stands in for a name, and the attributes that follow it."""
    in_keras = keras_name(name)
    name = in_keras.key if in_keras else name.replace(V1, "tensorflow")
    for old, new in HELPERS.items():
        if f"{name}.".startswith(f"{old}."):
            helper, dot, rest = (new + name.removeprefix(old)).partition(".")
            return helper, dot + rest
    return None


def is_in_helper(node: Node, name: str) -> bool:
    """A helper makes the very call that it stands in for, and that one must stay."""
    return getattr(enclosing(node, ast.FunctionDef), "name", "").startswith(name)


def has_helper(name: str) -> bool:
    """Also true for the module of Keras's wrappers, since an error names only that."""
    return bool(helper_for(name)) or bool(
        re.fullmatch(r"(tensorflow\.)?keras\.wrappers(\.scikit_learn)?", name)
    )
