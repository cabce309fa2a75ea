"""A program uses a method or a keyword that today's Python, NumPy, pandas or scikit-learn has lost.

| Written | Now |
|---|---|
| `time.clock`, `collections.Iterable` | `time.perf_counter`, `collections.abc.Iterable` |
| `np.in1d`, `np.vstack` of a generator | `np.isin`, a list |
| `np.fromstring(data)`, `array.tostring()` | `np.frombuffer(data).copy()`, `tobytes()` |
| `np.asscalar(x)`, `float(model.predict(x)[0])` | `x.item()`, `float(model.predict(x)[0].item())` |
| `'%d' % model.predict(x)[0]` | `item()` on the row |
| `frame.as_matrix()`, `iteritems()`, `drop(name, 1)` | `to_numpy()`, `items()`, `axis=1` |
| `frame.append(rows)` | a short helper around `pd.concat` |
| `frame.ix[...]` | `loc`, if it is given only labels |
| `frame.fillna(method='ffill')` | `ffill()` |
| `error_bad_lines=`, `delim_whitespace=` | `on_bad_lines=`, `sep=` |
| `get_feature_names()`, `OneHotEncoder(sparse=)` | `get_feature_names_out()`, `sparse_output=` |
| `compute_class_weight('balanced', classes, y)` | `classes=` and `y=` |
| `Imputer` | `SimpleImputer` |

The kit does not know which releases of these are installed, and assumes those of the target's time. A method
is edited only where the kind of its object is certain.
"""

import ast
from collections.abc import Iterator

from tfdebugkit.edit.source.patch import Patch, operand
from tfdebugkit.programs.data_frames import is_frame
from tfdebugkit.programs.scores import scores_taken_as_numbers
from tfdebugkit.programs.source import source_of
from tfdebugkit.programs.tree import Node, argument, has_unpacking, keyword, last_name, text_in
from tfdebugkit.rules.problem import Problem
from tfdebugkit.rules.program_case import ProgramCase
from tfdebugkit.targets.names.stacks import newest_tensorflow

# For a function's prefix, its keyword and a literal value, what to write in their place.
KEYWORDS = {
    ("pandas.read_", "error_bad_lines", False): "on_bad_lines='warn'",
    ("pandas.read_", "error_bad_lines", True): "on_bad_lines='error'",
    ("pandas.read_", "delim_whitespace", True): r"sep=r'\s+'",
    ("sklearn.preprocessing.OneHotEncoder", "sparse", False): "sparse_output=False",
    ("sklearn.preprocessing.OneHotEncoder", "sparse", True): "sparse_output=True",
}
STACKS = ("numpy.stack", "numpy.vstack", "numpy.hstack", "numpy.dstack", "numpy.column_stack")
OF_COLLECTIONS = ("Iterable", "Iterator", "Mapping", "MutableMapping", "Sequence", "Callable")
OF_PYTHON = {"time.clock": "perf_counter"} | {f"collections.{name}": f"abc.{name}" for name in OF_COLLECTIONS}
FILLS = {"ffill": "ffill", "pad": "ffill", "bfill": "bfill", "backfill": "bfill"}
# The releases of the last years have these, so they still work in many installations.
AS_NUMBER = "taking an array of one element for a number"
WENT_LATELY = (
    "delim_whitespace=",
    "fillna(method=)",
    "tostring",
    "np.fromstring for bytes",
    "np.in1d",
    AS_NUMBER,
)
FIRST_WITHOUT = (2, 12)
Found = tuple[Node, str, str, Patch | None]


def check(case: ProgramCase) -> Iterator[Problem]:
    libraries = {each.module.partition(".")[0] for each in case.group.imports}
    if not libraries or newest_tensorflow(case.target) < FIRST_WITHOUT:
        return
    found = [*_functions(case), *_methods(case, libraries), *(_frames(case) if "pandas" in libraries else ())]
    found += _of_python(case)
    found += _predictions(case) if case.group.keras_root and case.date.is_old else ()
    for node, what, cure, patch in found:
        if what in WENT_LATELY:
            yield case.problem("warning", f"{what} is gone", node, "the newest release raises", cure, patch)
        else:
            yield case.problem("error", f"{what} is gone", node, "it raises", cure, patch)


def _functions(case: ProgramCase) -> Iterator[Found]:
    for name, uses in case.group.uses.items():
        if name.startswith(
            ("pandas.read_", "sklearn.", "numpy.fromstring", "numpy.asscalar", "numpy.in1d", *STACKS)
        ):
            for call in filter(None, (use.call for use in uses)):
                yield from _keywords(case, name, call)
                yield from _call(case, name, call)


def _keywords(case: ProgramCase, name: str, call: Node) -> Iterator[Found]:
    for (prefix, old, value), new in KEYWORDS.items():
        given = keyword(call, old)
        if given and name.startswith(prefix) and source_of(given.value) == repr(value):
            patch = case.patch(call)
            patch.replace(given, new)
            is_taken = keyword(call, new.partition("=")[0], "delimiter" if "sep" in new else "")
            yield given, f"{old}=", f"write {new}", None if is_taken else patch


def _call(case: ProgramCase, name: str, call: Node) -> Iterator[Found]:
    patch = case.patch(call)
    if name == "numpy.fromstring" and not argument(call, 3, "sep") and not has_unpacking(call):
        patch.replace(call.func, patch.name("numpy.frombuffer"))
        patch.wrap(call, "", ".copy()")
        yield call, "np.fromstring for bytes", "write np.frombuffer(...).copy()", patch
    elif name == "numpy.asscalar" and len(call.args) == 1 and not has_unpacking(call):
        patch.replace(call, f"{operand(call.args[0])}.item()")
        yield call, "np.asscalar", "write item()", patch
    elif name == "numpy.in1d":
        patch.replace(call.func, patch.name("numpy.isin"))
        patch.wrap(call, "", ".ravel()")
        yield call, "np.in1d", "write np.isin(...).ravel()", patch
    elif name in STACKS and call.args and type(rows := call.args[0]) is ast.GeneratorExp:
        is_bare = source_of(call) == source_of(call.func) + source_of(rows)  # It has the call's brackets.
        patch.wrap(rows, "(list" if is_bare else "list", ")" if is_bare else "")
        yield call, "stacking a generator", "make a list of it", patch
    elif name.endswith(".compute_class_weight") and len(call.args) > 1:
        for given, word in zip(call.args[1:], ("classes", "y"), strict=False):
            patch.name_argument(given, word)
        yield call, "compute_class_weight with three positions", "write classes= and y=", patch
    elif (
        name == "sklearn.preprocessing.Imputer" and case.group.values.constant(argument(call, 2, "axis")) != 1
    ):
        patch.replace(call.func, patch.name("sklearn.impute.SimpleImputer"))
        for given in [*call.args[:1], *call.keywords]:
            if source_of(given)[-4:-1] == "NaN" or getattr(given, "arg", "") in ("axis", "verbose"):
                patch.drop(given)
        yield call, "Imputer", "write sklearn.impute.SimpleImputer", patch if len(call.args) < 2 else None


def _of_python(case: ProgramCase) -> Iterator[Found]:
    for node in case.group.attributes("clock", *OF_COLLECTIONS):
        if new := OF_PYTHON.get(old := case.group.names.dotted(node)):
            patch = case.patch(node)
            patch.rename(node, new)
            yield node, old, f"write {old.partition('.')[0]}.{new}", patch


def _methods(case: ProgramCase, libraries: set[str]) -> Iterator[Found]:
    group = case.group
    for call in group.method_calls("tostring", "iteritems", "get_feature_names"):
        name, patch = call.func.attr, case.patch(call)
        if call.args or call.keywords or name in group.values.methods:
            continue
        if name == "get_feature_names":
            owner = call.func.value
            if last_name(getattr(owner, "func", None)) == "fit":
                owner = owner.func.value
            if all(each.startswith("sklearn.") for each in group.makers(owner) or [""]):
                patch.rename(call.func, "get_feature_names_out().tolist")
                yield call, name, "write get_feature_names_out().tolist()", patch
        elif name == "tostring" and "numpy" in libraries or name == "iteritems" and "pandas" in libraries:
            patch.rename(call.func, new := "tobytes" if name == "tostring" else "items")
            yield call, name, f"write {new}", patch


def _predictions(case: ProgramCase) -> Iterator[Found]:
    for number in scores_taken_as_numbers(case.group):
        patch = case.patch(number)
        patch.replace(number, f"{operand(number)}.item()")
        yield number, AS_NUMBER, "write item()", patch


def _frames(case: ProgramCase) -> Iterator[Found]:
    group = case.group
    for call in group.method_calls("as_matrix", "append", "drop", "fillna"):
        name, patch = call.func.attr, case.patch(call)
        # Only pandas has these keywords, and only SciPy's rotations have an as_matrix too.
        is_certain = keyword(call, "ignore_index") or name == "as_matrix" and not group.mentions("Rotation")
        if name in group.values.methods or not (is_certain or is_frame(group, call.func.value)):
            continue
        if name == "as_matrix":
            columns = argument(call, 0, "columns")
            patch.rename(
                call.func, f"reindex(columns={source_of(columns)}).to_numpy" if columns else "to_numpy"
            )
            if columns:
                patch.drop(columns)
            patch.add(call, "copy=True")
            yield call, name, "write to_numpy", patch
        elif name == "append":
            patch.call_instead(call, patch.helper("appended"))
            yield call, "the append of pandas", "use pd.concat", patch
        elif name == "drop" and len(call.args) == 2:
            patch.name_argument(call.args[1], "axis")
            yield call, "drop's second position", "write axis=", patch
        elif name == "fillna" and (method := keyword(call, "method")) and text_in(method.value) in FILLS:
            patch.rename(call.func, FILLS[method.value.value])
            patch.drop(method)
            yield call, "fillna(method=)", f"write {FILLS[method.value.value]}()", patch
    for node in group.attributes("ix"):
        if type(node.parent) is ast.Subscript and is_frame(group, node.value):
            patch = case.patch(node)
            patch.rename(node, "loc")
            is_labelled = _has_only_labels(node.parent.slice)
            yield (
                node,
                "the indexer ix",
                "write loc for labels, or iloc for positions",
                patch if is_labelled else None,
            )


def _has_only_labels(index: Node) -> bool:
    """A number was a label where the axis held numbers, and else a position."""
    if type(index) is ast.Slice:
        return all(map(text_in, filter(None, (index.lower, index.upper))))
    if type(index) in (ast.Tuple, ast.List):
        return all(map(_has_only_labels, index.elts))
    return bool(text_in(index)) or type(index) is ast.Compare
