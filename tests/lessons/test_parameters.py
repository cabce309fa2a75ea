"""Each notebook runs once under papermill with every parameter changed. nbval runs the defaults."""

import os
import shutil
import sys
from pathlib import Path

import nbformat
import papermill
import pytest

NOTEBOOKS = Path(__file__).parents[2] / "notebooks"
DATA = NOTEBOOKS.parent / "tfdebugkit" / "lessons" / "data"
TF1 = os.environ.get("TFDEBUGKIT_TF1_PYTHON", "")
CAN_COMPILE = sys.platform == "linux" and bool(shutil.which("g++"))

# For each parameter: its new value, and words that only that value brings.
CHANGES = {
    "00_start_here": {"error_text": ("No OpKernel was registered to support Op 'Round'", "missing-kernel")},
    "01_checkpoint_path": {
        "steps": (90, "moved-fixed/model.ckpt-90"),
        "picked": ("lesson1/logs/model.ckpt-30", "Restored lesson1/logs/model.ckpt-30:"),
        "tf1_python": (TF1, "1.15.5, live"),
        "seed": (1, "the disk filled up"),
    },
    "02_graph_drift": {
        "steps": (5, "after 5 steps"),
        "image_size": (48, "6 images of 48×48 become 54 rows"),
        "seed": (1, "the same answers as before"),
    },
    "03_int32_reciprocal": {
        "dtype": ("int64", "T=DT_INT64"),
        "op": ("Cholesky", "Cholesky has CPU kernels for float32"),
        "seed": (1, "share of the votes"),
    },
    "04_missing_gather_tree": {
        "date": ("4 July 1976", "4 July 1976 → ['1976-07-04'"),
        "native": (CAN_COMPILE, "link the kernel in"),
        "seed": (1, "two GPUs"),
    },
    "06_it_worked_in_keras_2": {
        "example": (5, "Tank 5 ends at"),
        "gate": (2, "kept 0.90, and now keeps 0.83"),
        "my_model": (str(DATA / "tank" / "runoff.h5"), "Theano"),
        "seed": (2, "half a day late"),
    },
    "07_inherited_checkpoint": {
        "examples": (8, "8 examples,"),
        "epochs": (2, ", 2 epochs"),
        "seed": (1, "wrote its graph only once"),
    },
    "08_tutorial_from_2018": {
        "my_project": (str(DATA / "tutorial"), "train.py:19"),
        "seed": (2, "A colleague has patched it"),
    },
    "09_it_worked_yesterday": {
        "my_python": (TF1, "1.15.5"),
        "my_project": (str(DATA / "tutorial"), "keras==2.2.4"),
        "seed": (1, "a small helper"),
    },
}
LACKING = {
    "my_python": "TFDEBUGKIT_TF1_PYTHON is not set",
    "tf1_python": "TFDEBUGKIT_TF1_PYTHON is not set",
    "native": "it needs Linux and g++",
}


def sampled(name, *others):
    return pytest.param(
        name, *others, marks=() if name == "06_it_worked_in_keras_2" else pytest.mark.exhaustive
    )


def printed(notebook):
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    return "\n".join(each.get("text") or each.get("data", {}).get("text/plain", "") for each in outputs)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    done = {}

    def once(name):
        if name not in done:
            done[name] = None  # A notebook that fails is not run again for its next parameter.
            folder = tmp_path_factory.mktemp("课程 ")
            parameters = {key: value for key, (value, _) in CHANGES[name].items()}
            notebook = papermill.execute_notebook(
                NOTEBOOKS / f"{name}.ipynb", None, parameters, cwd=folder, progress_bar=False
            )
            done[name] = printed(notebook), folder
        assert done[name], f"{name} failed in an earlier test"
        return done[name]

    return once


@pytest.mark.parametrize(
    ("name", "parameter"), [sampled(name, key) for name in CHANGES for key in CHANGES[name]]
)
def test_the_parameter_changes_what_happens(run, name, parameter):
    value, words = CHANGES[name][parameter]
    if not value:
        pytest.skip(LACKING[parameter])
    assert words not in printed(nbformat.read(NOTEBOOKS / f"{name}.ipynb", 4))
    assert words in run(name)[0]


@pytest.mark.parametrize("name", list(map(sampled, CHANGES)))
def test_no_parameter_is_untested_and_only_the_lessons_folder_is_left(run, name):
    assert papermill.inspect_notebook(NOTEBOOKS / f"{name}.ipynb").keys() == CHANGES[name].keys()
    assert {path.name for path in run(name)[1].iterdir()} <= {f"lesson{name[1]}"}
