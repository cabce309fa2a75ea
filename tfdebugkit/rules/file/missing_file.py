"""A file of the model is missing.

A checkpoint needs its `.index` and every `.data` shard. A SavedModel needs `saved_model.pb`, its `variables`
folder and its assets. `latest_checkpoint` and `list_variables` succeed with the data gone. An index cannot be
rebuilt, because the data holds no names or shapes.
"""

import re
from collections.abc import Iterator

from tfdebugkit.advice import advise
from tfdebugkit.formatting import some
from tfdebugkit.rules.file import _damage
from tfdebugkit.rules.model_case import ModelCase
from tfdebugkit.rules.problem import Problem
from tfdebugkit.rules.symptom import MatchedError, Symptom, answer, command_for

LESSON = "01_checkpoint_path"


def check(case: ModelCase) -> Iterator[Problem]:
    damages = case.model.damaged("missing")
    evidence = list(dict.fromkeys(each.detail for each in damages if each.detail))
    extended = [path for each in damages[:10] for path in case.surroundings.with_added_extension(each.file)]
    if extended:
        evidence.append(
            f"beside it lies {some(path.name for path in extended)}: an archive, or an unfinished download?"
        )
    advice = (
        "copy every file of the model from where it was saved; .gitignore and size limits often drop some"
    )
    yield from _damage.problem(case, "missing", ("is missing", "are missing"), advice, evidence)


def _explain(error: MatchedError) -> Problem | None:
    path = error["path"]
    if not re.search(r"\.(data-\d+-of-\d+|index)$", path) or re.search(r"_temp\w*[\\/]|tempstate", path):
        return None
    return error.problem(
        f"the checkpoint lacks its file {path}",
        "a checkpoint is an .index file and one or more .data-* files, "
        "which must stay together under one prefix",
        "no variable is misnamed, whatever the error suggests"
        if error.near("Variable name or other")
        else "",
        help=advise(
            "copy the missing file from where the model was saved, and run: {}", command_for("check", error)
        ),
    )


SYMPTOMS = [
    Symptom(
        _explain,
        [
            "NewRandomAccessFile failed to Create/Open: {path}",
            "<NotFoundError|Not found>: <(see above for traceback):|> {file}; No such file or directory",
            "{file}; No such file or directory",
            "NotFoundError: <(see above for traceback):|> {path}",
        ],
        rank="specific",
    ),
    Symptom(
        answer(
            "the SavedModel was loaded without any weights",
            "that is right for a frozen model; otherwise its folder variables/ is empty, "
            "or was still being copied",
            help="to see whether it needs them, run: {check}",
            severity="note",
        ),
        ["The specified SavedModel has no variables; no checkpoints were restored"],
        rank="aftermath",
    ),
]
