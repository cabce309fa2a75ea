"""Examine an interpreter in child processes. Nothing that it has installed is imported here."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from tfdebugkit.formatting import shell_word
from tfdebugkit.report import UsageError
from tfdebugkit.targets.installs.installation import Failure, Installation, Package
from tfdebugkit.targets.installs.limits import COMPANIONS, FIRST_FOR_NUMPY_2
from tfdebugkit.targets.installs.privacy import anonymous

WORKER = Path(__file__).parents[2] / "worker"
BASICS = {
    "numpy": "numpy",
    "protobuf": "google.protobuf.descriptor",
    "h5py": "h5py",
    "ml-dtypes": "ml_dtypes",
}
VARIABLES = ("TF_USE_LEGACY_KERAS", "KERAS_BACKEND", "CUDA_VISIBLE_DEVICES")
# The log then names each library of CUDA that is missing, and a GPU that others use is not filled.
TRIAL_SETTINGS = {
    "TF_CPP_MIN_LOG_LEVEL": "0",
    "TF_CPP_VMODULE": "dso_loader=1",
    "TF_FORCE_GPU_ALLOW_GROWTH": "true",
}
SECONDS_TO_SURVEY, SECONDS_TO_TRY = 60, 300
LONGEST_TEXT = 100_000


def examine(python: str | None) -> Installation:
    """None stands for this process's own interpreter."""
    executable = python or sys.executable
    installation = survey(executable)
    installation.driver = _nvidia_driver()
    if python is None:
        _compare_with_shell(installation)
    with ThreadPoolExecutor(2) as pool:
        for answers, failures, log in pool.map(partial(_try, executable), _trials(installation)):
            installation.answers |= answers
            installation.failures += failures
            installation.log += log
    if installation.failures:
        named = [each.name for failure in installation.failures for each in installation.packages_in(failure)]
        companions = [name for name in COMPANIONS if name in installation.packages]
        for name, files in _ask(executable, "files", *installation.stack, *named, *companions).items():
            installation.missing_files[name] = files["missing"]
            installation.replaced_files[name] = files["replaced"]
    return installation


def survey(python: str) -> Installation:
    """The metadata alone, which takes a tenth of a second."""
    found = _ask(python, "packages", os.getcwd())
    found["packages"] = {name: Package(**each) for name, each in found["packages"].items()}
    found["shadows"] = {module: anonymous(_shortest(path)) for module, path in found["shadows"].items()}
    found["over_protobuf"] = list(map(anonymous, found["over_protobuf"]))
    variables = {name: anonymous(os.environ[name]) for name in VARIABLES if name in os.environ}
    return Installation(_as_typed(python), variables=variables, **found)


def _ask(python: str, *words: str) -> Any:
    command = [python, str(WORKER / "survey.py"), *words]
    try:
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, timeout=SECONDS_TO_SURVEY
        )
        return json.loads(done.stdout.splitlines()[-1])
    except (OSError, subprocess.TimeoutExpired) as error:
        reason = str(error)
    except (ValueError, IndexError):
        reason = (done.stderr.decode(errors="replace").strip().splitlines() or ["it gave no answer"])[-1]
    raise UsageError(anonymous(f"{python} does not run as Python 3.6 or later: {reason}"))


def _trials(installation: Installation) -> Iterator[list[str]]:
    """The steps of each fresh process. What is built on TensorFlow shares its process, for speed."""
    packages = installation.packages
    if installation.tensorflow:
        steps = ["import tensorflow", "devices"]
        if installation.release >= (1, 13):
            steps.append("model tensorflow.keras")
        if "keras" in packages and (installation.release < (2, 6) or installation.wants_legacy_keras):
            steps += ["import keras", "model keras"]
        elif "keras" in packages:
            steps.insert(1, "import keras")
        yield steps + [f"import {name.replace('-', '_')}" for name in COMPANIONS if name in packages]
    modules = [module for name, module in BASICS.items() if name in packages]
    for name, (module, first) in FIRST_FOR_NUMPY_2.items():
        if name in packages and "numpy" in packages:
            is_too_old = packages["numpy"].is_within(">=2") and packages[name].is_within(f"<{first}")
            if is_too_old or any(need.package == "numpy" for need in installation.unmet(packages[name])):
                modules.append(module)
    yield from ([f"import {module}"] for module in dict.fromkeys(modules))


def _try(python: str, steps: list[str]) -> tuple[dict[str, object], list[Failure], str]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        environment = os.environ | TRIAL_SETTINGS
        environment.pop("TF2_BEHAVIOR", None)  # A TensorFlow 2 in this process has set it.
        if paths := environment.get("PYTHONPATH"):
            environment["PYTHONPATH"] = os.pathsep.join(map(os.path.abspath, paths.split(os.pathsep)))
        if not os.path.exists(os.path.expanduser("~/.keras/keras.json")):
            environment.setdefault("KERAS_HOME", folder)  # Keras would write its settings.
        answers_file, log_file = Path(folder, "answers"), Path(folder, "log")
        answers_file.touch()
        with log_file.open("wb") as output:
            command = [python, str(WORKER / "tiny_model.py"), str(answers_file), *steps]
            try:
                status = subprocess.run(
                    command,
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=output,
                    cwd=folder,
                    env=environment,
                    timeout=SECONDS_TO_TRY,
                ).returncode
            except subprocess.TimeoutExpired:
                status = None
        rows = {row["step"]: row for row in map(json.loads, answers_file.read_bytes().splitlines())}
        log = anonymous(log_file.read_text("utf-8", "replace")[-LONGEST_TEXT:])
    failures = []
    for step, row in (rows or {steps[0]: {}}).items():
        if "error" in row:
            failures.append(Failure(step, anonymous(row["error"][-LONGEST_TEXT:])))
        elif "answer" not in row and status is None:
            failures.append(Failure(step, f"TimeoutError: no answer within {SECONDS_TO_TRY} s"))
        elif "answer" not in row:
            failures.append(Failure(step, log, status))
    return {step: row["answer"] for step, row in rows.items() if "answer" in row}, failures, log


def _nvidia_driver() -> str:
    command = ["nvidia-smi", "--query-gpu=driver_version", "--format=csv,noheader"]
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=20)
    except (OSError, subprocess.TimeoutExpired):
        return ""
    version = re.match(rb"\d+\.[\d.]+", done.stdout)
    return version[0].decode() if version else ""


def _compare_with_shell(installation: Installation) -> None:
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    installation.in_kernel = hasattr(shell, "kernel")
    pip = shutil.which("pip")
    if pip and not _is_ours(pip):
        installation.shell_pip = anonymous(pip)
    from jupyter_core.paths import jupyter_data_dir

    try:
        kernel = json.loads(Path(jupyter_data_dir(), "kernels", "python3", "kernel.json").read_bytes())[
            "argv"
        ][0]
    except (OSError, ValueError, LookupError, TypeError):
        return
    if os.path.isabs(kernel) and not _is_ours(kernel) and not installation.in_kernel:
        installation.other_kernel = anonymous(kernel)


def _is_ours(program: str) -> bool:
    """True for a program in this interpreter's environment, or a script whose first line starts it."""
    folders = {Path(sys.executable).parent.resolve(), Path(sys.prefix, "Scripts").resolve()}
    if Path(program).parent.resolve() in folders:
        return True
    try:
        with open(program, "rb") as file:
            started = re.match(rb"#!(/\S+python\S*)", file.readline(500))
    except OSError:
        return False
    return bool(started and Path(os.fsdecode(started[1])).parent.resolve() in folders)


def _shortest(path: str) -> str:
    """Relative to the working folder, if it lies there."""
    here = Path.cwd()
    return str(Path(path).relative_to(here)) if Path(path).is_relative_to(here) and here.name else path


def _as_typed(python: str) -> str:
    if shutil.which("python") == python:
        return "python"
    path = _shortest(python)
    path = anonymous(path if os.path.dirname(path) else os.path.join(os.curdir, path))
    # A shell expands the tilde only outside quotes.
    return "~/" + shell_word(path[2:]) if path.startswith("~/") else shell_word(path)
