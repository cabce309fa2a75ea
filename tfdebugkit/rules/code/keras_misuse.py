"""A call of Keras or TensorFlow is made too early, or with the wrong kind of thing.

These fail on every release, so `fix` has nothing to port. Only `explain` reports this rule.

A **symbolic** tensor has a shape and no values. That is what a layer's `call`, a loss and a `tf.function`
are given.
"""

from tfdebugkit.rules.shared import call_errors, misuse_errors, name_errors
from tfdebugkit.rules.symptom import Symptom, answer

ONE_KERAS = "import everything from one Keras: do not mix keras, tf.keras, tf.python.keras and tf_keras"

SYMPTOMS = [
    *call_errors.SYMPTOMS,
    *misuse_errors.SYMPTOMS,
    name_errors.FOREIGN_LETTER,
    Symptom(
        answer(
            "the model has no optimizer and no loss yet",
            help='before fit, write model.compile("adam", "mse")',
        ),
        ["You must compile <your|a> model before", "You must call compile() before using the model"],
    ),
    Symptom(
        answer(
            "the model does not know its input yet, so it has no weights and no outputs",
            help="begin it with keras.Input(shape); for a Sequential's tensors, "
            "use model.inputs and model.outputs",
        ),
        [
            "This model has not yet been built",
            "has never been called and thus has no defined <input|output>",
            "have not yet been created. Weights are created when",
            "You tried to call count_params on",
        ],
    ),
    Symptom(
        answer(
            "a layer was given something that is not a tensor",
            help="call each layer on the one before, as in Dense(4)(x); give Sequential a list of layers\n"
            + ONE_KERAS,
        ),
        [
            "Inputs to a layer should be tensors",
            "Only input tensors may be passed as positional arguments",
            "was called with an input that isn't a symbolic tensor",
            "The first argument to Layer.call must always be passed",
            "not all of the inputs in the first positional argument of your layer call are symbolic tensors",
        ],
    ),
    Symptom(
        answer(
            "the model was given something that is not a layer of its own Keras",
            help=f"add an instance, as in Flatten(), and not the class or a tensor\n{ONE_KERAS}",
        ),
        ["The added layer must be an instance of class Layer", "Only instances of keras.Layer can be added"],
        "vague",
    ),
    Symptom(
        answer(
            "a model's inputs and outputs must be tensors that come from Input and from layers",
            help="put each op in a layer, as in Lambda(f)(x), "
            f"and call every layer on its input\n{ONE_KERAS}",
        ),
        [
            "Output tensors <to a|of a Functional> model must be",
            "Input tensors to a <Model|Functional> must come from",
            "All <outputs|inputs> values must be KerasTensors",
            "object has no attribute <_keras_history|_inbound_nodes|output_masks|outbound_nodes>",
            "tuple object has no attribute layer",
        ],
        "vague",
    ),
    Symptom(
        answer(
            "Keras does not know this as a name or an object of its own",
            help=f"check the spelling of the name\nfor an object, {ONE_KERAS}",
        ),
        [
            "Could not interpret <optimizer|loss|loss function|metric|metric "
            "function|activation function> identifier"
        ],
        "vague",
    ),
    Symptom(
        answer(
            "the code asks for the values of a symbolic tensor, which has none",
            help="use TensorFlow's ops there, such as tf.where and tf.shape(x), "
            "or wrap NumPy in tf.numpy_function\n"
            "to debug, write model.compile(..., run_eagerly=True)",
        ),
        [
            "<SymbolicTensor|KerasTensor|Tensor> object has no attribute numpy",
            "<Using|Iterating over> <a symbolic|a|> tf.Tensor <as a Python bool|> is not allowed",
            "Cannot convert a symbolic <tf.Tensor|Tensor|Keras input/output> ... to a numpy array",
            "A KerasTensor is symbolic: it's a placeholder for a shape",
            "len is not well defined for <a|> symbolic Tensor",
            "numpy() is only available when eager execution is enabled",
            "Tensor objects are only iterable when eager execution is enabled",
        ],
        "vague",
    ),
    Symptom(
        answer(
            "a tf.function makes new variables each time that it is traced",
            help="make the layers and the optimizer once, outside it; "
            "in a layer of your own, in __init__ or build",
        ),
        [
            "tf.function only supports singleton tf.Variables",
            "tf.function-decorated function tried to create variables on non-first call",
        ],
    ),
    Symptom(
        answer(
            "a tensor cannot be changed in place",
            help="write x = tf.tensor_scatter_nd_update(x, indices, values), or use a tf.Variable and assign",
        ),
        ["Tensor object does not support item assignment"],
        needs=r"EagerTensor|SymbolicTensor|tensorflow|\btf\.",
    ),
    Symptom(
        answer(
            "two layers of the model have one name",
            help="give each its own name=; rename a model that is used twice",
        ),
        ["times in the model. All <layer|operation> names should be unique"],
    ),
    Symptom(
        answer(
            "a layer of your own does not tell Keras its arguments, so the model cannot be saved",
            help="give it a get_config that returns super().get_config() together "
            "with the arguments of __init__",
        ),
        ["must override get_config"],
    ),
    Symptom(
        answer(
            "a symbolic tensor of Keras was handed to code outside any layer",
            help="do that work in a layer's call, or with model.add_loss; "
            "a loss may use only y_true and y_pred",
        ),
        [
            "You are passing KerasTensor",
            "Inputs to eager execution function cannot be Keras symbolic tensors",
        ],
    ),
    Symptom(
        answer(
            "a layer's argument was given to add: a bracket closes too early",
            help='write model.add(Dense(8, activation="relu"))',
        ),
        ["add() got an unexpected keyword argument <activation|input_shape|input_dim|padding|kernel_size>"],
        "specific",
    ),
    Symptom(
        answer(
            "a layer of your own holds layers, and has no build",
            help="give it a build(self, input_shape) that builds them, or call it once before it is saved",
            severity="warning",
        ),
        ["however the layer does not have a build() method implemented"],
        "aftermath",
    ),
    Symptom(
        answer(
            "minimize of a Keras optimizer takes the loss as a function, and was given a tensor",
            help="take the gradients with tf.GradientTape, and call optimizer.apply_gradients",
        ),
        ["Tensor object is not callable", "tape is required when a Tensor loss is passed"],
        needs=r"minimize|_compute_gradients|tape\W* is required",
    ),
    Symptom(
        answer(
            "the package keras_applications was imported by itself, and so has no Keras to build with",
            help="import the model from tensorflow.keras.applications",
        ),
        ["NoneType object has no attribute <image_data_format|is_keras_tensor|get_source_inputs>"],
    ),
]
