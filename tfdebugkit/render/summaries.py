"""The small phrases that the text and the HTML views share."""

import unicodedata
from collections import Counter

from tfdebugkit.formatting import count
from tfdebugkit.report import SEVERITIES, Finding, Report

# Controls, direction overrides and other unseen marks, lone surrogates, and line separators.
UNSEEN_CATEGORIES = ("Cc", "Cf", "Cs", "Zl", "Zp")


def visible(text: str) -> str:
    """What would act on a screen, or hide there, spelled as Python spells it."""
    if text.isprintable():
        return text
    return "".join(ascii(c)[1:-1] if unicodedata.category(c) in UNSEEN_CATEGORIES else c for c in text)


def tally(findings: list[Finding]) -> str:
    counts = Counter(finding.severity for finding in findings)
    return ", ".join(count(counts[severity], severity) for severity in SEVERITIES if counts[severity])


def percent(ratio: float) -> str:
    return f"{ratio:,.0%}" if ratio >= 0.1 else f"{100 * ratio:.2g}%"


def causes(report: Report) -> list[tuple[str, int]]:
    """How many models each rule found fault with, the most common first."""
    counts = Counter(rule for model in report.models for rule in set(model.rules))
    return sorted(counts.items(), key=lambda item: (-item[1], item[0]))
