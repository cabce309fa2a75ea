"""The files in assets/ that a SavedModel reads when it is loaded."""

from tfdebugkit.files.damage import Damage
from tfdebugkit.files.paths import is_plain_relative
from tfdebugkit.files.sniff import Content, sniff
from tfdebugkit.formats.model import Model
from tfdebugkit.graph import roles


def check_assets(model: Model) -> None:
    names = {asset.filename for graph in model.graphs for asset in roles.assets(graph)}
    for name in sorted(names):
        with model.noting_damage():
            _check(model, name)


def _check(model: Model, name: str) -> None:
    assert model.graph_file is not None
    path = model.location.folder / "assets" / name
    if not is_plain_relative(name):
        raise Damage("corrupt", model.graph_file.path, f"its asset {name!r} lies outside the model")
    if not path.exists():
        raise Damage("missing", path, "the graph reads this asset when it is loaded")
    if not path.is_dir() and sniff(path) is Content.LFS:
        raise Damage("lfs", path)
