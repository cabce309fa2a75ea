"""Read and write an .npz file, with one array in memory at a time."""

import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib import format as npy

from tfdebugkit.formats.weights import Variable, Weights


@dataclass
class NpzWeights(Weights):
    path: Path = Path()

    def value(self, name: str) -> "np.ndarray[Any, Any]":
        with zipfile.ZipFile(self.path) as archive, archive.open(f"{name}.npy") as file:
            array = npy.read_array(file)
        return array.astype(object) if array.dtype.kind == "S" else array


def read_npz(path: Path, quick: bool) -> NpzWeights:
    weights = NpzWeights(path=path)
    with zipfile.ZipFile(path) as archive:
        if not quick and (damaged := archive.testzip()):
            raise ValueError(f"{damaged} fails its checksum")
        for member in archive.namelist():
            with archive.open(member) as file:
                is_first = npy.read_magic(file) == (1, 0)
                shape, _, dtype = (npy.read_array_header_1_0 if is_first else npy.read_array_header_2_0)(file)
            name = member.removesuffix(".npy")
            weights.variables[name] = Variable(name, "string" if dtype.kind == "S" else dtype.name, shape)
    return weights


def as_stored(array: Any) -> Any:
    """Objects would need a pickle, and NumPy alone knows no bfloat16."""
    if array.dtype == object:
        return array.astype(bytes)
    return array.astype(np.float32) if array.dtype.type.__module__ == "ml_dtypes" else array


def write_npz(weights: Weights, path: Path, comment: bytes) -> None:
    with zipfile.ZipFile(path, "x") as archive:
        archive.comment = comment
        for name in weights.variables:
            with archive.open(f"{name}.npy", "w", force_zip64=True) as file:
                npy.write_array(file, as_stored(weights.value(name)), allow_pickle=False)
