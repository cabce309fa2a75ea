"""A graph file is not in the form that its name suggests.

A GraphDef, a MetaGraphDef (`.meta`) and a SavedModel can parse as one another, into nonsense, and text does
not parse as binary. A frozen graph called `saved_model.pb` even loads, with no signature. The finding says what
the file is and which call loads it. Text must be UTF-8 without a byte-order mark.
"""

from collections.abc import Iterator
from pathlib import Path

from tfdebugkit.formats.graph_file import GraphFile, form_by_name
from tfdebugkit.rules.case import Case
from tfdebugkit.rules.problem import Problem, Repair
from tfdebugkit.rules.wording import literal

NAMES = {"GraphDef": "a frozen graph (GraphDef)", "MetaGraphDef": "a MetaGraphDef (.meta)", "SavedModel": "a SavedModel"}


def check(case: Case) -> Iterator[Problem]:
    file, name = case.model.graph_file, case.model.location.graph
    if file is None or name is None or case.model.is_live:
        return
    facts = {"path": str(file.path), "format": file.form}
    if file.encoding:
        headline = f"{file.path} is saved as {file.encoding}, which TensorFlow's text parser does not read"
        repair = Repair("Save it as plain UTF-8", file.save)
        yield Problem("error", headline, [], f"run: {case.fix_command()}", file.path, facts, repair)
    expected = form_by_name(name)
    says_binary, says_text = name.endswith(".pb"), name.endswith(".pbtxt")
    if file.form != expected and (expected != "GraphDef" or says_binary or says_text):
        fails = expected != "GraphDef" or file.form == "SavedModel"
        headline = f"{file.path} is {NAMES[file.form]}, and its name suggests {NAMES[expected]}"
    elif says_binary if file.text else says_text:
        fails = expected == "SavedModel"
        headline = f"{file.path} is {'text' if file.text else 'binary'}, and its extension suggests otherwise"
    else:
        return
    right = _right_name(file, name)
    repair = None
    if file.form == "GraphDef" or file.form == expected or not case.model.location.prefix:
        repair = Repair(f"Name it {right}", lambda: _rename(file.path, right))
    yield Problem("error" if fails else "warning", headline, [], _loader(file, right), file.path, facts, repair)


def _right_name(file: GraphFile, name: str) -> str:
    extension = ".pbtxt" if file.text else ".pb"
    stem = "frozen" if name.startswith("saved_model.") else Path(name).stem
    return {"SavedModel": f"saved_model{extension}", "MetaGraphDef": f"{stem}.meta"}.get(file.form, stem + extension)


def _rename(path: Path, name: str) -> None:
    path.replace(path.with_name(name))


def _loader(file: GraphFile, right: str) -> str:
    path = literal(file.path)
    if file.form == "SavedModel":
        return f"call it {right}, and load its folder with tf.saved_model.load"
    if file.form == "MetaGraphDef":
        return f"load it with tf.compat.v1.train.import_meta_graph({path})"
    parse = f"text_format.Parse(open({path}).read(), tf.compat.v1.GraphDef())"
    parse = parse if file.text else f'tf.compat.v1.GraphDef.FromString(open({path}, "rb").read())'
    return f'load it with tf.graph_util.import_graph_def({parse}, name=""); fix --saved-model makes a SavedModel of it'
