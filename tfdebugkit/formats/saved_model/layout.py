"""Find a SavedModel's files in a folder, under their right names or others."""

import re
from pathlib import Path

from tfdebugkit.files.sniff import GraphMessage
from tfdebugkit.formats.checkpoint.format import FORMAT as CHECKPOINT
from tfdebugkit.formats.checkpoint.grouping import checkpoints_in
from tfdebugkit.formats.checkpoint.storage import files_under_prefix
from tfdebugkit.formats.listing import Listing, expected_name, list_folder
from tfdebugkit.formats.location import Location
from tfdebugkit.formats.protocol import Format

PREFIX = "variables/variables"
BINARY, TEXT, CHUNKED = "saved_model.pb", "saved_model.pbtxt", "saved_model.cpb"


def saved_model_in(listing: Listing, format: Format) -> Location | None:
    folder = listing.folder
    files = {expected_name(name): folder / name for name in sorted(listing.files, key=len, reverse=True)}
    graph = next((name for name in (BINARY, TEXT, CHUNKED) if name in files), None)
    weights = _variables(listing)
    if graph:
        found = {graph: files[graph]}
    elif weights:
        found = _misnamed_graph(listing)
        if not found and weights.prefix != "variables":
            return None
    else:
        return None
    graph = next(iter(found), BINARY)
    if weights and weights.prefix:
        found |= files_under_prefix(weights, PREFIX)
    else:  # An upload that lost its folders.
        loose = {name: path for name, path in files.items() if re.match(r"variables\.(index|data-)", name)}
        found |= {f"variables/{name}": path for name, path in loose.items()}
    return Location(format, folder, "", graph, PREFIX, found, weights.unfinished if weights else ())


def _variables(listing: Listing) -> Location | None:
    """The checkpoint in variables/: the one of that name, or else the only one."""
    spellings = [name for name in listing.folders if expected_name(name).lower() == "variables"]
    if not spellings:
        return None
    try:
        inner = list_folder(listing.folder / ("variables" if "variables" in spellings else spellings[0]))
    except OSError:
        return None
    found = checkpoints_in(inner, CHECKPOINT)
    found = [each for each in found if each.prefix == "variables"] or found
    return found[0] if len(found) == 1 else None


def _misnamed_graph(listing: Listing) -> dict[str, Path]:
    for name in listing.candidates:
        content = listing.content(name)
        if content.graph_message is GraphMessage.SAVED_MODEL:
            return {TEXT if content.is_text_graph else BINARY: listing.folder / name}
    return {}
