"""Lesson 6's model: an LSTM, written by TensorFlow 1.15, that tells a tank's level from its flows."""

import json
import shutil
from pathlib import Path
from typing import Any

import keras
import numpy as np
from IPython.display import display

from tfdebugkit.notebook.expecting import Recording, not_reproduced

DATA = Path(__file__).parent.parent / "data" / "tank"
INSTALLED = f"Keras {keras.__version__}"


def recording(name: str) -> dict[str, Any]:
    return json.loads((DATA / f"{name}.json").read_text("utf-8"))


FLOWS = np.load(DATA / "flows.npy")  # [tank, hour, 1]
RECORDED = np.array(recording("tank")["outputs"], np.float32)
WRITTEN_BY: str = recording("tank")["version"]


def copy_to(folder: str, name: str = "tank.h5") -> str:
    Path(folder).mkdir(exist_ok=True)
    return shutil.copyfile(DATA / name, f"{folder}/{name}")


def write_reference(path: str) -> str:
    """The recorded input and output, as `fix` takes them."""
    np.savez(path, flow=FLOWS, level=RECORDED)
    return path


def recorded_error(name: str) -> Recording | None:
    """None on the very Keras that it was recorded on, which must then raise it again."""
    kept = recording("keras_3")
    return (
        None
        if kept["version"] == INSTALLED
        else Recording(kept["version"], INSTALLED, **kept["errors"][name])
    )


def as_on_keras_3(levels: np.ndarray) -> np.ndarray:
    """Keras 2 still gives the right levels. Then say so, and give the wrong ones of Keras 3."""
    if not keras.__version__.startswith("2"):
        return levels
    kept = recording("keras_3")
    display(not_reproduced(INSTALLED, kept["version"]))
    return np.array(kept["outputs"], np.float32)
