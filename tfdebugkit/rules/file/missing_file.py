"""A file of the model is missing.

A checkpoint needs its `.index` and every `.data` shard. A SavedModel needs `saved_model.pb`, its `variables`
folder and its assets. `latest_checkpoint` and `list_variables` succeed with the data gone. An index cannot be
rebuilt, because the data holds no names or shapes.
"""

from collections.abc import Iterator

from tfdebugkit.rules.case import Case
from tfdebugkit.rules.file import _damage
from tfdebugkit.rules.problem import Problem

LESSON = "01_checkpoint_path"
ROLES = {
    "index": "without the index the data has no names, shapes or types",
    "weights": "the graph is there, and none of its weights",
    "folder": "the graph restores its variables from that folder",
    "asset": "the graph reads this asset when it is loaded",
}


def check(case: Case) -> Iterator[Problem]:
    details = (ROLES.get(each.detail, each.detail) for each in case.model.damaged("missing") if each.detail)
    advice = "copy every file of the model from where it was saved; .gitignore and size limits often drop some"
    yield from _damage.problem(case, "missing", ("is missing", "are missing"), advice, list(dict.fromkeys(details)))
