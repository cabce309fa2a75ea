"""Where a model loads: the rules' verdict for each recorded release."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from tfdebugkit.engine.check.diagnosis import judge
from tfdebugkit.formats.model import Model
from tfdebugkit.formatting import some
from tfdebugkit.network.model import Unsupported
from tfdebugkit.options import Options
from tfdebugkit.report import FAMILIES, Finding, ReleaseRange, Result
from tfdebugkit.rules import Rule, rules_for
from tfdebugkit.rules.model_case import ModelCase
from tfdebugkit.rules.problem import Problem, Stage
from tfdebugkit.targets.releases.catalogue import Release, install_line, releases, spans
from tfdebugkit.targets.releases.ops import releases_that_changed

MOST_REASONS = 3


class Fault(NamedTuple):
    fails_at: Stage
    brief: str
    # How to get what is missing from a package beside TensorFlow.
    install_advice: str = ""


# On these, pip installs an older Keras 3 than the recorded one, which may not load the same files.
WITHOUT_NEWEST_KERAS = ("3.9", "3.10")


class NotJudged(Exception):
    def __init__(self, finding: Finding) -> None:
        self.finding = finding


def release_range(model: Model, options: Options, result: Result) -> ReleaseRange | None:
    """None for weights alone and for damaged files. If a check crashes, `result` gets its finding."""
    if model.damage or not (model.graphs or model.network):
        return None
    try:
        faults = dict(zip(releases(), _faults_by_release(model, options), strict=True))
    except NotJudged as crash:
        if crash.finding not in result.findings:
            result.findings.append(crash.finding)
        return None
    obstacles = {each: [f.brief for f in found if f.fails_at == "loading"] for each, found in faults.items()}
    loading = [each for each in faults if not obstacles[each]]
    same = [each for each in loading if not faults[each]]
    running = [each for each in loading if all(fault.fails_at != "running" for fault in faults[each])]
    best = max(same or running, default=None)
    install_advice = list(
        dict.fromkeys(fault.install_advice for fault in faults[releases()[0]] if fault.install_advice)
    )
    install_advice += _own_keras(model)
    return ReleaseRange(
        _summary(loading, obstacles),
        [each.name for each in loading],
        [each.name for each in same],
        {each.name: reasons for each, reasons in obstacles.items() if reasons},
        _caveats({each: faults[each] for each in loading}) if loading else install_advice,
        install_line(best.name) if best else None,
        _pythons(model, best) if best else [],
    )


def _own_keras(model: Model) -> list[str]:
    """Keras 3 is released apart from TensorFlow, and only its newest release is recorded."""
    network, recorded = model.network, releases()[-1].keras
    if network is None or network.origin is None or network.origin.misfits:
        return []
    writer = network.origin.writer.version
    if writer == recorded or not re.fullmatch(r"3\.\d+\.\d+", writer):
        return []
    from tfdebugkit.network.custom import custom_names

    if custom_names(network) or any(layer.kind == "Lambda" for layer in network.all_layers()):
        return []
    return [f'that is with Keras {recorded}; for the Keras that wrote it: pip install "keras=={writer}"']


def _pythons(model: Model, release: Release) -> list[str]:
    """The Pythons on which pip installs the recorded Keras. A Lambda needs the Python of its bytecode."""
    pythons = list(release.pythons)
    if model.network and release.keras.startswith("3"):
        pythons = [each for each in pythons if each not in WITHOUT_NEWEST_KERAS]
    for layer in model.network.all_layers() if model.network else ():
        if layer.kind == "Lambda":
            from tfdebugkit.network.bytecode.stored import stored_function

            with suppress(Unsupported):
                writers = {f"{major}.{minor}" for major, minor in stored_function(layer.config).readings}
                pythons = [each for each in pythons if each in writers] or pythons
    return pythons


def _faults_by_release(model: Model, options: Options) -> Iterator[list[Fault]]:
    """After the first release, an op is looked at again only if it has changed or was found at fault."""
    options = replace(options, python=None, op_library=(), inputs={}, target_release=releases()[-1].name)
    rules = [rule for rule in rules_for("model") if rule.check and FAMILIES[rule.family].limits_releases]
    whole = ModelCase(model, options, verdict_only=True)
    everywhere = _faults(_problems(whole, [rule for rule in rules if not rule.by_release]))
    rules = [rule for rule in rules if rule.by_release]
    changed = {op: releases_that_changed(op) for op in whole.ops}
    suspects = set(whole.ops)
    for release in releases():
        suspects |= {op for op in whole.ops if release.position in changed[op]}
        problems = _problems(whole.for_target(replace(options, target_release=release.name), suspects), rules)
        suspects = {op for each in problems for op in each.facts.get("ops", [each.facts.get("op")])}
        suspects &= changed.keys()
        yield list(dict.fromkeys(_faults(problems) + everywhere))


def _problems(case: ModelCase, rules: list[Rule]) -> list[Problem]:
    found = judge(case, rules, case.model.location.path).problems
    for rule, problem in found:
        if rule.name == "failed-check":
            raise NotJudged(rule.finding(problem))
    return [problem for _, problem in found]


def _faults(problems: list[Problem]) -> list[Fault]:
    return [
        Fault(
            each.fails_at or "loading",
            each.brief or each.headline,
            each.help if "source" in each.facts else "",
        )
        for each in problems
        if each.fails_at or each.severity == "error"
    ]


def _summary(loading: list[Release], obstacles: dict[Release, list[str]]) -> str:
    everything = releases()
    if not loading:
        shared = [why for why in obstacles[everything[-1]] if all(why in each for each in obstacles.values())]
        ends = [f"on {each.name}, {_reasons(obstacles[each])}" for each in (everything[0], everything[-1])]
        why = f"what stops it: {_reasons(shared)}" if shared else "; ".join(ends)
        return f"no release from {spans(everything)}; {why}"
    first, last = loading[0].position, loading[-1].position
    between = [why for each in everything[first:last] for why in obstacles[each]]
    sides = {
        "before": obstacles[everything[first - 1]] if first else [],
        "between": list(dict.fromkeys(between)),
        "after": obstacles[everything[last + 1]] if last + 1 < len(everything) else [],
    }
    stops = [f"{side}, {_reasons(reasons)}" for side, reasons in sides.items() if reasons]
    return "; ".join([f"TensorFlow {spans(loading)}", *stops])


def _reasons(reasons: list[str]) -> str:
    return some(reasons, MOST_REASONS)


def _caveats(faults: dict[Release, list[Fault]]) -> list[str]:
    where: dict[Fault, list[Release]] = defaultdict(list)
    for release, found in faults.items():
        for fault in found:
            where[fault].append(release)
    what = {"running": "fails when it runs", "results": "computes other results"}
    return [f"on {spans(found)} it {what[fault.fails_at]}: {fault.brief}" for fault, found in where.items()]
