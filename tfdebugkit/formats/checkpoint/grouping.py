"""Sort the files of one folder into checkpoints."""

import re
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from tfdebugkit.files.sniff import Content
from tfdebugkit.formats.checkpoint import state_file
from tfdebugkit.formats.listing import Listing, expected_name
from tfdebugkit.formats.location import Location
from tfdebugkit.formats.protocol import Format

MEMBER = re.compile(r"(.+)(\.index|\.meta|\.data-\d{5}-of-\d{5})", re.S)
V1_SHARD = re.compile(r"(.+)-\d{5}-of-(\d{5})", re.S)
UNFINISHED = re.compile(r"(.+)_temp(?:_[0-9a-f]{32})?", re.S)


def step_of(prefix: str) -> int | None:
    found = re.search(r"(\d{1,18})\D*$", prefix.partition("-?????")[0])
    return int(found[1]) if found else None


def checkpoints_in(listing: Listing, format: Format) -> list[Location]:
    """Oldest first. A lone .meta counts, as a checkpoint whose weights are gone."""
    groups = _bundles(listing)
    _add_single_files(listing, groups)
    unfinished = defaultdict(list)
    for name in listing.folders:
        if (found := UNFINISHED.fullmatch(name)) and any((listing.folder / name).glob("part-*")):
            unfinished[found[1]].append(listing.folder / name)
            groups.setdefault(found[1], {})
    return [
        Location(
            format,
            listing.folder,
            graph=next((name for name in files if name.endswith(".meta")), None),
            prefix=prefix,
            files=files,
            unfinished=tuple(sorted(unfinished.get(prefix, ()))),
        )
        for prefix, files in sorted(groups.items(), key=lambda item: (step_of(item[0]) or 0, item[0]))
    ]


def with_state_file(listing: Listing, checkpoints: list[Location], format: Format) -> list[Location]:
    """Gives the folder's state file to the checkpoint that answers for it."""
    state = _state_file(listing)
    if state is None:
        return checkpoints
    if not checkpoints:
        is_state = listing.content(state.name) is Content.STATE
        return [Location(format, listing.folder, state=state)] if is_state else []
    prefixes = [each.prefix or "" for each in checkpoints]
    named = state_file.read_state(state, prefixes).latest_name if len(checkpoints) > 1 else None
    with_weights = [each for each in checkpoints if each.weight_files] or checkpoints
    chosen = next((each for each in with_weights if each.prefix == named), with_weights[-1])
    return [replace(each, state=state) if each is chosen else each for each in checkpoints]


def _add_single_files(listing: Listing, groups: dict[str, dict[str, Path]]) -> None:
    """V1 checkpoints, and data that was given the name of its prefix."""
    taken = {path.name for files in groups.values() for path in files.values()}
    for name in sorted(listing.candidates, key=len):
        if name in taken:
            continue
        shard = V1_SHARD.fullmatch(expected_name(name))
        stem = shard[1] if shard else name
        if f"{stem}.index" in groups.get(stem, ()):
            # Blogs advise giving the data the name of the prefix.
            if stem == name and not any(".data-" in each for each in groups[stem]):
                groups[stem][f"{stem}.data-00000-of-00001"] = listing.folder / name
            continue
        content = listing.content(name)
        named_so = (stem in groups or re.search(r"\.ckpt(-\d+)?$", stem)) and name != state_file.NAME
        if content is Content.V1 or (named_so and not _is_another_model(content)):
            prefix = f"{stem}-?????-of-{shard[2]}" if shard else name
            if shard:
                groups.setdefault(prefix, {}).update(groups.pop(stem, {}))
            groups.setdefault(prefix, {}).setdefault(shard[0] if shard else name, listing.folder / name)


def _bundles(listing: Listing) -> dict[str, dict[str, Path]]:
    def has(files: dict[str, Path], part: str) -> bool:
        return any(part in name.rpartition(".")[2] for name in files)

    folder, names = listing.folder, listing.files
    groups: dict[str, dict[str, Path]] = defaultdict(dict)
    for name in names:
        if member := MEMBER.fullmatch(name):
            groups[member[1]][name] = folder / name
    whole = {
        name for files in groups.values() if has(files, "index") and has(files, "data") for name in files
    }
    for name in sorted(names, key=len):
        expected = expected_name(name)
        member = MEMBER.fullmatch(expected) if expected != name and name not in whole else None
        if member and (member[1] in groups or not name.endswith(".data")):
            if own := MEMBER.fullmatch(name):
                del groups[own[1]][name]
            groups[member[1]].setdefault(expected, folder / name)
    # Other programs write .index and .meta files too.
    groups = {
        prefix: files
        for prefix, files in groups.items()
        if has(files, "data")
        or any(_may_be_ours(prefix, listing.content(path.name)) for path in files.values())
    }
    indexes = [prefix for prefix, files in groups.items() if has(files, "index") and not has(files, "data")]
    data = [prefix for prefix, files in groups.items() if has(files, "data") and not has(files, "index")]
    # One half renamed by hand. Two steps of one run that each lost a half are not a pair.
    if len(indexes) == len(data) == 1 and re.sub(r"\d", "", indexes[0]) != re.sub(r"\d", "", data[0]):
        keep, other = sorted((indexes[0], data[0]), key=lambda prefix: not has(groups[prefix], "meta"))
        groups[keep] = {
            keep + name.removeprefix(other): path for name, path in groups.pop(other).items()
        } | groups[keep]
    return groups


def _may_be_ours(prefix: str, content: Content) -> bool:
    return (
        "ckpt" in prefix
        or content in (Content.INDEX, Content.TABLE, Content.LFS)
        or bool(content.graph_message)
    )


def _is_another_model(content: Content) -> bool:
    return bool(content.graph_message) or content.is_other_format


def _state_file(listing: Listing) -> Path | None:
    if state_file.NAME in listing.files:
        content = listing.content(state_file.NAME)
        return (
            None if content is Content.V1 or _is_another_model(content) else listing.folder / state_file.NAME
        )
    similar_names = (name for name in listing.files if name.lower().startswith(state_file.NAME))
    return next(
        (listing.folder / name for name in similar_names if listing.content(name) is Content.STATE), None
    )
