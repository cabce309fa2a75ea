"""A path at which there is no model."""

import os
from pathlib import Path

from tfdebugkit.files.damage import Damage
from tfdebugkit.formats.listing import Listing
from tfdebugkit.formats.location import Address, Location
from tfdebugkit.formats.model import Model
from tfdebugkit.formats.protocol import Format


class Absent(Format):
    kind = "absent"
    address = Address.NOTHING
    supported = False

    def claim(self, listing: Listing) -> list[Location]:
        return []

    def read(self, location: Location, quick: bool) -> Model:
        """Behind a folder that may not be read, a model only seems to be absent."""
        path = Path(location.given)
        nearest = next(filter(os.path.isdir, (path, *path.parents)), Path())
        if not os.access(nearest, os.R_OK | os.X_OK):
            return Model(location, damage=[Damage("unreadable", nearest, "Permission denied")])
        return Model(location)

    def path_of(self, location: Location) -> str:
        return location.given


ABSENT = Absent()
