import os
import subprocess
import sys
from pathlib import Path

import pytest

from tfdebugkit.notebook.lab import place_notebooks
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
    assert last.read_bytes() == (ROOT / "notebooks" / last.name).read_bytes()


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
