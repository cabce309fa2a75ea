"""Make advice fit to be typed: fill in what the traceback and this machine tell."""

import os
import re
from dataclasses import replace
from pathlib import PureWindowsPath

from tfdebugkit.advice import Advice, Command, Flag, Part, joined, parts_of, with_text_changed
from tfdebugkit.formatting import literal, path_argument
from tfdebugkit.report import Finding

COMPILE_AGAIN = "run model.compile(...) again before the next fit: the failed one has left its state behind"
UNKNOWN_RELEASE = "X.Y stands for the release of the TensorFlow that raised this, such as 2.15"
UNKNOWN_MODEL = "MODEL stands for the path of the saved model"


def filled(finding: Finding, path: str, failed_in_fit: bool, release: str) -> Finding:
    """`path` names the model that was being loaded, and `release` is TensorFlow's. Either may be empty."""
    path = finding.facts.get("path") or path
    parts = [_filled(part, path, is_live=bool(release)) for part in parts_of(finding.help)]
    lines: list[str] = [Advice(*parts)]
    if "==X.Y." in lines[0] and release:
        lines[0] = with_text_changed(lines[0], lambda text: text.replace("==X.Y.", f"=={release}."))
    elif "X.Y" in lines[0]:
        lines.append(UNKNOWN_RELEASE)
    if any(isinstance(part, Command) and "MODEL" in part.operands for part in parts):
        lines.append(UNKNOWN_MODEL)
    if failed_in_fit and finding.family == "shape" and finding.severity == "error":
        lines.append(COMPILE_AGAIN)
    return replace(finding, help=joined("\n", lines))


def _filled(part: Part, path: str, is_live: bool) -> Part:
    if isinstance(part, str):
        return part.replace("(model, PATH)", f"(model, {literal(path)})") if path else part
    if isinstance(part, Flag):
        return part
    operands = tuple(path_argument(path) if each == "MODEL" and path else each for each in part.operands)
    named_after = "" if part.operands == (".",) else path
    flags = [Flag("-o", _new_folder(named_after)) if each.name == "-o" else each for each in part.flags]
    # An error of this process is about the installed release, which is the default target.
    kept = tuple(each for each in flags if not (is_live and each == Flag("--target", "X.Y")))
    return replace(part, operands=operands, flags=kept)


def _new_folder(path: str) -> str:
    stem = re.sub(r"[^\w-]+", "", PureWindowsPath(path).name.partition(".")[0]).lstrip("-")
    name, number = f"{stem}-fixed" if stem else "fixed", 1
    folder = name
    while os.path.lexists(folder):
        number += 1
        folder = f"{name}-{number}"
    return folder
