"""Install the kit beside a build that pip does not know as "tensorflow", such as tensorflow-cpu.

Usage: python tools/install_beside.py     (with the interpreter of that environment)

A plain `pip install .` would put "tensorflow" over it. This leaves TensorFlow, Keras, NumPy and protobuf at
their versions, and fails if that cannot be done.
"""

import re
import subprocess
import sys
from importlib import invalidate_caches, metadata
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
KEPT = re.compile(r"(intel[-_])?(tensorflow|tf[-_]nightly).*|(tf[-_])?keras|numpy|protobuf", re.I)
OLDEST = (2, 15)


def pip(*words):
    status = subprocess.run([sys.executable, "-m", "pip", "install", *words]).returncode
    if status:
        sys.exit(status)


def main():
    kept = {each.name: each.version for each in metadata.distributions() if KEPT.fullmatch(each.name or "")}
    builds = metadata.packages_distributions().get("tensorflow", [])
    versions = [tuple(map(int, re.findall(r"\d+", metadata.version(name))[:2])) for name in builds]
    if max(versions, default=()) < OLDEST:
        sys.exit(
            "This environment has no TensorFlow 2.15 or later. See docs/install.md for the other routes."
        )
    pip("--no-deps", str(ROOT))
    invalidate_caches()
    needed = [
        each for each in metadata.requires("tfdebugkit") if not re.search(r"^tensorflow\b|extra ==", each)
    ]
    # Naming the build makes pip respect all that it needs, too.
    pip(*needed, *(f"{name}=={version}" for name, version in kept.items()))


if __name__ == "__main__":
    if sys.version_info < (3, 10):
        sys.exit("The kit needs Python 3.10 or later. See docs/install.md for older environments.")
    main()
