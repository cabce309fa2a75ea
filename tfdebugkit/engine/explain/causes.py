"""From a traceback or a log to its causes."""

import re
import traceback
from collections.abc import Iterator
from dataclasses import dataclass, replace

from tfdebugkit.engine.explain.confirm import confirmed
from tfdebugkit.engine.explain.logs import plain_text, require_within_limit
from tfdebugkit.engine.explain.matching import Haystack
from tfdebugkit.engine.explain.tracebacks import own_lines
from tfdebugkit.report import SEVERITIES, Explanation, Finding, Skipped, UsageError
from tfdebugkit.rules import Rule, all_rules
from tfdebugkit.rules.problem import Problem
from tfdebugkit.rules.symptom import MatchedError, Symptom

MOST_FINDINGS = 20
MOST_READINGS = 40  # of one symptom, from each end of the text
LONGEST_TRACEBACK = 30_000
_LOADING = re.compile(r"(?:Restoring parameters from|Reading SavedModel from:) ([^\s'\"]{1,500})\s")
_TENSORFLOW = (
    r"tensorflow|keras|\btf\.|graph_?def|saved_?model|\.pb\b|ckpt|load_model|load_weights|RestoreV2|DataLoss"
    r"|data.loss:|InvalidArgument|\[\[\W*node|\[Op:|(model|weights)\w*\.h(df)?5"
)
_SOMETHING_ELSE = (
    r"(?<![\w-])(py)?(torch|onnx|caffe|paddle|mxnet|jax|timm|leveldb|rocksdb|sentencepiece|netcdf4?"
    r"|anndata)(?![\w-])"
    r"|Corruption:|\.mat\b|record at \d|IteratorGetNext|tensorflow\.(Event|\w*Example)"
)


@dataclass(frozen=True)
class _Reading:
    rule: Rule
    symptom: Symptom
    seen: MatchedError
    problem: Problem


def explain(source: str | BaseException) -> Explanation:
    if isinstance(source, BaseException):
        source = "".join(traceback.format_exception(source))
    if not isinstance(source, str):
        raise UsageError(f"explain takes the text of an error or an exception, not {type(source).__name__}")
    require_within_limit(len(source))
    haystack = Haystack(plain_text(source))
    readings = _causes(list(_readings(haystack)))
    skipped = [skip for reading in readings[:MOST_FINDINGS] for skip in reading.seen.skipped]
    if len(readings) > MOST_FINDINGS:
        skipped.append(Skipped("later errors", f"only the first {MOST_FINDINGS} causes are shown"))
    if haystack.left_unread:
        skipped.append(
            Skipped("repeats", "of a message that recurs very often, the first and last were read")
        )
    findings, unchecked = confirmed([_finding(reading) for reading in readings[:MOST_FINDINGS]])
    return Explanation(findings, list(dict.fromkeys(skipped + unchecked)))


def _readings(haystack: Haystack) -> Iterator[_Reading]:
    for rule in all_rules().values():
        for symptom in getattr(rule.module, "SYMPTOMS", ()):
            matches = haystack.matches(symptom)
            if len(matches) > 2 * MOST_READINGS:
                # Every different message is still read, up to the same number.
                different = {haystack.text[seen.start : seen.end]: seen for seen in reversed(matches)}
                matches = sorted(different.values(), key=lambda seen: seen.start)
                haystack.left_unread |= len(matches) > 2 * MOST_READINGS
                matches = matches[:MOST_READINGS] + matches[MOST_READINGS:][-MOST_READINGS:]
            for seen in matches:
                if problem := _read(symptom, seen):
                    yield _Reading(rule, symptom, seen, problem)


def _read(symptom: Symptom, seen: MatchedError) -> Problem | None:
    if symptom.needs and not seen.near(symptom.needs):
        return None
    if not seen["path"] and (path := _being_loaded(seen)):
        seen.fields["path"] = path
    problem = symptom.read(seen)
    if problem is None or not symptom.shared:
        return problem
    packages = re.findall(r"-packages[\\/](\w+)", seen.before)[-3:]
    message = seen.before[-80:].rpartition("\n")[2] + seen.after[:300]
    if re.search(_SOMETHING_ELSE, " ".join([*packages, message.replace(seen["path"], "")]), re.IGNORECASE):
        return None
    if seen.near(_TENSORFLOW):
        return problem
    if seen.near(_SOMETHING_ELSE) or seen.before.startswith("Traceback"):
        return None
    doubt = "other software prints these words too: this holds only if they came from TensorFlow or Keras"
    return replace(problem, severity="note", evidence=[doubt, *problem.evidence])


def _being_loaded(seen: MatchedError) -> str:
    """Many errors name no file, but the log has just said which one it was loading."""
    paths = _LOADING.findall(seen.text, max(0, seen.start - 4000), seen.start)
    return (
        paths[-1]
        if paths and re.search("RestoreV2|save_restore|servable", seen.before[-300:] + seen.after)
        else ""
    )


def _causes(readings: list[_Reading]) -> list[_Reading]:
    """One reading for each message and each cause, the gravest and earliest first."""
    statements: list[list[_Reading]] = []
    for reading in sorted(readings, key=lambda reading: (reading.seen.start, -reading.seen.end)):
        if statements and _continues(statements[-1][-1], reading):
            statements[-1].append(reading)
        else:
            statements.append([reading])
    best = [min(rivals, key=_weakness) for rivals in statements]
    if any(r.symptom.rank != "aftermath" and r.problem.severity == "error" for r in best):
        best = [reading for reading in best if reading.symptom.rank != "aftermath"]
    distinct: dict[object, _Reading] = {}
    for reading in best:
        # TensorFlow repeats an error as it wraps it, and a later telling may say more.
        key = (reading.rule.name, reading.problem.headline)
        if key not in distinct or len(reading.problem.facts) > len(distinct[key].problem.facts):
            distinct[key] = reading
    return sorted(distinct.values(), key=lambda reading: SEVERITIES.index(reading.problem.severity))


def _weakness(reading: _Reading) -> tuple[int, bool]:
    names_something = bool({"path", "variable", "op"} & reading.problem.facts.keys())
    return ["specific", "plain", "vague", "aftermath"].index(reading.symptom.rank), not names_something


def _continues(earlier: _Reading, later: _Reading) -> bool:
    """The two matched the same words, parts of one message, or an error and the one that wraps it."""
    gap = later.seen.start - earlier.seen.end
    if gap < 0:
        return True
    if gap > LONGEST_TRACEBACK:
        return False
    between = later.seen.text[earlier.seen.end : later.seen.start]
    families = {earlier.rule.family, later.rule.family}
    akin = len(families) == 1 or families == {"path", "file"}
    if links := len(re.findall("During handling of the above|was the direct cause of", between)):
        return (akin or families == {"shape", "restore"}) and between.count("Traceback (most recent") <= links
    if not akin or gap > 200 or re.search(r"Error\b|\d\d:\d\d:\d\d|\.cc:\d", between):
        return False
    if families == {"shape"} and between.count("\n") <= 1 and earlier.symptom is not later.symptom:
        return True
    return "\n" not in between and (earlier.symptom is not later.symptom or not later.seen.fields)


def _finding(reading: _Reading) -> Finding:
    evidence = [*reading.problem.evidence, *own_lines(reading.seen.text, reading.seen.start)]
    return reading.rule.finding(replace(reading.problem, evidence=evidence))
