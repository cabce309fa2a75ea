"""A rule about a program or an installation is one new file, and nothing else changes."""

import importlib
import json
import os
import shutil
import sys
import venv
from pathlib import Path

import pytest

import tfdebugkit
from tests.support import FIXTURES
from tfdebugkit.render.html import to_html
from tfdebugkit.rules import all_rules, rules_of

PROGRAM_RULE = '''"""A program says colour."""

def check(case):
    for node in case.group.attributes("colour"):
        patch = case.patch(node)
        patch.rename(node, "color")
        yield case.problem("error", "it says colour", node, "", "write color", patch)
'''
INSTALLATION_RULE = '''"""An installation has packages."""

from tfdebugkit.rules.problem import Problem

def check(case):
    yield Problem("warning", f"it has {len(case.installation.packages)} packages")
'''


@pytest.fixture
def project(here, monkeypatch):
    """A script and a model, with the two rules lying in their families' packages."""
    for family, source in (("code", PROGRAM_RULE), ("environment", INSTALLATION_RULE)):
        Path(family).mkdir()
        Path(family, f"toy_{family}.py").write_text(source)
        package = importlib.import_module(f"tfdebugkit.rules.{family}")
        monkeypatch.setattr(package, "__path__", [*package.__path__, str(here / family)])
    shutil.copytree(FIXTURES / "lstm_115", "project/model")
    Path("project/main.py").write_text("pen.colour\n")
    forget_rules()
    yield "project"
    forget_rules()


def forget_rules():
    all_rules.cache_clear()
    rules_of.cache_clear()
    for family in ("code", "environment"):
        sys.modules.pop(f"tfdebugkit.rules.{family}.toy_{family}", None)


def is_in_every_view(report, *words):
    views = repr(report), to_html(report), json.dumps(report.to_dict())
    return all(word in view for word in words for view in views)


def test_a_rule_on_programs(project):
    assert is_in_every_view(tfdebugkit.check(project), "toy-code", "it says colour", "main.py")
    assert Path(tfdebugkit.fix(project, "out", quick=True).project, "main.py").read_text() == "pen.color\n"
    assert tfdebugkit.inspect(project).variables == tfdebugkit.inspect(FIXTURES / "lstm_115").variables != []


def test_a_rule_on_installations(project):
    venv.create("empty")
    python = Path("empty", "Scripts" if os.name == "nt" else "bin", "python")
    for report in (tfdebugkit.check(project, python=python), tfdebugkit.doctor(python)):
        assert is_in_every_view(report, "toy-environment", "it has 0 packages")
