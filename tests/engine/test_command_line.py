import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import tfdebugkit
from tests.support import FIXTURES, command, save_variables, some_weights, v1
from tfdebugkit.options import parse_input
from tfdebugkit.rules import all_rules

BROKEN, HEALTHY = FIXTURES / "gather_tree_12" / "frozen.pb", FIXTURES / "lstm_10" / "model.ckpt"


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (["check", HEALTHY], 0),
        (["check", BROKEN], 1),
        (["check", "absent"], 1),
        (["check"], 2),
        (["check", HEALTHY, "--input", "x=two"], 2),
        (["check", HEALTHY, "--written-by", "old"], 2),
        (["fix", BROKEN, "-o", "out", "--dry-run"], 0),
        (["fix", BROKEN, "-o", "."], 2),
        (["inspect", HEALTHY], 0),
        (["diff", HEALTHY, "absent"], 1),
        (["explain", "-"], 1),
    ],
)
def test_json_is_one_object_whatever_the_status(here, arguments, status):
    done = command(*arguments, "--json", input="nothing of ours")
    assert done.returncode == status and "Traceback" not in done.stderr
    assert json.loads(done.stdout).keys() >= {"schema", "findings", "skipped"}


def test_the_report_of_schema_1():
    report = json.loads(command("check", BROKEN, "--json").stdout)
    assert report["schema"] == 1
    assert list(report["findings"][0])[:8] == [
        "rule",
        "family",
        "severity",
        "message",
        "file",
        "facts",
        "help",
        "fix",
    ]
    assert report["findings"][0]["fix"] == {
        "title": "Replace GatherTree with core ops",
        "safe": True,
        "edits": [],
    }
    assert list(report["skipped"][0]) == ["check", "why"]
    assert report["models"] == [
        {"path": str(BROKEN), "kind": "graph", "health": "error", "rules": ["missing-op"]}
    ]


@pytest.mark.skipif(os.name == "nt", reason="splits the command as a POSIX shell does")
def test_the_suggested_command_works_with_an_awkward_path(here):
    shutil.copy(BROKEN, "it's $HOME 模型.pb")
    suggestion = tfdebugkit.check("it's $HOME 模型.pb").findings[0].help.partition("run: tfdebugkit ")[2]
    assert command(*shlex.split(suggestion), "--quick").returncode == 0
    assert tfdebugkit.check("it's $HOME 模型-fixed").ok


def test_escape_codes_in_names_stay_text(here):
    graph = v1().GraphDef()
    graph.node.add(name="a", op="NoOp")
    graph.node.add(name="\x1b[2J[red]\nerror[fake]", op="Gone")
    Path("g.pb").write_bytes(graph.SerializeToString())
    text = str(tfdebugkit.check("g.pb"))
    assert "\x1b" not in text and "\\x1b[2J[red]\\nerror[fake]" in text


def test_a_terminal_that_cannot_show_a_name(here):
    save_variables("模型/m", some_weights())
    done = command("check", "模型", env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert done.returncode == 0 and "Traceback" not in done.stderr


def test_check_imports_nothing_heavy():
    tfdebugkit.check(HEALTHY)
    code = "import sys, tfdebugkit; tfdebugkit.check(sys.argv[1]);"
    code += "print({'tensorflow', 'numpy', 'jinja2', 'tfdebugkit.programs.source'} & set(sys.modules))"
    assert (
        subprocess.run([sys.executable, "-c", code, HEALTHY], capture_output=True, text=True).stdout
        == "set()\n"
    )


def test_a_tree_is_audited_in_several_processes(here):
    for number in range(40):
        shutil.copytree((BROKEN if number % 4 else HEALTHY).parent, f"tree/{number:02d}")
    Path("tree/00/model.ckpt.index").write_bytes(b"")
    done = command("check", "tree", "--html", "report.html")
    assert "30 models  missing-op" in done.stdout and "1 model    empty-file" in done.stdout
    assert "tree/39/frozen.pb".replace("/", os.sep) in Path("report.html").read_text("utf-8")


def test_rule_pages():
    listing = command("rule").stdout
    assert all(name in listing and rule.title.endswith(".") for name, rule in all_rules().items())
    assert "latest_checkpoint" in command("rule", "stale-state-file").stdout
    assert "stale-state-file" in command("rule", "stale-state").stderr


@pytest.mark.parametrize(
    ("text", "parsed"),
    [
        ("x=6,256", ("x", (6, 256))),
        ("a/b:0=[?, 3]", ("a/b:0", (None, 3))),
        ("x=", ("x", ())),
        ("x", ("x", None)),
    ],
)
def test_input_shapes(text, parsed):
    assert parse_input(text) == parsed
