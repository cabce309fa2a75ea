"""Advice in the terms of the place that shows it.

The engine spells what it advises as commands and flags, and the JSON keeps them. Elsewhere the same advice
names a keyword, a parameter or a control.
"""

import os
import re
from dataclasses import dataclass, replace
from functools import cache
from typing import TypeVar

from tfdebugkit.formatting import literal
from tfdebugkit.options import FORMS, Option, Options, Request, declared
from tfdebugkit.report import FixReport, Result

AnyResult = TypeVar("AnyResult", bound=Result)
# The values that follow each flag, by its keyword. A switch has none.
Settings = dict[str, list[str]]

WORD = r"""(?:'[^'\n]*'|"[^"\n]*"|[\w@%+=:,./\\^?-]*[\w/\\=?]|\.\.?(?=$|\n| -))(?:'[^'\n]*'|"[^"\n]*")*"""
BLANK = r"[A-Z]{3,}"
# In a sentence, what follows a flag is its value, unless it is an ordinary word.
VALUE_IN_PROSE = rf"(?={BLANK}|(?:{'|'.join(FORMS)})\b|[\w-]*[=./\\:]\w|\d){WORD}"


@dataclass(frozen=True)
class Command:
    verb: str
    operands: list[str]
    settings: Settings
    lead: str  # "run: " or "run " where the reader is told to run it, and empty where a sentence is about it


class Place:
    """The command line, whose terms are the engine's own."""

    whole_list = "--json"

    def setting(self, keyword: str, values: list[str]) -> str | None:
        return None

    def command(self, command: Command) -> str | None:
        return None

    def text(self, advice: str) -> str:
        return _pattern().sub(lambda match: self._respelled(match) or match[0], advice)

    def result(self, result: AnyResult) -> AnyResult:
        findings = [
            replace(each, message=self.text(each.message), help=self.text(each.help))
            for each in result.findings
        ]
        skipped = [replace(each, why=self.text(each.why)) for each in result.skipped]
        result = replace(result, findings=findings, skipped=skipped)
        if isinstance(result, FixReport):
            result.applied = [replace(e, details=list(map(self.text, e.details))) for e in result.applied]
        return result

    def _respelled(self, match: re.Match[str]) -> str | None:
        if match["flag"] == "--json":
            return self.whole_list
        if match["flag"]:
            return self.setting(*_settings(match[0]).popitem())
        operands = [_unquoted(word) for word in (match["operand"], match["out"]) if word]
        return self.command(Command(match["verb"], operands, _settings(match["flags"]), match["lead"] or ""))


class Python(Place):
    whole_list = "to_dict()"

    def setting(self, keyword: str, values: list[str]) -> str:
        option = all_options()[keyword]
        if option.metavar is None:
            return f"{keyword}=True"
        if not values:
            return f"{keyword}="
        if option.parse_pair:
            pairs = (value.rpartition("=") for value in values)
            spell = _tuple if keyword == "inputs" else _argument
            entries = (f"{_argument(a)}: {spell(b)}" if a else f"{_argument(b)}: None" for a, _, b in pairs)
            return f"{keyword}={{{', '.join(entries)}}}"
        arguments = ", ".join(map(_argument, values))
        return f"{keyword}=[{arguments}]" if len(values) > 1 else f"{keyword}={arguments}"

    def command(self, command: Command) -> str:
        arguments = list(map(_argument, command.operands)) or ["…"] * bool(command.settings)
        arguments += [self.setting(*each) for each in command.settings.items()]
        return f"{command.lead}tfdebugkit.{command.verb}" + (f"({', '.join(arguments)})" if arguments else "")


COMMAND_LINE, PYTHON = Place(), Python()


def is_blank(word: str) -> bool:
    """It stands for something that the reader fills in, as MODEL does."""
    return bool(re.fullmatch(BLANK, word))


@cache
def all_options() -> dict[str, Option]:
    return declared(Options) | declared(Request) | {"find": Option("--find", "", "PATTERN")}


@cache
def _pattern() -> re.Pattern[str]:
    def flags(with_value: bool) -> str:
        names = (each.flag for each in all_options().values() if bool(each.metavar) == with_value)
        return rf"(?:{'|'.join(names)})(?![\w-])"

    valued, switch, verbs = flags(True), flags(False), "check|fix|inspect|diff|explain"
    return re.compile(
        rf"(?P<lead>\brun:? |(?<=: ))?(?:\btfdebugkit |\b(?=(?:{verbs}) (?:{BLANK} )?--))(?P<verb>{verbs})\b"
        # An operand follows a colon, or is a blank, or is followed by a flag.
        rf"(?: (?!-)(?P<operand>(?:(?<=: tfdebugkit check )|(?<=: tfdebugkit inspect )|(?={BLANK})"
        rf"|(?={WORD} -)){WORD}))?"
        rf"(?P<flags>(?: {valued} {WORD}| {switch}| -o (?P<out>{WORD}))*)"
        rf"|(?<![^\s(`])(?P<flag>--json\b|{switch}|{valued}(?: {VALUE_IN_PROSE})?)"
    )


def _settings(text: str) -> Settings:
    keywords = {option.flag: keyword for keyword, option in all_options().items()}
    settings: Settings = {}
    values: list[str] = []
    for word in re.findall(WORD, text):
        if word in keywords or word == "-o":
            values = settings.setdefault(keywords[word], []) if word in keywords else []
        else:
            values.append(_unquoted(word))
    if settings.pop("saved_model", None) is not None:
        settings["to"] = ["saved-model"]
    return settings


def _unquoted(word: str, windows: bool = os.name == "nt") -> str:
    """Undoes `shell_word`."""
    if word[0] not in "'\"":
        return word
    if windows:
        return word[1:-1].replace("''", "'") if word[0] == "'" else word[1:-1]
    return re.sub(r"'([^']*)'|\"([^\"]*)\"", r"\1\2", word)


def _argument(word: str) -> str:
    return word if is_blank(word) else literal(word)


def _tuple(sizes: str) -> str:
    if is_blank(sizes):
        return sizes
    each = ["None" if size in ("-1", "?") else size for size in sizes.split(",") if size]
    return f"({', '.join(each)}{',' * (len(each) == 1)})"
