"""The data ends before the steps do, or is empty.

`steps_per_epoch` counts batches, not examples. A plain generator, and a dataset that is given a number of
steps, are not started again for the next epoch. Only `explain` reports this rule.
"""

from tfdebugkit.rules.problem import Problem
from tfdebugkit.rules.symptom import MatchedError, Symptom, answer


def _ran_out(error: MatchedError) -> Problem:
    wanted = error.following(r"in this case, (\d+) batches")
    return error.problem(
        f"the data ended, and steps_per_epoch x epochs asks for {wanted or 'more'} batches",
        "training stopped early, or an epoch was skipped",
        help="give fit dataset.repeat(), or put a generator's loop under `while True:`\n"
        "for an array, a Sequence or flow_from_directory, leave steps_per_epoch out",
        severity="warning",
    )


SYMPTOMS = [
    Symptom(_ran_out, ["Your <input|dataset iterator> ran out of data"]),
    Symptom(
        answer(
            "the data has no examples, and a step needs a batch",
            "the folder is wrong or has no subfolder for each class, or the steps were rounded down to 0",
            help="print len(x), or the loader's count, before fit; leave steps_per_epoch out",
        ),
        [
            "Unexpected result of <train|predict|test>_function (Empty",
            "for more information of where went wrong",
            "Expected input data to be non-empty",
            "Empty training data",
            "Expect x to be a non-empty array or dataset",
            "but the Sequence has length 0",
            "The PyDataset has length 0",
            "Must provide at least one structure",
            "No images found in directory",
            "Training data contains 0 samples",
        ],
    ),
    Symptom(
        answer(
            "the data has no length, and fit was given no number of steps for it, or 0",
            help="give steps_per_epoch= and validation_steps=, each at least 1: "
            "the examples over the batch size",
        ),
        [
            "<validation_steps|steps_per_epoch|steps>=None is only valid for a generator",
            "When using a generator for validation data, you must specify",
            "When <providing|passing> an <infinite|infinitely repeating> dataset, <you must|please> specify",
        ],
    ),
    Symptom(
        answer(
            "the input pipeline has ended, and the program asked it for more",
            "if that was at the first step, its files are missing or empty, or reading them failed above",
            help="to go on, use dataset.repeat(); to stop there, catch tf.errors.OutOfRangeError",
        ),
        ["End of sequence", "is closed and has insufficient elements", "Caught OutOfRangeError"],
        "aftermath",
        needs=r"OutOfRangeError",
    ),
    Symptom(
        answer("the data has no examples, so no step was taken", help="print len(x), or the loader's count"),
        ["local variable <logs|epoch_logs|batch_outputs|outs> referenced before assignment"],
        needs="keras",
    ),
]
