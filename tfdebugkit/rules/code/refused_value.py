"""A call of Keras gives a value that Keras 2 took and Keras 3 refuses.

| Written | Now |
|---|---|
| `Input(3)` | `Input((3,))` |
| `batch_input_shape=`, `input_length=` on a layer | an `Input` before it, or `input_shape=` |
| `AveragePooling2D()` | its old size of 2 |
| `Dense(n / 2)` | rounded down |
| a name with `/` | `_` in its place |
| `activation=tf.nn.relu`, which saves and does not load | `'relu'` |
| `add_weight('w', shape)` | `name=` and `shape=` |
| `steps_per_epoch=n / batch` | rounded up, as the old loop did |
| `initializer(shape, name=...)` | no name |
| `metrics='accuracy'`, or one list for several outputs | a list for each output |
| `loss='logcosh'`, `metrics=['cosine']` and other lost names | the new name, or what to give |
| `predict([[a, b]])`, `predict(['a text'])`, labels in a list | an array, a tensor |
| `fit(x, {'out': y})` for a model with one output | `y` alone |
| `Normalization(input_shape=[1])`, which took data without that axis | `axis=None` |
| a generator that gives a list of inputs | a tuple |
| `fit(zip(images, masks))` | a generator around it |
| a layer's `add_loss(loss, inputs=x)` | no `inputs` |
"""

from collections.abc import Iterator

from tfdebugkit.rules.code._layer_values import refused_by_layers
from tfdebugkit.rules.code._training_values import listed_labels, refused_by_models
from tfdebugkit.rules.problem import Problem
from tfdebugkit.rules.program_case import ProgramCase
from tfdebugkit.rules.shared import code_errors


def check(case: ProgramCase) -> Iterator[Problem]:
    if not case.group.keras_root or not (case.has_keras_3 or case.destination.needs_keras_2):
        return
    found = [*refused_by_layers(case), *refused_by_models(case)] if case.has_keras_3 else []
    for node, headline, cure, patch in (*found, *listed_labels(case)):
        yield case.problem("error", headline, node, "", cure, patch)


SYMPTOMS = code_errors.REFUSED_VALUE
