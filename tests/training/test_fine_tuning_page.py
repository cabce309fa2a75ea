"""The examples of docs/fine-tuning.md, on the model that they show."""

import re
from pathlib import Path

import keras
import numpy as np

from tests.support import FIXTURES, command
from tests.training.graphs import close, export, needs_keras_3, normal

PAGE = (Path(__file__).parents[2] / "docs" / "fine-tuning.md").read_text("utf-8")


def test_inspect_prints_what_is_shown():
    shown = re.search(r"\$ tfdebugkit inspect run\n\.\.\.\n(.*?)\.\.\.\n```", PAGE, re.S)[1]
    assert shown in command("inspect", FIXTURES / "slim_115").stdout


@needs_keras_3
def test_the_example_trains_the_body_and_keeps_its_statistics(here):
    before = keras.models.load_model(export(FIXTURES / "slim_115", "keras", "lifted").model)
    scope = {"images": normal(5, 8, 8, 3), "labels": np.arange(5)}
    exec(re.search(r"```python\n(import keras.*?)```", PAGE, re.S)[1], scope)
    old, new = ({e.name: e.get_weights() for e in model.layers} for model in (before, scope["model"]))
    assert not np.array_equal(old["stem"][0], new["stem"][0])
    assert close(old["stem_BatchNorm"], new["stem_BatchNorm"])
