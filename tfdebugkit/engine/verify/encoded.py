"""Inputs that hold the bytes of a picture or a sound, which the graph decodes itself."""

import io
import wave
from typing import Any

import numpy as np

from tfdebugkit.graph.inference.training_mode import users
from tfdebugkit.graph.view import Graph, closure, node_of

EXTENSIONS = {"DecodeJpeg": "jpg", "DecodePng": "png", "DecodeImage": "png", "DecodeWav": "wav"}
SAMPLE_RATE = 16_000


def file_extension(graph: Graph, tensor: str) -> str | None:
    """Of the kind of file whose content the tensor takes."""
    top = graph.top

    def copies(name: str) -> list[str]:
        return [node.name for node in users(top, name, "Identity", "Switch")]

    carriers = sorted(closure([node_of(tensor)], copies))
    return next((EXTENSIONS[node.op] for name in carriers for node in users(top, name, *EXTENSIONS)), None)


def made_up_file(extension: str) -> Any:
    """No file ends in a zero byte, which NumPy would cut off."""
    content, random = io.BytesIO(), np.random.default_rng(0)
    if extension == "wav":
        with wave.open(content, "wb") as sound:
            sound.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
            sound.writeframes(random.integers(256, 4096, SAMPLE_RATE, "<i2").tobytes())
    else:
        from matplotlib.image import imsave

        imsave(content, random.integers(0, 256, (224, 224, 3), "uint8"), format=extension)
    return np.asarray(content.getvalue())
