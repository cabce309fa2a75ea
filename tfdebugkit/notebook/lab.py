"""`tfdebugkit lab`: put the notebooks in a folder, and open JupyterLab there."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from tfdebugkit.files.paths import local
from tfdebugkit.report import UsageError

DEFAULT_FOLDER = "tfdebugkit-notebooks"
FIRST_NOTEBOOK = "00_start_here.ipynb"
IN_A_WHEEL = Path(__file__).parents[1] / "lessons" / "notebooks"
IN_A_CHECKOUT = Path(__file__).parents[2] / "notebooks"


def place_notebooks(folder: str | os.PathLike[str]) -> list[Path]:
    """Copy the notebooks that `folder` lacks. Gives the path there of each, whether copied or kept."""
    source = IN_A_WHEEL if IN_A_WHEEL.is_dir() else IN_A_CHECKOUT
    target, placed = Path(local(folder, "folder")), []
    try:
        target.mkdir(parents=True, exist_ok=True)
        for notebook in sorted(source.glob("[0-9][0-9]_*.ipynb")):
            placed.append(target / notebook.name)
            if not os.path.lexists(placed[-1]):
                shutil.copyfile(notebook, placed[-1])
    except OSError as error:
        raise UsageError(f"the notebooks cannot be put in {target}: {error.strerror}") from None
    return placed


def open_lab(folder: str | None, jupyter_args: list[str]) -> int:
    """Runs until JupyterLab is shut down, and gives its exit status."""
    target = Path(local(folder or DEFAULT_FOLDER, "folder")).absolute()
    place_notebooks(target)
    command = [sys.executable, "-m", "jupyterlab", f"--LabApp.default_url=/lab/tree/{FIRST_NOTEBOOK}"]
    # A kernel may be registered as plain "python", which must be this one.
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ.get("PATH", os.defpath)])
    server = subprocess.Popen([*command, *jupyter_args], cwd=target, env=os.environ | {"PATH": path})
    while True:
        try:
            return server.wait()
        except KeyboardInterrupt:
            continue  # JupyterLab gets Ctrl-C too, and asks whether to stop.
