"""What the two rules on state files say alike."""

from tfdebugkit.formats.locate import beside
from tfdebugkit.formatting import count, literal
from tfdebugkit.report import Severity
from tfdebugkit.rules.case import Case
from tfdebugkit.rules.problem import Repair


def severity(case: Case) -> Severity:
    """Whoever names the prefix does not need the state file."""
    return "error" if case.model.location.reached == "by folder" else "warning"


def found_here(case: Case) -> str:
    model = case.model
    if not model.location.weight_files:
        return "no checkpoint"
    if model.damage or model.weights is None:
        return f"{model.location.path} (damaged)"
    checksums = "checksums not read" if case.options.quick else "checksums good"
    return f"{model.location.path} (complete, {count(len(model.weights.variables), 'variable')}, {checksums})"


def latest_checkpoint(case: Case) -> str:
    return f"tf.train.latest_checkpoint({literal(case.model.location.folder)})"


def advice(case: Case) -> str:
    if not case.model.location.weight_files:
        return "copy the checkpoint's own files here: the state file holds no weights"
    return f"restore from {literal(case.model.location.path)}, or run: {case.fix_command()}"


def repair(case: Case) -> Repair | None:
    """Where the file names a checkpoint that is gone, the choice of another one is a guess."""
    location, state = case.model.location, case.model.state
    if not location.weight_files or state is None:
        return None
    alone = sum(each.kind == "checkpoint" for each in beside(location.folder)) == 1
    certain = alone or state.latest_name in (None, location.prefix) or location.reached != "by folder"
    return Repair(f"Write a state file that names {location.prefix} by a relative path", safe=certain)
