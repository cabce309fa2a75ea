"""Rebuild tests/fixtures/keras: the models of keras_recipes/, as each release of Keras writes and runs them.

Usage: python tools/record_keras.py ENVIRONMENTS [WRITER...] [--only PATTERN]

ENVIRONMENTS is the folder that tools/keras_environments.sh filled. Run it with the project's interpreter,
on whose TensorFlow the releases of Keras 3 run.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

TOOLS = Path(__file__).resolve().parent
FIXTURES = TOOLS.parent / "tests" / "fixtures" / "keras"
THEANO = {"KERAS_BACKEND": "theano", "THEANO_FLAGS": "cxx=,floatX=float32,optimizer=None"}
ARCHIVE = {"KERAS_FORM": "archive"}
# Each writer's interpreter, the package to import, the folders to put before its own, and its variables.
WRITERS = {
    "keras-1.2.2": ("tf115", "keras", ["keras-1.2.2"], {}),
    "keras-1.2.2-theano": ("tf115", "keras", ["keras-1.2.2", "theano"], THEANO),
    "keras-2.0.8": ("tf115", "keras", ["keras-2.0.8"], {}),
    "keras-2.1.6": ("tf115", "keras", ["keras-2.1.6"], {}),
    "keras-2.2.4": ("tf115", "keras", ["keras-2.2.4"], {}),
    "keras-2.2.4-theano": ("tf115", "keras", ["keras-2.2.4", "theano"], THEANO),
    "keras-2.3.1": ("tf115", "keras", ["keras-2.3.1"], {}),
    "tensorflow-1.15": ("tf115", "tf.keras", [], {}),
    "tensorflow-2.3": ("tf23", "tf.keras", [], {}),
    "tensorflow-2.13-archive": ("tf213", "keras", [], ARCHIVE),
    "tensorflow-2.15": ("tf215", "keras", [], {}),
    "tensorflow-2.15-archive": ("tf215", "keras", [], ARCHIVE),
    "keras-3.0.5-archive": (None, "keras", ["keras-3.0.5"], ARCHIVE),
    "keras-3.4.1": (None, "keras", ["keras-3.4.1"], {}),
    "keras-3.4.1-archive": (None, "keras", ["keras-3.4.1"], ARCHIVE),
    "keras-3.10.0-archive": (None, "keras", ["keras-3.10.0"], ARCHIVE),
}


def anonymous(member):
    member.uid = member.gid = member.mtime = 0
    member.uname = member.gname = ""
    return member


def record(environments, name, pattern):
    interpreter, package, folders, variables = WRITERS[name]
    python = environments / interpreter / "bin" / "python" if interpreter else sys.executable
    path = os.pathsep.join(str(environments / folder) for folder in folders)
    environment = {**os.environ, "KERAS_BACKEND": "tensorflow", **variables, "PYTHONPATH": path}
    with tempfile.TemporaryDirectory() as folder:
        if pattern:
            shutil.unpack_archive(FIXTURES / (name + ".tar.xz"), folder, filter="data")
        command = [python, "-m", "keras_recipes", package, folder, pattern]
        subprocess.run(command, cwd=TOOLS, env=environment, stderr=subprocess.DEVNULL, check=True)
        with tarfile.open(FIXTURES / (name + ".tar.xz"), "w:xz") as archive:
            for file in sorted(Path(folder).iterdir()):
                archive.add(file, file.name, filter=anonymous)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("environments", type=Path)
    parser.add_argument("writers", nargs="*", help="the writers to record (default: all)")
    parser.add_argument("--only", default="", help="record the recipes that match, and keep the others")
    arguments = parser.parse_args()
    FIXTURES.mkdir(exist_ok=True)
    for name in arguments.writers or WRITERS:
        print(name, flush=True)
        record(arguments.environments.resolve(), name, arguments.only)


if __name__ == "__main__":
    main()
