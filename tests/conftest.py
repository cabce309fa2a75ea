import gc
import os
import runpy
import shutil
import signal
from pathlib import Path

import pytest

from tests.support import FIXTURES
from tfdebugkit.engine.check import diagnosis

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
STARTUP = Path(__file__).with_name("startup")
runpy.run_path(str(STARTUP / "sitecustomize.py"))
os.environ["PYTHONPATH"] = os.pathsep.join(
    dict.fromkeys(filter(None, [*os.environ.get("PYTHONPATH", "").split(os.pathsep), str(STARTUP)]))
)

# They take longest, so they start first, and no core is left waiting at the end.
STARTED_FIRST = ("tests/browser/", "tests/test_native.py", "tests/workbench/test_batch.py", "notebooks/")


def pytest_addoption(parser):
    parser.addoption("--all", action="store_true", help="Also run the exhaustive tests, and every recording.")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("all"):
        config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker("exhaustive")])
        items[:] = [item for item in items if not item.get_closest_marker("exhaustive")]
    items.sort(key=lambda item: not item.nodeid.startswith(STARTED_FIRST))


def pytest_runtest_setup():
    gc.freeze()  # Keras searches all objects for garbage at each clear_session and each quantize.


@pytest.fixture(scope="session")
def runs_all(pytestconfig):
    """False in the quick run, where a test with many cases takes a fixed sample of them."""
    return pytestconfig.getoption("all")


@pytest.fixture
def here(tmp_path, monkeypatch):
    """An empty working folder."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def old_model(here):
    """Copies a model that an old TensorFlow wrote, and gives its folder."""
    return lambda name: shutil.copytree(FIXTURES / name, here / name).relative_to(here)


@pytest.fixture
def ctrl_c():
    """Lets child processes be interrupted: a shell's background job passes SIGINT on as ignored."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.fixture
def tf1_python():
    return os.environ.get("TFDEBUGKIT_TF1_PYTHON") or pytest.skip(
        "TFDEBUGKIT_TF1_PYTHON names no TensorFlow 1.15"
    )


@pytest.fixture(autouse=True)
def crashed_checks(monkeypatch):
    """A rule that crashes fails the test, whatever it asserts. A test of that empties the list."""
    crashes, report = [], diagnosis.could_not_judge
    monkeypatch.setattr(
        diagnosis, "could_not_judge", lambda model, found: crashes.append(found) or report(model, found)
    )
    yield crashes
    assert not crashes
