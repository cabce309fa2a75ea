"""A library of custom ops does not load.

Such a library works only with the TensorFlow release, and the C++ ABI, that it was compiled against.
Packages such as tensorflow-text and Addons therefore have one release for each release of TensorFlow.
For your own ops, compile with `tf.sysconfig.get_compile_flags()` and link with
`tf.sysconfig.get_link_flags()`, taken from the TensorFlow that will load them.

Only `explain` reports this rule.
"""

import re

from tfdebugkit.rules.problem import Problem
from tfdebugkit.rules.symptom import MatchedError, Symptom, answer, causes

_REBUILD = (
    "install the release of its package that matches your TensorFlow, or rebuild it with the flags "
    "from tf.sysconfig.get_compile_flags() and get_link_flags()"
)
_LOADING_OPS = r"load_op_library|TF_LoadLibrary|NotFoundError: \S+\.(so|dll|dylib)\b|NotFoundError: dlopen"


def _explain_symbol(error: MatchedError) -> Problem | None:
    symbol = error["name"]
    if "pywrap" in error["path"] or not (re.search("tensorflow|3tsl", symbol) or error.near(_LOADING_OPS)):
        return None
    return error.problem(
        f"the op library {error['path']} was built for another TensorFlow".replace("  ", " "),
        f"it needs {symbol}, which this TensorFlow does not export",
        *causes(
            "it was compiled against another release",
            "it was compiled with the other value of -D_GLIBCXX_USE_CXX11_ABI",
            "it was not linked with libtensorflow_framework",
        ),
        help=_REBUILD,
    )


def _explain_absence(error: MatchedError) -> Problem | None:
    path = error["path"]
    if re.search(r"lib(cu|nv|nccl)|cudart|cudnn", path) or not re.search(r"\.(so|dll|dylib)\b", path):
        return None
    if "libtensorflow_framework" in path:
        return error.problem(f"an op library needs {path}, from another TensorFlow release", help=_REBUILD)
    return error.problem(
        f"the op library {path} is not there",
        *causes("it has not been compiled", "the path is relative, and the program runs in another folder"),
        help="build it, and give tf.load_op_library its absolute path",
    )


SYMPTOMS = [
    Symptom(
        _explain_symbol,
        ["{file}: undefined symbol: {name}", "undefined symbol: {name}", "Symbol not found: {name}"],
    ),
    Symptom(
        _explain_absence,
        ["{file}: cannot open shared object file", "NotFoundError: {file} not found"],
        needs=_LOADING_OPS,
    ),
    Symptom(
        answer(
            "two libraries register the op {op}",
            "one library was loaded from two places, or a package brings an op that TensorFlow now has",
            help="load only one copy, or install the release of that package that matches your TensorFlow",
        ),
        ["<AlreadyExistsError|Already exists>: Op with name {op}"],
    ),
]
