"""What TensorFlow 1.15 makes of a doubled slash: asked live, or from a recording."""

import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from tfdebugkit.report import UsageError

RECORDING = Path(__file__).parent / "data" / "doubled_slash.json"
PROBE = Path(__file__).parent / "samples" / "slash_probe.py"


def doubled_slash(python: Path | None = None) -> dict[str, Any]:
    """The keys are `version`, `live`, and `outcomes`: for each path, its error or "restores"."""
    if python is None:
        return {**json.loads(RECORDING.read_text("utf-8")), "live": False}
    with tempfile.TemporaryDirectory() as folder:
        command = [str(python), str(PROBE)]
        try:
            done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
        except OSError as error:
            raise UsageError(f"tf1_python: cannot run {python}: {error.strerror}") from None
    if done.returncode:
        raise UsageError(f"tf1_python: {python} could not save a checkpoint:\n{done.stderr[-1000:]}")
    answer = json.loads(done.stdout.splitlines()[-1])
    if not answer["version"].startswith("1."):
        raise UsageError(
            f"tf1_python: {python} has TensorFlow {answer['version']}, and the lesson needs 1.15"
        )
    return {**answer, "live": True}
