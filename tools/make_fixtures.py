"""Rebuild tests/fixtures/models with the old TensorFlow releases that each model claims as its writer.

Usage: python tools/make_fixtures.py ENVIRONMENTS [NAME...]

ENVIRONMENTS is the folder that tools/old_environments.sh filled. The models are in fixture_recipes/.
Each folder gets the model's files, about.json, and reference.npz: inputs and outputs by tensor name.
"""

import argparse
import subprocess
from pathlib import Path

VERSIONS = ("0.12.1", "1.0.1", "1.2.1", "1.8.0", "1.15.5", "2.3.4", "2.15.1")
TOOLS = Path(__file__).resolve().parent
MODELS = TOOLS.parent / "tests" / "fixtures" / "models"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("environments", type=Path)
    parser.add_argument("names", nargs="*", help="the models to rebuild (default: all)")
    arguments = parser.parse_args()
    environments = arguments.environments.resolve()
    for version in VERSIONS:
        python = environments / version / "bin" / "python"
        subprocess.run([python, "-m", "fixture_recipes", MODELS, *arguments.names], cwd=TOOLS, check=True)

    for path in MODELS.rglob("*"):
        if path.is_file() and any(
            bytes(folder) in path.read_bytes() for folder in (environments, TOOLS.parent)
        ):
            raise SystemExit("{} holds a path of this machine".format(path))


if __name__ == "__main__":
    main()
