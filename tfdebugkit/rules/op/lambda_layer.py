"""A Keras file holds code: a Lambda, or a TensorFlow function that was applied to a layer's output.

A Lambda is stored as the bytecode of the Python that wrote it. Keras 3 refuses to run it, and another Python
could not. Keras 2 recorded plain TensorFlow calls as op layers, which Keras 3 does not have.

`fix` reads both as data, runs neither, and rebuilds arithmetic, indexing and common backend calls from stock
layers. Where a Lambda uses a global name, write its value in a file, such as `latent_dim = 2`, and pass
`--custom-objects FILE.py`. For any other Lambda, write the function there, and name it as the layer is named.
"""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from tfdebugkit.advice import advise, joined
from tfdebugkit.formatting import aligned, count, literal, some
from tfdebugkit.rules.keras_traceback import file_in, fix_command, loader_is_keras_3
from tfdebugkit.rules.model_case import ModelCase
from tfdebugkit.rules.problem import Problem
from tfdebugkit.rules.shared.keras import class_of, keras_case, named
from tfdebugkit.rules.symptom import MatchedError, Symptom

if TYPE_CHECKING:
    from tfdebugkit.network.model import Layer, Unsupported

BY_RELEASE = True
MOST_REFUSALS = 10
_DRAWS = "{} draws random numbers, as it did, so no two predictions are the same"


def check(case: ModelCase) -> Iterator[Problem]:
    keras = keras_case(case)
    if keras is None:
        return
    plan = keras.plan
    if not plan.code:
        return
    if case.verdict_only:  # What Keras 2 lacks is among its obstacles.
        brief = "a Lambda" if any(layer.kind == "Lambda" for layer in plan.code) else "op layers"
        if plan.target.is_keras_3:
            yield Problem("error", brief)
        return
    from tfdebugkit.edit.keras.adaptation import LayerChange

    refused = plan.adaptation.refused.get(LayerChange.CODE, {})
    rebuilt = plan.adaptation.changed.get(LayerChange.CODE, [])
    if not plan.needs_rewrite:
        if lambdas := [layer for layer in (*refused, *rebuilt) if layer.kind == "Lambda"]:
            case.skip("Lambda layers", f"{named(lambdas)}: the code loads only on the Python that wrote it")
        return
    if refused:
        lines = []
        for layer, why in list(refused.items())[:MOST_REFUSALS]:
            reason, *seems = str(why).splitlines()
            lines += [f"{layer.name} ({class_of(layer)}): {reason}", *(f"  {line}" for line in seems)]
        yield Problem(
            "error",
            f"the code of {named(list(refused))} cannot be rebuilt from stock layers",
            [*lines, "none of it was run"],
            _how_to_supply(case, refused),
            keras.file,
            keras.facts(refused),
        )
    if rebuilt:
        kinds = dict.fromkeys(map(class_of, rebuilt))
        yield Problem(
            "error" if plan.target.is_keras_3 else "warning",
            f"{keras.target} does not load the code in {count(len(rebuilt), 'layer')}"
            if plan.target.is_keras_3
            else f"the file holds code in {count(len(rebuilt), 'layer')}, which a copy does without",
            aligned([(kind, named([x for x in rebuilt if class_of(x) == kind])) for kind in kinds]),
            keras.help,
            keras.file,
            keras.facts(rebuilt),
            keras.repair(
                f"Rebuild the code from stock layers{' and your functions' if plan.supplied else ''}",
                [
                    named(rebuilt),
                    *map(_DRAWS.format, dict.fromkeys(x.name for x in plan.adaptation.sampling)),
                ],
            ),
        )


def _how_to_supply(case: ModelCase, refused: "dict[Layer, Unsupported]") -> str:
    from tfdebugkit.network.custom import NeedsValues

    values = [name for why in refused.values() if isinstance(why, NeedsValues) for name in why.names]
    lambdas = [x for x, why in refused.items() if x.kind == "Lambda" and not isinstance(why, NeedsValues)]
    wanted = []
    if values:
        lines = some(f"{name} = ..." for name in dict.fromkeys(values))
        wanted.append(f"the plain values that the training script had ({lines})")
    if lambdas:
        names = some(dict.fromkeys(layer.name.replace("/", "_") for layer in lambdas))
        wanted.append(f"the code as {'functions' if len(lambdas) > 1 else 'a function'} named {names}")
    if not wanted:
        return "use the model with tf-keras"
    supply = case.fix_command("--custom-objects", "FILE.py")
    return advise("write in FILE.py {}, and run: {}", " and ".join(wanted), supply)


def _explain(error: MatchedError) -> Problem | None:
    if not re.search(r"<lambda>|Lambda|self\.function\(", error.before[-600:] + error.after):
        return None
    name = error["name"]
    is_keras_3 = False if error.near(r"\(type Lambda\)") else loader_is_keras_3(error)
    # Keras 3 does not look in custom_objects for it, and fix leaves a Lambda alone for Keras 2.
    supply = f"on Keras 2, load it with custom_objects={{{literal(name)}: {name}}}"
    rebuild = advise("on Keras 3, to rebuild it from stock layers, run: {}", fix_command(error))
    return error.problem(
        f"a Lambda layer uses the global name {name}, which was not saved with its code",
        help=joined("\n", {True: [rebuild], False: [supply], None: [rebuild, supply]}[is_keras_3]),
        path=file_in(error),
    )


SYMPTOMS = [
    Symptom(_explain, ["<global|> name {name} is not defined"], needs=r"keras|Lambda\.call|load_model")
]
