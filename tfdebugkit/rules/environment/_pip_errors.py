"""The ways in which pip itself fails while it installs TensorFlow."""

from tfdebugkit.rules.symptom import Symptom, answer

INSTALLING = r"(install|Collecting|Downloading|from|error in)\b[^\n]{0,200}tensorflow|tensorflow\S*\.whl"

SYMPTOMS = [
    Symptom(
        answer(
            "pip cannot install TensorFlow, or a package that it needs",
            "an old pip passes over today's wheels, and then builds a package that does not suit this Python",
            help="run: python -m pip install --upgrade pip setuptools wheel\nthen install again",
        ),
        [
            "python setup.py egg_info failed with error code",
            "error in tensorflow setup command",
            "Expected version spec in",
        ],
        "aftermath",
        needs=INSTALLING,
    ),
    Symptom(
        answer(
            "the download of TensorFlow's wheel, which has hundreds of megabytes, broke off",
            help="install again, with the flags --timeout 300 --no-cache-dir",
        ),
        ["ReadTimeoutError", "THESE PACKAGES DO NOT MATCH THE HASHES"],
        needs=INSTALLING,
    ),
    Symptom(
        answer(
            "pip may not replace a package that conda or the system installed",
            help="make an environment of your own with python -m venv, and install TensorFlow there",
        ),
        ["It is a distutils installed project", "externally-managed-environment", "no RECORD file was found"],
        needs=INSTALLING + "|uninstall .?wrapt",
    ),
]
