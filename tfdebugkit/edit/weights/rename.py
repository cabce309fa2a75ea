"""Rename, drop and join the variables of a checkpoint, in the folder of a copy."""

import contextlib
import re
import shutil
from collections.abc import Collection, Mapping
from pathlib import Path

from tfdebugkit.files.damage import Damage
from tfdebugkit.files.paths import SHARD_PATTERN
from tfdebugkit.formats.checkpoint.bundle import Bundle, read_bundle, shard_name
from tfdebugkit.formats.checkpoint.bundle_writer import write_bundle, write_index
from tfdebugkit.formats.location import Location
from tfdebugkit.formats.weights import Variable, Weights


def rewrite(
    location: Location, weights: Weights, renames: Mapping[str, str], drops: Collection[str] = ()
) -> None:
    """Renaming a V2 checkpoint touches only its index. A V1 checkpoint becomes V2."""
    assert location.prefix is not None
    kept = [(renames.get(name, name), each) for name, each in weights.variables.items() if name not in drops]
    if isinstance(weights, Bundle) and not drops:
        renamed = (variable._replace(name=name) for name, variable in kept)
        write_index(location.file(f"{location.prefix}.index"), weights.header, renamed)
        return
    _replace_weights(location, [(name, weights, variable) for name, variable in kept])


def _replace_weights(location: Location, contents: list[tuple[str, Weights, Variable]]) -> None:
    prefix = location.folder / SHARD_PATTERN.sub("", location.prefix or "")
    draft = prefix.with_name(prefix.name + ".draft")
    write_bundle(draft, contents)
    for path in location.weight_files.values():
        path.unlink()
    for suffix in (".index", shard_name("", 0, 1)):
        Path(f"{draft}{suffix}").replace(f"{prefix}{suffix}")


def read_parts(location: Location) -> tuple[list[Bundle], int]:
    """The readable parts of an interrupted save, and how many there should be."""
    assert location.prefix is not None
    parts, total = [], 0
    for index in sorted(location.unfinished[-1].glob("part-*")):
        numbers = re.match(r"part-(\d{5})-of-(\d{5})", index.name)
        total = int(numbers[2]) if numbers else total
        if not numbers or index.suffix != ".index":
            continue
        # The last step of a save moves the data up, and only then writes the index.
        moved = location.files.get(shard_name(location.prefix, int(numbers[1]), total))

        def data_file(shard: int, shards: int, index: Path = index, moved: Path | None = moved) -> Path:
            own = index.with_name(shard_name(index.stem, shard, shards))
            return moved if moved and not own.exists() else own

        with contextlib.suppress(Damage):
            parts.append(read_bundle(index, data_file))
    return parts, total


def join_parts(location: Location) -> None:
    parts = read_parts(location)[0]
    _replace_weights(
        location, [(name, part, each) for part in parts for name, each in part.variables.items()]
    )
    for folder in location.unfinished:
        shutil.rmtree(folder)
