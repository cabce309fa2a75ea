"""What the spelling of a path says about why nothing was found there."""

import re

from tfdebugkit.rules.problem import Problem
from tfdebugkit.rules.symptom import MatchedError, causes, command_for

_DRIVE = re.compile(r"[A-Za-z]:[\\/]")
_CHECK = "to see what is there, run: "


def no_checkpoint(error: MatchedError) -> Problem:
    path = error["path"]
    if path.startswith("ram://"):
        return error.problem(
            "a pickled Keras model cannot be read back",
            f"{path} is a folder in memory, which pickle and joblib make Keras write and then fail to find",
            help='save with model.save("model.keras") and load with load_model, in place of pickle or joblib',
        )
    if re.search(r"variables[\\/]+variables$", path):
        return error.problem(
            f"the SavedModel has lost its weights: nothing is at {path}",
            "saved_model.pb holds only the graph, and needs the folder variables/ beside it",
            "the advice about experimental_io_device applies only to TPUs and clusters",
            help="copy the whole SavedModel folder, with variables.index and variables.data-* under "
            "those names",
        )
    return error.problem(
        f"there is no checkpoint at {path or 'the path given to restore'}",
        *causes(*_checkpoint_causes(error)),
        help=_CHECK + command_for("check", error),
    )


def _checkpoint_causes(error: MatchedError) -> list[str]:
    path = error["path"]
    name = re.split(r"[\\/]", path)[-1]
    no_folder = re.search(r"No such file|FindFirstFile|cannot find the path|Not found: ", error.sentence)
    absolute = path.startswith("/") or _DRIVE.match(path)
    clues = {
        "the path is None, turned into text: latest_checkpoint found nothing": name == "None",
        "the Saver's own ops were run directly, so it used its placeholder file name, model": path == "model",
        'a backslash in a Python string became a control character: write r"..." or use /': (
            _DRIVE.match(path + "/") or "\\" in path or path[1:2] == ":"
        )
        and re.search(r"[\x00-\x1f]", path),
        "~ is not expanded by TensorFlow: use os.path.expanduser": path.startswith("~"),
        "the path names one file of a checkpoint: leave off the last ending": re.search(
            r"\.(index|meta|data(-\d+-of-\d+)?)$", name
        ),
        "the path names a folder: pass tf.train.latest_checkpoint(folder)": path and not name,
        "the path comes from a state file `checkpoint` that was written elsewhere, "
        "and still names that place": (absolute and (no_folder or re.search(r"-\d+$", name))),
        "the folder itself does not exist": no_folder,
        "the step is left out: a save with global_step is called model.ckpt-1000, not model.ckpt": (
            name and not no_folder and not re.search(r"-\d+$", name)
        ),
        "the path is relative, and the program runs in another folder": path and not absolute,
        "backslashes separate folders only on Windows": "\\" in path and not _DRIVE.match(path),
        "the name has no folder part, which TensorFlow 1.0 and earlier need: put ./ before it": path == name,
        "the files were never saved or copied here, or max_to_keep has since deleted them": True,
    }
    return [cause for cause, applies in clues.items() if applies][:4]


def no_saved_model(error: MatchedError) -> Problem:
    path = error.fields["path"] = error["path"].rstrip("/\\") or error["path"]
    headline = f"there is no SavedModel at {path or 'the path given'}"
    help = _CHECK + command_for("check", error)
    if "tfhub_modules" in path:
        evidence = [
            "this is TensorFlow Hub's cache: a download was cut short, or a clean-up emptied the folder"
        ]
        help = "delete that folder, and Hub downloads the model again; TFHUB_CACHE_DIR moves the cache"
    elif re.search(r"\.(h5|hdf5|keras)$", path):
        headline = f"Keras found no model file at {path}"
        evidence = [
            "Keras looks for a SavedModel whenever a path is not an HDF5 file, hence the wording",
            *causes(
                "the file is not there: the path is wrong, or the program runs in another folder",
                "the file is not HDF5: a cut download, a Git LFS pointer, "
                "or a .keras file under an old Keras",
                "h5py is not installed",
            ),
        ]
    elif path.endswith(".pb"):
        evidence = [
            "this loader takes a folder; a lone .pb file is usually a frozen graph, for tf.import_graph_def"
        ]
    else:
        evidence = causes(
            "the path is a level too high or too low: it must be the folder that holds saved_model.pb",
            "the folder does not exist, or the program runs in another one",
            "the folder holds a checkpoint, weights or a frozen graph, which need other loaders",
        )
    return error.problem(headline, *evidence, help=help)


def names_a_model(error: MatchedError) -> bool:
    """A missing image or configuration file is reported in the same words, and is not ours."""
    path = error["path"]
    if re.search(r"\.(meta|pb|keras|tflite)$|(model|weights)[\w.-]*\.h(df)?5$", path):
        return True
    if "Errno" not in error.sentence and re.search(
        r"(checkpoints?|ckpt|saved_?models?)([\\/-][^.]*)?$", path
    ):
        return True
    restoring = (
        r"in (restore|checkpoint_exists\w*|latest_checkpoint|load_weights|import_meta_graph|load_model)\b"
    )
    return bool(re.search(restoring + "|get_matching_files.*checkpoint", error.before[-2500:])) and (
        not re.search(r"\.(data-|index$)", path)
    )
