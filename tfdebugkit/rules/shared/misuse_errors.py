"""Everyday mistakes with tensors, layers, tapes and sessions, whose messages each have one cause."""

from tfdebugkit.rules.symptom import Symptom, answer


def mistake(headline: str, help: str, *wordings: str, needs: str = "") -> Symptom:
    return Symptom(answer(headline, help=help), wordings, "specific", needs)


OF_KERAS = [
    mistake(
        "fit returns a History, and the numbers are one level below it",
        'write history.history["loss"]',
        "History object is not subscriptable",
    ),
    mistake(
        "the model was compiled with no loss",
        'write model.compile("adam", "mse"), with the loss that suits the labels',
        "No loss <to compute. Provide a|found. You may have forgotten to provide a> loss argument",
        "The model cannot be compiled because it has no loss to optimize",
    ),
    mistake(
        "Keras was given the class of a callback, and needs an instance",
        "add brackets, as in keras.callbacks.TerminateOnNaN()",
        "set_model() missing 1 required positional argument: model",
    ),
    mistake(
        "class_weight is an array, and Keras takes a dict by class number",
        "write class_weight=dict(enumerate(weights))",
        "class_weight must be a dict",
        "Expected class_weight to be a dict with keys from 0",
        "The truth value of an array with more than one element is ambiguous",
        needs=r"class_weight\W* (must|to) be|if class_weight:",
    ),
    mistake(
        "a count of steps or units is a float, as / gives in Python 3",
        "divide with //, or write int(n)",
        "float object cannot be interpreted as an integer",
        "Expected units to be an integer. Received",
        needs=r"steps_per_epoch|validation_steps|-packages[\\/]keras",
    ),
    mistake(
        "a layer that merges takes all its inputs as one list, in a second pair of brackets",
        "write Concatenate()([a, b])",
        "layer should be called on a list of",
    ),
    mistake(
        "evaluate gives the loss alone, since compile was given no metrics",
        'give compile metrics=["accuracy"]',
        "cannot unpack non-iterable <float|numpy.float64> object",
        needs=r"\.evaluate\([^\n]{0,200}\n?[^\n]{0,20}cannot unpack",
    ),
    mistake(
        "the model's class has no method call",
        "define call(self, inputs) in it; check the spelling and the indentation",
        "does not have a call() method implemented",
        "When subclassing the Model class, you should implement a call",
        "Unimplemented tf.keras.Model.call()",
    ),
    mistake(
        "the weights of ImageNet fix the number of classes and the input's shape",
        "write include_top=False and add your own last layer, or weights=None\n"
        "for grey images: tf.image.grayscale_to_rgb(x)",
        "The input must have 3 channels",
        "and loading imagenet weights, input_shape should be",
        "with include_top<=True| as true>, classes should be 1000",
    ),
    mistake(
        "the layer has no vocabulary yet",
        "call layer.adapt(data) before the first use, or give it vocabulary=",
        "Table not initialized",
        "vocabulary ... must be set before calling the layer",
        needs=r"calling (layer )?\W?(\w+_lookup|text_vectorization|TextVectorization|\w+Lookup)",
    ),
]
OF_TENSORS = [
    mistake(
        "a tensor takes only whole numbers and slices as an index",
        "for a list or an array of indices, write tf.gather(x, indices)",
        "tf.newaxis (None) and scalar tf.int32/tf.int64 tensors are valid indices",
    ),
    mistake(
        "a tensor cannot be the key of a dict, or in a set",
        "write x.ref()",
        "<Tensor|Variable> is unhashable",
    ),
    mistake(
        "a variable is changed with assign, and not with =",
        "write variable[index].assign(value)",
        "<Resource|Ref>Variable object does not support item assignment",
    ),
    mistake(
        "x.shape holds None for a size that is known only when the model runs, such as the batch",
        "write tf.shape(x)[0] in place of x.shape[0]",
        "unsupported operand type(s) for ... NoneType",
        "int() argument must be a string ... not NoneType",
        "Failed to convert <object|elements> of ... None",
        needs=r"(?s)\A(?=.*shape(\(\)\S*)?\[)(?=.*(in user code|Exception encountered|tensorflow))",
    ),
    mistake(
        "a tensor that was made inside a tf.function is used outside it",
        "return it from the function, or assign it to a tf.Variable",
        "is out of scope and cannot be used here",
        "An op outside of the function building code is being passed",
    ),
    mistake(
        "a tape gives its gradients only once",
        "write tf.GradientTape(persistent=True)",
        "A non-persistent GradientTape can only be used to compute one set",
        "GradientTape.gradient can only be called once on non-persistent tapes",
    ),
    mistake(
        "the tape was given something that is no tensor or variable",
        "write tape.gradient(loss, model.trainable_variables), and call model(x) in place of predict",
        "object has no attribute _id",
        needs=r"gradient\(|tape\.py|imperative_grad|\.watch\(",
    ),
    mistake(
        "devices and threads can be set only before TensorFlow first computes",
        "start Python again, and make that call directly after the import",
        "<devices|parallelism> cannot be modified after <being initialized|initialization>",
        "enable_eager_execution must be called at program startup",
    ),
]
OF_SESSIONS = [
    mistake(
        "eval is for graphs, and this tensor has its value already",
        "write x.numpy()",
        "eval is not supported when eager execution is enabled",
    ),
    mistake(
        "the session is closed, or none is in use here",
        "move the line into the block of: with tf.compat.v1.Session() as session:",
        "Attempted to use a closed Session",
        "No default session is registered",
    ),
    mistake(
        "feed_dict takes arrays as its values, and was given a tensor",
        "compute it first, with session.run(x), or prepare the data with NumPy",
        "The value of a feed cannot be a tf.Tensor object",
    ),
    mistake(
        "a name that held a tensor has been given its value, as in loss = session.run(loss)",
        "keep the two apart: value = session.run(loss)",
        "Can not convert a <ndarray|float32|float64|float|int|list> into a Tensor",
        "unhashable type: <numpy.ndarray|list>",
        needs=r"Can not convert a|feed_dict ?=[^\n]*\n[^\n]*unhashable",
    ),
    mistake(
        "an op is made after a MonitoredSession, a Supervisor or finalize has closed the graph",
        "make every op, and the Saver, before the session",
        "Graph is finalized and cannot be modified",
    ),
    mistake(
        "the flags are read from the command line of the notebook's kernel, which holds -f",
        'define that flag too: tf.compat.v1.flags.DEFINE_string("f", "", "")',
        "UnrecognizedFlagError: Unknown command line flag f'",
        needs=r"(?s)\A(?=.*flag \Wf\W)(?=.*(tensorflow|\btf\.))",
    ),
]
SYMPTOMS = [*OF_KERAS, *OF_TENSORS, *OF_SESSIONS]
