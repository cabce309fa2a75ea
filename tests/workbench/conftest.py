import shutil

import matplotlib
import pytest

from tfdebugkit.notebook.workbench.samples import DATA

matplotlib.use("agg")


@pytest.fixture
def here(here):
    """The current folder, which holds the samples: dates/frozen.pb and four checkpoints in stripes/."""
    shutil.copytree(DATA / "stripes", "stripes")
    shutil.copytree(DATA / "dates", "dates")
    return here
