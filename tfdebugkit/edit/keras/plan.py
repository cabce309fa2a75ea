"""Everything that stands between a Keras file and the target, and whether it can all be removed."""

from functools import cached_property
from typing import TYPE_CHECKING

from tfdebugkit.edit.keras.layers.plain_cpu import needs_channels_last, needs_plain_convolution
from tfdebugkit.edit.keras.load_errors.object_obstacles import unknown_names
from tfdebugkit.edit.keras.load_errors.obstacles import Obstacle, needs_gpu, obstacles
from tfdebugkit.formats.model import Model
from tfdebugkit.network.custom import custom_names, defined_names, defined_values, is_stock_function
from tfdebugkit.network.history.layers import CODE
from tfdebugkit.network.history.meanings import was_not_built_in
from tfdebugkit.network.history.old_weights import written_config
from tfdebugkit.network.history.releases import overrules_training_flags
from tfdebugkit.network.model import CUSTOM, Layer, Meaning, Network
from tfdebugkit.options import Options
from tfdebugkit.targets.snapshot import release

if TYPE_CHECKING:
    from tfdebugkit.edit.keras.adaptation import Adaptation, LayerChange


class Plan:
    def __init__(self, network: Network, options: Options):
        assert network.origin is not None
        self.network, self.origin, self.options = network, network.origin, options
        self.target = options.target.keras
        self.supplied = defined_names(options.custom_objects) | options.project_names

    @cached_property
    def adaptation(self) -> "Adaptation":
        from tfdebugkit.edit.keras.adapt import adapt

        tensorflow = release(self.options.written_by or "")
        corner_resize = bool(tensorflow and tensorflow < (1, 15))
        values = defined_values(self.options.custom_objects)
        return adapt(
            self.network, self.target, self.supplied, corner_resize, values, self.options.given_objects
        )

    @cached_property
    def obstacles(self) -> list[Obstacle]:
        return obstacles(self.network, self.target, self.supplied)

    @cached_property
    def doubts(self) -> dict[str, list[str]]:
        """By layer, why it may not be the one that weights from another file were trained in.

        Weights that lie beside an architecture, and do not say who wrote them, were saved with it.
        """
        found = {name: list(reasons) for name, reasons in self.origin.doubts.items()}
        if self.options.checkpoint and self.origin.possible_writers:
            from tfdebugkit.edit.keras.behaviour.since import changes_since

            own = changes_since(self.network, [self.origin.trained_by], self.target)
            for name, reason in changes_since(
                self.network, self.origin.possible_writers, self.target
            ).items():
                if name not in own:
                    found.setdefault(name, []).append(f"{reason}, and the weights do not say who wrote them")
        return found

    @cached_property
    def unsure_resizes(self) -> list[Layer]:
        """The bilinear upsamplings whose meaning depends on a release that nobody has named."""
        if self.options.written_by:
            return []
        return [layer for layer in self.network.all_layers() if Meaning.EITHER_RESIZE in layer.meanings]

    @cached_property
    def own_activations(self) -> dict[str, list[Layer]]:
        """By name, the users of each activation that was the author's own then, and is Keras's now."""
        writer, found = self.origin.writer, dict[str, list[Layer]]()
        for layer in self.network.all_layers():
            name = written_config(layer).get("activation")
            if isinstance(name, str) and was_not_built_in(name, writer):
                found.setdefault(name, []).append(layer)
        return found

    @cached_property
    def on_gpu(self) -> list[Layer]:
        """The layers that the target loads, and has no CPU kernel for."""
        return [] if self.target.is_keras_3 else list(filter(needs_gpu, self.origin.layers))

    @cached_property
    def channels_first(self) -> list[Layer]:
        """The channels-first layers that the target runs on a CPU only with oneDNN."""
        keras = self.target.release
        return [layer for layer in self.origin.layers if needs_channels_last(layer, keras)]

    @cached_property
    def dilated(self) -> list[Layer]:
        keras = self.target.release
        return [layer for layer in self.origin.layers if needs_plain_convolution(layer, keras)]

    @cached_property
    def unknown_names(self) -> list[str]:
        is_compiled_on_loading = self.origin.container in ("hdf5", "archive")
        return unknown_names(self.origin, self.target, self.supplied) if is_compiled_on_loading else []

    @cached_property
    def missing_code(self) -> dict[str, list[Layer]]:
        """The user's own classes and functions that were not supplied. Lambdas are judged apart."""
        return {
            name: layers
            for name, layers in custom_names(self.network).items()
            if name.rpartition(">")[2] not in self.supplied and layers[0].kind != "Lambda"
        }

    @cached_property
    def changes(self) -> "list[LayerChange]":
        """The changes that the target's own loader does not make by itself."""
        from tfdebugkit.edit.keras.adaptation import LayerChange

        found = dict.fromkeys([*self.adaptation.changed, *self.adaptation.refused])
        if not self.target.is_keras_3:  # Whether it has the classes is among the obstacles.
            found.pop(LayerChange.CODE, None)
            found.pop(LayerChange.RETIRED, None)
        if self.target.release < (2, 4) and self.origin.trained_by.release >= (2,):
            found.pop(LayerChange.FLIPPED_KERNEL, None)
        return list(found)

    @cached_property
    def code(self) -> list[Layer]:
        """The Lambdas and op layers that are not Keras 3's own."""
        layers = [x for x in self.origin.layers if x.kind in CODE and x.module != CUSTOM]
        used = set(self.network.all_layers() if layers else ())
        return [x for x in layers if x in used and not is_stock_function(x.config.get("function"))]

    @property
    def may_change_silently(self) -> bool:
        """A quick look, which spares most models the adaptation when only a verdict is wanted."""
        if any(x.meanings or x.kind == "Masking" or x.config.get("mask_zero") for x in self.origin.layers):
            return True
        if self.origin.writer.release < (3,) and not overrules_training_flags(self.target.release):
            return False
        return any(call.kwargs.get("training") for each in self.network.all_networks() for call in each.calls)

    @property
    def needs_rewrite(self) -> bool:
        if self.obstacles or self.on_gpu or self.unknown_names or self.changes or self.doubts:
            return True
        # It runs as it is on many machines, so what prevents a copy is no fault of it.
        return bool(self.channels_first or self.dilated) and self.is_possible

    @property
    def fails_only_in_compiling(self) -> bool:
        others = [each for each in self.obstacles if each.part != "compile settings"]
        return not (others or self.changes or self.missing_code or self.origin.misfits)

    @property
    def is_possible(self) -> bool:
        blocked = self.missing_code or self.origin.misfits or self.origin.weights_path is None
        return not (blocked or self.adaptation.is_blocked or self.adaptation.unwritable)

    @property
    def is_safe(self) -> bool:
        guesses = self.doubts or self.unsure_resizes or self.own_activations
        return not (self.adaptation.unknown_arguments or self.adaptation.refused or guesses)

    def adopt(self, model: Model) -> None:
        network, interpreter = self.adaptation.network, self.options.target.interpreter
        if model.network is network:
            return
        if self.options.custom_objects and self.target.is_keras_3 and interpreter:
            from tfdebugkit.edit.keras.custom_weights import place_custom_weights

            place_custom_weights(network, interpreter, self.options.custom_objects)
        model.network = network
