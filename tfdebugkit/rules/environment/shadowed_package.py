"""A file or folder of yours has the name of a package.

Python looks in a script's own folder first, and then in `PYTHONPATH`. A `keras.py`, a `random.py` or a folder
`tensorflow` there is imported in place of the real one, by your code and by TensorFlow itself.

Rename it, and delete any `.pyc` of that name beside it. `doctor` looks in the working folder, and runs none
of your files that lie there.

An installed package can do the same to protobuf, with a `google/__init__.py` of its own. `doctor` names it.
"""

import re
import sys
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from tfdebugkit.rules.case import InstallationCase
from tfdebugkit.rules.environment._cures import fault
from tfdebugkit.rules.problem import Problem
from tfdebugkit.rules.symptom import MatchedError, Symptom

if TYPE_CHECKING:
    from tfdebugkit.targets.installs.installation import Installation

# Of the standard library, what TensorFlow imports and a script may well be called.
STANDARD = set(
    "abc argparse array ast calendar cmd code collections copy csv dataclasses datetime decimal email enum "
    "fractions functools glob gzip hashlib html http inspect json keyword logging "
    "math numbers operator pickle "
    "platform pprint profile queue random re select signal socket ssl string struct subprocess tempfile "
    "threading token tokenize traceback types typing unittest uuid warnings zipfile".split()
)
LIBRARIES = {"tensorflow", "keras", "tf_keras", "numpy", "h5py", "google", "pandas", "scipy"}


def check(case: InstallationCase) -> Iterator[Problem]:
    found = case.installation
    needed = LIBRARIES | STANDARD | {module for each in found.stack.values() for module in each.modules}
    for module, path in sorted(found.shadows.items()):
        if module in needed - {"test", "tests", "docs", "examples", "benchmarks"}:
            problem = fault(
                found,
                f"{path} hides the package {module}",
                f"`import {module}` gets your file, also when TensorFlow asks for it",
                help=_rename(path, module),
            )
            yield replace(problem, facts={"module": module})
    if found.over_protobuf and "google" not in found.shadows:
        yield from _over_protobuf(found, *found.over_protobuf)


def _over_protobuf(found: "Installation", path: str, owner: str) -> Iterator[Problem]:
    failure = found.failure_of("import google.protobuf.descriptor")
    is_hidden = failure and (path in failure.text or "google.protobuf" in failure.missing_modules)
    if failure and is_hidden and owner != "protobuf" and not found.missing_files.get("protobuf"):
        yield fault(
            found,
            f"{found.packages[owner] if owner else path} hides protobuf",
            f"protobuf lies in the shared folder google, which {path} takes for itself",
            failure.evidence,
            pip=[["uninstall", "-y", owner]] if owner else [],
            help=f"if you need {owner}, install a later version" if owner else "delete that file",
        )


def _rename(path: str, module: str) -> str:
    if path.endswith("__init__.py"):
        return f"rename the folder {module}, say to my_{module}, or start Python somewhere else"
    return f"rename {path}, say to my_{module}.py"


def _own_file(error: MatchedError) -> Problem | None:
    """The traceback passes through a file of the user's that is named as the module that it complains of."""
    if source := re.search(r'File "(?:\.[\\/])?(tensorflow|keras)[\\/]__init__\.py"', error.before):
        return error.problem(
            f"Python was started beside a folder {source[1]}, which hides the package",
            "a checkout of its source lacks the compiled parts",
            help=_rename("__init__.py", source[1]),
        )
    # Python 2 names only the last part of a module.
    imported = re.findall(rf"from (\w+)\.{re.escape(error['name'])} import", error.before)
    module = imported[-1] if imported else error["name"].partition(".")[0]
    if module not in LIBRARIES | sys.stdlib_module_names:
        return None
    paths = re.findall(rf"[^\s\"'(]*(?<![\w-]){module}\.py\b", error.before + error.after)
    if not (
        own := [path for path in paths if not re.search(r"-packages|[\\/]lib[\\/]", path, re.IGNORECASE)]
    ):
        return None
    return error.problem(
        f"your own {module}.py hides the package {module}", own[-1], help=_rename(own[-1], module)
    )


SYMPTOMS = [
    Symptom(
        _own_file,
        [
            "module {name} <from ...|> has no attribute",
            "cannot import name {word} from <partially initialized module|> {name}",
            "No module named {name}",
            "ImportError: cannot import name {word}",
        ],
        "specific",
        needs="tensorflow|keras",
    )
]
