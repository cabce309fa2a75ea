"""Errors about a missing name, answered from the record of the releases."""

import difflib
import re
import unicodedata

from tfdebugkit.advice import advise, joined
from tfdebugkit.edit.source.destination import REPLACED_ON_KERAS_3
from tfdebugkit.edit.source.helper_code import has_helper
from tfdebugkit.formatting import some
from tfdebugkit.rules.frames import is_about_tensorflow, raised_in
from tfdebugkit.rules.problem import Problem
from tfdebugkit.rules.shared.missing_names import last_release, shown
from tfdebugkit.rules.shared.usual_advice import IN_A_GRAPH, PIN, PORT, WITH_KERAS_2
from tfdebugkit.rules.symptom import MatchedError, Symptom
from tfdebugkit.targets.names.record import is_listed, is_module, is_recorded, members, stacks_with
from tfdebugkit.targets.names.stacks import legacy_stack, newest_stack
from tfdebugkit.targets.names.successors import V1, exists, keras_name, no_port, successor

WORDINGS = [
    "module {name} <from ...|> has no attribute {word}",
    "cannot import name {word} from {name}",
    "No module named {name}",
    "ImportError: cannot import name {word}",
    "module object has no attribute {word}",
]
PUBLIC_SPELLINGS = {
    r"tensorflow(_core)?(\._api\.v[12])?": "tensorflow",
    r"(tensorflow\.python\.|tf_)?keras(\.api)?\.(_v[12]|_tf_keras)\.keras": "tensorflow.keras",
    r"tensorflow\.python\.keras\.api(\._v[12])?\.keras": "tensorflow.keras",
    r"tensorflow\.compat\.v2": "tensorflow",
    r"keras\.(src|api)": "keras",
}
USUAL_ALIASES = {"tf": "tensorflow", "K": "keras.backend", "keras": "keras"}
# What to write for a name that has no successor of the same form.
BY_HAND = {
    r".*\.backend\.image_dim_ordering": 'write image_data_format(): "th" is now "channels_first"',
    r".*\.backend\.set_image_dim_ordering": 'write set_image_data_format("channels_last") for "tf"',
    r".*\.backend\.\w*session": "remove it: Keras runs without a session",
    r".*\.backend\.(set_)?learning_phase": "write model(x, training=True) or training=False",
    r".*\.backend\.function": "write keras.Model(inputs, outputs), and call it",
    r".*\.backend\.is_tensor": "write tf.is_tensor",
    r".*\.backend\.tf": "write: import tensorflow as tf",
    r".*\.layers\.[Mm]erge": "write Concatenate(), Add(), Multiply() or Dot(), and call it on a list",
    r".*\.load_weights_from_hdf5_group\w*": "write model.load_weights(path), with by_name=True if need be",
    r".*\.mnist\b.*": "write keras.datasets.mnist.load_data()",
}
_OTHER_LIBRARIES = ("numpy.", "scipy.", "sklearn.", "pandas.")


def name_in(error: MatchedError) -> str:
    """The public name that an error says is missing. Errors spell a module by where its code lies."""
    module, word = error["name"].strip("."), error["word"]
    if module.startswith("keras.src") and not word:  # A model's file names these, and no program.
        return ""
    module = "" if module == "object" else module  # Python 2 says "'module' object".
    name = ".".join(filter(None, (module or _module_in_line(error), word)))
    for inner, public in PUBLIC_SPELLINGS.items():
        name = re.sub(rf"^{inner}(?=\.|$)", public, name)
    # "No module named" stops at the first part that is missing, and the line goes on.
    if not word and (stacks_with(name) or is_gone(name)):
        quoted = re.findall(rf"(?:from|import) ({re.escape(name)}\b[\w.]*)(?: import (\w+))?", error.before)
        name = ".".join(filter(None, quoted[-1])) if quoted else name
    return name


def _module_in_line(error: MatchedError) -> str:
    """Python 3.6 and earlier name no module, and the quoted line does."""
    word, line = re.escape(error["word"]), error.before[-400:]
    if imported := re.findall(rf"from ([\w.]+) import [^\n]*\b{word}\b", line):
        return imported[-1]
    used = re.findall(rf"\b(tf|K|keras)((?:\.\w+)*)\.{word}\b", line)
    return USUAL_ALIASES[used[-1][0]] + used[-1][1] if used else ""


def is_gone(name: str) -> bool:
    had = stacks_with(name.replace(V1, "tensorflow")) or stacks_with(name)
    is_known = had or no_port(name) or successor(name, newest_stack()) or successor(name, legacy_stack())
    return bool(is_known) and not exists(name, newest_stack())


def _gone(error: MatchedError, name: str) -> Problem:
    today, in_keras = newest_stack(), keras_name(name)
    new = successor(name, today)
    is_in_tf_keras = is_listed(name) and exists(name, legacy_stack())
    on_keras_2 = name if is_in_tf_keras else successor(name, legacy_stack())
    headline, evidence, last = f"{shown(name)} is gone", [last_release(name, today)], PORT
    by_hand = next((line for pattern, line in BY_HAND.items() if re.fullmatch(pattern, name)), "")
    if name.startswith("tensorflow.python."):
        evidence.append(
            "tensorflow.python is private; if no code of yours asks for it, the installation is a mix"
        )
        last = joined("\n", [PORT, advise("to examine the installation, run: {tfdebugkit doctor}")])
    if by_hand and new in (None, "tensorflow"):
        cure = by_hand
    elif new and new.startswith(V1):
        headline = f"{shown(name)} belongs to TensorFlow 1, and is now under tf.compat.v1"
        cure = f"write {shown(new)}\n{IN_A_GRAPH}"
        if re.match(rf"{V1}\.(layers|nn\.rnn_cell)\b", new):
            cure += f"\nfrom TensorFlow 2.16 on its layers also need Keras 2; {WITH_KERAS_2}"
    elif new and new.startswith("tf_slim"):
        cure = f"install tf-slim, and write {new}; for its layers, {WITH_KERAS_2}"
    elif new:
        module, _, leaf = new.rpartition(".")
        is_import = "import" in error.sentence or not error["word"]
        cure = f"write: from {module} import {leaf}" if module and is_import else f"write {shown(new)}"
        if moved := sorted(members(name, stacks_with(name)) & members(new, today)):
            evidence.append(f"{shown(new)} now has {some(moved, 4)}")
    elif on_keras_2 and not (in_keras and REPLACED_ON_KERAS_3.fullmatch(in_keras.key)) and not no_port(name):
        cure = f"{WITH_KERAS_2}\nand write {shown(on_keras_2)}"
    elif name == "tensorflow.contrib":
        cure = "tf.compat.v1 does not have it: slim is now tf-slim, and the rest moved into core or ended"
    elif has_helper(name):
        cure = "nothing of the same form replaces it, so fix writes a short helper into the program"
    elif gone := no_port(name):
        headline, evidence = f"{shown(gone[0])} is gone, and has no faithful port", [gone[1], *evidence]
        cure, last = "", PIN
    else:
        cure, last = "it has no successor of the same form", joined("\n", [last, PIN])
    return error.problem(headline, *evidence, help=joined("\n", filter(None, [cure, last])), names=[name])


def _never_there(error: MatchedError, name: str) -> Problem | None:
    """The module is a recorded one, and no release of it has this member."""
    parent, _, leaf = name.rpartition(".")
    if not is_recorded(name) or stacks_with(name) or not is_module(parent) or leaf.startswith("_"):
        return None
    fitting = (
        each for each in members(parent, newest_stack()) if error["word"] or is_module(f"{parent}.{each}")
    )
    known = {each.lower(): each for each in sorted(fitting)}
    near = [known[each] for each in difflib.get_close_matches(leaf.lower(), known, 1, 0.75)]
    homes = (f"{parent}.{each}.{leaf}" for each in sorted(known.values(), key=len))
    wanted = next((each for each in homes if leaf in members(each.rpartition(".")[0], newest_stack())), "")
    wanted = f"{parent}.{near[0]}" if near and (near[0].lower() == leaf.lower() or not wanted) else wanted
    return error.problem(
        f"no recorded release has {shown(name)}",
        help=f"perhaps you mean {shown(wanted)}"
        if wanted
        else "check the spelling, and where the name comes from",
        names=[name],
    )


def _explain(error: MatchedError, of_keras: bool) -> Problem | None:
    name = name_in(error)
    is_of_other_library = name.startswith(_OTHER_LIBRARIES)
    is_ours = name.startswith(("tensorflow.", "keras.", "keras_preprocessing.", "keras_applications."))
    if name.endswith(".backend.tf") and not raised_in(error):
        return _gone(error, name) if of_keras else None
    if not (is_ours or is_of_other_library and is_about_tensorflow(error)) or raised_in(error):
        return None
    is_tensorflow_1 = not keras_name(name) and not is_of_other_library
    if is_gone(name):
        return _gone(error, name) if of_keras != is_tensorflow_1 else None
    return _never_there(error, name) if of_keras else None


def _foreign_letter(error: MatchedError) -> Problem | None:
    """Text that was copied from a page or typed on another keyboard has letters that only look Latin."""
    odd = [letter for letter in error.following(r"attribute ['‘](\w+)['’]") if not letter.isascii()]
    if not odd or not is_recorded(error["name"]):
        return None
    return error.problem(
        f"the name holds a {unicodedata.name(odd[0], 'foreign letter').lower()}", help="type the name again"
    )


FOREIGN_LETTER = Symptom(_foreign_letter, ["module {name} has no attribute"], "specific")
OF_TENSORFLOW_1 = Symptom(lambda error: _explain(error, of_keras=False), WORDINGS)
OF_OTHER_NAMES = Symptom(lambda error: _explain(error, of_keras=True), WORDINGS)
