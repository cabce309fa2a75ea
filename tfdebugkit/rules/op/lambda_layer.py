"""A Keras file holds code: a Lambda, or a TensorFlow function that was applied to a layer's output.

A Lambda is stored as the bytecode of the Python that wrote it. Keras 3 refuses to run it, and another Python
could not. Keras 2 recorded plain TensorFlow calls as op layers, which Keras 3 does not have.

`fix` reads both as data, runs neither, and rebuilds arithmetic, indexing and common backend calls from stock
layers. For any other Lambda, write the function in a file, name it as the layer is named, and pass
`--custom-objects FILE.py`.
"""

import re
from collections.abc import Iterator

from tfdebugkit.formatting import aligned, count, literal
from tfdebugkit.rules.case import Case
from tfdebugkit.rules.keras_traceback import file_in, fix_command
from tfdebugkit.rules.problem import Problem
from tfdebugkit.rules.symptom import MatchedError, Symptom
from tfdebugkit.rules.version._keras import class_of, keras_case, named

BY_RELEASE = True
MOST_REFUSALS = 10


def check(case: Case) -> Iterator[Problem]:
    keras = keras_case(case)
    if keras is None:
        return
    plan = keras.plan
    if not plan.code:
        return
    if case.verdict_only:  # What Keras 2 lacks is among its obstacles.
        brief = "a Lambda" if any(layer.kind == "Lambda" for layer in plan.code) else "op layers"
        yield from [Problem("error", brief)] * plan.target.is_keras_3
        return
    from tfdebugkit.edit.keras.adapt import Change

    refused = plan.adaptation.refused.get(Change.CODE, {})
    rebuilt = plan.adaptation.changed.get(Change.CODE, [])
    if not plan.needs_new_form:
        if lambdas := [layer for layer in (*refused, *rebuilt) if layer.kind == "Lambda"]:
            case.skip("Lambda layers", f"{named(lambdas)}: the code loads only on the Python that wrote it")
        return
    if refused:
        lines = []
        for layer, why in list(refused.items())[:MOST_REFUSALS]:
            reason, *seems = str(why).splitlines()
            lines += [f"{layer.name} ({class_of(layer)}): {reason}", *(f"  {line}" for line in seems)]
        first = next((layer.name for layer in refused if layer.kind == "Lambda"), None)
        supply = case.fix_command("--custom-objects", "FILE.py")
        yield Problem(
            "error",
            f"the code of {named(list(refused))} cannot be rebuilt from stock layers",
            [*lines, "none of it was run"],
            f"write it in FILE.py as a function named {first.replace('/', '_')}, and run: {supply}"
            if first
            else "use the model with tf-keras",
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
                f"Rebuild the code from stock layers{' and your functions' * bool(plan.supplied)}",
                [named(rebuilt)],
            ),
        )


def _explain(error: MatchedError) -> Problem | None:
    if not re.search(r"<lambda>|Lambda|self\.function\(", error.before[-600:] + error.after):
        return None
    return error.problem(
        f"a Lambda layer uses the global name {error['name']}, which was not saved with its code",
        help=f"to rebuild it from stock layers, run: {fix_command(error)}\n"
        f"or load it with custom_objects={{{literal(error['name'])}: {error['name']}}}",
        path=file_in(error),
    )


SYMPTOMS = [
    Symptom(_explain, ["<global|> name {name} is not defined"], needs=r"keras|Lambda\.call|load_model")
]
