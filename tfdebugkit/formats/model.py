"""A model as read from its files: graphs, weights, and the damage met on the way."""

import os
import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from google.protobuf.message import DecodeError

from tfdebugkit.files.damage import Damage
from tfdebugkit.files.paths import SHARD_PATTERN, is_plain_relative
from tfdebugkit.formats.checkpoint.bundle import read_bundle, shard_name
from tfdebugkit.formats.checkpoint.state_file import State, read_state
from tfdebugkit.formats.checkpoint.v1 import read_v1
from tfdebugkit.formats.graphdef.graph_file import GraphFile, read_graph_file
from tfdebugkit.formats.listing import kind_or_unknown
from tfdebugkit.formats.location import Location
from tfdebugkit.formats.weights import Weights
from tfdebugkit.graph import roles
from tfdebugkit.graph.expected import ExpectedVariable
from tfdebugkit.graph.view import Graph, node_of


@dataclass
class Model:
    location: Location
    graph_file: GraphFile | None = None
    weights: Weights | None = None
    damage: list[Damage] = field(default_factory=list)
    # Set for a live object, which has no graph to say what it restores.
    wanted: list[ExpectedVariable] | None = None
    # The ops of the process that a live graph came from.
    live_ops: frozenset[str] = frozenset()
    is_live: bool = False

    @property
    def graphs(self) -> list[Graph]:
        return self.graph_file.graphs if self.graph_file else []

    @property
    def main_graph(self) -> Graph | None:
        """Of several meta graphs, the one that serves."""
        return min(self.graphs, key=lambda graph: ("serve" not in graph.tags, len(graph.tags)), default=None)

    @cached_property
    def state(self) -> State | None:
        return read_state(self.location.state) if self.location.state else None

    def damaged(self, kind: str) -> list[Damage]:
        return [each for each in self.damage if each.kind == kind]


def read_model(location: Location, quick: bool = False) -> Model:
    model = Model(location)
    if location.graph:
        try:
            model.graph_file = _whole_graph(location.file(location.graph), location.graph)
        except (Damage, OSError) as error:
            model.damage.append(_as_damage(error, location))
    if location.prefix and (location.kind != "SavedModel" or _needs_variables(model)):
        try:
            model.weights = read_weights(location)
            if model.weights:
                model.weights.verify(quick)
                model.damage += model.weights.damage
        except (Damage, OSError) as error:
            model.damage.append(_as_damage(error, location))
    if location.kind == "SavedModel":
        model.damage += _missing_assets(model)
    return model


def read_weights(location: Location) -> Weights | None:
    """The index, with no look at the data. None for an unfinished save. Raises Damage."""
    prefix = location.prefix
    assert prefix is not None
    if pattern := SHARD_PATTERN.search(prefix):
        stem, total = prefix[: pattern.start()], int(prefix[-5:])
        return read_v1([location.file(f"{stem}-{shard:05d}-of-{total:05d}") for shard in range(total)])
    index = f"{prefix}.index"
    if index not in location.files:
        if prefix in location.files:
            return read_v1([location.files[prefix]])
        if location.unfinished:
            return None
        if location.kind == "SavedModel" and not location.weight_files:
            raise Damage("missing", location.folder / "variables", "folder")
        raise Damage("missing", location.file(index), "index" if location.weight_files else "weights")
    return read_bundle(location.file(index), lambda i, n: location.file(shard_name(prefix, i, n)))


def _as_damage(error: Damage | OSError, location: Location) -> Damage:
    if isinstance(error, Damage):
        return error
    return Damage("unreadable", Path(error.filename or location.path), error.strerror or str(error))


def _needs_variables(model: Model) -> bool:
    restores = any(g.meta is not None and g.meta.saver_def.restore_op_name for g in model.graphs)
    return restores or bool(model.location.weight_files)


def _whole_graph(path: Path, name: str) -> GraphFile:
    """A graph has no checksum, so all that shows damage is a reference to nothing."""
    if name.endswith(".cpb"):
        raise Damage("other_format", path, "chunked SavedModel")
    file = read_graph_file(path, name)
    if not any(graph.top.nodes or graph.functions for graph in file.graphs):
        raise Damage("truncated", path, "it ends before its first node")
    for graph in file.graphs:
        known = graph.top.by_name
        if len(known) != len(graph.top.nodes):
            raise Damage("corrupt", path, "two of its nodes have one name")
        if nameless := [op for op in graph.ops if not re.fullmatch(r"[A-Za-z_][\w>.\-/]*", op)]:
            raise Damage("corrupt", path, f"{nameless[0]!r} cannot be the name of an op")
        try:
            roles.assets(graph)
        except DecodeError:
            raise Damage("corrupt", path, "its list of assets does not parse") from None
        used = {source for sources in graph.top.sources.values() for source in sources}
        used.update(roles.load_targets(graph))
        used.update(node_of(row.name) for each in roles.signatures(graph) for row in each.outputs.values())
        if absent := sorted(used - known.keys()):
            raise Damage("corrupt", path, f"it refers to nodes that it lacks, such as {absent[0]}")
    return file


def _missing_assets(model: Model) -> list[Damage]:
    folder = model.location.folder / "assets"
    names = {asset.filename for graph in model.graphs for asset in roles.assets(graph)}
    found = []
    for name in sorted(names):
        if not is_plain_relative(name):
            assert model.graph_file is not None
            found.append(
                Damage("corrupt", model.graph_file.path, f"its asset {name!r} lies outside the model")
            )
        elif not os.path.exists(folder / name):
            found.append(Damage("missing", folder / name, "asset"))
        elif kind_or_unknown(folder / name) == "lfs":
            found.append(Damage("lfs", folder / name))
    return found
