import shutil

import matplotlib
import pytest

from tfdebugkit.notebook.workbench.samples import DATA

matplotlib.use("agg")


@pytest.fixture
def here(tmp_path, monkeypatch):
    """The current folder, which holds the samples: dates/frozen.pb and four checkpoints in stripes/."""
    monkeypatch.chdir(tmp_path)
    shutil.copytree(DATA / "stripes", "stripes")
    shutil.copytree(DATA / "dates", "dates")
    return tmp_path
