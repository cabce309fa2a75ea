"""The target's Keras: what it accepts, and the jobs that it can be given."""

import glob
import json
import os
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

from tfdebugkit.targets import cache as disk
from tfdebugkit.targets.errors import TensorFlowRaised, TensorFlowUnavailable, WorkerError
from tfdebugkit.targets.interpreter import Interpreter
from tfdebugkit.targets.jobs import Answer, Job, RunResult, Source
from tfdebugkit.targets.keras_vocabulary import Vocabulary


@dataclass(eq=False, repr=False)
class KerasSource(Source):
    container: str
    path: str
    weights: str | None  # if they are in another file
    compiles: bool = True  # False if its losses or metrics need code that is not at hand


@dataclass(eq=False, repr=False)
class DescribeKeras(Job[str]):
    """The fields of a Vocabulary, as JSON."""

    function = "keras_models.describe"


@dataclass(eq=False, repr=False)
class KerasJob(Job[Answer]):
    source: KerasSource
    inputs: bytes
    custom_objects: str | None
    names: list[str]  # under which the model looks the user's code up
    # For an original: load it with the Keras that comes closest to this (version, backend), code and all.
    writer: tuple[str, str] | None


class RunKeras(KerasJob[RunResult]):
    """Raises if the model does not load. Without `inputs` it is only loaded."""

    function = "keras_models.run"

    def answer(self, returned: Any) -> RunResult:
        if "error" in returned:
            return RunResult(error=TensorFlowRaised(*returned["error"]))
        return RunResult(returned["results"], unsteady=tuple(returned.get("unsteady", ())))


class TrainingStep(NamedTuple):
    loss: float  # before the step, as `evaluate` gives it
    movement: bytes  # an .npz file: by how much the step changed each output


@dataclass(eq=False, repr=False)
class TrainKeras(KerasJob[TrainingStep]):
    """One step from a fresh optimizer, towards made-up targets."""

    function = "keras_training.take_step"
    takes_class_ids: list[bool]  # for the loss of each output

    def answer(self, returned: Any) -> TrainingStep:
        return TrainingStep(*returned)


@dataclass(eq=False, repr=False)
class PlaceCustomWeights(Job[dict[str, list[tuple[str, tuple[int, ...]]]]]):
    """For each named layer, the path in an archive and the shape of its weights, trainable ones first."""

    function = "keras_models.place_custom_weights"
    config: str
    layers: list[str]
    custom_objects: str
    names: list[str]


def installed_vocabulary(interpreter: Interpreter) -> Vocabulary:
    plain = Interpreter(interpreter.python)
    return _vocabulary(plain, _stamp(plain))


def _stamp(interpreter: Interpreter) -> str:
    """Keras is upgraded apart from TensorFlow, and variables choose among the ones that are installed."""
    packages = os.path.dirname(os.path.dirname(interpreter._tensorflow_file() or ""))
    installed = sorted(glob.glob(os.path.join(glob.escape(packages), "*[kK]eras-*-info")))
    chosen = [os.environ.get(name) for name in ("TF_USE_LEGACY_KERAS", "PYTHONPATH")]
    return f"vocabulary 4 {interpreter.build_stamp()} {installed} {chosen}"


@cache
def _vocabulary(interpreter: Interpreter, stamp: str) -> Vocabulary:
    parts = disk.read(stamp)
    if parts is None:
        try:
            parts = {"keras": interpreter.run(DescribeKeras()).encode()}
        except WorkerError as error:
            raise TensorFlowUnavailable(interpreter.python, f"its Keras cannot be used: {error}") from None
        disk.write(stamp, parts)
    return Vocabulary(**json.loads(parts["keras"]))
