"""What the kinds of Keras file hold: a config, compile settings, and weights in one of two layouts."""

import contextlib
import json
import os
import re
import shutil
import struct
import tempfile
import weakref
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import IO, Any, Literal

from zlib_ng import zlib_ng

from tfdebugkit.files.damage import Damage
from tfdebugkit.formats.keras import limits
from tfdebugkit.formats.keras.hdf5.reader import Hdf5, open_hdf5
from tfdebugkit.formats.keras.read import config_text
from tfdebugkit.formats.keras.read.archive_pairing import OLD_LAYERS
from tfdebugkit.formats.keras.read.shards import open_shards
from tfdebugkit.network.history import BEFORE_KERAS_1, SOME_KERAS_1, SOME_KERAS_3
from tfdebugkit.network.history.defaults import release_of_json
from tfdebugkit.network.model import Config, Writer
from tfdebugkit.report import UsageError

WEIGHTS = "model.weights.h5"
CHUNK = 1 << 20
# The arrays of a file from before Keras 1.0.
BEFORE_NAMES = r"layer_\d+/param_\d+$"


@dataclass
class Contents:
    container: Literal["hdf5", "archive", "json", "yaml"]
    writer: Writer | None = None
    config: Config | None = None
    compile_config: Config | None = None
    arrays: Hdf5 | None = None
    # The group that lists its layers' names. None for the layout of archives.
    root: str | None = None
    assets: dict[str, Callable[[], bytes]] = field(default_factory=dict)


def is_from_keras(file: Hdf5) -> bool:
    pattern = r"(layers|_layer_checkpoint_dependencies)[/\\]|(.*/)?vars/\d+$|" + BEFORE_NAMES
    return bool(file.attributes) or any(re.match(pattern, name) for name in file.datasets)


def read_hdf5(path: Path) -> Contents:
    file = open_hdf5(path)
    if not is_from_keras(file):
        raise Damage("other_format", path, "Keras HDF5")
    root = next((group for group in ("model_weights", "") if file.names(group, "layer_names")), None)
    top = {**file.attributes.get(root or "", {}), **file.attributes.get("", {})}
    contents = Contents("hdf5", arrays=file, root=root)
    if version := top.get("keras_version") or (root is not None and SOME_KERAS_1):
        # Keras 1 does not name its backend, but only TensorFlow's variables end in ":0".
        on_theano = bool(file.datasets) and not any(re.search(r":\d+$", name) for name in file.datasets)
        contents.writer = Writer(
            str(version), str(top.get("backend") or ("theano" if on_theano else "tensorflow"))
        )
    elif root is None:
        contents.writer = _writer_by_layout(file)
    if "model_config" in top:
        contents.config = _parsed(config_text.from_json, top["model_config"], path)
    if "training_config" in top:
        contents.compile_config = _parsed(config_text.from_json, top["training_config"], path)
    return contents


def _writer_by_layout(file: Hdf5) -> Writer | None:
    """A file without a version may still show its era. Keras 2.14 to 3.5 all write the same one."""
    if any(re.match(BEFORE_NAMES, name) for name in file.datasets):
        return Writer(BEFORE_KERAS_1, "theano")
    if any("name" in each for each in file.attributes.values()):
        return Writer(SOME_KERAS_3)
    if any(OLD_LAYERS in name or "\\" in name for name in file.datasets):
        return Writer("2.13" if any(OLD_LAYERS in name for name in file.datasets) else "2.15")
    return None


def read_shards(path: Path) -> Contents:
    config_text.check_size(path.stat().st_size)
    file = open_shards(path, _parsed(config_text.from_json, path.read_bytes(), path))
    return Contents("hdf5", _writer_by_layout(file), arrays=file)


def add_unpacked_assets(config: Contents, weights: Contents, config_path: Path) -> None:
    """An archive that is a folder keeps its vocabularies in assets/, where only `load_model` reads them."""
    folder = config_path.with_name("assets")
    if config_path.name != "config.json" or weights.root is not None or not folder.is_dir():
        return
    inside = folder.resolve()
    files = [path for path in folder.glob("**/vocabulary.txt") if inside in path.resolve().parents]
    weights.assets = {path.relative_to(folder).as_posix(): partial(_asset, path) for path in files}
    if files and config.writer and config.writer.release >= (3,):
        config.container = "archive"


def _asset(path: Path) -> bytes:
    config_text.check_size(path.stat().st_size)
    return path.read_bytes()


def is_encoded_twice(path: Path) -> bool:
    """True for what json.dump(model.to_json(), file) writes."""
    with path.open("rb") as file:
        return _first_character(file.read(CHUNK)) == b'"'


def _first_character(text: bytes) -> bytes:
    return text.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")[:1]


def read_text(path: Path) -> Contents:
    config_text.check_size(path.stat().st_size)
    data = path.read_bytes()
    is_json = _first_character(data) in (b"{", b'"')
    config = _parsed(config_text.from_json if is_json else config_text.from_yaml, data, path)
    contents = Contents("json" if is_json else "yaml", config=config, compile_config=_compiled(config))
    if "keras_version" in config:
        contents.writer = Writer(str(config["keras_version"]), str(config.get("backend", "tensorflow")))
    elif "module" in config:
        contents.writer = Writer(_version_beside(path) or release_of_json(json.dumps(config, default=str)))
    return contents


def _version_beside(path: Path) -> str | None:
    """An archive that was unpacked, or saved with zipped=False, has its metadata beside its config."""
    metadata = path.with_name("metadata.json")
    if path.name != "config.json" or not metadata.is_file():
        return None
    config_text.check_size(metadata.stat().st_size)
    return str(_parsed(config_text.from_json, metadata.read_bytes(), metadata).get("keras_version", "3"))


def read_archive(path: Path, quick: bool) -> Contents:
    with _opened(path) as archive:
        members = {member.filename: member for member in archive.infolist()}
        if "config.json" not in members:
            raise Damage("archive", path, "zip")
        if sum(member.file_size for member in members.values()) > limits.most_unpacked(path.stat().st_size):
            raise limits.unpacks_too_far(path)
        config = _parsed(config_text.from_json, _member(path, "config.json"), path)
        has_metadata = "metadata.json" in members
        metadata = (
            _parsed(config_text.from_json, _member(path, "metadata.json"), path) if has_metadata else {}
        )
        writer = Writer(str(metadata.get("keras_version", "3")))
        contents = Contents("archive", writer, config, _compiled(config))
        if WEIGHTS not in members:
            raise Damage("corrupt", path, f"it has no {WEIGHTS}")
        contents.arrays = _weights(archive, members[WEIGHTS], path, quick)
    assets = [name for name in members if name.startswith("assets/") and not name.endswith("/")]
    contents.assets = {name.removeprefix("assets/"): partial(_member, path, name) for name in assets}
    return contents


@contextlib.contextmanager
def _opened(path: Path) -> Iterator[zipfile.ZipFile]:
    if not zipfile.is_zipfile(path):
        raise Damage("truncated", path, "the list of contents that ends a zip archive is missing")
    try:
        with zipfile.ZipFile(path) as archive:
            yield archive
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, UnicodeError, struct.error) as error:
        raise Damage("corrupt", path, str(error)) from None


def _member(path: Path, name: str) -> bytes:
    with _opened(path) as archive:
        config_text.check_size(archive.getinfo(name).file_size)
        return archive.read(name)


def _weights(archive: zipfile.ZipFile, member: zipfile.ZipInfo, path: Path, quick: bool) -> Hdf5:
    """Keras stores the member as it is, and then it is read in place."""
    with archive.open(member) as stream:
        if member.compress_type != zipfile.ZIP_STORED:
            descriptor, name = tempfile.mkstemp(prefix="tfdebugkit-")
            try:
                with open(descriptor, "wb") as unpacked:
                    shutil.copyfileobj(stream, unpacked, CHUNK)
                file = open_hdf5(Path(name), shown=path)
            except BaseException:
                os.unlink(name)
                raise
            weakref.finalize(file, os.unlink, name)
            return file
    with path.open("rb") as raw:
        raw.seek(member.header_offset + 26)
        start = member.header_offset + 30 + sum(struct.unpack("<HH", raw.read(4)))
        raw.seek(start)
        if not quick and _checksum(raw, member.file_size) != member.CRC:
            raise Damage("corrupt", path, f"Bad CRC-32 for file {member.filename!r}")
    return open_hdf5(path, start, member.file_size)


def _checksum(stream: IO[bytes], size: int) -> int:
    """The CRC-32 of the next `size` bytes. zlib-ng gives it ten times as fast as zipfile's zlib."""
    checksum = 0
    while chunk := stream.read(min(size, CHUNK)):
        checksum, size = zlib_ng.crc32(chunk, checksum), size - len(chunk)
    return checksum


def _compiled(config: Config) -> Config | None:
    settings = config.get("compile_config")
    return settings if isinstance(settings, dict) and settings else None


def _parsed(parse: Callable[[Any], Any], text: Any, path: Path) -> Config:
    try:
        config = parse(text)
    except UsageError:
        raise
    except (ValueError, TypeError) as error:
        raise Damage("corrupt", path, f"its config cannot be parsed: {error}") from None
    if not isinstance(config, dict):
        raise Damage("corrupt", path, "its config describes no model")
    return config
