"""The path holds brackets, which TensorFlow reads as a glob pattern.

TensorFlow saves into `run[1]/` and then cannot find what it saved, because `[1]` matches the single
character `1`. Escaping does not help. `fix` copies the model to a folder without brackets.
"""

import re
from collections.abc import Iterator

from tfdebugkit.advice import advise
from tfdebugkit.files.paths import has_brackets
from tfdebugkit.rules.keras_traceback import fix_command
from tfdebugkit.rules.model_case import ModelCase
from tfdebugkit.rules.path import _state
from tfdebugkit.rules.path._not_found_errors import NO_CHECKPOINT
from tfdebugkit.rules.problem import Problem
from tfdebugkit.rules.symptom import MatchedError, Symptom

LESSON = "01_checkpoint_path"


def check(case: ModelCase) -> Iterator[Problem]:
    location = case.model.location.weights_from or case.model.location
    if not location.weight_files or not has_brackets(location.path):
        return
    part = next(part for part in re.split(r"[\\/]", location.path) if has_brackets(part))
    yield Problem(
        "error",
        f"TensorFlow cannot find {location.path}: it reads the brackets in {part} as a glob pattern",
        ["the files are there, and a save to this path succeeds; only reading fails"],
        advise("rename {}, or run: {}", part, case.fix_command()),
        location.path,
        {"path": location.path},
        _state.copying(case, "Copy the model to a path without brackets"),
    )


def _explain(error: MatchedError) -> Problem | None:
    brackets = re.search(r"\[[^\]]*\]", error["path"])
    if not brackets:
        return None
    return error.problem(
        f"the brackets in {error['path']} hide the checkpoint",
        f"TensorFlow takes the path for a pattern, in which {brackets[0]} stands for one character",
        "it saves to such a path without complaint, and then cannot find what it saved",
        help=advise(
            "rename the folder or the files so that no brackets remain, or run: {}",
            fix_command(error),
        ),
    )


SYMPTOMS = [Symptom(_explain, NO_CHECKPOINT, rank="specific")]
