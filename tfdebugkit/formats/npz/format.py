"""The .npz files that `fix --to npz` writes. Other such files most often hold data, and are not claimed."""

from pathlib import Path

from tfdebugkit.files.damage import Damage
from tfdebugkit.formats.listing import Listing
from tfdebugkit.formats.location import Location
from tfdebugkit.formats.model import Model
from tfdebugkit.formats.protocol import Format
from tfdebugkit.formatting import literal

NAME = "weights.npz"
# The archive's comment, with which the file ends.
MARK = b"the weights of a model"


class Npz(Format):
    kind = "npz"
    precedence = 40

    def claim(self, listing: Listing) -> list[Location]:
        files = (listing.folder / name for name in listing.files if name.endswith(".npz"))
        return list(filter(None, map(self.claim_file, files)))

    def claim_file(self, path: Path) -> Location | None:
        try:
            if not path.is_file():
                return None
            with path.open("rb") as file:
                file.seek(max(path.stat().st_size - len(MARK), 0))
                return self.locate_file(path) if file.read() == MARK else None
        except OSError:
            return None

    def read(self, location: Location, quick: bool) -> Model:
        import zipfile

        from tfdebugkit.formats.npz.archive import read_npz

        model, (path,) = Model(location), location.files.values()
        with model.noting_damage():
            try:
                model.weights = read_npz(path, quick)
            except (zipfile.BadZipFile, ValueError, EOFError) as error:
                raise Damage("corrupt", path, str(error)) from None
        return model

    def save(self, model: Model, folder: Path) -> Location:
        from tfdebugkit.formats.npz.archive import write_npz

        assert model.weights is not None
        write_npz(model.weights, folder / NAME, MARK)
        return self.locate_file(folder / NAME)

    def loading_code(self, model: Model, as_object: bool = True) -> list[str]:
        return ["import numpy as np", f"weights = np.load({literal(model.location.path)})"]


FORMAT = Npz()
