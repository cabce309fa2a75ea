"""Write V2 checkpoints."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, BinaryIO

from tfdebugkit.files.wire import extend_crc32c, masked, varint
from tfdebugkit.formats.checkpoint.bundle import BIG_ENDIAN, Bundle, shard_name
from tfdebugkit.formats.checkpoint.shard_check import lengths_crc
from tfdebugkit.formats.checkpoint.slices import piece_shape, slice_key
from tfdebugkit.formats.checkpoint.stored import StoredCheckpoint
from tfdebugkit.formats.checkpoint.table import Entry, write_table
from tfdebugkit.formats.weights import Piece, Variable, Weights
from tfdebugkit.graph.tensors import key_of, set_shape
from tfdebugkit.targets.schemas import Proto, dtype_number, message


def write_index(path: Path, header: Proto, variables: Iterable[Variable]) -> None:
    entries = [entry for variable in variables for entry in _entries(variable)]
    with path.open("wb") as file:
        write_table(file, [(b"", header.SerializeToString()), *entries])


def write_bundle(prefix: Path, weights: Weights) -> None:
    """All of the variables, in one shard."""
    header = message("BundleHeaderProto")(num_shards=1, version={"producer": 1})
    written = []
    with open(shard_name(str(prefix), 0, 1), "wb") as file:
        for name, variable in weights.variables.items():
            pieces = [piece for origin in weights.origins(name) for piece in _write_pieces(file, *origin)]
            if len(pieces) == 1 and piece_shape(variable.shape, pieces[0].extents) == variable.shape:
                pieces = [pieces[0]._replace(extents=None)]
            written.append(variable._replace(pieces=tuple(pieces)))
    write_index(Path(f"{prefix}.index"), header, written)


def _write_pieces(file: BinaryIO, source: Weights, variable: Variable) -> Iterator[Piece]:
    """Gives each piece as it then lies in the file."""
    if not isinstance(source, StoredCheckpoint):
        yield _write_values(file, variable, source.value(variable.name))
        return
    for piece in variable.pieces:
        if isinstance(source, Bundle) and source.header.endianness != BIG_ENDIAN:
            offset = file.tell()
            file.writelines(source.piece_bytes(piece))
            yield piece._replace(shard=0, offset=offset)
        else:
            yield _write_values(file, variable, source.piece(variable, piece))._replace(extents=piece.extents)


def _write_values(file: BinaryIO, variable: Variable, values: Any) -> Piece:
    offset, (data, crc) = file.tell(), _encoded(variable, values)
    return Piece(0, offset, file.write(data), crc)


def _encoded(variable: Variable, values: Any) -> tuple[bytes, int]:
    if variable.dtype != "string":
        data = values.tobytes()
        return data, masked(extend_crc32c(0, data))
    lengths = [len(text) for text in values.flat]
    crc = lengths_crc(lengths)
    rest = masked(crc).to_bytes(4, "little") + b"".join(values.flat)
    return b"".join(map(varint, lengths)) + rest, masked(extend_crc32c(crc, rest))


def _entries(variable: Variable) -> Iterator[Entry]:
    def entry(shape: tuple[int, ...], piece: Piece | None) -> Proto:
        proto = message("BundleEntryProto")(dtype=dtype_number(variable.dtype))
        set_shape(proto.shape, shape)
        if piece:
            proto.shard_id, proto.offset, proto.size, proto.crc32c = piece[:4]
        return proto

    key, first = key_of(variable.name), variable.pieces[0]
    whole = entry(variable.shape, first if first.extents is None else None)
    for piece in variable.pieces:
        if piece.extents is not None:
            stored = whole.slices.add()
            for start, length in piece.extents:
                stored.extent.add(start=start, length=None if length < 0 else length)
            part = entry(piece_shape(variable.shape, piece.extents), piece)
            yield slice_key(key, piece.extents), part.SerializeToString()
    yield key, whole.SerializeToString()
