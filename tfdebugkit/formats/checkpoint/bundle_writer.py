"""Write V2 checkpoints."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from tfdebugkit.files.wire import extend_crc32c, masked, varint
from tfdebugkit.formats.checkpoint.bundle import Bundle, shard_name
from tfdebugkit.formats.checkpoint.shard_check import lengths_crc
from tfdebugkit.formats.checkpoint.slices import piece_shape, slice_key
from tfdebugkit.formats.checkpoint.table import Entry, write_table
from tfdebugkit.formats.weights import Piece, Variable, Weights
from tfdebugkit.graph.tensors import key_of, set_shape
from tfdebugkit.targets.schemas import Proto, dtype_number, message


def write_index(path: Path, header: Proto, variables: Iterable[Variable]) -> None:
    entries = [entry for variable in variables for entry in _entries(variable)]
    with path.open("wb") as file:
        write_table(file, [(b"", header.SerializeToString()), *entries])


def write_bundle(prefix: Path, contents: Iterable[tuple[str, Weights, Variable]]) -> None:
    """One shard with each given variable under its new name. Pieces of one name are joined."""
    header = message("BundleHeaderProto")(num_shards=1, version={"producer": 1})
    written: dict[str, Variable] = {}
    with open(shard_name(str(prefix), 0, 1), "wb") as file:
        for name, weights, variable in contents:
            pieces = list(written[name].pieces) if name in written else []
            for piece in variable.pieces:
                offset = file.tell()
                if isinstance(weights, Bundle):
                    header.endianness = weights.header.endianness
                    file.writelines(weights.piece_bytes(piece))
                    crc = piece.crc
                else:
                    data, crc = _encoded(weights, variable, piece)
                    file.write(data)
                whole = piece_shape(variable.shape, piece.extents) == variable.shape
                extents = None if whole and len(variable.pieces) == 1 else piece.extents
                pieces.append(Piece(0, offset, file.tell() - offset, crc, extents))
            written[name] = variable._replace(name=name, pieces=tuple(pieces))
    write_index(Path(f"{prefix}.index"), header, written.values())


def _encoded(weights: Weights, variable: Variable, piece: Piece) -> tuple[bytes, int]:
    values = weights.piece(variable, piece)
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
