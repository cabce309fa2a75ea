"""Errors about a keyword that a call does not take, answered from the recorded signatures."""

import difflib
import re

from tfdebugkit.advice import joined
from tfdebugkit.rules.frames import is_about_tensorflow, raised_in
from tfdebugkit.rules.keras_traceback import LOADING
from tfdebugkit.rules.problem import Problem
from tfdebugkit.rules.shared.missing_names import shown
from tfdebugkit.rules.shared.usual_advice import PIN, PORT
from tfdebugkit.rules.symptom import MatchedError, Symptom
from tfdebugkit.targets.names.keywords import COUNT_EXAMPLES, RENAMED, WITHOUT_EFFECT
from tfdebugkit.targets.names.record import is_listed, signatures, signatures_in
from tfdebugkit.targets.names.stacks import Stacks, described, legacy_stack, newest_stack
from tfdebugkit.targets.names.successors import V1

KERAS_MODULES = (
    "layers optimizers callbacks losses metrics models models.Sequential utils regularizers initializers "
    "preprocessing.image preprocessing.text backend applications"
).split()
TENSORFLOW_MODULES = ["", *"nn. image. math. linalg. random. train. io. losses. summary.".split()]
ALSO_RENAMED = {
    "lr": ("learning_rate",),
    "keep_dims": ("keepdims",),
    "reduction_indices": ("axis",),
    "dim": ("axis",),
    "dimension": ("axis",),
    "targets": ("labels",),
    "filter": ("filters",),
    "input": ("inputs",),
    "output": ("outputs",),
    "alpha": ("negative_slope",),
}
# These need more than a new name.
OTHER_CURES = {
    "decay": "write learning_rate=keras.optimizers.schedules.InverseTimeDecay(rate, 1, decay)",
    "keep_prob": "write rate=1 - keep_prob",
    "batch_input_shape": "begin the model with keras.Input(batch_shape=...), and remove it from the layer",
    "input_length": "remove it, and begin the model with keras.Input((length,))",
    "period": "remove it; save_freq= counts batches, and not epochs",
}
# With no call in sight, these come from the config in a model's file.
USUALLY_IN_FILES = {
    *"groups time_major batch_shape batch_input_shape dtype fn reduction ragged optional".split()
}
USUALLY_IN_FILES |= {"input_length", "quantization_config", "synchronized", "renorm", "implementation"}
OPTIMIZER = "tensorflow.keras.optimizers.SGD"


def _keyword(error: MatchedError) -> str:
    return error["attr"] or "".join(re.findall(r"(?a)\w+", error.sentence[error.end - error.start :])[:1])


def callees(error: MatchedError, keyword: str) -> list[str]:
    """The recorded functions that the message, or else the quoted line, may mean."""
    stated = re.search(r"(?:(\w+)\.)?(\w+)\(\) ?\Z", error.before[-120:].rstrip() + " ")
    leaves = [error["layer"], (stated[1] if stated[2] == "__init__" else stated[2]) if stated else ""]
    if not any(leaves):
        calls = re.findall(rf"(\w+)\((?:[^()]|\([^()]*\)){{0,400}}?\b{re.escape(keyword)} ?=", error.before)
        leaves = ["Model"] if keyword in ("input", "output") else calls[:1]
    names = []
    for leaf in (re.sub(r"_v\d$", "", each) for each in leaves if each):
        names += [
            f"{root}.{module}.{leaf}" for root in ("keras", "tensorflow.keras") for module in KERAS_MODULES
        ]
        names += [f"tensorflow.{module}{leaf}" for module in TENSORFLOW_MODULES]
    found = [name for name in names if is_listed(name) and signatures(name)]
    return found or ([OPTIMIZER] if keyword in ("lr", "decay") and not stated else [])


def _taking(name: str, keyword: str) -> Stacks:
    return (
        sum(stacks for stacks, signature in signatures(name) if keyword in signature.defaults)
        & ~legacy_stack()
    )


def _cure(name: str, keyword: str) -> str:
    today = {each for signature in signatures_in(name, newest_stack()) for each in signature.defaults}
    renamed = [each for each in (*RENAMED.get(keyword, ()), *ALSO_RENAMED.get(keyword, ())) if each in today]
    in_v1 = name.replace("tensorflow", V1, 1)
    if keyword in OTHER_CURES:
        return OTHER_CURES[keyword]
    if renamed or keyword in ("input", "output"):
        counts = "; it counts batches, and not examples" if keyword in COUNT_EXAMPLES else ""
        return f"write {(renamed or [keyword + 's'])[0]}= in place of {keyword}={counts}"
    if keyword in WITHOUT_EFFECT:
        return f"remove {keyword}=: it changed no result"
    if "keras" not in name and _taking(in_v1, keyword) & newest_stack():
        return f"write {shown(in_v1)}, which still takes it"
    return ""


def _explain(error: MatchedError) -> Problem | None:
    keyword = _keyword(error)
    if keyword in ("inputs", "outputs"):  # Model refuses both if one of them is misspelt.
        keyword = "".join(re.findall(r"\b(input|output) ?=", error.before)[-1:])
    is_call_shown = bool(re.search(rf"\b{re.escape(keyword)} ?=", error.before))
    if (
        not keyword
        or error.near(LOADING)
        and not is_call_shown
        or keyword in USUALLY_IN_FILES
        and not is_call_shown
    ):
        return None
    if error.near("sklearn|torch|xgboost|pandas|matplotlib") and "keras" not in raised_in(error):
        return None
    names = callees(error, keyword)
    is_pythons_wording = "got an unexpected" in error.sentence
    for name in sorted(names, key=lambda name: not _taking(name, keyword)):
        had, leaf = _taking(name, keyword), "an optimizer" if name == OPTIMIZER else name.rpartition(".")[2]
        when = described(had, of_keras=name.startswith("keras")) if had else ""
        is_distinctive = had and not had & newest_stack() and "_" in keyword or keyword in WITHOUT_EFFECT
        if is_pythons_wording and not (
            is_distinctive or is_about_tensorflow(error) or keyword in OTHER_CURES
        ):
            return None
        if had & newest_stack():
            return error.problem(
                f"{leaf} takes {keyword} only in later releases than this one",
                f"its signature has it in {when}",
                help=joined("\n", ["upgrade, or leave the keyword out", PIN]),
                names=[keyword],
            )
        cure = _cure(name, keyword)
        if had or cure:
            lines = [cure, PORT] if cure else [f"nothing has replaced {keyword}= there", PIN]
            evidence = f"its signature has it in {when}" if when else ""
            return error.problem(
                f"{leaf} no longer takes {keyword}",
                evidence,
                severity="warning" if "will be ignored" in error.sentence else "error",
                help=joined("\n", lines),
                names=[keyword],
            )
    if not names or is_pythons_wording and not is_about_tensorflow(error):
        return None
    known = {
        each for name in names for found in signatures_in(name, newest_stack()) for each in found.defaults
    }
    if ".compile(" in error.before and keyword in ("loss", "metrics") and "optimizers" in names[0]:
        return error.problem(
            f"{keyword}= is for compile, and was given to the optimizer: a bracket closes too late",
            help=f"write model.compile(SGD(0.01), {keyword}=...)",
        )
    near = difflib.get_close_matches(keyword, sorted(known), 1)
    return error.problem(
        f"{names[0].rpartition('.')[2]} takes no {keyword} in any recorded release",
        help=f"write {near[0]}= if that is what you mean"
        if near
        else "remove it, or see to which call it belongs",
        names=[keyword],
    )


SYMPTOMS = [
    Symptom(
        _explain,
        [
            "got an unexpected keyword argument {attr}",
            "Unrecognized keyword arguments <passed to {layer}|>",
            "Keyword argument not understood",
            "Argument(s) not recognized",
            "Unexpected keyword argument passed to optimizer",
            "{attr} is deprecated in the new Keras optimizer",
            "Argument {attr} is no longer supported and will be ignored",
            "{attr} is not a valid argument, kwargs should be empty",
        ],
        "specific",
    )
]
