"""With the given input shapes, a node cannot be computed.

`check --input NAME=6,256` follows shapes through the graph with TensorFlow's own inference, and runs nothing.
The finding names the first node that fails, what reaches it, and the way there. Sizes that depend on the data
are not known, so a graph that passes may still fail when it runs.
"""

from collections.abc import Iterator

from tfdebugkit.formatting import shape_text, some
from tfdebugkit.rows import FlowStep
from tfdebugkit.rules.model_case import ModelCase
from tfdebugkit.rules.problem import Problem
from tfdebugkit.rules.shape._operands import channels, concat, matmul, too_small, unequal
from tfdebugkit.rules.shape._reasons import operands
from tfdebugkit.rules.shape._trail import product, trail
from tfdebugkit.rules.shared.flow import flow_of
from tfdebugkit.rules.symptom import Symptom

LESSON = "02_graph_drift"


def check(case: ModelCase) -> Iterator[Problem]:
    steps = case.once(flow_of).steps
    failing = [step for step in steps if step.error]
    if not failing:
        return
    first = failing[0]
    evidence = _arithmetic(first) + trail(steps, first)
    if failing[1:]:
        evidence.append(f"also fails: {some(f'{step.node} ({step.error})' for step in failing[1:])}")
    yield Problem(
        "error",
        f"{first.node} ({first.op}) fails: {first.error}",
        evidence,
        "feed the size that the model was built for, or build the layers from here on for the new size",
        case.graph_path,
        {
            "op": first.op,
            "nodes": [step.node for step in failing],
            "shapes": first.input_shapes or [first.shape],
        },
    )


def _arithmetic(step: FlowStep) -> list[str]:
    if step.op == "Reshape" and (shape := step.input_shapes[0]) and None not in shape:
        return [f"it gets {shape_text(shape)}: {product(shape)} values"]
    return [f"it gets {' and '.join(map(shape_text, step.input_shapes))}"] if step.input_shapes else []


SYMPTOMS = [
    Symptom(matmul, ["Matrix size-incompatible", "In[0] mismatch In[1] shape"]),
    Symptom(
        concat,
        [
            "ConcatOp : <Dimension|Ranks of all input|Expected concatenating>",
            "layer requires inputs with matching shapes",
            "can only merge layers with matching output shapes",
        ],
    ),
    Symptom(
        channels,
        [
            "Depth of input ({have}) is not a multiple of input depth of filter ({need})",
            "input depth must be evenly divisible by filter depth: {have} vs {need}",
            "Number of channels in filter ({need}) must match last dimension of input ({have}",
            "input and filter must have the same depth: {have} vs {need}",
            "number of input channels does not match corresponding dimension of filter, {have} != {need}",
        ],
    ),
    Symptom(
        unequal,
        [
            "Dimensions must be equal, but are {have} and {need}",
            "Dimensions must be equal",
            "in both shapes must be equal<, but are {have} and {need}|>",
            "Incompatible shapes: {given} vs. {expected}",
            "<InvalidArgumentError|Invalid argument>: Incompatible shapes",
            "Shapes {given} and {expected} are <incompatible|not compatible>",
            "Dimensions {have} and {need} are not compatible",
            "required broadcastable shapes",
            "Inputs have incompatible shapes. Received shapes",
            "Shapes of all inputs must match",
            "must have the same size and shape. Input 0",
            "Must provide as many biases as the",
            "Incompatible shapes between op input and calculated input gradient",
            "Cannot broadcast shape, the failure dim has value",
            "Broadcast between {given} and {expected} is not supported",
            "must be no greater than rank of output shape",
            "Invalid broadcasting dimensions",
            "Incompatible shape for value ({given}), expected ({expected}",
        ],
    ),
    # NumPy has the same words, but for the capital letter.
    Symptom(unequal, ["Operands could not be broadcast together"], needs="(?-i:Operands could)"),
    Symptom(
        operands(
            "an op was given a tensor with the wrong number of axes",
            "images are [batch, height, width, channels], and both sides of a matrix product need two axes",
            help="add the missing axis with tf.expand_dims, or remove an extra one with tf.squeeze",
        ),
        [
            "Shape must be <at least|at most|> rank {need} but is rank {have}",
            "Shapes must be equal rank, but are {have} and {need}",
            "Shape {given} must have rank <at least|at most|> {need}",
            "Shapes {given} and {expected} must have the same rank",
            "input<_sizes| tensor|> must be {need}-dimensional",
            "In[0] and In[1] has different ndims",
            "In[{number}] ndims must be",
            "In[{number}] is not a matrix",
            "passed to tf.linalg.matmul must be at least rank",
            "image<s|> must have either 3 or 4 dimensions",
            "transpose expects a vector of size",
            "Dimension must be {need} but is {have}",
            "Invalid reduction dimension",
            "Expected dimension in the range [{number}, {need}), but got {have}",
            "Index out of range using input dim",
            "Kernel shape must have the same length as input",
        ],
    ),
    Symptom(
        too_small,
        [
            "Negative dimension size caused by subtracting <{need} from {have}|>",
            "computed output size would be <zero or|> negative",
            "One of the dimensions in the output is ... due to downsampling",
            "Input size must be at least {need}x",
            "Filter must not be larger than the input",
        ],
    ),
    Symptom(too_small, ["negative dimensions are not allowed"], needs=r"(?s)-packages.keras.*(?-i:negative)"),
    Symptom(
        operands("a shape holds a negative size", help="write None for a size that is left open, and not -1"),
        ["ValueError: Dimension <{have}|> must be ... 0", "to a shape. Negative dimensions are not allowed"],
        needs=r"Dimension (-\d+ )?must be >= 0|to a shape",
    ),
    Symptom(
        operands(
            "a transposed convolution cannot give the output shape that it was asked for",
            "a forward convolution of that shape must give its input; its filter is [height, width, out, in]",
            help="take the batch from tf.shape(x)[0]; with padding SAME, multiply each side by the stride",
        ),
        [
            "Size of out_backprop doesn't match computed",
            "input and out_backprop must have the same batch size",
            "filter and out_backprop must have the same out_depth",
            "BackpropInput: input depth must be evenly divisible by filter depth",
            "BackpropInput: input and filter must have the same depth",
            "output_shape does not match filter's output channels",
            "input channels does not match filter's input channels",
            "could not create a ... mkl_conv_grad_input_ops",
        ],
        rank="specific",
    ),
    Symptom(
        operands("an axis does not have the size that the op needs"),
        [
            "Can not squeeze dim[{number}], expected a dimension of {need}, got {have}",
            "Tried to explicitly squeeze dimension",
            "slice index {have} of dimension {number} out of bounds",
            "Number of ways to split should evenly divide the split dimension",
            "Expected <size|begin>[{number}] in [0, {need}], but got {have}",
            "enters the loop with shape",
            "is not an invariant for the loop",
        ],
    ),
    Symptom(
        operands(
            "the examples of one batch have different shapes",
            help="resize or pad each example before batching, or use padded_batch",
        ),
        [
            "Cannot batch tensors with different shapes",
            "Cannot add tensor to the batch: number of elements does not match",
        ],
    ),
    Symptom(
        operands(
            "the index {have} is outside a table of {need} rows",
            "an Embedding needs input_dim above the largest id; a GPU returns zeros here, "
            "and hides the fault",
            help="use the vocabulary that the model was trained with, or write Embedding(x.max() + 1, ...)",
        ),
        ["indices[ ... ] = {have} is not in [0, {need}"],
    ),
    Symptom(
        operands(
            "an index lies outside the tensor that it points into",
            help="compare each index with the size of its axis; "
            "a GPU passes over such an index, and hides the fault",
        ),
        ["does not index into <param|> shape"],
    ),
    Symptom(
        operands("an op cannot work with the shapes of its inputs"),
        [
            "for ... with input shapes: {given}",
            "Unable to broadcast tensor of shape",
            "weights can not be broadcast to values",
            "Inconsistent shapes: saw {given} but expected",
            "Operation expected a list with {need} elements but got",
            "Tensor's shape {given} is not compatible",
            "Incompatible shapes during merge",
            "Tried to set a tensor with incompatible shape at a list index",
            "which is incompatible with the TensorArray's inferred element shape",
            "Too many elements provided. <Needed|Takes> at most {need}, but <received|got> {have}",
            "Outer dimensions of indices and update must match",
            "must match dimensions ... of updates",
            "Expected multiples argument to be a vector of length",
            "Must have updates.shape = indices.shape",
            "Cannot infer <argument|> num from shape",
            "images contains no shape",
        ],
        rank="vague",
    ),
]
