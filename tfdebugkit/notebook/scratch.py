"""The first call of every lesson."""

import atexit
import logging
import os
import shutil
import tempfile
import warnings
from functools import cache
from pathlib import Path

# TensorFlow reads these when it is imported. With no GPU in sight, a lesson fails alike on every machine.
QUIET_ON_THE_CPU = {"TF_CPP_MIN_LOG_LEVEL": "3", "TF_ENABLE_ONEDNN_OPTS": "0", "CUDA_VISIBLE_DEVICES": "-1"}


def set_up() -> Path:
    """Quieten TensorFlow, keep it on the CPU, and move into a scratch folder: the same one each time.

    Call it before importing TensorFlow. The scratch folder is deleted when Python ends.
    Returns the folder in which Python started.
    """
    os.environ.update(QUIET_ON_THE_CPU)
    logging.getLogger("tensorflow").disabled = True
    logging.getLogger("absl").disabled = True
    warnings.filterwarnings("ignore", category=UserWarning, module="keras")
    logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)  # "building the font cache"
    home, scratch = _folders()
    os.chdir(scratch)
    return home


def is_scratch(folder: Path) -> bool:
    is_set_up = _folders.cache_info().currsize > 0
    return is_set_up and os.path.realpath(folder) == os.path.realpath(_folders()[1])


@cache
def _folders() -> tuple[Path, str]:
    home, scratch = Path.cwd(), tempfile.mkdtemp(prefix="tfdebugkit-")
    atexit.register(shutil.rmtree, scratch, ignore_errors=True)
    # Runs first: Windows cannot delete the current folder.
    atexit.register(os.chdir, tempfile.gettempdir())
    return home, scratch
