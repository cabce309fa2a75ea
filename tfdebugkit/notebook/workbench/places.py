"""Advice in the terms of the workbench's controls, and of a batch run's parameters."""

from collections.abc import Mapping

from tfdebugkit.render.advice import Command, Place, all_options, is_blank

LABELS = {
    "target": "Judge for",
    "written_by": "Written by",
    "checkpoint": "Try other weights",
    "python": "Another Python",
    "op_library": "Op libraries",
    "custom_objects": "Custom objects",
    "quick": "Skip checksums and TensorFlow",
    "to": "Write it as",
    "inputs": "Inputs",
    "outputs": "Outputs",
    "unsafe": "Also make unsafe repairs",
    "rename": "Rename variables",
    "drop": "Drop variables",
    "reference": "Reference file",
    "reference_python": "Reference Python",
    "trust": "Trust this model",
    "follow_links": "Follow links",
    "find": "Search",
}
TABS = {"check": "Findings", "fix": "Repair", "inspect": "Contents", "diff": "Compare"}


class Controls(Place):
    whole_list = "a batch run's JSON report"

    def __init__(self, **instead: str) -> None:
        self.names: Mapping[str, str] = {keyword: f"“{label}”" for keyword, label in LABELS.items()} | instead

    def setting(self, keyword: str, values: list[str]) -> str | None:
        known = [value for value in values if not is_blank(value)]
        name = self.names.get(keyword)
        return f"{name} set to {' '.join(known)}" if name and known else name

    def command(self, command: Command) -> str:
        words = f"the {TABS[command.verb]} tab" if command.verb in TABS else "“Explain an error”"
        if command.verb != "fix" and command.operands and not is_blank(command.operands[0]):
            words += f" on {command.operands[0]}"
        settings = [self.setting(*each) for each in command.settings.items()]
        words += f", with {' and '.join(filter(None, settings))}" if any(settings) else ""
        return f"use {words}" if command.lead else words


class Parameters(Place):
    whole_list = "the JSON report"

    def setting(self, keyword: str, values: list[str]) -> str:
        if all_options()[keyword].metavar is None:
            return f"{keyword}=True"
        return f"{keyword}={' '.join(values)}" if values else f"`{keyword}`"

    def command(self, command: Command) -> str:
        model, out = (*command.operands, "", "")[:2]
        if command.verb == "fix":
            given = [f"repair_to={out or 'FOLDER'}"]
        elif command.verb == "explain":
            given = ["error_text"]
        else:
            given = [f"model={model}"] if model else []
        given += [self.setting(*each) for each in command.settings.items()]
        words = f"this notebook with {', '.join(given)}" if given else "this notebook"
        return f"run {words}" if command.lead else words


ON_THE_REPAIR_TAB, IN_A_BATCH = Controls(), Parameters()
ON_THE_BENCH = Controls(inputs="input in the Shapes tab")
