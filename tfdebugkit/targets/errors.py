"""The ways in which asking TensorFlow can fail."""


class WorkerError(Exception):
    """TensorFlow gave no answer. The text says why."""


class TensorFlowRaised(WorkerError):
    """The job raised; the text is TensorFlow's own."""


class WorkerDied(WorkerError):
    """The process crashed, was killed or ran out of time."""


class TensorFlowUnavailable(Exception):
    def __init__(self, python: str, reason: str) -> None:
        super().__init__(python, reason)
        self.python, self.reason = python, reason


class OpLibraryRefused(TensorFlowUnavailable):
    """TensorFlow itself works."""
