"""A Keras weights file does not fit the model that it is loaded into.

An HDF5 weights file is matched to the model by the order of its layers, so the model must be built exactly
as it was when it was saved: the same layers, sizes and nesting. To load what fits and leave the rest, such
as a new output layer, pass `by_name=True, skip_mismatch=True` (Keras 2) or `skip_mismatch=True` (Keras 3).
The layers that are skipped keep their random weights.

`check` compares a file's weights with its own architecture, or with the JSON or YAML beside it. Weights from
another file also fail to fit where they were trained with other settings: another activation or stride, or a
default that Keras has since changed. `--unsafe` takes the architecture as it is.
"""

from collections.abc import Iterator

from tfdebugkit.advice import advise
from tfdebugkit.formatting import aligned
from tfdebugkit.rules.keras_traceback import file_in, fix_command
from tfdebugkit.rules.model_case import ModelCase
from tfdebugkit.rules.problem import Problem
from tfdebugkit.rules.restore._reasons import other_shape
from tfdebugkit.rules.shared.keras import KerasCase, keras_case
from tfdebugkit.rules.symptom import MatchedError, Symptom, answer, causes

MOST_ROWS = 12
_SAME_MODEL = "build the model exactly as it was saved, or load the whole model with load_model"


def check(case: ModelCase) -> Iterator[Problem]:
    origin = case.model.network.origin if case.model.network else None
    if (keras := keras_case(case)) and keras.plan.doubts and not keras.plan.origin.misfits:
        yield _other_settings(keras)
    if origin is None or origin.weights_path is None or not origin.misfits:
        return
    from tfdebugkit.formats.keras.claiming import are_named_alike

    headline, advice = f"the weights in {origin.path} do not fit its layers", "fetch or save the model again"
    is_guess = False
    if origin.weights_path != origin.path:
        headline = f"the weights in {origin.weights_path} do not fit the architecture in {origin.path}"
        advice = advise(
            "they come from another version of the model: name the right ones with {--checkpoint}"
        )
        is_guess = not case.options.checkpoint and not are_named_alike(origin.path, origin.weights_path)
    lines = aligned(list(origin.misfits.items())[:MOST_ROWS])
    if is_guess:
        lines.append("the two were paired only because they lie side by side")
    facts = {"path": str(origin.weights_path), "layers": list(origin.misfits)}
    yield Problem("warning" if is_guess else "error", headline, lines, advice, origin.weights_path, facts)


def _other_settings(keras: KerasCase) -> Problem:
    origin, doubts = keras.plan.origin, keras.plan.doubts
    rows = [(name, reason) for name, reasons in doubts.items() for reason in reasons]
    return Problem(
        "error",
        f"the layers in {origin.path} may not be those that {origin.weights_path} was trained in",
        aligned(rows[:MOST_ROWS]),
        advise("change the model and save its JSON again. If it is as you want it, {}", keras.help),
        origin.weights_path,
        {"path": str(origin.weights_path), "layers": list(doubts)},
        keras.repair("Take the architecture as it is", list(doubts)),
    )


def _explain_layer_count(error: MatchedError) -> Problem:
    saved, built = error["have"], error["need"]
    return error.problem(
        f"the model has {built} layers with weights, and the file has {saved}",
        *causes(
            "the model has not been built: call it once first" if built == "0" else "",
            "the file is in the .weights.h5 layout of a newer Keras, or holds no weights"
            if saved == "0"
            else "",
            "one side is wrapped in another model, as multi_gpu_model does" if "1" in (saved, built) else "",
            "the file belongs to another variant of the model, or include_top differs",
            "layers were added or removed since the save",
        ),
        help="call the model on one batch, or call model.build(input_shape), before loading weights"
        if built == "0"
        else _SAME_MODEL,
        sizes=[int(saved), int(built)],
    )


def _explain_empty_layer(error: MatchedError) -> Problem:
    advice = "for weights alone, call tfdebugkit.load_weights(model, PATH)"
    if not file_in(error).endswith(".weights.h5"):
        advice = advise("for a whole model, run: {}\n{}", fix_command(error), advice)
    return error.problem(
        f"Keras finds no weights for {error['layer']} in the file",
        *causes(
            "Keras 2 saved it, or saved it on Windows, and the weights lie under other names",
            "the model differs from the saved one",
        ),
        help=advice,
        path=file_in(error),
    )


SYMPTOMS = [
    Symptom(
        _explain_empty_layer,
        ["Layer {layer} expected {need} variables, but received 0 variables"],
        rank="specific",
    ),
    Symptom(
        _explain_layer_count,
        [
            "load a weight file containing {have} layers into a model with {need}",
            "Model expected {need} layers, found {have} saved layers",
        ],
    ),
    Symptom(
        other_shape,
        [
            "Shape mismatch in layer ... for weight {variable}. Weight expects shape {expected}. "
            "Received saved weight with shape {given}",
            "<named {layer}), weight ... Variable {variable} ...|> has shape {expected}, "
            "but the saved weight has shape {given}",
            "Cannot assign <value|> to variable {variable}: Shape mismatch. The variable shape {expected}, "
            "and the assigned value shape {given}",
            "Cannot assign to variable {variable} due to variable shape {expected} and value shape {given}",
            "variable.shape={expected}, Received: value.shape={given}",
            "Weight expects shape {expected}. Received saved weight with shape {given}",
            "shape {expected} <is|> not compatible with <provided|> weight shape {given}",
        ],
    ),
    Symptom(
        answer(
            "{layer} has a different number of weights in the model than in the file",
            *causes(
                "the layer's settings differ, such as use_bias, or the layers are in another order",
                "another version of Keras saved the file, or the layer has not been built",
            ),
            help=_SAME_MODEL,
        ),
        [
            "Layer {layer} expected {need} variables, but received {have} variables",
            "<named {layer} ...|> <expects|expected> {need} weight<(s)|s>, but the saved weights have {have}",
            "named {layer} in the current model) was found to correspond to layer",
            "Weight count mismatch for <layer ... named {layer}|top-level weights>",
            "<on layer {layer}|> with a weight list of length {have}, but the layer was expecting {need}",
        ],
    ),
    Symptom(
        answer(
            "the saved weights do not line up with the model's layers",
            "Keras paired a weight with the wrong layer, and failed while trying to transpose it",
            *causes(
                "the model differs from the saved one, often in the number of classes",
                "a nested model was saved with other layers frozen, which reorders its weights",
            ),
            help=_SAME_MODEL,
        ),
        ["axes don't match array"],
        shared=True,
    ),
    Symptom(
        answer(
            "the HDF5 file lacks a part that Keras looks for",
            *causes(
                "another version of Keras saved it, or it belongs to another model",
                "its save was interrupted",
            ),
            help=f"{_SAME_MODEL}, with the same version of Keras",
        ),
        [
            "open object (object {name} doesn't exist",
            "can't locate attribute: <layer_names|nb_layers|weight_names>",
        ],
        shared=True,
    ),
    Symptom(
        answer(
            "some of the model's layers could not take their saved weights",
            help=f"{_SAME_MODEL}, with the same version of Keras",
        ),
        [
            "objects could not be loaded",
            "Layer count mismatch when loading weights",
            "trying to load a weight file",
        ],
        rank="aftermath",
    ),
]
