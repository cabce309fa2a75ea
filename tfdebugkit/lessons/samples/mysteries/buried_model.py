"""Lesson 7: the inherited folder, in which the obvious export is not the one that is wanted."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from tfdebugkit.lessons.challenge import FOLDER, Mystery, NotYet, Repair, a_path, empty_folder, pick
from tfdebugkit.lessons.samples import inherited

v1 = tf.compat.v1
OLDER, NEWER = f"{FOLDER}/model.ckpt-300", f"{FOLDER}/model.ckpt-600"
FORM = "keras" if inherited.HAS_KERAS_3 else "saved-model"
LAST_TENSORS = "dense/MatMul:0", "dense/BiasAdd:0", "dense/Relu:0", "dense_1/MatMul:0", "dense_1/BiasAdd:0"
PROBABILITIES = "the softmax of the scores"


def lose_the_graph(session: Any, saver: Any) -> None:
    os.rename(f"{NEWER}.meta", f"{OLDER}.meta")


def diverge(session: Any, saver: Any) -> None:
    for variable in v1.trainable_variables():
        variable.load(np.full(variable.shape, np.nan), session)
    saver.save(session, NEWER, write_meta_graph=False, write_state=False)


@dataclass(frozen=True)
class Scenario:
    weights: str
    tensor: str
    story: str
    hints: tuple[str, ...]
    cause: str
    arguments: str
    tamper: Callable[[Any, Any], None] = lambda session, saver: None


CASES = [
    Scenario(
        NEWER,
        "dense/Relu:0",
        "To search for similar pictures, you want the 16 features of each image, and not its four scores.",
        (
            "The features are what the last layer reads, before dropout.",
            f'List the candidates: tfdebugkit.inspect("{FOLDER}", find="Relu").',
            "fix takes the name of any tensor as outputs.",
        ),
        "The prediction is only the likeliest thing to want. With outputs, fix cuts the graph where you say.",
        'folder, "export", outputs="dense/Relu:0"',
    ),
    Scenario(
        NEWER,
        "dense_1/BiasAdd:0",
        "You want the four scores, from the newest weights. But this script wrote its graph only once.",
        (
            "List the folder. Which save has a .meta file?",
            "Training changes the weights, and never the graph.",
            "fix takes a graph from one place, and weights from another: see its argument checkpoint.",
        ),
        "Only step 300 has a graph, and the same graph fits the weights of step 600.",
        f'"{OLDER}.meta", "export", checkpoint="{NEWER}"',
        lose_the_graph,
    ),
    Scenario(
        OLDER,
        "dense_1/BiasAdd:0",
        "You want the four scores, from the best weights there are. Nobody watched the end of the run.",
        (
            f'Compare the saves: tfdebugkit.diff("{OLDER}", "{NEWER}").',
            "The older save has no graph of its own, and needs none.",
            "fix takes a graph from one place, and weights from another: see its argument checkpoint.",
        ),
        "Training diverged, and the newest weights are NaN. Take its graph, with the weights of step 300.",
        f'"{NEWER}.meta", "export", checkpoint="{OLDER}"',
        diverge,
    ),
]


def _outputs_of(path: str, images: np.ndarray) -> list[np.ndarray]:
    if Path(path, "saved_model.pb").is_file():
        loaded = tf.saved_model.load(path)
        return [each.numpy() for each in loaded.signatures["serving_default"](tf.constant(images)).values()]
    if not (Path(path).is_file() and path.endswith((".keras", ".h5"))):
        raise NotYet(
            f'"{path}" is neither a Keras file nor a SavedModel. Did you give fix a form, with `to`?'
        )
    return [np.asarray(each) for each in tf.nest.flatten(keras.models.load_model(path)(images))]


def _agree(got: np.ndarray, wanted: np.ndarray) -> bool:
    return got.shape == wanted.shape and np.allclose(got, wanted, rtol=1e-3, atol=1e-4)


def _train_on(session: Any, saver: Any, seed: int) -> None:
    """Moves the weights of both saves, so that the lesson's own model is no answer."""
    random = np.random.RandomState(seed % 2**32)
    for prefix in OLDER, NEWER:
        saver.restore(session, prefix)
        for variable in v1.trainable_variables():
            variable.load(session.run(variable) * random.uniform(0.8, 1.2, variable.shape), session)
        saver.save(session, prefix, write_meta_graph=False, write_state=False)


def build(seed: int) -> Mystery:
    case = pick(CASES, seed)
    inherited.copy_to(str(empty_folder()))
    images, _ = inherited.photos(8, seed % 2**32)
    with tf.Graph().as_default(), v1.Session() as session:
        saver = v1.train.import_meta_graph(f"{NEWER}.meta")
        _train_on(session, saver, seed)
        feed = {"Placeholder:0": images, "Placeholder_2:0": 1.0, "Placeholder_3:0": False}
        saver.restore(session, case.weights)
        values = session.run({name: name for name in LAST_TENSORS}, feed)
        case.tamper(session, saver)
    wanted = values[case.tensor]
    values[PROBABILITIES] = tf.nn.softmax(values["dense_1/BiasAdd:0"]).numpy()

    def judge(repair: Repair) -> str:
        outputs = _outputs_of(a_path(repair(FOLDER), "the path of a model"), images)
        same_shape = [each for each in outputs if each.shape == wanted.shape]
        if not same_shape:
            raise NotYet(f"For 8 images it gives the shape {outputs[0].shape}, not {wanted.shape}.")
        if any(_agree(each, wanted) for each in same_shape):
            return f"For 8 new images it gives what the training graph gives at {case.tensor}."
        for name, value in values.items():
            if any(_agree(each, value) for each in same_shape):
                raise NotYet(f"The weights are right, and the tensor is not: it gives {name}.")
        raise NotYet("The shape is right, and the numbers are not. Which save is it from, and which tensor?")

    answer = f'def repair(folder):\n    return tfdebugkit.fix({case.arguments}, to="{FORM}").model'
    story = f'"{FOLDER}" holds two saves from another run of the same CNN. {case.story}'
    if not inherited.HAS_KERAS_3:
        story += ' With Keras 2, export it with to="saved-model".'
    return Mystery(story, judge, case.hints, case.cause, answer)
