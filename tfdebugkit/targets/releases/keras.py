"""What the Keras of a recorded release accepts."""

from functools import cache
from typing import Any

from tfdebugkit.targets.keras_vocabulary import Vocabulary
from tfdebugkit.targets.releases.catalogue import Release, releases
from tfdebugkit.targets.releases.history import change_in_force, packed_histories


def flattened(vocabulary: dict[str, Any]) -> dict[str, Any]:
    """One key for each thing that changes on its own: "classes layers Dense", "functions losses"."""
    facts = {}
    for part, groups in vocabulary.items():
        for group, members in groups.items() if part not in ("version", "pythons") else ():
            facts[f"{part} {group}"] = {} if part == "classes" else members
            if part == "classes":
                facts |= {f"{part} {group} {name}": arguments for name, arguments in members.items()}
    return facts


@cache
def recorded_vocabulary(position: int) -> Vocabulary:
    parts: dict[str, dict[str, Any]] = {"classes": {}, "functions": {}, "operations": {}}
    for key in packed_histories("keras"):
        if (value := change_in_force("keras", key, position)[1]) is not None:
            part, group, *name = key.split()
            if name:
                parts[part][group][name[0]] = value
            else:
                parts[part][group] = value.copy()
    release = releases()[position]
    return Vocabulary(
        release.keras, parts["classes"], parts["functions"], parts["operations"], release.pythons
    )


def releases_with_layer(layer: str, argument: str | None = None) -> list[Release]:
    def has_it(arguments: dict[str, Any] | None) -> bool:
        return arguments is not None and argument in (None, *arguments)

    key = f"classes layers {layer}"
    return [each for each in releases() if has_it(change_in_force("keras", key, each.position)[1])]
