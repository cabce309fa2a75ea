"""A program needs Keras 2, which TensorFlow has only with the package tf-keras.

`tf.layers`, the RNN cells of `tf.nn`, tf-slim and Keras inside a session are all built on Keras 2, and so are
a few habits of Keras code that have no faithful form in Keras 3. `fix` sets `TF_USE_LEGACY_KERAS` before
TensorFlow is imported, takes every name of Keras from tf-keras, and adds the package to the copy's
requirements.
"""

from collections.abc import Iterator

from tfdebugkit.edit.source.destination import LEGACY_VARIABLE
from tfdebugkit.programs.source import Program, program_of, span_of
from tfdebugkit.programs.tree import Node, position
from tfdebugkit.rules.problem import Problem, Repair
from tfdebugkit.rules.program_case import ProgramCase
from tfdebugkit.rules.shared import code_errors
from tfdebugkit.rules.shared.usual_advice import INSTALL_TF_KERAS
from tfdebugkit.targets.names.stacks import spelled

STAGE = "stack"
MOST_REASONS = 6
NEED_PRIVATE_NAMES = (
    *(".batch_norm", "_arg_scope", ".optimize_loss", ".create_train_op", ".smart_cond", ".constant_value"),
    *(".clip_gradient_norms", ".multiply_gradients", ".add_gradients_summaries"),
)
SETTING = f'environ["{LEGACY_VARIABLE}"] = "1"'


def check(case: ProgramCase) -> Iterator[Problem]:
    reasons = case.destination.needs_keras_2
    if not reasons:
        return
    places = [span_of(node) for _, node in reasons[:MOST_REASONS]]
    first_imports: dict[Program, Node] = {}
    for each in sorted(case.group.imports, key=lambda each: position(each.alias)):
        if each.module.startswith(("tensorflow", "keras")):
            first_imports.setdefault(program_of(each.alias), each.alias.parent)
    for program, statement in first_imports.items():
        if SETTING not in program.text:
            patch = case.patch(statement)
            patch.before(statement, f"import os{patch.separator(statement)}os.{SETTING}")
            install = INSTALL_TF_KERAS.replace("X.Y", spelled(case.tensorflow.release[:2]))
            cure = f"set {LEGACY_VARIABLE}=1 before TensorFlow is imported, after: {install}"
            found = case.problem("error", "this program needs Keras 2", statement, "", cure, patch)
            yield Problem(
                found.severity,
                found.headline,
                list(dict.fromkeys(why for why, _ in reasons))[:MOST_REASONS],
                found.help,
                repair=Repair("Run it on tf-keras", edits=patch.edits),
                places=places,
            )
    yield from _private_names_of_slim(case)


def _private_names_of_slim(case: ProgramCase) -> Iterator[Problem]:
    for name, uses in case.group.uses.items():
        if (case.renaming.wanted(name) or "").startswith("tf_slim") and name.endswith(NEED_PRIVATE_NAMES):
            for use in uses:
                if 'sys.modules["tf_keras.' not in use.program.text:
                    patch = case.patch(use.node)
                    patch.run_helper("slim_support")
                    so = "it looks for private names that TensorFlow and tf-keras no longer have"
                    headline = f"tf-slim's {name.rpartition('.')[2]} fails on today's TensorFlow"
                    yield case.problem("error", headline, use.node, so, "supply those names", patch)


SYMPTOMS = code_errors.NEEDS_TF_KERAS
