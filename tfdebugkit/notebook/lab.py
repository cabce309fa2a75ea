"""`tfdebugkit lab`: put the notebooks in a folder, and open JupyterLab there."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path
from urllib.parse import quote

from tfdebugkit.files.paths import local
from tfdebugkit.report import UsageError

DEFAULT_FOLDER = "tfdebugkit-notebooks"
FIRST_NOTEBOOK = "00_start_here.ipynb"
IN_A_WHEEL = Path(__file__).parents[1] / "lessons" / "notebooks"
IN_A_CHECKOUT = Path(__file__).parents[2] / "notebooks"
ROOT_ARGUMENT = re.compile(r"--(?:\w+\.(?:root|notebook)_dir|notebook-dir)(?:=|\0)([^\0]+)")


def shipped_notebooks() -> list[Path]:
    return sorted((IN_A_WHEEL if IN_A_WHEEL.is_dir() else IN_A_CHECKOUT).glob("[0-9][0-9]_*.ipynb"))


def is_lesson(notebook: Path) -> bool:
    return bool(re.match(r"0[1-46-9]_", notebook.name))


def place_notebooks(folder: str | os.PathLike[str]) -> list[Path]:
    """Copy the notebooks that `folder` lacks. Gives the path there of each, whether copied or kept."""
    target, placed = Path(local(folder, "folder")), []
    try:
        target.mkdir(parents=True, exist_ok=True)
        for notebook in shipped_notebooks():
            placed.append(target / notebook.name)
            if not os.path.lexists(placed[-1]):
                placed[-1].write_bytes(_for_a_learner(notebook))
    except OSError as error:
        raise UsageError(f"the notebooks cannot be put in {target}: {error.strerror}") from None
    return placed


def _for_a_learner(path: Path) -> bytes:
    """A lesson's outputs would answer each "What do you expect?" in advance."""
    if not is_lesson(path):
        return path.read_bytes()
    notebook = json.loads(path.read_bytes())
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            cell.update(outputs=[], execution_count=None)
    return json.dumps(notebook, indent=1, ensure_ascii=False).encode() + b"\n"


def open_lab(folder: str | None, jupyter_args: list[str]) -> int:
    """Runs until JupyterLab is shut down, and gives its exit status."""
    target = Path(local(folder or DEFAULT_FOLDER, "folder")).absolute()
    command = [sys.executable, "-m", "jupyterlab", *_opening_on(target, jupyter_args), *jupyter_args]
    place_notebooks(target)
    # A kernel may be registered as plain "python", which must be this one.
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ.get("PATH", os.defpath)])
    server = subprocess.Popen(command, cwd=target, env=os.environ | {"PATH": path})
    while True:
        try:
            return server.wait()
        except KeyboardInterrupt:
            continue  # JupyterLab gets Ctrl-C too, and asks whether to stop.


def _opening_on(target: Path, jupyter_args: list[str]) -> list[str]:
    """The folder is the root, whatever the user's configuration says, unless an argument names another."""
    given = ROOT_ARGUMENT.search("\0".join(jupyter_args))
    root = (target / os.path.expanduser(given[1]) if given else target).resolve()
    if not target.resolve().is_relative_to(root):
        raise UsageError(f"the notebooks in {target} cannot be reached from Jupyter's root, {root}")
    first = (target.resolve() / FIRST_NOTEBOOK).relative_to(root).as_posix()
    owners = () if given else ("ServerApp", "FileContentsManager")
    places = [f"--{owner}.{name}={root}" for owner in owners for name in ("root_dir", "preferred_dir")]
    return [f"--LabApp.default_url=/lab/tree/{quote(first)}", *places]
