"""Write the models that belong to this interpreter's TensorFlow. Arguments: FOLDER [NAME...]"""

import json
import os
import shutil
import sys
from pathlib import Path

import numpy as np
import tensorflow as tf

from . import addons, changed, checkpoints, contrib, removed, trained, training  # noqa: F401 (they fill RECIPES)
from .writing import RECIPES


def write(recipe, folder):
    shutil.rmtree(str(folder), ignore_errors=True)
    folder.mkdir(parents=True)
    os.chdir(str(folder))  # TensorFlow stores paths as they are given, so recipes give relative ones.
    np.random.seed(0)
    if tf.__version__.startswith("2."):
        written = recipe()
    else:
        with tf.Graph().as_default():
            tf.set_random_seed(0)
            written = recipe()
    about = {
        "written_by": tf.__version__,
        "model": written.model,
        "feeds": sorted(written.inputs),
        "fetches": sorted(written.outputs),
    }
    Path("about.json").write_text(json.dumps(about, indent=1) + "\n")
    np.savez_compressed("reference.npz", **written.inputs, **written.outputs)
    dict(np.load("reference.npz", allow_pickle=False))  # Raises if an array was pickled.


models, names = Path(sys.argv[1]), sys.argv[2:] or sorted(RECIPES)
for name in names:
    version, recipe = RECIPES[name]
    if version == tf.__version__:
        write(recipe, models / name)
        print("wrote", name, flush=True)
