"""The data is not an array of numbers.

Keras takes NumPy arrays, tensors, datasets and generators. A list of lists, rows of unequal length, and a
table with a column of text or objects are none of these. `x.dtype` shows `object` for the last two. Only
`explain` reports this rule.
"""

from tfdebugkit.rules.problem import Problem
from tfdebugkit.rules.shared.misuse_errors import mistake
from tfdebugkit.rules.symptom import MatchedError, Symptom, answer

AS_NUMBERS = 'write x = np.asarray(x, dtype="float32"), and the same for the labels'
PADDED = "pad the rows to one length: x = keras.utils.pad_sequences(x)"
ENCODED = "turn text into numbers first; for labels: y = np.unique(y, return_inverse=True)[1]"
WITH_LABELS = "write model.fit(x, y); a dataset or a generator must give (x, y) pairs"
DATASETS = (
    "(Padded)?Batch|(Parallel)?Map|Prefetch|TensorSlice|Range|Take|Skip|Shuffle|Zip|Repeat|Cache|Filter"
)
IN_KERAS = r"keras|tensorflow"


def _objects(error: MatchedError) -> Problem:
    kind = error["name"]
    headline = f"the data is an array of objects{f' ({kind})' if kind else ''}, and a tensor holds numbers"
    if kind in ("list", "numpy.ndarray"):
        return error.problem(
            headline, "its rows are of unequal length", help=f"{PADDED}\nif they are equal: np.stack(x)"
        )
    evidence = "a table with mixed columns gives this, as do missing values and rows of unequal length"
    return error.problem(headline, evidence, help=f"{AS_NUMBERS}\nif that fails on unequal rows, {PADDED}")


SYMPTOMS = [
    mistake(
        "a dataset is a stream of examples, with no index and no shape of its own",
        "for its first element, write next(iter(dataset)); dataset.element_spec has the shapes",
        "Dataset object <is not subscriptable|has no attribute shape>",
        needs=rf"\W_?({DATASETS})Dataset\W",
    ),
    mistake(
        "the dataset does not know its length, as after filter, from_generator or repeat",
        "count it before any repeat: sum(1 for _ in dataset)",
        "dataset length is <unknown|infinite>",
        "TypeError: The dataset is infinite",
    ),
    mistake(
        "fit was given a dataset or a generator, and labels beside it",
        "let it give (x, y) pairs, and write model.fit(dataset)",
        "When providing x as a ... y should not be passed",
        "y argument is not supported when using",
    ),
    mistake(
        "validation_split cuts arrays, and cannot cut a dataset or a generator",
        "split it yourself, and give fit validation_data=",
        "validation_split is only supported for Tensors or NumPy arrays",
        needs=r"found[^\n]*(Dataset|generator|Iterator)",
    ),
    mistake(
        "map hands its function each part of an element as an argument of its own",
        "give the function one parameter for each part, as in lambda x, y: (x / 255, y)",
        "positional argument<s|> but {have} were given",
        needs=r"map_op\.py|dataset_ops\.py[^\n]*in map\b",
    ),
    mistake(
        "to_categorical takes the class numbers from 0 to one less than the number of classes",
        "number them first: y = np.unique(y, return_inverse=True)[1]",
        "is out of bounds for axis 1 with size",
        "invalid literal for int() with base 10",
        needs=r"in to_categorical\b",
    ),
    Symptom(
        _objects,
        [
            "Failed to convert a NumPy array to a Tensor (Unsupported object type {name}",
            "Invalid dtype: object",
        ],
    ),
    Symptom(
        answer("the data is text, and the model computes with numbers", help=ENCODED),
        [
            "Cast string to <float|int64|int32> is not supported",
            "Invalid dtype: <str|string>",
            "Unsupported numpy type: NPY_",
        ],
    ),
    Symptom(
        answer("the data is a Python list or another object, and Keras needs an array", help=AS_NUMBERS),
        [
            "Unrecognized data type: x=",
            "Failed to find data adapter that can handle input",
            "validation_split is only supported for Tensors or NumPy arrays",
            "Please provide as model inputs either a single array or a list of arrays",
        ],
    ),
    Symptom(
        answer("the data is a Python list, and Keras needs an array", help=AS_NUMBERS),
        ["<list|int|float> object has no attribute <ndim|shape>"],
        needs=r"-packages[\\/](keras|tensorflow)[^\n]*(training|data_adapter)",
    ),
    Symptom(
        answer("the rows of the data are of unequal length, and a tensor is rectangular", help=PADDED),
        [
            "Can't convert non-rectangular Python sequence to Tensor",
            "setting an array element with a sequence",
        ],
        needs=f"non-rectangular|{IN_KERAS}",
    ),
    Symptom(
        answer(
            "None was given where a tensor is needed",
            "the labels are missing from fit, or a function of yours returns nothing",
            help=WITH_LABELS,
        ),
        ["None values not supported", "Target data is missing. Your model was compiled with"],
    ),
    Symptom(
        answer("the loss was given no labels", help=WITH_LABELS),
        ["NoneType object has no attribute shape"],
        needs=r"keras[\\/]src[\\/](trainers[\\/]compile_utils|tree)|\.fit\(\w+\)",
    ),
    Symptom(
        answer(
            "an op was given an object that is no tensor, array or number",
            help="look at what the message quotes: often a function that was not "
            "called, or a misspelt variable",
        ),
        [
            "Attempt to convert a value ... with an unsupported type",
            "Failed to convert <object|elements> of ... to Tensor",
        ],
        "vague",
    ),
]
