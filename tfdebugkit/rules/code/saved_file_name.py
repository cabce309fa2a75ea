"""A program saves or loads under a file name that Keras 3 refuses.

Weights must now go to a `.weights.h5` file, and a model to `.keras` or `.h5`. `fix` changes the ending where
the name is written, and in every other use of that name in the project. Keras 3 no longer makes the folder
for a former checkpoint or SavedModel, so the copy makes it. If the project holds a file of the old name, or
the name is known only at run time, the name stays and a short helper writes a file that Keras 3 loads under
it.
"""

import ast
import re
from collections.abc import Iterator

from tfdebugkit.edit.source.destination import lambdas_in_layers
from tfdebugkit.edit.source.patch import Patch
from tfdebugkit.programs.opened_files import HDF5, Access, accesses, reloaded_models
from tfdebugkit.programs.path_literals import last_literals, matches
from tfdebugkit.programs.source import source_of
from tfdebugkit.programs.tree import Node, argument, call_of, chunk_of, keyword
from tfdebugkit.programs.values import GAP
from tfdebugkit.rules.problem import Problem
from tfdebugkit.rules.program_case import ProgramCase
from tfdebugkit.rules.shared import code_errors

STAGE = "stack"
WEIGHTS, MODEL = ".weights.h5", ".keras"


def check(case: ProgramCase) -> Iterator[Problem]:
    if not case.has_keras_3 or not case.group.keras_root:
        return
    for access in accesses(case.group):
        texts = case.group.values.texts(access.path)
        if access.writes and (refused := [each for each in texts if _is_refused(case, access, each)]):
            yield _saving(case, access, refused[0])
        elif access.action in ("load_model", "load_weights"):
            yield from _loading(case, access, texts)
    yield from _other_uses(case)
    yield from _own_lambdas(case)


def _own_lambdas(case: ProgramCase) -> Iterator[Problem]:
    for access in reloaded_models(case.group) if any(lambdas_in_layers(case.group)) else ():
        if not keyword(access.call, "safe_mode") and case.date.is_old:
            patch = case.patch(access.call)
            patch.add(access.call, "safe_mode=False")
            so, cure = "it runs the code in the file, which this program saved", "add safe_mode=False"
            yield case.problem(
                "error", "Keras 3 loads a Lambda only when it is told to", access.call, so, cure, patch
            )


def _trained_further(case: ProgramCase) -> set[str]:
    """The paths of models that are saved, loaded and then trained. From HDF5, Keras 3 cannot train them."""
    trained = case.group.method_calls("fit", "fit_generator", "train_on_batch") if case.date.is_old else []
    models = {source for call in trained for source in case.group.values.sources(call.func.value)}
    loads = (each for each in reloaded_models(case.group) if each.call in models)
    return {text for each in loads for text in case.group.values.texts(each.path)}


def _saves_weights(case: ProgramCase, access: Access) -> bool:
    only = argument(access.call, 4, "save_weights_only") if access.action == "checkpoint" else None
    return access.action == "save_weights" or case.group.values.constant(only) is True


def _is_refused(case: ProgramCase, access: Access, text: str) -> bool:
    if text.endswith(GAP) and (case.may_be_current or not _saves_weights(case, access) and text == GAP):
        return False
    if _saves_weights(case, access):
        return not text.endswith((WEIGHTS, ".weights.json"))
    if text.endswith(HDF5) and text in case.once(_trained_further):
        return True
    return not text.endswith((MODEL, ".h5") if access.action == "checkpoint" else (MODEL, *HDF5))


def new_names(case: ProgramCase) -> dict[str, str]:
    """The new ending for each path that these programs save under, if the path can be changed."""
    found, texts = {}, case.group.values.texts
    # Only HDF5 of the old layout can be loaded by the layers' names.
    by_name = {
        text for each in accesses(case.group) if keyword(each.call, "by_name") for text in texts(each.path)
    }
    for access in accesses(case.group):
        for text in texts(access.path) if access.writes else ():
            is_free = not text.endswith(GAP) and text not in by_name
            if is_free and _is_refused(case, access, text) and not _is_shipped(case, access):
                found[text] = WEIGHTS if _saves_weights(case, access) else MODEL
    return found


def _is_shipped(case: ProgramCase, access: Access) -> bool:
    """True if the project holds an HDF5 file that this call could have written."""
    paths = [each for each in case.group.values.paths(access.path) if each.endswith(HDF5)]
    stored = [name for name in case.group.project.tree.files if name.endswith(HDF5)] if paths else []
    return any(matches(path, name) for path in paths for name in stored) or any(
        map(case.files.is_file, paths)
    )


def _rename(patch: Patch, literal: Node, ending: str) -> None:
    old = source_of(literal)
    match = re.search(r"""(\.(h5|hdf5)|[/\\]*)(?P<quotes>['"]+)$""", old)
    assert match
    if not old.endswith(ending + match["quotes"]):
        patch.replace(literal, old[: match.start()] + ending + match["quotes"])


def _saving(case: ProgramCase, access: Access, text: str) -> Problem:
    call, patch = access.call, case.patch(access.call)
    ending = WEIGHTS if _saves_weights(case, access) else MODEL
    headline, so = (
        f"Keras 3 saves {'weights' if ending == WEIGHTS else 'a model'} only as {ending}",
        "the call raises",
    )
    literals = last_literals(case.group, access.path)
    if text in case.once(new_names) and literals:
        for literal in literals:
            _rename(patch, literal, ending)
        if given := keyword(call, "save_format"):
            patch.drop(given)
        has_folder = (
            "/" in text.removeprefix("./") and not text.endswith(HDF5) and access.action != "checkpoint"
        )
        if has_folder and type(call.parent) is ast.Expr:
            folder = repr(text.rstrip("/").rpartition("/")[0])
            if GAP in text or text.startswith("/"):
                folder = f"{patch.name('os.path.dirname')}({source_of(access.path)})"
            patch.before(call, f"{patch.name('os.makedirs')}({folder}, exist_ok=True)")
        return case.problem("error", headline, access.path, so, f"end the name with {ending}", patch)
    if not text.endswith(HDF5) and (text != GAP or case.group.keras_root != "keras"):
        is_sure = not text.endswith(GAP)
        cure = f"end the name with {ending}, here and where it is loaded"
        return case.problem(
            "error" if is_sure else "warning", headline, access.path, so if is_sure else "", cure
        )
    if access.action == "checkpoint":
        patch.replace(call.func, patch.helper("hdf5_checkpoint"))
    else:
        patch.call_instead(call, patch.helper("save_hdf5_weights"))
    return case.problem("error", headline, access.path, so, "write HDF5 under the old name", patch)


def _loading(case: ProgramCase, access: Access, texts: list[str]) -> Iterator[Problem]:
    for node in case.group.attributes("expect_partial", "assert_consumed", "assert_existing_objects_matched"):
        if node.value is access.call and (status := call_of(node)):
            patch, chunk = case.patch(status), chunk_of(status)
            patch.splice(chunk, chunk.end(access.call), chunk.end(status), "")
            yield case.problem(
                "error", "load_weights returns nothing", node, "", f"leave {node.attr} out", patch
            )
    is_moved = access.action == "load_model" and case.moved_models.intersection(
        case.group.values.paths(access.path)
    )
    endings = (MODEL, ".json", GAP, *(() if is_moved else HDF5))
    refused = [text for text in texts if not text.endswith(endings) and "://" not in text]
    if not refused or any(_new_ending(case, text) for text in refused) or len(refused) < len(texts):
        return
    paths, patch = case.group.values.paths(access.path), case.patch(access.call)
    is_converted = is_moved or any(
        case.files.is_file(f"{path}/saved_model.pb") or case.files.keras_file(path) for path in paths
    )
    if (
        any(case.files.is_file(f"{path}/config.json") for path in paths)
        or case.may_be_current
        and not is_converted
    ):
        return
    headline = (
        "the repaired model is a .keras file"
        if is_moved
        else f"{access.action} takes only .keras and HDF5 files"
    )
    if (
        is_converted
        and access.action == "load_model"
        and (literals := last_literals(case.group, access.path))
    ):
        for literal in literals:
            _rename(patch, literal, MODEL)
        yield case.problem(
            "error", headline, access.path, "the call raises", "load a .keras copy of it", patch
        )
    else:
        yield case.problem("error", headline, access.path, "the call raises", case.pin_advice)


def _new_ending(case: ProgramCase, text: str) -> str | None:
    text = text.removeprefix("./").rstrip("/")
    return next(
        (new for old, new in case.renamed_files.items() if matches(old.removeprefix("./").rstrip("/"), text)),
        None,
    )


def _other_uses(case: ProgramCase) -> Iterator[Problem]:
    """Programs that only load a file, or test for it, follow the one that saves it."""
    if not case.renamed_files:
        return
    tests = [
        call
        for call in case.group.method_calls("exists", "isfile", "remove", "glob", "download")
        if call.args
    ]
    paths = [each.path for each in accesses(case.group) if not each.writes] + [call.args[0] for call in tests]
    for path in paths:
        endings = {
            _new_ending(case, text)
            for text in case.group.values.texts(path)
            if not text.endswith((WEIGHTS, MODEL))
        }
        if len(endings) == 1 and (ending := endings.pop()) and (literals := last_literals(case.group, path)):
            patch = case.patch(path)
            for literal in literals:
                _rename(patch, literal, ending)
            headline = "this names a file that must be saved under another ending"
            yield case.problem("error", headline, path, "", f"end the name with {ending}", patch)


SYMPTOMS = code_errors.SAVED_FILE_NAME
