"""What users keep from an earlier release still runs."""

import ast
import re
from pathlib import Path

import nbformat
import papermill
import pytest

import tfdebugkit.lessons
import tfdebugkit.notebook

ROOT = Path(__file__).parent.parent
RELEASED = sorted(ROOT.glob("tests/fixtures/released/*/*.ipynb"))
PUBLIC = {
    "tfdebugkit": tfdebugkit,
    "tfdebugkit.notebook": tfdebugkit.notebook,
    "tfdebugkit.lessons": tfdebugkit.lessons,
}


def code_of(path):
    return [cell.source for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]


def sampled(path):
    is_in_sample = path.name.startswith(("00", "01", "06"))
    marks = () if is_in_sample else pytest.mark.exhaustive
    return pytest.param(path, id=f"{path.parent.name}-{path.stem}", marks=marks)


@pytest.mark.parametrize("path", list(map(sampled, RELEASED)))
def test_a_released_notebook_runs(path, tmp_path):
    if code_of(path) == code_of(ROOT / "notebooks" / path.name):
        pytest.skip("today's notebook has the same code, and nbval runs it")
    notebook = papermill.execute_notebook(path, None, cwd=tmp_path, progress_bar=False)
    assert any(cell.get("outputs") for cell in notebook.cells)


def test_released_and_todays_notebooks_import_only_public_names():
    imported = set()
    for path in [*RELEASED, *ROOT.glob("notebooks/[0-9][0-9]_*.ipynb")]:
        for cell in nbformat.read(path, 4).cells:
            code = re.sub(r"(?m)^%.*", "", cell.source) if cell.cell_type == "code" else ""
            for node in ast.walk(ast.parse(code)):
                if isinstance(node, ast.ImportFrom) and node.module.startswith("tfdebugkit"):
                    imported |= {(node.module, each.name) for each in node.names}
    public = {(name, each) for name, module in PUBLIC.items() for each in module.__all__}
    assert imported and imported <= public
