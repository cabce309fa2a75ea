"""Lesson 7's model: a CNN that TensorFlow 1.15 saved in the middle of training, with nothing named."""

import shutil
from pathlib import Path
from typing import Any

import keras
import numpy as np
from IPython.display import display

import tfdebugkit
from tfdebugkit.notebook.boxes import AMBER, Box
from tfdebugkit.report import FixReport

DATA = Path(__file__).parent.parent / "data" / "inherited"
SIDE = 16
HAS_KERAS_3 = not keras.__version__.startswith("2")
with np.load(DATA / "recorded.npz") as _recorded:
    IMAGES, DIRECTIONS, LOGITS = (_recorded[name] for name in ("images", "directions", "logits"))


def copy_to(folder: str) -> str:
    """Gives the prefix of the newest save."""
    ours = shutil.ignore_patterns("recorded.npz", "lifted.keras")
    shutil.copytree(DATA, folder, ignore=ours, copy_function=shutil.copyfile, dirs_exist_ok=True)
    return f"{folder}/model.ckpt-600"


def write_reference(path: str) -> str:
    """The recorded input and output, as `fix` takes them."""
    arrays: dict[str, Any] = {"Placeholder:0": IMAGES, "dense_1/BiasAdd:0": LOGITS}
    np.savez(path, **arrays)
    return path


def recorded_lift(out: str) -> FixReport:
    """For Keras 2, which `fix` lifts no graph for: what it gave on Keras 3, converted."""
    words = "So this is a recording: the model as it was lifted on Keras 3, converted now for your Keras."
    display(Box(AMBER, f"A graph is lifted only for Keras 3, and this is Keras {keras.__version__}", words))
    return tfdebugkit.fix(DATA / "lifted.keras", out)


def photos(count: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Noisy stripes, and their directions in eighths of a turn, from 0 to 3."""
    random, directions = np.random.RandomState(seed), np.arange(count) % 4
    angles, (rows, columns) = directions[:, None, None] * np.pi / 4, np.mgrid[:SIDE, :SIDE]
    across = (rows * np.cos(angles) + columns * np.sin(angles)) * random.uniform(0.9, 1.5, (count, 1, 1))
    images = np.sin(across + random.uniform(0, 7, (count, 1, 1))) + random.normal(0, 1.2, across.shape)
    return images[..., None].astype(np.float32), directions
