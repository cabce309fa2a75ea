"""Each cure that is printed for a recorded error is carried out, and must work. See cure_files.py."""

import json
import os
import re
import subprocess
import sys
from collections import defaultdict
from importlib import metadata
from pathlib import Path

import pytest

from tests.explain.cure_files import CURES, advice_of, pattern
from tfdebugkit.engine.explain.blanks import UNKNOWN_MODEL, UNKNOWN_RELEASE

ROOT = Path(__file__).parents[2]
KERAS = int(metadata.version("keras")[0])
KERAS_OF = {"2.15.1": 2, "2.22.0": 3}
# What cannot be done on a Linux machine with a CPU. docs/explain.md repeats this list.
EXEMPT = {
    "use a GPU": "it needs one",
    "add tensorflow-lite-select-tf-ops to the app": "it needs Android or iOS",
    "register the op with the interpreter": "it needs Android or iOS",
    "upgrade the app's Lite or LiteRT library": "it needs Android or iOS",
}
JOINING = re.compile(r"\b(or|and|then|Otherwise)\b|[\s;,.]")

HERE = [cure for cure in CURES.values() if cure.runs_on(KERAS)]
SAMPLE = [cure.place for cure in HERE if "slow" not in cure.tags][::14]
OTHERS = [cure.place for cure in HERE if cure.place not in SAMPLE]


@pytest.fixture(scope="module")
def printed(explained):
    """Each rule's advice for the recordings, with the versions that get it."""
    found = defaultdict(set)
    for (version, _), findings in explained.items():
        for finding in findings:
            found[finding.rule, advice_of(finding)].add(version)
    return found


def left_over(rule, advice, keras):
    """What remains of the advice once all that is carried out on this Keras is struck out."""
    cures = [each for each in CURES.values() if each.rule == rule]
    counted = [each for each in cures if not keras or each.counts_for(keras)]
    letters = list(advice)
    for words in [
        *(words for each in counted for words in each.words),
        *EXEMPT,
        UNKNOWN_MODEL,
        UNKNOWN_RELEASE,
    ]:
        for match in pattern(words).finditer(advice):
            letters[match.start() : match.end()] = " " * len(match[0])
    rest = " ".join("".join(letters).split())
    return rest if JOINING.sub("", rest) else ""


def test_every_word_of_the_advice_for_a_recording_has_its_cure(printed):
    untried = {
        (rule, rest)
        for (rule, advice), versions in printed.items()
        for keras in set(map(KERAS_OF.get, versions))
        if (rest := left_over(rule, advice, keras))
    }
    assert sorted(untried) == []
    assert left_over("label-shape", "write Dense(3) as the last layer, or pray", 3) == ", or pray"


def test_the_docs_repeat_the_exemptions_and_each_is_needed(printed):
    docs = (ROOT / "docs" / "explain.md").read_text("utf-8")
    for words, reason in EXEMPT.items():
        assert f"| {words} | {reason} |" in docs
        assert any(words in advice for _, advice in printed)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="each shell is a fork")
@pytest.mark.parametrize(
    "places",
    [SAMPLE, *(pytest.param(OTHERS[half::2], marks=pytest.mark.exhaustive) for half in (0, 1))],
    ids=["sample", "one half", "other half"],
)
def test_each_cure_works_as_it_is_typed(places, printed, tmp_path):
    recorded = defaultdict(list)
    for rule, advice in printed:
        recorded[rule].append(advice)
    (tmp_path / "recorded.json").write_text(json.dumps(recorded))
    # With oneDNN, which not every CPU has, channels may come first.
    environment = os.environ | {"TF_ENABLE_ONEDNN_OPTS": "0", "TF_CPP_MIN_LOG_LEVEL": "1"}
    command = [sys.executable, "-m", "tests.explain.fresh_kernels", tmp_path, *places]
    subprocess.run(command, cwd=ROOT, env=environment, check=True)
    answers = {place: (tmp_path / place.replace(":", "-")).read_text("utf-8") for place in places}
    wrong = [f"{place}\n{answer}" for place, answer in answers.items() if answer != "works"]
    assert all("\nskipped: " in each for each in wrong), "\n".join(wrong)
    if wrong:
        pytest.skip(f"the others work, but {wrong}")
