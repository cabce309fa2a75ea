import os
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest

from tfdebugkit import UsageError
from tfdebugkit.lessons.old_tensorflow import doubled_slash
from tfdebugkit.notebook import expect_error
from tfdebugkit.notebook.boxes import RED, Box
from tfdebugkit.notebook.expecting import shortened
from tfdebugkit.notebook.handouts import export_handouts

TF1 = os.environ.get("TFDEBUGKIT_TF1_PYTHON")


def test_an_expected_error_is_shown_and_kept(capsys):
    with expect_error(ValueError, "invalid literal") as failure:
        int("x")
    assert isinstance(failure.error, ValueError)
    assert "invalid literal" in capsys.readouterr().out


def test_anything_but_the_expected_error_fails():
    with pytest.raises(AssertionError, match="nothing failed"), expect_error(ValueError):
        int("1")
    with pytest.raises(AssertionError, match="does not say"), expect_error(ValueError, "other words"):
        int("x")
    with pytest.raises(TypeError), expect_error(ValueError):
        int(None)


def test_a_host_name_with_dots_is_left_out_whole():
    assert shortened("in binary running on a.b.example. Make sure") == "in binary running on …. Make sure"


def test_a_box_shows_markup_as_text():
    assert "<i>" not in Box(RED, "<i>", "<i>", "<i>")._repr_html_()


def test_set_up_is_light_repeatable_and_leaves_nothing(tmp_path):
    script = """
import os, sys
from tfdebugkit.notebook import set_up
home = set_up()
open("file", "w").close()
assert set_up() == home and os.listdir() == []
assert not {"tensorflow", "matplotlib", "ipywidgets"} & sys.modules.keys()
print(home, os.getcwd(), sep="\\n")
"""
    home, scratch = subprocess.check_output(
        [sys.executable, "-c", script], cwd=tmp_path, text=True
    ).splitlines()
    assert tmp_path.samefile(home)
    assert not Path(scratch).parent.exists()


@pytest.mark.skipif(not TF1, reason="TFDEBUGKIT_TF1_PYTHON is not set")
def test_the_recording_is_what_1_15_does():
    assert doubled_slash(Path(TF1)) == doubled_slash() | {"live": True}


def test_a_missing_interpreter_is_named(tmp_path):
    with pytest.raises(UsageError, match="tf1_python: cannot run"):
        doubled_slash(tmp_path / "python")


def test_handouts_and_slides_of_the_shipped_lessons(tmp_path):
    pages = {path.name: path.read_text("utf-8") for path in export_handouts(tmp_path / "课 堂")}
    assert len(pages) == 10
    assert 'href="02_graph_drift.html"' in pages["01_checkpoint_path.html"]
    assert "data:image/png" in pages["02_graph_drift.html"]
    assert "<details><summary><b>Solution" in pages["02_graph_drift.html"]
    assert pages["02_graph_drift.slides.html"].count("<section") > 10


def test_handouts_take_the_teachers_own_edits(tmp_path):
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_markdown_cell("Room 12, 第一课")])
    (tmp_path / "01_mine.ipynb").write_text(nbformat.writes(notebook), "utf-8-sig")
    assert ["Room 12, 第一课" in page.read_text("utf-8") for page in export_handouts(tmp_path)] == [
        True,
        True,
    ]
    (tmp_path / "01_mine.ipynb").write_text("<html>")
    with pytest.raises(UsageError, match="01_mine.ipynb is not a notebook"):
        export_handouts(tmp_path)
