"""Which files of a folder are Keras's, and which architecture goes with which weights."""

import os
import re
from pathlib import Path

from tfdebugkit.files.damage import Damage
from tfdebugkit.files.sniff import Content
from tfdebugkit.formats.keras.shard_names import MAP_SUFFIX, map_of
from tfdebugkit.formats.listing import Listing
from tfdebugkit.report import UsageError

SUFFIXES = (".h5", ".hdf5", ".keras")
CONFIG_SUFFIXES = (".json", ".yaml", ".yml")
PEEK_BYTES = 1 << 16
# The words by which people tell a model's two files apart.
ROLE_WORDS = re.compile(r"weights?|architecture|arch|config|structure|model|json|yaml|[\W_]")


def claimed_files(listing: Listing) -> list[tuple[str, ...]]:
    """For each model its one file, or its architecture and its weights. Any shards of those come last."""
    files = [
        name for name in listing.candidates if is_keras_file(listing.folder / name, listing.content(name))
    ]
    maps = [name for name in listing.files if is_map_of_shards(listing.folder / name)]
    shards = [name for name in listing.files if map_of(name) in maps] if maps else []
    files = [name for name in files if name not in shards] + maps
    partners = [name for name in files if listing.content(name) is not Content.KERAS]
    if not partners:
        return [(name,) for name in files]
    texts = [name for name in listing.files if name.lower().endswith(CONFIG_SUFFIXES)]
    configs = [name for name in texts if is_architecture(listing.folder / name)]
    without_config = [name for name in partners if configs and not _has_architecture(listing.folder / name)]
    pairs = []
    for config in configs:
        same = [name for name in without_config if Path(name).stem == Path(config).stem]
        by_name = same or [name for name in without_config if _subject(name) == _subject(config)]
        only = without_config if len({Path(name).stem for name in configs}) == 1 else []
        if len(choices := by_name or only) == 1:
            pairs.append((config, choices[0]))
    paired = {weights for _, weights in pairs}
    models = [(name,) for name in files if name not in paired] + list(pairs)
    return [(*names, *(each for each in shards if map_of(each) == names[-1])) for names in models]


def is_keras_file(path: Path, content: Content) -> bool:
    """True for Keras content, or a Keras file name with wrong content."""
    if content is Content.HDF5:
        return _is_keras_hdf5(path)
    return content is Content.KERAS or path.suffix.lower() in SUFFIXES and not _is_tensorflow(content)


def is_map_of_shards(path: Path) -> bool:
    return path.name.endswith(MAP_SUFFIX) and b'"weight_map"' in _peek(path)


def is_architecture(path: Path) -> bool:
    head = _peek(path).replace(b"\0", b"")
    is_config = re.search(rb"class_name\\?\"?\s*:", head) and re.search(rb"\bconfig\\?\"?\s*:", head)
    is_model = re.search(rb"Sequential|inbound_nodes|input_layers|keras_version", head)
    # TensorFlow.js wraps the same config.
    return bool(is_config and is_model) and not re.search(
        rb"modelTopology|weightsManifest|\"cells\": \[\s*\{\s*\"cell_type", head
    )


def are_named_alike(config: Path, weights: Path) -> bool:
    return _subject(config.name) == _subject(weights.name)


def _subject(name: str) -> str:
    return ROLE_WORDS.sub("", Path(name).stem.lower())


def _is_tensorflow(content: Content) -> bool:
    return bool(content.graph_message) or content in (Content.INDEX, Content.V1, Content.STATE, Content.TABLE)


def _peek(path: Path) -> bytes:
    try:
        if not os.path.isfile(path):
            return b""
        with path.open("rb") as file:
            return file.read(PEEK_BYTES)
    except OSError:
        return b""


def _is_keras_hdf5(path: Path) -> bool:
    """HDF5 also holds data sets. A damaged file gets the benefit of the doubt."""
    if re.search(rb"layer_names|keras_version|model_weights|\0vars\0", _peek(path)):
        return True
    from tfdebugkit.formats.keras.hdf5.reader import open_hdf5
    from tfdebugkit.formats.keras.read.containers import is_from_keras

    try:
        return is_from_keras(open_hdf5(path))
    except (Damage, OSError, UsageError):
        return True


def _has_architecture(path: Path) -> bool:
    return bool(re.search(rb"(?<!top_level_)model_weights|model_config", _peek(path)))
