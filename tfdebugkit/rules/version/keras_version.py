"""A Keras file, or Keras code, belongs to another version of Keras.

TensorFlow 2.16 and later bring Keras 3, which refuses most files of Keras 1 and 2, and some of its own early
releases. Keras 2 refuses every file of Keras 3. `check` lists all that the target's loader would trip over,
and `fix` writes the model again, in stock layers, for that target:

    tfdebugkit fix model.h5 -o fixed                    # fixed/model.keras, for the Keras installed here
    tfdebugkit fix model.keras -o fixed --python OLD    # fixed/model.h5, for an interpreter with Keras 2

Code that was written for Keras 2 needs Keras 2: `python -m pip install --no-deps "tf-keras==X.Y.*"`, with
TensorFlow's own release for X.Y, and `TF_USE_LEGACY_KERAS=1` before TensorFlow is imported. Without
`--no-deps`, pip would put `tensorflow` over `tensorflow-cpu`. docs/keras.md has the details.
"""

from collections.abc import Iterator

from tfdebugkit.advice import advise
from tfdebugkit.rules.model_case import ModelCase
from tfdebugkit.rules.problem import Problem
from tfdebugkit.rules.shared.keras import KerasCase, class_of, keras_case, named, subject
from tfdebugkit.rules.version import _keras_errors

BY_RELEASE = True
LESSON = "06_it_worked_in_keras_2"
SYMPTOMS = _keras_errors.SYMPTOMS

MOST_IN_BRIEF = 2


def check(case: ModelCase) -> Iterator[Problem]:
    keras = keras_case(case)
    if keras and keras.plan.on_gpu:
        yield _needs_gpu(keras)
    if keras and case.verdict_only:
        yield from (Problem("error", brief) for brief in _briefs(keras))
    if keras is None or case.verdict_only:
        return
    if not keras.plan.needs_rewrite:
        yield from _empty_optimizer(keras)
        return
    from tfdebugkit.edit.keras.adaptation import LayerChange

    plan, writer = keras.plan, keras.plan.origin.writer
    refused = plan.adaptation.refused.get(LayerChange.RETIRED, {})
    hopeless = [f"{layer.name}: {why}" for layer, why in refused.items()] + plan.adaptation.unwritable
    if not plan.obstacles and not hopeless:
        if plan.unknown_names:
            copy = advise(". For a copy without them, {}", keras.help) if plan.is_possible else ""
            yield Problem(
                "warning",
                f"{keras.target} cannot train or evaluate {keras.file} as it was compiled",
                plan.unknown_names,
                f"compile it again after loading{copy}",
                keras.file,
                keras.facts([]),
                keras.repair(f"Write the model for {keras.target}"),
            )
        return
    lines = [f"{x.reason}: {named(x.layers)}" if x.layers else x.reason for x in plan.obstacles]
    lines += _releases_with_its_words(keras)
    if plan.fails_only_in_compiling:
        lines.append(
            "only its compile settings are at fault: load_model(..., compile=False) predicts with it"
        )
    yield Problem(
        "error",
        f"{keras.target} cannot load {keras.file}, which {writer} wrote",
        lines + [f"no repair: {why}" for why in hopeless],
        f"use it with {writer}" if hopeless else keras.help,
        keras.file,
        keras.facts(
            [layer for each in plan.obstacles for layer in each.layers],
            reasons={each.reason: [layer.name for layer in each.layers] for each in plan.obstacles},
        ),
        keras.repair(
            f"Write the model for {keras.target}", [f"dealt with: {each.reason}" for each in plan.obstacles]
        ),
    )


def _needs_gpu(keras: KerasCase) -> Problem:
    layers, is_wanted = keras.plan.on_gpu, not keras.case.verdict_only
    return Problem(
        "warning",
        f"{subject(layers, 'uses', 'use')} cuDNN, so {keras.file} runs only with a GPU",
        [f"layers: {named(layers)}"],
        keras.help if is_wanted else "",
        keras.file,
        keras.facts(layers),
        keras.repair("Use recurrent layers that also run on a CPU", [named(layers)]) if is_wanted else None,
        brief="a CuDNN layer with no GPU",
        # TensorFlow 1 places the whole graph as it sets the weights.
        fails_at="loading" if keras.case.tensorflow.release < (2,) else "running",
    )


def _empty_optimizer(keras: KerasCase) -> Iterator[Problem]:
    plan = keras.plan
    is_restored = plan.origin.has_optimizer_state and plan.origin.compile_config
    if is_restored and plan.target.is_keras_3 and plan.is_possible:
        yield Problem(
            "note",
            f"{keras.file} loads and predicts, and fit then fails with: Unknown variable",
            ["from HDF5, Keras 3 builds the stored optimizer for none of the model's weights"],
            "compile it with a new optimizer before you train it, or run: "
            + keras.case.fix_command("--to", "keras"),
            keras.file,
            keras.facts([]),
        )


def _briefs(keras: KerasCase) -> list[str]:
    reasons, plan = [each.reason for each in keras.plan.obstacles], keras.plan
    if reasons and plan.target.is_keras_3 and plan.origin.writer.release < (3,):
        return [f"Keras 3 ({'; '.join(reasons[:MOST_IN_BRIEF])})"]
    return reasons


def _releases_with_its_words(keras: KerasCase) -> list[str]:
    from tfdebugkit.edit.keras.load_errors.obstacles import lacking
    from tfdebugkit.targets.releases.catalogue import spans
    from tfdebugkit.targets.releases.keras import releases_with_layer

    layers = {layer for each in keras.plan.obstacles for layer in each.layers if not layer.network}
    words = {(class_of(x), argument) for x in layers for argument in lacking(x, keras.plan.target)}
    having = [set(releases_with_layer(*word)) for word in words]
    common = sorted(set.intersection(*having)) if having else []
    return [f"these classes and arguments are those of TensorFlow {spans(common)}"] if common else []
