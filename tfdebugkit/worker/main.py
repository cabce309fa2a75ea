"""The child process: answers pickled requests on standard input until that closes.

It is started by this file's path, so that an interpreter without tfdebugkit can run it.
"""

import gc
import importlib
import importlib.util
import os
import pickle
import queue
import sys
import threading
from typing import Any, BinaryIO, Tuple

PACKAGE = "tfdebugkit_worker"
PICKLE_PROTOCOL = 4


def import_own_package() -> None:
    # This folder's trace.py would hide the standard library's.
    folder = os.path.dirname(os.path.abspath(__file__))
    sys.path[:] = [entry for entry in sys.path if os.path.realpath(entry) != os.path.realpath(folder)]
    spec = importlib.util.spec_from_file_location(PACKAGE, os.path.join(folder, "__init__.py"))
    assert spec is not None
    sys.modules[PACKAGE] = importlib.util.module_from_spec(spec)


def listen(source: BinaryIO, requests: "queue.Queue[Any]") -> None:
    """Ends the process when the parent has gone, even in the middle of a job."""
    try:
        while True:
            requests.put(pickle.load(source))
    finally:
        os._exit(0)


def import_tensorflow() -> None:
    """Nothing that the import makes is garbage, and searching it takes a sixth of the time."""
    if "tensorflow" in sys.modules:
        return
    gc.disable()
    try:
        importlib.import_module("tensorflow")
        if sys.version_info >= (3, 7):
            gc.freeze()
    finally:
        gc.enable()


def answer(job: str, arguments: Any) -> Tuple[str, Any]:
    try:
        import_tensorflow()
    except Exception as error:
        return "unavailable", "{}: {}".format(type(error).__name__, error)
    module, _, function = job.partition(".")
    try:
        return "ok", getattr(importlib.import_module(PACKAGE + "." + module), function)(**arguments)
    except Exception as error:
        return "raised", (type(error).__name__, str(error))


def main() -> None:
    source, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # A model may print.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    import_own_package()
    requests: queue.Queue[Any] = queue.Queue()
    threading.Thread(target=listen, args=(source, requests), daemon=True).start()
    while True:
        pickle.dump(answer(*requests.get()), answers, PICKLE_PROTOCOL)
        answers.flush()


if __name__ == "__main__":
    main()
