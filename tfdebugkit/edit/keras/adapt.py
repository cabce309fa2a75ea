"""Make a copy of a Network that one Keras loads, and that computes there what it did where it was written.

The rules report what this had to change and what it refused, so a fault and its repair cannot disagree.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from tfdebugkit.edit.keras.adaptation import Adaptation, LayerChange
from tfdebugkit.edit.keras.arguments import fit_arguments
from tfdebugkit.edit.keras.behaviour import meanings
from tfdebugkit.edit.keras.behaviour.masks import MaskRepair
from tfdebugkit.edit.keras.layers.cell_wrappers import remove_idle_wrappers
from tfdebugkit.edit.keras.layers.for_keras2 import fit_layers
from tfdebugkit.edit.keras.layers.out_of_range import is_out_of_range, within_range
from tfdebugkit.edit.keras.layers.pipelines import unpack_pipelines
from tfdebugkit.edit.keras.layers.plain_cpu import fit_to_plain_cpu
from tfdebugkit.edit.keras.layers.retired import Rebuilder, is_retired
from tfdebugkit.edit.keras.layers.training_only import remove_idle_crops, unwrap_spectral_norms
from tfdebugkit.edit.keras.load_errors.remaining import drop_refused_optimizer, refused_values
from tfdebugkit.edit.keras.replacing import Build, Parts, refusing_nonsense, replace_layers
from tfdebugkit.edit.keras.self_naming import make_room_for_names
from tfdebugkit.edit.keras.training.run import fit_training
from tfdebugkit.edit.keras.training.scaled_weights import (
    fit_to_scaled_weights,
    has_gates,
    has_training_settings,
    with_own_activation,
)
from tfdebugkit.formats.keras.write.config import model_entry
from tfdebugkit.formatting import some
from tfdebugkit.network.custom import (
    function_entry,
    is_named_function,
    is_stock_function,
    text_functions,
)
from tfdebugkit.network.history import releases
from tfdebugkit.network.history.compile_settings import keep_own_functions
from tfdebugkit.network.history.layers import CODE
from tfdebugkit.network.history.objects import class_and_config
from tfdebugkit.network.model import (
    CUSTOM,
    Call,
    Config,
    Layer,
    Meaning,
    Network,
    Origin,
    Tensor,
    Unsupported,
    Writer,
)
from tfdebugkit.network.randomness import draws
from tfdebugkit.network.shapes import infer_shapes
from tfdebugkit.targets.keras_vocabulary import Vocabulary


def adapt(
    original: Network,
    target: Vocabulary,
    supplied: set[str],
    corner_resize: bool = False,
    values: Config | None = None,
    own_functions: frozenset[str] = frozenset(),
) -> Adaptation:
    """`supplied` are the names that the user has code for, and `values` the globals that Lambdas may use.

    `corner_resize` settles EITHER_RESIZE. `own_functions` may stay among the losses and metrics.
    """
    assert original.origin is not None
    network, writer = original.copy(), original.origin.writer
    network.origin = replace(original.origin, adapted_for=target.release)
    if own_functions and network.origin.compile_config:
        keep_own_functions(network, own_functions)
    result = Adaptation(network, dropped=list(network.origin.dropped))
    steps = _Steps(result, writer)
    steps.code(supplied, values or {}, target)
    steps.text_functions(target)
    steps.retired(target)
    steps.hard_sigmoid(target)
    steps.theano()
    steps.images(target, corner_resize, original.origin.trained_by)
    steps.discretization(target)
    steps.training_flags(target, original.origin.trained_by)
    masks = MaskRepair(network, original.origin.trained_by, Writer(target.version))
    masks.repair()
    result.note(LayerChange.MASK, masks.changed, masks.refused)
    result.note(LayerChange.MASKED_STEPS, *masks.repeating)
    result.note(LayerChange.MASKED_QUERIES, *masks.averaging)
    fit_training(masks, target, result.training)
    if not target.is_keras_3:
        result.dropped += unwrap_spectral_norms(network)
        result.dropped += remove_idle_crops(network, result.unwritable)
        fit_layers(network, target)
    fit_to_plain_cpu(network, target.release)
    result.unknown_arguments, missing = fit_arguments(network, target, result.dropped)
    result.unwritable += missing
    if target.is_keras_3:
        result.unwritable += refused_values(network, target.release)
        result.dropped += drop_refused_optimizer(network, target.release)
    network.training_differences = [f"left out: {each}" for each in result.dropped]
    network.training_differences += result.training.differs
    if network.compile_config:
        result.dropped.append("the optimizer's state: training starts it afresh, as Keras warns on loading")
    if releases.operations_name_themselves(target.release):
        result.dropped += make_room_for_names(network, {layer.name for layer in original.origin.layers})
    if not result.is_blocked and not network.subclassed:
        _try_writing(result, target)
    return result


def fit_to_release(network: Network, path: Path, target: Vocabulary) -> None:
    """Spells a network that was built in today's words, and read from no Keras file, for this Keras 3."""
    network.origin = Origin(path, "archive", Writer(target.version), adapted_for=target.release)
    fit_arguments(network, target, [])
    if releases.operations_name_themselves(target.release):
        make_room_for_names(network, set())


def _try_writing(result: Adaptation, target: Vocabulary) -> None:
    try:
        if target.is_keras_3:
            model_entry(result.network)
        else:
            from tfdebugkit.formats.keras.write.keras2 import model_config

            model_config(result.network, target.release)
    except Unsupported as why:
        result.unwritable.append(str(why))


class _Steps:
    def __init__(self, result: Adaptation, writer: Writer):
        self.result, self.network, self.writer = result, result.network, writer

    def replace(self, change: LayerChange, wanted: Callable[[Layer], bool], build: Build) -> None:
        changed, refused = replace_layers(self.network, wanted, build)
        self.result.note(change, changed, refused)
        if changed:
            infer_shapes(self.network)

    def in_place(self, change: LayerChange, layers: list[Layer], edit: Callable[[Layer], None]) -> None:
        for layer in layers:
            try:
                with refusing_nonsense():
                    edit(layer)
                self.result.note(change, [layer], {})
            except Unsupported as why:
                self.result.note(change, [], {layer: why})

    def meaning(self, meaning: Meaning) -> list[Layer]:
        return [layer for layer in self.network.all_layers() if meaning in layer.meanings]

    def code(self, supplied: set[str], values: Config, target: Vocabulary) -> None:
        layers = [x for x in self.network.all_layers() if x.kind in CODE and x.module != CUSTOM]
        layers = [x for x in layers if not is_stock_function(x.config.get("function"))]
        in_old_form = [x for x in layers if not is_named_function(x.config.get("function"))]
        wanted = {layer for layer in layers if not _take_users_function(layer, supplied)}
        self.result.note(LayerChange.CODE, [layer for layer in in_old_form if layer not in wanted], {})
        if not wanted:
            return
        from tfdebugkit.edit.keras.layers.lambdas import (
            noise_between,
            refuse_guessed_image_format,
            stock_layers,
        )

        def build(call: Call) -> Tensor | list[Tensor]:
            refuse_guessed_image_format(call.layer, self.network)
            made = stock_layers(call, self.writer, values)
            if noise := noise_between(call, made):
                if releases.overrules_training_flags(target.release):
                    raise Unsupported(
                        "it draws random numbers, which stock layers do in prediction only from Keras 3.16 on"
                    )
                self.result.sampling.append(call.layer)
                for each in noise:
                    each.name = f"{call.layer.name}_noise"
            return made

        unpack_pipelines(self.network, wanted)
        self.replace(LayerChange.CODE, wanted.__contains__, build)
        if LayerChange.CODE not in self.result.refused:
            why = Unsupported("its result is a shape, which Keras 3 has no tensor for")
            self.result.note(LayerChange.CODE, [], {x: why for x in self.network.all_layers() if x in wanted})

    def text_functions(self, target: Vocabulary) -> None:
        for layer in self.network.all_layers():
            if layer.kind == "TextVectorization" and target.is_keras_3:
                for key, function in text_functions(layer).items():
                    layer.config[key] = function_entry(class_and_config(function)[0].rpartition(">")[2])

    def retired(self, target: Vocabulary) -> None:
        remove_idle_wrappers(self.network)
        rebuilder = Rebuilder(self.writer, target)
        self.replace(LayerChange.RETIRED, lambda layer: is_retired(layer, target), rebuilder)
        self.result.dropped += rebuilder.dropped
        if target.is_keras_3:
            self.replace(LayerChange.RETIRED, is_out_of_range, partial(within_range, part=Parts()))

    def hard_sigmoid(self, target: Vocabulary) -> None:
        layers = [
            layer
            for layer in self.network.all_layers()
            if layer.module != CUSTOM and meanings.has_hard_sigmoid(layer)
            if (Meaning.OLD_HARD_SIGMOID in layer.meanings) == target.is_keras_3
        ]
        ratio, part = meanings.OLD_SLOPE_RATIO ** (1 if target.is_keras_3 else -1), Parts()
        is_compiled = bool(self.network.origin and self.network.origin.compile_config)
        bare = {layer for layer in layers if layer.kind == "Activation"}
        split = {
            layer
            for layer in layers
            if layer not in bare and not has_gates(layer) and (is_compiled or has_training_settings(layer))
            if target.release >= (2, 4)
        }
        scaled, log = [layer for layer in layers if layer not in bare | split], self.result.training

        def scale(layer: Layer) -> None:
            fit_to_scaled_weights(
                layer, meanings.scale_into_hard_sigmoid(layer, ratio), target.is_keras_3, log
            )

        self.in_place(LayerChange.HARD_SIGMOID, scaled, scale)
        if is_compiled and (trained := [x.name for x in scaled if x.config.get("trainable", True)]):
            log.differs.append(
                f"the weights that feed hard_sigmoid in {some(trained)} are scaled by {ratio:.3g}, so a step "
                f"changes the gates {ratio**-2:.0%} as much with SGD, and {1 / ratio:.0%} as much with Adam"
            )
        self.replace(
            LayerChange.HARD_SIGMOID, split.__contains__, lambda c: with_own_activation(c, part, ratio)
        )
        self.replace(
            LayerChange.HARD_SIGMOID,
            bare.__contains__,
            lambda c: meanings.rescaled_activation(c, part, ratio),
        )

    def theano(self) -> None:
        self.in_place(LayerChange.FLIPPED_KERNEL, self.meaning(Meaning.FLIPPED_KERNEL), meanings.flip_kernels)
        candidates, part, padded = set(self.meaning(Meaning.THEANO_PADDING)), Parts(), []

        def build(call: Call) -> Tensor | None:
            if not meanings.pads_differently(call):
                return None
            made = meanings.theano_padding(call, part)
            padded.append(call.layer)
            return made

        _, refused = replace_layers(self.network, candidates.__contains__, build)
        self.result.note(LayerChange.THEANO_PADDING, padded, refused)

    def images(self, target: Vocabulary, corner_resize: bool, trained_by: Writer) -> None:
        part = Parts()
        resizes = self.meaning(Meaning.CORNER_RESIZE) + self.meaning(Meaning.EITHER_RESIZE) * corner_resize
        self.replace(
            LayerChange.CORNER_RESIZE, resizes.__contains__, lambda c: meanings.corner_resize(c, part)
        )
        crops = [] if releases.random_crop_resizes(target.release) else self.meaning(Meaning.RESIZING_CROP)
        self.replace(
            LayerChange.RESIZING_CROP,
            crops.__contains__,
            lambda c: meanings.resizing_crop(c, part, trained_by),
        )
        self.result.dropped += [f"the random cropping of {layer.name} in training" for layer in crops]

    def discretization(self, target: Vocabulary) -> None:
        if not releases.truncates_before_discretizing(target.release):
            layers = self.meaning(Meaning.TRUNCATED_INPUT)
            self.replace(LayerChange.TRUNCATED_INPUT, layers.__contains__, meanings.truncated_input)

    def training_flags(self, target: Vocabulary, trained_by: Writer) -> None:
        """Up to Keras 3.15 a model overruled the flag in a call, and up to 3.9 it stored each default."""
        overruled = any(releases.overrules_training_flags(each.release) for each in (self.writer, trained_by))
        overrules = releases.overrules_training_flags(target.release)
        if overruled == overrules:
            return
        calls = [call for each in self.network.all_networks() for call in each.calls]
        if overrules:
            why = Unsupported(f"predict and evaluate switch it off in Keras {target.version}; 3.16 does not")
            forced = [call.layer for call in calls if call.kwargs.get("training") is True]
            noticed = [layer for layer in forced if any(map(_trains_differently, layer.walk()))]
            self.result.note(LayerChange.OVERRULED_TRAINING, [], dict.fromkeys(noticed, why))
            return
        for call in calls:
            flag = call.kwargs.get("training")
            is_authors = flag is False and not releases.stores_default_training_flags(self.writer.release)
            if flag is None or is_authors or not call.layer.written:
                continue
            del call.kwargs["training"]
            if not any(map(_trains_differently, call.layer.walk())):
                continue
            if flag:
                self.result.note(LayerChange.TRAINING_FLAG, [call.layer], {})
            else:
                self.result.never_training.append(call.layer)


def _trains_differently(layer: Layer) -> bool:
    return draws(layer) or "BatchNorm" in layer.kind


def _take_users_function(layer: Layer, supplied: set[str]) -> bool:
    """A Lambda takes the function that is named as its own was, or as the layer is."""
    if layer.kind != "Lambda":
        return False
    config = layer.config
    function = config.get("function")
    is_named = config.get("function_type") == "function" or isinstance(function, dict)
    names = [layer.name.replace("/", "_")]
    if is_named:
        names.insert(0, class_and_config(function)[0].rpartition(">")[2])
    name = next((name for name in names if name in supplied), None)
    if name is None:
        return False
    layer.config = {"function": function_entry(name), "arguments": config.get("arguments") or {}}
    shape = config.get("output_shape")
    if isinstance(shape, list) and all(size is None or isinstance(size, int) for size in shape):
        layer.config["output_shape"] = shape
    return True
