"""One TensorFlow: an interpreter, and the op libraries loaded into it."""

import importlib.util
import os
import sys
from dataclasses import dataclass
from pathlib import Path

from tfdebugkit.targets.errors import TensorFlowUnavailable
from tfdebugkit.targets.jobs import Answer, Job, LoadOpLibraries, RegisterExtraOps

FIND_TENSORFLOW = "import importlib.util as u; s = u.find_spec('tensorflow'); print(s and s.origin or '')"


@dataclass(frozen=True)
class Interpreter:
    python: str = sys.executable
    op_libraries: tuple[str, ...] = ()
    with_contrib: bool = False  # also register the ops of tf.contrib and Addons, where they are installed

    def run(self, job: Job[Answer]) -> Answer:
        from tfdebugkit.targets.process import WORKERS

        setup: list[Job[None]] = [RegisterExtraOps()] if self.with_contrib else []
        setup += [LoadOpLibraries(self.op_libraries)] if self.op_libraries else []
        return WORKERS.run(self.python, tuple(setup), job)

    def build_stamp(self) -> str:
        """Changes whenever TensorFlow or an op library is replaced, and costs no import of it."""
        origin = self._tensorflow_file()
        if not origin:
            raise TensorFlowUnavailable(self.python, "No module named 'tensorflow'")
        files = [(path, os.stat(path)) for path in (origin, *self.op_libraries)]
        has_tf_keras = Path(origin).parent.with_name("tf_keras").exists()
        return repr(
            [self.python, has_tf_keras, *((path, stat.st_size, stat.st_mtime_ns) for path, stat in files)]
        )

    def _tensorflow_file(self) -> str | None:
        if self.python == sys.executable:
            if module := sys.modules.get("tensorflow"):
                return module.__file__
            spec = importlib.util.find_spec("tensorflow")
            return spec.origin if spec else None
        import subprocess

        try:
            found = subprocess.run([self.python, "-c", FIND_TENSORFLOW], capture_output=True, timeout=60)
        except (OSError, subprocess.TimeoutExpired) as error:
            raise TensorFlowUnavailable(self.python, str(error)) from None
        origin = os.fsdecode(found.stdout).strip()
        return origin if os.path.isfile(origin) else None


OWN = Interpreter()
