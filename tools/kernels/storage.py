"""Gzipped JSON that may hold arrays and bytes, which any Python and NumPy can read."""

import base64
import gzip
import json

import numpy as np


def save(path, data):
    with open(str(path), "wb") as file, gzip.GzipFile("", "wb", 1, file, mtime=0) as packed:
        packed.write(json.dumps(data, default=_encode, sort_keys=True).encode())


def load(path):
    with gzip.open(str(path), "rt") as file:
        return json.load(file, object_hook=_decode)


def _encode(value):
    if isinstance(value, bytes):
        return {"bytes": base64.b64encode(value).decode()}
    value = np.asarray(value)
    data = value.ravel().tolist() if value.dtype == object else value.tobytes()
    return {"array": value.dtype.name, "shape": value.shape, "data": data}


def _decode(value):
    if "bytes" in value:
        return base64.b64decode(value["bytes"])
    if "array" in value:
        make = np.array if value["array"] == "object" else np.frombuffer
        return make(value["data"], value["array"]).reshape(value["shape"])
    return value
