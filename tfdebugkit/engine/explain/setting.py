"""Where an error was raised: on which versions, whether in this installation, and while loading what."""

import os
import re
import sys
import sysconfig
import traceback

_IS = r"(?:[ _.]{1,3}version_{0,2})?\W{1,4}v?"
_STATED = {
    "Python": r"(?:[\\/]python|[\\/]Python)([23])\.?(\d{1,2})\b|\bPython(?: version)?:? ([23])\.(\d{1,2})\b",
    "TensorFlow": rf"(?i)\b(?:tensorflow(?:[-_][cg]pu)?|tf){_IS}([012]\.\d\d?\.\d)",
    "Keras": rf"(?i)(?<![\w-])keras{_IS}([123]\.\d\d?\.\d)",
    "NumPy": rf"(?i)\bnumpy{_IS}([12]\.\d\d?\.\d)",
}
_KERAS_BY_FRAME = {
    r"-packages[\\/]keras[\\/]src[\\/](backend[\\/]|trainers|ops|layers[\\/]layer\.py)": "3",
    r"-packages[\\/](tf_keras|keras[\\/](src[\\/])?engine|tensorflow\w*[\\/]python[\\/]keras)": "2",
}
_MODULES = {"TensorFlow": "tensorflow", "Keras": "keras", "NumPy": "numpy"}
_LOADER = re.compile(r"load(_model|_weights|_checkpoint|_partial)?|restore|import_meta_graph")
_PATH_ARGUMENTS = ("filepath", "export_dir", "save_path", "meta_graph_or_file")
READ = 100_000  # characters, from each end


def versions_in(text: str) -> dict[str, str]:
    text = text[:READ] + text[READ:][-READ:]
    found = {}
    for name, pattern in _STATED.items():
        if match := re.search(pattern, text):
            found[name] = ".".join(filter(None, match.groups()))
    for pattern, major in _KERAS_BY_FRAME.items():
        if re.search(pattern, text):
            found.setdefault("Keras", major)
    return found


def versions_here() -> dict[str, str]:
    """The versions of the libraries that this process has imported."""
    found = {name: getattr(sys.modules.get(module), "__version__", "") for name, module in _MODULES.items()}
    return {"Python": sys.version.split()[0]} | {name: str(each) for name, each in found.items() if each}


def passes_through_this_installation(text: str) -> bool:
    """A system's own Python has the same path on many machines, so only an environment counts."""
    is_environment = sys.prefix != sys.base_prefix or os.path.isdir(os.path.join(sys.prefix, "conda-meta"))
    return is_environment and sysconfig.get_path("purelib") in text


def path_being_loaded(error: BaseException) -> str:
    """The path that a loader was called with, also where the user's line has only a variable."""
    for frame, _ in traceback.walk_tb(error.__traceback__):
        if _LOADER.fullmatch(frame.f_code.co_name):
            values = [frame.f_locals.get(name) for name in _PATH_ARGUMENTS]
        elif frame.f_code.co_name == "error_handler":  # Keras hides the frames of its methods behind this.
            is_loader = _LOADER.fullmatch(getattr(frame.f_locals.get("fn"), "__name__", ""))
            values = list(frame.f_locals.get("args", ())) if is_loader else []
        else:
            continue
        for value in values:
            if isinstance(value, (str, os.PathLike)):
                return os.fsdecode(value)
    return ""
