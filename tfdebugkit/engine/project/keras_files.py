"""What the rules on programs need to know of a project's Keras files."""

import re

from tfdebugkit.programs.project import Project
from tfdebugkit.programs.side_files import KerasFileFacts
from tfdebugkit.report import Shape, UsageError

NEVER_KERAS = (
    ".txt",
    ".csv",
    ".tsv",
    ".py",
    ".pickle",
    ".pkl",
    ".npy",
    ".npz",
    ".png",
    ".jpg",
    ".pb",
    ".meta",
)


def keras_file_facts(project: Project, name: str) -> KerasFileFacts | None:
    if name.endswith(NEVER_KERAS) or not project.has_file(name):
        return None
    from tfdebugkit.formats.keras.format import FORMAT
    from tfdebugkit.formats.model import read_model

    try:
        location = FORMAT.claim_file(project.root / name)
        model = location and read_model(location, quick=True)
    except (UsageError, OSError):
        return None
    if not model or not model.has_content:
        return None
    network = model.network
    if network is None or network.origin is None:
        writer = getattr(model.weights, "writer", None)
        return KerasFileFacts(writer.version, writer.backend) if writer else KerasFileFacts("")
    embeddings = [
        layer.config.get("input_dim") for layer in network.all_layers() if layer.kind == "Embedding"
    ]
    return KerasFileFacts(
        network.origin.writer.version,
        network.origin.writer.backend,
        embeddings[0] if len(embeddings) == 1 else None,
        _last_size([tensor.shape for tensor in network.output_tensors]),
        _last_size([tensor.shape for tensor in network.input_tensors]),
        network.sequential,
    )


def checkpoint_with(project: Project, pattern: str) -> str | None:
    """The first of the project's checkpoints, if one of its keys has a match of the pattern."""
    from tfdebugkit.formats.locate import locate_one
    from tfdebugkit.formats.model import read_model

    name = next((each for each in project.tree.files if each.endswith(".index")), None)
    try:
        weights = name and read_model(locate_one(project.root / name), quick=True).weights
    except (UsageError, OSError):
        return None
    return name if weights and any(map(re.compile(pattern).search, weights.variables)) else None


def _last_size(shapes: list[Shape]) -> int | None:
    return shapes[0][-1] if len(shapes) == 1 and shapes[0] else None
