"""The parts that an interrupted save left in its temporary folder."""

import contextlib
import re
from pathlib import Path
from typing import NamedTuple

from tfdebugkit.files.damage import Damage
from tfdebugkit.formats.checkpoint.bundle import Bundle, read_bundle, shard_name
from tfdebugkit.formats.location import Location


class UnfinishedSave(NamedTuple):
    sound_parts: list[Bundle]
    total: int


def read_parts(location: Location, quick: bool) -> UnfinishedSave:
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
            parts[-1].verify(quick)
    return UnfinishedSave([part for part in parts if not part.damage], total)
