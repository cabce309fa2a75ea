"""A program reads a metric under a name that Keras no longer gives it.

Up to Keras 2.2 and TensorFlow 1.15, `metrics=['accuracy']` was reported as `acc`, and `'mae'` as
`mean_absolute_error`. The key is now the name that was given. `history['acc']` then raises KeyError, and a
callback that monitors `val_acc` never stops and never saves. `fix` asks for the metric by its old key, so
that every monitor, file name and log line stays as it was. `'AUC'`, `'Precision'` and `'Recall'` were
reported in small letters up to Keras 2.15.
"""

from collections.abc import Iterator

from tfdebugkit.programs.metric_keys import REPORTED_AS, metrics_asked_for, renamed_metrics
from tfdebugkit.programs.source import span_of
from tfdebugkit.rules.problem import Problem
from tfdebugkit.rules.program_case import ProgramCase
from tfdebugkit.rules.shared import code_errors

CLASS_NAMES = ("AUC", "Precision", "Recall")


def check(case: ProgramCase) -> Iterator[Problem]:
    if not case.group.keras_root or case.target_stack.tensorflow < (2,):
        return
    for asked, reader in renamed_metrics(case.group):
        old, patch = REPORTED_AS[asked.value], case.patch(asked)
        patch.retext(asked, asked.value, old)
        so = f"{span_of(reader).label} finds no such key"
        headline = f"the metric {asked.value!r} is no longer reported as {old!r}"
        yield case.problem("error", headline, asked, so, f"ask for {old!r}", patch)
    if case.has_keras_3 and case.date.is_old:
        for asked in (each for each in metrics_asked_for(case.group) if each.value in CLASS_NAMES):
            old, patch = asked.value.lower(), case.patch(asked)
            patch.retext(asked, asked.value, old)
            headline = f"the metric {asked.value!r} is no longer reported as {old!r}"
            yield case.problem("warning", headline, asked, "", f"ask for {old!r}", patch, is_dated=True)


SYMPTOMS = code_errors.METRIC_NAME
