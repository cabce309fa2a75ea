"""The data does not have the shape that the model's input, or one of its layers, was built for.

The first axis is the batch, and even one example needs it. `None` or `?` stands for any size, and every
other size must match. `tfdebugkit inspect MODEL` lists the inputs of a saved model with their shapes.

Only `explain` reports this rule; `check --input` reports the same fault as `shape-mismatch`.
"""

import re

from tfdebugkit.advice import advise
from tfdebugkit.formatting import shape_text
from tfdebugkit.rules.problem import Problem
from tfdebugkit.rules.shape._reasons import CHANNELS_LAST, difference, operands, shape_problem, shown
from tfdebugkit.rules.symptom import MatchedError, Symptom, shapes_in

_AXES = {
    "3": "a recurrent or Conv1D layer takes [batch, steps, features]; "
    "stacked ones need return_sequences=True",
    "4": "a Conv2D or pooling layer takes [batch, height, width, channels]",
    "5": "a Conv3D or ConvLSTM2D layer takes [batch, frames, height, width, channels]",
}


def _subject(error: MatchedError) -> str:
    return (
        error["node"] or error["layer"] or error.following(r"^[^\n]*? of layer \W?([\w./-]+)") or "the input"
    )


def _explain_shapes(error: MatchedError) -> Problem:
    given, expected = shapes_in(error["given"])[0], shapes_in(error["expected"])[0]
    batch = (None,) if "but got array" in error.sentence and expected[:1] != (None,) else ()
    cause, advice = difference(batch + given, batch + expected)
    headline = f"{_subject(error)} takes {shape_text(expected)}, and was given {shape_text(given)}"
    return shape_problem(error, headline, cause, help=advice)


def _explain_rank(error: MatchedError) -> Problem:
    need = error["need"]
    have = error["have"] or str(len(shapes_in(error["given"])[0]))
    if (have, need) == ("2", "3") and re.match(r"(lstm|gru|simple_rnn|bidirectional)", _subject(error)):
        advice = (
            "if a recurrent layer comes before it, give that one return_sequences=True\n"
            "else add the axis of the features to the data and to the input's shape: x[..., None]"
        )
    elif int(have) < int(need):
        advice = "add the missing axis: x[None] for the batch, x[..., None] for a single channel or feature"
    else:
        advice = "leave the batch out of input_shape, or flatten the extra axis first"
    headline = f"{_subject(error)} takes {need} axes, and was given {have}"
    return shape_problem(error, headline, *shown(error), _AXES.get(need, ""), help=advice)


def _explain_axis(error: MatchedError) -> Problem:
    given = shapes_in(error["given"] or "()")[0]
    channels = error["need"] in ("1", "3") and len(given) == 4
    if channels and error["number"] in ("1", "-3") and given[-1] == int(error["need"]):
        headline = f"{_subject(error)} takes its channels first, and the images have them last"
        return shape_problem(error, headline, *shown(error), help=CHANNELS_LAST)
    return shape_problem(
        error,
        f"{_subject(error)} was built for a size of {error['need']} on axis {error['number']}",
        *shown(error),
        help="convert the images when loading: grey has 1 channel, RGB 3"
        if channels
        else "give the model the same number of features, or the same image size, as when it was built\n"
        "or build it for this data, with keras.Input(x.shape[1:])",
    )


_LAYER = "<of layer {layer}|> is incompatible with <the layer|layer {node}>: :"
_CHECKING = "Error when checking <model|> <input|>: expected {layer} to have"

SYMPTOMS = [
    Symptom(
        _explain_shapes,
        [
            "Cannot feed value of shape {given} for Tensor {node}, which has shape {expected}",
            f"{_LAYER} expected shape={{expected}}, found shape={{given}}",
            f"{_CHECKING} shape {{expected}} but got array with shape {{given}}",
            "<Invalid input shape for input ...|> Expected shape {expected}, "
            "but input has incompatible shape {given}",
            "Can not cast TensorSpec(shape={given}, dtype ... to TensorSpec(shape={expected}",
            "generator yielded an element of shape {given} where an element of shape {expected} was expected",
            "Shape of tensor {node} {given} is not compatible with expected shape {expected}",
            "Shape mismatch in tuple component {number}. Expected {expected}, got {given}",
        ],
    ),
    Symptom(
        _explain_rank,
        [
            f"{_LAYER} expected <min_|max_|>ndim={{need}}, found ndim={{have}}",
            f"{_CHECKING} {{need}} dimensions, but got array with shape {{given}}",
        ],
    ),
    Symptom(
        _explain_axis,
        [
            f"{_LAYER} expected axis {{number}} of input shape to have value {{need}}"
            "<, but <received input with|got> shape {given}|>"
        ],
    ),
    Symptom(
        operands(
            "the model was given a different number of inputs than it has",
            help="pass one array for each Input, as a list; from a dataset, yield ((x1, x2), y)",
        ),
        [
            "expects {need} <named|> input<(s)|s> ... but it received {have} input tensors",
            "Expected to see {need} array(s), but instead got",
            "Layer {layer} expected {need} input(s). Received {have} instead",
            "AssertionError: Could not compute output <Keras|>Tensor",
        ],
    ),
    Symptom(
        operands(
            "a layer needs a size that the model's input leaves open",
            "Dense must know its input's width, and Flatten cannot tell it if the image size is None",
            help="give the input a fixed size, or use global pooling in place of Flatten",
        ),
        [
            "last dimension of the inputs to <a|> Dense <layer|> should be defined",
            "channel dimension of the inputs should be defined",
            "Shapes used to initialize variables must be fully-defined",
            "The shape of the input to Flatten is not fully defined",
            "as_list() is not defined on an unknown TensorShape",
        ],
    ),
    Symptom(
        operands(
            "a shape that must be known when the graph is built has a size that is left open",
            "decoded images and py_func results have no shape until one is set",
            help="state it with tf.ensure_shape(x, SHAPE), or take the size at run time from tf.shape(x)",
        ),
        [
            "Shape of a new variable ({variable}) must be fully defined",
            "All shapes must be fully defined",
            "Shape {given} is not fully defined",
            "initial_value must have a shape specified",
            "initializer passed is not valid ... shape should be fully defined",
            "Cannot convert a partially known TensorShape",
            "None is only supported in the 1st dimension",
            "Provide an input shape for input array",
        ],
    ),
    Symptom(
        operands(
            "a stateful recurrent layer keeps one state for each row, so its batch size is fixed",
            help="give the input that batch size, and feed whole batches of it (drop_remainder=True); "
            "for another size, build the model again and copy the weights",
        ),
        [
            "If a RNN is stateful, <it needs to know its batch size|a complete input_shape must be provided>",
            "When using stateful=True in a RNN, the batch size must be static",
            "If an RNN is stateful, the batch size of the input sequences must be the same",
            "In a stateful network, you should only pass inputs with a number of samples",
            "batch_size argument value {have} is incompatible with the specified batch size of your Input",
            "Specified a list with shape {expected} from a tensor with shape {given}",
            "Invalid input_h shape",
        ],
        rank="specific",
    ),
    Symptom(
        operands(
            "the data does not have the shape that the model takes",
            help=advise("compare the data's shape with the inputs that {tfdebugkit inspect MODEL} lists"),
        ),
        [
            "Cannot feed value of shape",
            "is incompatible with <the|> layer",
            "Error when checking <model input|input|: expected>",
            "Invalid input shape for input",
            "Python inputs incompatible with input_signature",
            "Could not find matching <concrete|> function to call loaded from the SavedModel",
        ],
        rank="vague",
    ),
    Symptom(
        operands(
            "the data does not have the shape that the Lite model takes",
            help="give it the shape that interpreter.get_input_details() lists, with the batch axis",
        ),
        [
            "Cannot set tensor: Dimension mismatch",
            "Cannot copy <to|from|between> a TensorFlowLite <tensor|buffer>",
        ],
        rank="vague",
    ),
    Symptom(
        operands(
            "the data does not have the shape that the model was built for",
            help="prepare the data as in training; Keras went on, and the results may be wrong",
        ),
        [
            "Model was constructed with shape {expected} for input ... called on an input with "
            "incompatible shape"
        ],
        rank="aftermath",
    ),
]
