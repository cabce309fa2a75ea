"""The prefix of the checkpoint that a path stands for."""

from dataclasses import replace

from tfdebugkit.engine.check import check_model, finding
from tfdebugkit.formats.locate import locate_one
from tfdebugkit.formats.model import read_model
from tfdebugkit.report import Report
from tfdebugkit.rules.case import Options
from tfdebugkit.rules.problem import Problem


def resolve(path: str) -> str | Report:
    """The prefix, or the reasons why there is none. The graph beside it does not matter."""
    location = locate_one(path)
    if location.kind == "SavedModel":
        location = replace(location, kind="checkpoint")
    if location.kind == "graph":
        return Report(
            [finding("path-not-found", Problem("error", f"{path} is a graph, and no checkpoint", file=path))]
        )
    if location.kind == "checkpoint":
        location = replace(location, graph=None, files=location.weight_files)
    report = check_model(read_model(location), Options())
    # A state file that can be mended with certainty leaves no doubt about which checkpoint is meant.
    settled = [each for each in report.findings if "state-file" in each.rule and each.fix and each.fix.safe]
    settled += [each for each in report.findings if each.rule == "doubled-slash"]
    errors = [each for each in report.findings if each.severity == "error" and each not in settled]
    return replace(report, findings=errors, skipped=[]) if errors else location.path
