"""What is wrong with an installation, and the pip commands that cure it."""

from collections.abc import Iterator

from tfdebugkit.engine.check.diagnosis import finding, judge
from tfdebugkit.options import Options
from tfdebugkit.report import SEVERITIES, Checkup, Finding
from tfdebugkit.rows import PartRow
from tfdebugkit.rules import all_rules, rules_for
from tfdebugkit.rules.case import InstallationCase
from tfdebugkit.rules.environment._cures import typed
from tfdebugkit.rules.environment.broken_installation import unexplained
from tfdebugkit.targets.installs.examine import BASICS, examine
from tfdebugkit.targets.installs.installation import Failure, Installation
from tfdebugkit.targets.installs.limits import COMPANIONS

# Other rules follow.
LIKELIEST_FIRST = (
    *("shadowed-package", "native-runtime", "no-wheel", "mixed-builds", "damaged-package", "keras-setting"),
    *("package-version", "numpy-build", "missing-package"),
)


def doctor(options: Options) -> Checkup:
    return checkup(examine(options.python), options)


def checkup(found: Installation, options: Options) -> Checkup:
    order = [*LIKELIEST_FIRST, *all_rules()]
    rules = sorted(rules_for("installation"), key=lambda rule: order.index(rule.name))
    diagnosis = judge(InstallationCase(options, found), rules, "the installation")
    findings = diagnosis.findings
    # A file in the working folder is not on the path of the trial, so it explains no failure there.
    errors = [each for each in findings if each.severity == "error"]
    if found.failures and all(each.facts.get("module") in found.shadows for each in errors):
        findings += _from_its_text(found, (found.core_failures or found.failures)[0])
    findings.sort(key=lambda each: SEVERITIES.index(each.severity))
    pip = _in_order(findings)
    commands = [typed(found, arguments) for arguments in pip]
    if pip and "pip" not in found.packages:
        commands.insert(0, f"{'!' if found.in_kernel else ''}{found.python} -m ensurepip")
    return Checkup(findings, diagnosis.skipped, list(_parts(found)), pip, commands)


def _from_its_text(found: Installation, failure: Failure) -> list[Finding]:
    from tfdebugkit.engine.explain.causes import unconfirmed

    problem = unexplained(found, failure)
    if not problem.facts:
        read = unconfirmed(f"{found.log}\n{failure.text}")
        if known := [
            each for each in read if each.rule in ("no-gpu", "native-runtime") and each.severity == "error"
        ]:
            return known[:1]
    return [finding("broken-installation", problem)]


def _in_order(findings: list[Finding]) -> list[list[str]]:
    """All plain installs become the last command, so that pip meets them together."""
    commands = [command for each in findings for command in each.facts.get("pip", [])]
    plain = [command for command in commands if command[0] == "install" and not command[1].startswith("-")]
    others = [list(each) for each in dict.fromkeys(tuple(each) for each in commands if each not in plain)]
    wanted = list(dict.fromkeys(word for command in plain for word in command[1:]))
    # A pin only keeps a package in place, and gives way to a cure that moves it.
    moved = {
        name
        for name in ("numpy", "ml-dtypes")
        for word in wanted
        if word.startswith((f"{name}<", f"{name}>"))
    }
    wanted = [word for word in wanted if word.partition("==")[0] not in moved]
    return [*others, ["install", *wanted]] if wanted else others


def _parts(found: Installation) -> Iterator[PartRow]:
    yield PartRow("Python", found.version, "ok", f"{found.system} {found.machine}")
    modules = {"tensorflow": "tensorflow", "keras": "keras"} | BASICS
    for name, module in (modules | {name: name.replace("-", "_") for name in COMPANIONS}).items():
        package = found.tensorflow if name == "tensorflow" else found.packages.get(name)
        if package is None:
            if name == "tensorflow":
                yield PartRow(name, "", "error", "not installed")
        elif found.missing_files.get(package.name):
            yield PartRow(package.name, package.version, "error", "files are missing")
        elif found.failure_of(f"import {module}"):
            yield PartRow(package.name, package.version, "error", "does not import")
        elif f"import {module}" in found.answers:
            yield PartRow(package.name, package.version, "ok", "imports")
        else:
            yield PartRow(package.name, package.version, "untried", "")
    if devices := found.answers.get("devices"):
        if devices["gpus"]:
            yield PartRow("GPU", found.driver, "ok", "; ".join(devices["gpus"]))
        elif found.driver:
            yield PartRow("GPU", found.driver, "warning", "none is seen, so the CPU is used")
        else:
            yield PartRow("GPU", "", "ok", "no NVIDIA driver answers, so the CPU is used")
    if failed := [each for each in found.failures if each.step.startswith(("fit", "save", "load"))]:
        yield PartRow("tiny model", "", "error", f"fails to {failed[0].step.split()[0]}")
    elif any(step.startswith("load") for step in found.answers):
        yield PartRow("tiny model", "", "ok", "fits, saves and loads")
    else:
        yield PartRow("tiny model", "", "untried", "")
