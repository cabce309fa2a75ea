"""Lesson 4's model: a beam search, written by TensorFlow 1.15, that rewrites dates as year-month-day."""

import json
import os
import shutil
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf
from tensorflow.core.framework.graph_pb2 import GraphDef

from tfdebugkit.report import UsageError

DATA = Path(__file__).parent.parent / "data" / "dates"
RECORDING = json.loads((DATA / "recording.json").read_text("utf-8"))
# What TensorFlow 1.15 decoded: each date's four beams, the best first.
RECORDED: dict[str, list[str]] = {each["text"]: each["beams"] for each in RECORDING["examples"]}
LETTERS, TOKENS, END = RECORDING["input_alphabet"], RECORDING["output_alphabet"], "$"


def copy_to(folder: str) -> str:
    Path(folder).mkdir(exist_ok=True)
    return shutil.copyfile(DATA / "frozen.pb", f"{folder}/frozen.pb")


def read(path: str | os.PathLike[str]) -> GraphDef:
    return GraphDef.FromString(Path(path).read_bytes())


def encode(texts: list[str]) -> np.ndarray:
    for text in texts:
        if not isinstance(text, str) or not text or set(text) - set(LETTERS[1:]):
            raise UsageError(f"the model reads dates such as '3 May 1979' or '01/02/03', not {text!r}")
    width = max(map(len, texts))
    return np.array(
        [[LETTERS.index(each) for each in text.ljust(width, LETTERS[0])] for text in texts], np.int32
    )


def run(graph_def: GraphDef, texts: list[str], fetch: str = "predicted_ids:0") -> np.ndarray:
    """One of the model's outputs, as [time, date, beam]."""
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        tf.import_graph_def(graph_def, name="")
        return session.run(fetch, {"input_ids:0": encode(texts)})


def write_reference(path: str) -> str:
    """The recorded input and output, as `fix` takes them."""
    recorded = np.array(RECORDING["values"]["predicted_ids"], np.int32)
    arrays: dict[str, Any] = {"input_ids:0": encode(list(RECORDED)), "predicted_ids:0": recorded}
    np.savez(path, **arrays)
    return path


def spell(ids: np.ndarray) -> list[list[str]]:
    """The text of each beam of each date."""
    return [
        ["".join(TOKENS[i] for i in beam).partition(END)[0] for beam in date]
        for date in ids.transpose(1, 2, 0)
    ]


def decode(graph_def: GraphDef, texts: list[str] | None = None) -> dict[str, list[str]]:
    """The beams of each date; by default, of the recorded ones."""
    texts = texts or list(RECORDED)
    return dict(zip(texts, spell(run(graph_def, texts)), strict=True))
