"""Store a release's notebooks, less their outputs, so that the tests can run what its users still have.

Usage: python tools/keep_released_notebooks.py COMMIT
"""

import subprocess
import sys
from pathlib import Path

import nbformat

ROOT = Path(__file__).resolve().parent.parent


def git(*words):
    return subprocess.check_output(["git", *words], cwd=ROOT, encoding="utf-8")


def main(commit):
    folder = ROOT / "tests" / "fixtures" / "released" / commit
    folder.mkdir(parents=True, exist_ok=True)
    for name in git("ls-tree", "--name-only", f"{commit}:notebooks").split():
        notebook = nbformat.reads(git("show", f"{commit}:notebooks/{name}"), as_version=4)
        for cell in notebook.cells:
            if cell.cell_type == "code":
                cell.outputs, cell.execution_count = [], None
        nbformat.write(notebook, folder / name)


if __name__ == "__main__":
    main(sys.argv[1])
