"""Advice names the flag, keyword, parameter or control of the place where it is shown."""

import ast
import re
from pathlib import Path

import pytest

import tfdebugkit
from tests.support import command as run_command
from tfdebugkit.formatting import command, shell_word
from tfdebugkit.notebook.workbench.parameters import OF_FIX, Parameters
from tfdebugkit.notebook.workbench.places import IN_A_BATCH, LABELS, ON_THE_REPAIR_TAB
from tfdebugkit.notebook.workbench.settings import OF_CHECK
from tfdebugkit.render.advice import COMMAND_LINE, PYTHON, _unquoted, all_options

PLACES = PYTHON, IN_A_BATCH, ON_THE_REPAIR_TAB


@pytest.mark.parametrize(
    "spellings",
    [
        (
            "run: " + command("fix", "my run", "-o", "out", "--saved-model", "--unsafe"),
            'run: tfdebugkit.fix("my run", "out", unsafe=True, to="saved-model")',
            "run this notebook with repair_to=out, unsafe=True, to=saved-model",
            "use the Repair tab, with “Also make unsafe repairs” and “Write it as” set to saved-model",
        ),
        (
            "add --input x:0=-1,28, or give --python the old one",
            'add inputs={"x:0": (None, 28)}, or give python= the old one',
            "add inputs=x:0=-1,28, or give `python` the old one",
            "add “Inputs” set to x:0=-1,28, or give “Another Python” the old one",
        ),
        (
            "tfdebugkit inspect lists them; or run: tfdebugkit check .",
            'tfdebugkit.inspect lists them; or run: tfdebugkit.check(".")',
            "this notebook lists them; or run this notebook with model=.",
            "the Contents tab lists them; or use the Findings tab on .",
        ),
        ("link with --whole-archive, or set --input_binary",) * 4,
    ],
)
def test_one_advice_in_four_places(spellings):
    assert tuple(place.text(spellings[0]) for place in (COMMAND_LINE, *PLACES)) == spellings


@pytest.mark.parametrize("windows", [False, True])
@pytest.mark.parametrize("path", ["C:\\my models\\a.pb", "it's $5", 'a"b', "模型"])
def test_a_quoted_path_comes_back_as_it_was(path, windows):
    assert _unquoted(shell_word(path, windows), windows) == path


def test_no_flag_that_the_engine_names_is_left_in_another_place():
    flags = "|".join(option.flag for option in all_options().values())
    package = Path(tfdebugkit.__file__).parent
    files = [
        file for part in ("engine", "rules", "edit", "formats") for file in (package / part).rglob("*.py")
    ]
    nodes = (node for file in files for node in ast.walk(ast.parse(file.read_text("utf-8"))))
    texts = {node.value for node in nodes if isinstance(node, ast.Constant) and " --" in str(node.value)}
    assert len(texts) > 30
    assert [text for text in texts for place in PLACES if re.search(rf" ({flags})\b", place.text(text))] == []


def test_every_option_has_a_control_and_a_parameter():
    assert {*OF_CHECK, *OF_FIX} <= LABELS.keys() & vars(Parameters()).keys()


def test_the_call_that_python_is_advised_works_and_the_json_keeps_the_command(here):
    (here / "dates").rename(here / "it's 模型")
    report = tfdebugkit.check("it's 模型/frozen.pb")
    [call] = re.findall(r"help: run: (.*)", repr(report))
    assert eval(call[:-1] + ", quick=True)").out == "frozen-fixed"
    assert report.to_dict()["findings"][0]["help"].startswith("run: tfdebugkit fix ")


def test_a_refusal_names_keywords_in_python_and_flags_in_a_terminal(here):
    with pytest.raises(tfdebugkit.UsageError, match="rename= and drop= need"):
        tfdebugkit.fix("dates", "out", drop="x")
    assert "--rename and --drop need" in run_command("fix", "dates", "-o", "out", "--drop", "x").stderr
