"""The ways in which asking TensorFlow can fail. Its error texts are turned into codes here, and only here."""

import re

from tfdebugkit.advice import advise
from tfdebugkit.report import UsageError

_LIBRARIES = {"numpy": "NumPy", "h5py": "h5py", "google": "protobuf", "ml_dtypes": "ml-dtypes"}
_FAILED_NODE = re.compile(r"for '\{\{node ([^}]+)\}\}|for '([^']+)' \(op:")
_OF_INPUTS = (
    "InvalidArgumentError",
    "UnimplementedError",
    "ResourceExhaustedError",
    "UnknownError",
    "ValueError",
)
NOTED_SHAPES_ERROR = "has an _output_shapes attribute inconsistent with the GraphDef"


class WorkerError(Exception):
    """TensorFlow gave no answer. The text says why."""


class TensorFlowRaised(WorkerError):
    """The job raised. `exception` is the name of the class, and `text` is TensorFlow's own."""

    def __init__(self, exception: str, text: str) -> None:
        super().__init__(exception, text)
        self.exception, self.text = exception, text

    def __str__(self) -> str:
        return f"{self.exception}: {self.text}"

    @property
    def summary(self) -> str:
        """On one short line, without the stack that TensorFlow 2 puts before the cause."""
        cause = re.split(r"^Node: '.*'\n", self.text, maxsplit=1, flags=re.MULTILINE)[-1]
        return " ".join(f"{self.exception}: {cause.partition('Original stack trace')[0]}".split())[:200]

    @property
    def refuses_noted_shapes(self) -> bool:
        return NOTED_SHAPES_ERROR in self.text

    @property
    def may_be_bad_input(self) -> bool:
        """Any other kind, such as an uninitialised table or a missing kernel, is the model's own."""
        unplaced = re.search(r"No (registered .* )?OpKernel|not registered|Cannot assign a device", self.text)
        return self.exception in _OF_INPUTS and not unplaced

    @property
    def node(self) -> str | None:
        found = re.search(r"\{\{node ([^}]+)\}\}|\[\[node (\S+)", self.text)
        return (found[1] or found[2]) if found else None

    @property
    def shape_failure(self) -> tuple[str, str] | None:
        """The node at which shape inference failed, and the reason."""
        found = _FAILED_NODE.search(self.text)
        return (found[1] or found[2], self.text[: found.start()].strip()) if found else None


class WorkerDied(WorkerError):
    """The process crashed, was killed or ran out of time."""


class OutOfMemory(WorkerDied):
    """The worker ran out of memory, which says nothing about the model."""


class TensorFlowUnavailable(Exception):
    def __init__(self, python: str, reason: str) -> None:
        super().__init__(python, reason)
        self.python, self.reason = python, reason


class OpLibraryRefused(TensorFlowUnavailable):
    """TensorFlow itself works."""


def unusable(library: str, reason: str) -> UsageError:
    return UsageError(
        advise("{} fails to import, so nothing was judged ({}); run: {tfdebugkit doctor}", library, reason)
    )


def refuse_if_a_library_failed(error: Exception) -> None:
    """Raises UsageError if this came from importing a library of ours, which says nothing about a model."""
    import traceback

    frames = (
        frame for frame, _ in traceback.walk_tb(error.__traceback__) if frame.f_code.co_name == "<module>"
    )
    modules = [frame.f_globals.get("__name__", "") for frame in frames]
    for module in reversed([*modules, error.name or ""] if isinstance(error, ImportError) else modules):
        if library := _LIBRARIES.get(module.partition(".")[0]):
            raise unusable(library, f"{type(error).__name__}: {error}".strip().splitlines()[0]) from None
