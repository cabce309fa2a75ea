"""The path is a folder, or one file of the model, where TensorFlow wants a prefix or a SavedModel's folder.

This is no fault of the model. Given a folder, a `.meta` or a `.data` file, TensorFlow says "not an sstable"
or "Could not open"; given the `.index` file, it opens an empty checkpoint and can restore nothing in silence.
The note gives the exact string to hand to TensorFlow.
"""

import os
from collections.abc import Iterator
from pathlib import Path

from tfdebugkit.rules.case import Case
from tfdebugkit.rules.problem import Problem
from tfdebugkit.rules.wording import literal

LESSON = "01_checkpoint_path"


def check(case: Case) -> Iterator[Problem]:
    location = case.model.location
    if location.reached == "exactly" or not location.weight_files and location.kind != "SavedModel":
        return
    if location.kind == "SavedModel":
        what = "a SavedModel is loaded by its own folder"
    else:
        what = "a checkpoint is restored by its prefix"
    part = "a folder" if os.path.isdir(location.given) else "one file of the model"
    if location.reached == "by folder" and Path(location.given) not in (location.folder, location.state):
        part = "a folder above the model"
    yield Problem(
        "note",
        f"{location.given} is {part}; {what}",
        help=f"hand TensorFlow {literal(location.path)}",
        file=location.given,
        facts={"path": location.path},
    )
