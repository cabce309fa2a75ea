"""Change the config of a Keras file in place."""

import json
import zipfile

import h5py


def edit_config(path, change):
    """`change` gets the list of the layers' entries."""
    with h5py.File(path, "r+") as file:
        config = json.loads(file.attrs["model_config"])
        change(config["config"]["layers"])
        file.attrs["model_config"] = json.dumps(config)


def repack(path, compression=zipfile.ZIP_STORED, **members):
    """Writes an archive again. A member that is None is left out."""
    with zipfile.ZipFile(path) as archive:
        contents = {name: archive.read(name) for name in archive.namelist()} | members
    with zipfile.ZipFile(path, "w", compression) as archive:
        for name, data in contents.items():
            if data is not None:
                archive.writestr(name, data)
