"""What a file is, from its first and last bytes."""

import os
import re
import stat
from pathlib import Path

from tfdebugkit.files.damage import Damage
from tfdebugkit.files.wire import Malformed, read_varint

HEAD_SIZE = 4096
TABLE_MAGIC = (0xDB4775248B80FB57).to_bytes(8, "little")
GRAPH_FORMS = ("GraphDef", "MetaGraphDef", "SavedModel")
ARCHIVES = {
    b"PK\x03\x04": "zip",
    b"\x1f\x8b\x08": "gzip",
    b"\xfd7zXZ\x00": "xz",
    b"BZh91AY": "bzip2",
    b"7z\xbc\xaf\x27\x1c": "7z",
    b"Rar!\x1a\x07": "rar",
    b"\x28\xb5\x2f\xfd": "zstd",
}
OTHER_FORMATS = ("Keras HDF5", "Keras", "TFLite", "ONNX", "PyTorch", "pickle", "NumPy", "safetensors")
FIRST_TEXT_FIELDS = {
    "GraphDef": ("node", "library", "versions"),
    "MetaGraphDef": ("meta_info_def", "graph_def"),
    "SavedModel": ("saved_model_schema_version", "meta_graphs"),
}
LENGTH_1, LENGTH_2, VARINT_1 = b"\x0a", b"\x12", b"\x08"


def sniff(path: Path) -> str:
    """A graph form, "text " and a graph form, "index", "V1", a format that is not ours, or "unknown"."""
    try:
        mode = path.stat().st_mode
        if not stat.S_ISREG(mode):  # Opening a named pipe would wait for ever.
            raise Damage("unreadable", path, "it is not a regular file")
        with path.open("rb") as file:
            head = file.read(HEAD_SIZE)
            file.seek(max(0, file.seek(0, os.SEEK_END) - HEAD_SIZE))
            return kind_of(head, file.read())
    except FileNotFoundError:
        raise Damage("missing", path, "it is a link to nothing" if path.is_symlink() else "") from None
    except OSError as error:
        raise Damage("unreadable", path, error.strerror or str(error)) from None


def impostor(path: Path, kind: str) -> Damage | None:
    """The damage, where something else stands in the place of a model's file."""
    if kind == "lfs":
        size = re.search(rb"size (\d{1,20})", path.read_bytes()[:HEAD_SIZE])
        return Damage("lfs", path, missing_bytes=int(size[1]) if size else None)
    if kind == "empty":
        return Damage("empty", path)
    if kind == "web_page":
        return Damage("web_page", path)
    if kind in (*ARCHIVES.values(), "tar"):
        return Damage("archive", path, kind)
    return Damage("other_format", path, kind) if kind in OTHER_FORMATS else None


def kind_of(head: bytes, tail: bytes) -> str:
    if not head:
        return "empty"
    try:
        return _by_signature(head, tail) or _table(head, tail) or _text(head) or _proto(head) or "unknown"
    except Malformed:
        return "unknown"


def _by_signature(head: bytes, tail: bytes) -> str | None:
    if head.startswith(b"\x89HDF\r"):
        return "Keras HDF5"
    if head[4:8] == b"TFL3":
        return "TFLite"
    if head.startswith(b"PK\x03\x04"):
        if b"data.pkl" in head[:512]:
            return "PyTorch"
        if b"keras_version" in head or b"model.weights.h5" in tail and b"config.json" in tail:
            return "Keras"
    if head.startswith(b"\x80\x02\x8a\x0a\x6c\xfc\x9c\x46"):
        return "PyTorch"
    if re.match(rb"\x80(?:[\x04\x05]\x95|[\x02\x03][c}\](])", head) and tail.endswith(b"."):
        return "pickle"
    if head.startswith(b"\x93NUMPY"):
        return "NumPy"
    if head[4:10] == b'\0\0\0\0{"':
        return "safetensors"
    if head[257:262] == b"ustar":
        return "tar"
    return next((name for magic, name in ARCHIVES.items() if head.startswith(magic)), None)


def _table(head: bytes, tail: bytes) -> str | None:
    if head.startswith(b"\0\0") and len(head) > 3:
        length, position = read_varint(head, 2)
        if length and (kind := {VARINT_1: "index", LENGTH_1: "V1"}.get(head[position : position + 1])):
            return kind
    return "table" if tail.endswith(TABLE_MAGIC) else None


def _text(head: bytes) -> str | None:
    # Without byte-order marks and NULs, UTF-16 reads as ASCII does.
    text = head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    if text.startswith(b"version https://git-lfs"):
        return "lfs"
    if re.match(rb"(?i)<(!doctype html|html|head|\?xml|!--)", text):
        return "web_page"
    field = re.match(rb"(?:#[^\n]*\n\s*)*(\w+)\s*[:{<]\s*[\w{\s#]", text)
    name = field[1].decode() if field else ""
    if name in ("model_checkpoint_path", "all_model_checkpoint_paths"):
        return "state"
    return next((f"text {form}" for form, names in FIRST_TEXT_FIELDS.items() if name in names), None)


def _proto(head: bytes) -> str | None:
    """The three forms parse as one another, so they are told apart by what their first fields hold."""
    tag = head[:1]
    if tag not in (VARINT_1, LENGTH_1, LENGTH_2):
        return None
    number, position = read_varint(head, 1)
    rest = head[position:]
    if tag == VARINT_1:
        if number == 1 and rest.startswith(LENGTH_2) and _proto(rest[read_varint(rest, 1)[1] :]):
            return "SavedModel"
        return "ONNX" if 2 < number < 20 and rest[:1] in (LENGTH_2, b"\x3a") else None
    if tag == LENGTH_1 and _is_node(rest):
        return "GraphDef"
    if tag == LENGTH_2:
        return {"GraphDef": "MetaGraphDef", "MetaGraphDef": "SavedModel"}.get(_proto(rest) or "")
    has_op_list = rest.startswith(LENGTH_2) and rest[read_varint(rest, 1)[1] :][:1] in (LENGTH_1, b"\x2a")
    return "MetaGraphDef" if has_op_list or rest[number : number + 1] == LENGTH_2 else None


def _is_node(data: bytes) -> bool:
    if not data.startswith(LENGTH_1):
        return False
    length, position = read_varint(data, 1)
    return bool(re.match(rb"(?s)\x12.[A-Za-z_]", data[position + length :]))
