import json
from pathlib import Path

import pytest

from tfdebugkit.engine.explain.causes import explain

ERRORS = Path(__file__).parent.parent / "fixtures" / "errors"


@pytest.fixture(scope="session")
def recordings():
    """What each version of TensorFlow raised for each case, from tools/fixtures/provoke_errors.py."""
    files = ERRORS.glob("tensorflow-*.json")
    return {file.stem.removeprefix("tensorflow-"): json.loads(file.read_bytes()) for file in files}


@pytest.fixture(scope="session")
def explained(recordings, tmp_path_factory):
    """The findings for each version and case."""
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("empty"))
        return {
            (version, case): explain(text).findings
            for version, texts in recordings.items()
            for case, text in texts.items()
        }


@pytest.fixture(scope="session")
def recorded(recordings):
    return lambda case, version="2.22.0": recordings[version][case]


@pytest.fixture(scope="session")
def expected_rules():
    rules = {}
    for block in (ERRORS / "rules.txt").read_text().split("\n\n")[1:]:
        rule, *cases = block.split()
        rules |= {case: [] if rule == "none" else [rule] for case in cases}
    return lambda case, version: rules.get(f"{case}@{version}", rules[case])


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    """The paths in the recordings are relative, and must name nothing."""
    monkeypatch.chdir(tmp_path)
