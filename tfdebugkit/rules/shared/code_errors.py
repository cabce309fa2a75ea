"""The errors of code that was written for an earlier release, for the rules on programs that port it."""

import re

from tfdebugkit.advice import joined
from tfdebugkit.rules.frames import CORE_PACKAGES, is_about_tensorflow, raised_in
from tfdebugkit.rules.keras_traceback import LOADING
from tfdebugkit.rules.problem import Problem
from tfdebugkit.rules.shared.name_errors import OF_TENSORFLOW_1
from tfdebugkit.rules.shared.usual_advice import IN_A_GRAPH, PORT, WITH_KERAS_2
from tfdebugkit.rules.symptom import MatchedError, Reader, Symptom, answer
from tfdebugkit.targets.names.record import is_listed, stacks_with
from tfdebugkit.targets.names.stacks import described, legacy_stack

MODELS = r"Sequential|Functional|Model"
# Other frameworks have classes called Model too, and none of these names.
OF_KERAS_MODELS = (
    r"_make|predict_|fit_|evaluate_|metrics_|run_eagerly|_\w*(compile|distribut|multi_worker|graph_network)"
)
OPTIMIZERS = r"SGD|RMSprop|Ada(m|mW|max|grad|delta)|Nadam"
LAYERS = r"Dense|Conv\dD|InputLayer|LSTM|GRU|Embedding|Flatten|Activation|BatchNormalization|\w+Pooling\dD"
# By the class and the attribute, the line to write.
GONE_ATTRIBUTES = {
    (r"\w+", r"(fit|evaluate|predict)_generator"): "write model.{stem}(...), which takes a generator too",
    (MODELS, "predict_proba"): "write model.predict(...)",
    (
        r"\w+",
        "predict_classes",
    ): "write model.predict(x).argmax(-1), or for one output (model.predict(x) > 0.5)",
    (MODELS, r"_make_\w+_function"): "remove the line",
    (MODELS, "reset_states"): "call layer.reset_state() on each stateful layer",
    (r"Mean\w*|\w*Accuracy|AUC|Precision|Recall", "reset_states"): "write reset_state()",
    (MODELS, "total_loss"): "compute the loss yourself, under tf.GradientTape",
    (MODELS, "run_eagerly|_get_distribution_strategy|_in_multi_worker_mode"): (
        "take the callbacks from the same Keras as the model: do not mix keras and tf.keras"
    ),
    (MODELS, "to_yaml"): "write model.to_json()",
    (MODELS, "metrics_tensors"): "report the value from a keras.metrics.Metric",
    (OPTIMIZERS, "lr"): "write optimizer.learning_rate",
    (OPTIMIZERS, "minimize|get_updates|get_gradients|compute_gradients"): (
        "take the gradients with tf.GradientTape, and call optimizer.apply_gradients"
    ),
    (LAYERS, "(input|output)_shape"): "write layer.{stem}.shape",
    (r"(Keras)?Tensor", "_keras_shape|get_shape"): "write x.shape",
    ("KerasHistory", "layer"): "write _keras_history.operation",
    (r"Functional|Sequential|Model|KerasTensor|InputLayer|Node", r"_[a-z]\w+"): (
        "the name is private to another release of Keras: use the public API, or that release"
    ),
    ("tuple", "as_list"): "write list(x.shape): in Keras 3 a shape is a tuple",
    ("int", "value"): "remove .value: from TensorFlow 2 on, the sizes of a shape are plain numbers",
}


def _ported(headline: str, cure: str) -> Reader:
    return answer(headline, help=joined("\n", [cure, PORT]))


def _gone_attribute(error: MatchedError) -> Problem | None:
    owner, name = error["name"], error["word"]
    cures = (cure for key, cure in GONE_ATTRIBUTES.items() if all(map(re.fullmatch, key, (owner, name))))
    cure, inner = next(cures, None), raised_in(error)
    needs_context = owner in ("int", "tuple", "Model", "Tensor", "Node") or name == "lr"
    needs_context |= owner == "Sequential" and name.startswith("_") and not re.match(OF_KERAS_MODELS, name)
    is_elsewhere = (
        inner and not CORE_PACKAGES.fullmatch(inner) or error.near("sklearn|torch") and name == "lr"
    )
    is_distinctive = owner == "Model" and re.match(OF_KERAS_MODELS, name)
    is_of_shape = owner == "int" and re.search(r"shape\S*\]\.value", error.before)
    if (
        not cure
        or is_elsewhere
        or needs_context
        and not (is_about_tensorflow(error) or is_of_shape or is_distinctive)
    ):
        return None
    method = f"tensorflow.keras.models.Sequential.{name}"
    had = stacks_with(method) & ~legacy_stack() if is_listed(method) and re.fullmatch(MODELS, owner) else 0
    return error.problem(
        f"{name} is gone from {owner}",
        f"it was in {described(had, of_keras=False)}" if had else "",
        help=joined("\n", [cure.format(stem=name.partition("_")[0]), PORT]),
        names=[name],
    )


def _metric_key(error: MatchedError) -> Problem | None:
    asked = error["word"]
    prefix, key = ("val_", asked[4:]) if asked.startswith("val_") else ("", asked)
    other = {"acc": "accuracy", "accuracy": "acc", "mean_absolute_error": "mae", "mean_squared_error": "mse"}
    if asked == "val_loss":
        return error.problem(
            "there is no val_loss without validation data",
            help="give fit validation_data= or validation_split=",
        )
    if key not in other or "KeyError" in error.sentence and not error.near("hist|logs|keras"):
        return None
    return error.problem(
        f"Keras reports no metric called {asked}",
        "from Keras 2.3 and TensorFlow 2.0 on, a metric's key is the name that compile was given",
        help=f"write '{prefix}{other[key]}'; print(history.history.keys()) lists the keys",
        severity="error" if re.match("KeyError|callback", error.sentence) else "warning",
    )


def _needs_keras_2(error: MatchedError) -> Problem:
    name = "".join(re.findall(r"([\w.]+)\W{0,3}\Z", error.before[-100:]))
    layer = "".join(part.title() for part in name.split("_")).replace("2d", "2D")
    if "optimizers.legacy" in name:
        cure = "write keras.optimizers in place of keras.optimizers.legacy"
    elif is_listed(f"keras.layers.{layer}"):
        cure = f"write tf.keras.layers.{layer}(...)(x); its variables get other names than in old checkpoints"
    else:
        cure = WITH_KERAS_2
    headline = f"{name or 'this code'} needs Keras 2, and TensorFlow 2.16 and later bring Keras 3"
    return error.problem(headline, help=joined("\n", [cure, PORT]))


TF1_CODE = [
    OF_TENSORFLOW_1,
    Symptom(
        _ported("graph code of TensorFlow 1 is running with eager execution on", IN_A_GRAPH),
        [
            "placeholder() is not compatible with eager execution",
            "When eager execution is enabled, var_list must specify",
            "importing meta graphs is not supported when eager execution is enabled",
            "tf.gradients is not supported when eager execution is enabled",
            "Attempting to capture an EagerTensor without building a function",
            "loss passed to Optimizer.compute_gradients should be a function when eager execution is enabled",
            "get_session is not available when <using TensorFlow 2.0|TensorFlow is executing eagerly>",
            "Input pipelines based on Queues are not supported when eager execution is enabled",
        ],
    ),
    Symptom(
        answer(
            "this call has the argument order of TensorFlow 0.12, which 1.0 changed",
            help="write tf.concat(values, axis) and tf.split(value, parts, axis), "
            "and name labels= and logits=",
        ),
        [
            "Expected int32, got list containing Tensors of type _Message instead",
            "Input split_dim of Split Op has type float32 that does not match expected type of int32",
            "with named arguments (labels=",
        ],
        rank="specific",
    ),
]
REMOVED_METHOD = [Symptom(_gone_attribute, ["{name} object has no attribute {word}"])]
NEEDS_TF_KERAS = [Symptom(_needs_keras_2, ["is not <supported in|available with> Keras 3"])]
METRIC_NAME = [
    Symptom(
        _metric_key,
        [
            "KeyError: {word}",
            "Early stopping conditioned on metric {word} which is not available",
            "callback received monitor={word}, but Keras isn't able to",
            "Can save best model only with {word} available",
        ],
    )
]
SAVED_FILE_NAME = [
    Symptom(
        _ported(
            "Keras 3 saves weights only under a name that ends in .weights.h5",
            'write a name such as "model.weights.h5"',
        ),
        ["The filename must end in .weights.h5", "The filepath provided must end in .weights.h5"],
    ),
    Symptom(
        _ported(
            "Keras 3 saves a model only under a name that ends in .keras or .h5",
            'write a name such as "model.keras", with no save_format; to serve it, model.export("folder")',
        ),
        [
            "The filepath provided must end in .keras",
            "Invalid filepath extension for saving",
            "The save_format argument is deprecated in Keras 3",
        ],
    ),
]
KERAS_TENSOR = [
    Symptom(
        _ported(
            "a TensorFlow op is applied to a symbolic tensor of Keras",
            "write the function of keras.ops, as in keras.ops.reshape(x, ...), "
            "or put the op in a Lambda layer",
        ),
        ["A KerasTensor cannot be used as input to a TensorFlow function"],
    )
]
REFUSED_VALUE = [
    Symptom(
        _ported("Keras 3 allows no slash in a name", "write _ in place of / in the name"),
        ["Argument name must be a string and cannot contain character"],
        "specific",
        needs=rf"(?s)\A(?!.*({LOADING}))Traceback",
    ),
    Symptom(
        _ported("Keras 3 takes metrics only as a list", 'write metrics=["accuracy"]'),
        ["Expected metrics argument to be a list, tuple, or dict"],
    ),
    Symptom(
        _ported(
            "Keras 3 needs one entry of metrics for each output", "give metrics a dict by the outputs' names"
        ),
        [
            "when providing the metrics argument as a list, "
            "it should have as many entries as the model has outputs"
        ],
    ),
    Symptom(
        _ported(
            "Keras 3 takes a shape only as a tuple", "write Input((n,)), and name the arguments of add_weight"
        ),
        [
            "ValueError: Cannot convert {name} to a shape",
            "add_weight() got multiple values for argument shape",
        ],
    ),
    Symptom(
        _ported("the generator gives a list of inputs, and Keras 3 takes a tuple", "yield (x1, x2), y"),
        ["output_signature must contain objects that are subclass of tf.TypeSpec but found"],
    ),
]
