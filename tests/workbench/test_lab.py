import os
import subprocess
import sys
from pathlib import Path

import nbformat
import papermill
import pytest

from tfdebugkit.notebook.lab import _opening_on, place_notebooks
from tfdebugkit.report import UsageError

ROOT = Path(__file__).parents[2]
NOTEBOOKS = sorted(path.name for path in (ROOT / "notebooks").glob("0*.ipynb"))
USE_THE_WHEEL = """
import tfdebugkit
from tfdebugkit.notebook import Workbench, lab
lab.place_notebooks("placed")
Workbench().show()
print(tfdebugkit.__file__)
print(tfdebugkit.check("tfdebugkit-samples")._repr_html_())
"""


def test_an_edited_notebook_is_kept_and_a_deleted_one_comes_back(tmp_path):
    first, *_, last = place_notebooks(tmp_path / "我的 notebooks")
    first.write_text("my notes")
    last.unlink()
    assert [path.name for path in place_notebooks(first.parent)] == NOTEBOOKS
    assert first.read_text() == "my notes"
    shipped, placed = nbformat.read(ROOT / "notebooks" / last.name, 4), nbformat.read(last, 4)
    assert [cell.source for cell in placed.cells] == [cell.source for cell in shipped.cells]


def test_a_learners_copy_gives_no_answer_away(tmp_path):
    lessons = [
        path for path in place_notebooks(tmp_path) if "What do you expect?**" in path.read_text("utf-8")
    ]
    papermill.execute_notebook(lessons[1], tmp_path / "learner.ipynb", {"seed": 7}, prepare_only=True)
    for path in *lessons[1:], tmp_path / "learner.ipynb":
        assert not any(cell.get("outputs") for cell in nbformat.read(path, 4).cells)


def test_a_root_that_is_given_to_jupyter_must_hold_the_notebooks(tmp_path):
    folder = tmp_path / "my course"
    for given in [f"--ServerApp.root_dir={tmp_path}"], ["--notebook-dir", str(tmp_path)]:
        assert _opening_on(folder, given) == [
            "--LabApp.default_url=/lab/tree/my%20course/00_start_here.ipynb"
        ]
    with pytest.raises(UsageError, match="cannot be reached"):
        _opening_on(folder, [f"--notebook-dir={tmp_path / 'other'}"])


def test_a_file_is_refused_as_the_folder(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(UsageError, match="cannot be put in"):
        place_notebooks(tmp_path / "file")


def test_the_wheel_works_outside_the_checkout(tmp_path):
    def python(*arguments, **options):
        done = subprocess.run([sys.executable, *arguments], cwd=tmp_path, capture_output=True, **options)
        assert done.returncode == 0, done.stderr.decode()
        return done.stdout.decode()

    site = tmp_path / "site"
    python("-m", "build", "--wheel", "--no-isolation", "--outdir", "dist", ROOT)
    python("-m", "pip", "install", "--no-deps", "--no-index", "--target", site, *tmp_path.glob("dist/*.whl"))
    sources = [path for path in (ROOT / "tfdebugkit").rglob("*.*") if "__pycache__" not in path.parts]
    assert [path for path in sources if not (site / path.relative_to(ROOT)).exists()] == []
    printed = python("-c", USE_THE_WHEEL, env=os.environ | {"PYTHONPATH": str(site), "PYTHONUTF8": "1"})
    assert str(site / "tfdebugkit") in printed
    assert "tf.contrib.seq2seq" in printed
    assert sorted(os.listdir(tmp_path / "placed")) == NOTEBOOKS
    assert sorted(os.listdir(site / "tfdebugkit/lessons/notebooks")) == NOTEBOOKS
