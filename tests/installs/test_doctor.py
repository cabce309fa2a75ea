"""doctor on real interpreters. tools/surveys/cure_installations.py breaks and cures whole installations."""

import json
import os
import sys
from importlib import metadata

import pytest

import tfdebugkit
from tests.support import command
from tfdebugkit.targets.installs.privacy import anonymous


def faults(report):
    return [each for each in report.findings if each.severity != "note"]


def test_a_healthy_installation_has_a_line_for_each_part(here):
    report = tfdebugkit.doctor()
    assert faults(report) == [] and report.pip == []
    health = {part.name: part.health for part in report.parts}
    assert {"Python", "keras", "numpy", "protobuf", "h5py", "GPU", "tiny model"} <= health.keys()
    assert set(health.values()) == {"ok"}
    assert "fits, saves and loads" in repr(report) and "fits, saves and loads" in report._repr_html_()
    assert list(here.iterdir()) == []


def test_tensorflow_1_is_examined_and_a_script_named_keras_is_not_run(here, tf1_python):
    (here / "keras.py").write_text("open('ran', 'w')\n")
    (here / "code").mkdir()
    report = tfdebugkit.doctor(tf1_python)
    assert [each.headline for each in faults(report)] == ["keras.py hides the package keras"]
    assert report.parts[-1].health == "ok" and not (here / "ran").exists()


def test_the_kit_finds_that_its_own_numpy_is_half_removed(here, overlay, monkeypatch):
    monkeypatch.setenv("SOME_TOKEN", "s3cr3t-value")
    secrets = f"s3cr3t-value https://me:pw@index.example/simple {os.path.expanduser('~')}/env /home/sam/env"
    files = {"numpy/__init__.py": f"raise ImportError({secrets!r})"}
    overlay("numpy", "1.26.4", files, recorded=[*files, "numpy/version.py"])
    done = command("doctor", "--json")
    report = json.loads(done.stdout)
    assert done.returncode == 1 and report["findings"][0]["rule"] == "damaged-package"
    assert report["pip"][0] == ["install", "--force-reinstall", "--no-deps", "numpy==1.26.4"]
    assert "<hidden> <address> ~/env ~/env" in done.stdout


def test_the_package_that_hides_protobuf_is_named(here, overlay):
    overlay("searcher", "1.0", {"google/__init__.py": ""})
    report = tfdebugkit.doctor(sys.executable)
    assert [each.headline for each in faults(report)] == ["searcher 1.0 hides protobuf"]
    assert report.pip == [["uninstall", "-y", "searcher"]]


def test_a_crash_is_pinned_on_its_step(here, overlay):
    overlay("numpy", metadata.version("numpy"), {"numpy/__init__.py": "import os; os._exit(9)"})
    (finding,) = faults(tfdebugkit.doctor(sys.executable))
    assert finding.rule == "broken-installation"
    assert finding.headline == "import tensorflow fails: the process ended with status 9"


@pytest.mark.skipif(os.name == "nt", reason="needs an executable script")
def test_what_is_no_python_is_a_wrong_call(here):
    (here / "other").write_text("#!/bin/sh\necho hello\n")
    (here / "other").chmod(0o755)
    for path in ("./other", "./absent"):
        with pytest.raises(tfdebugkit.UsageError, match="Python"):
            tfdebugkit.doctor(path)


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        (r"C:\Users\Sam Lee\venv\python.exe", r"~\venv\python.exe"),
        ("/Users/sam/env and /home/王/env", "~/env and ~/env"),
        ("/scratch/keras/env/site-packages/keras/src", "/scratch/USER/env/site-packages/keras/src"),
        ("token hf_abcdefghijklmnop", "token <hidden>"),
    ],
)
def test_nothing_names_the_user(text, shown, monkeypatch):
    monkeypatch.setenv("USER", "keras")
    assert anonymous(text) == shown
