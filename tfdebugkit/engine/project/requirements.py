"""The copy's requirements: the target's TensorFlow and Keras, and what the ported programs need too."""

import ast
import posixpath
import re

from tfdebugkit.edit.source.destination import LEGACY_VARIABLE
from tfdebugkit.options import Options
from tfdebugkit.programs.project import Project
from tfdebugkit.programs.side_files import SideFiles
from tfdebugkit.targets.names.stacks import spelled

REWRITTEN_FILES = re.compile(r".*requirements?.*\.(txt|in)|.*(environment|conda|env).*\.ya?ml", re.IGNORECASE)
LINE = re.compile(
    r"(?m)^(?P<lead>[ \t]*(?:- +)?)(?P<name>[A-Za-z][\w.-]*)(?P<version>[ \t]*[=<>~!@][^#\r\n]*?)?"
    r"(?P<rest>[ \t]*(?:#.*)?(?:\r?\n|\Z))"
)
# Pip wants a hash for every package or for none, and the new releases have none.
HASHES = re.compile(r"(?:[ \t]*\\\r?\n)?[ \t]+--hash=\S+")
# TensorFlow brings these itself, or no longer has them.
DROPPED = re.compile(
    r"keras-(applications|preprocessing|nightly|base)|tensorboard.*|t(ensor)?f(low)?-(estimator.*|tensorboard|base|io-gcs.*)"
)
# An old release of these does not install beside today's TensorFlow and NumPy.
FREED = set(
    "python numpy h5py protobuf grpcio gast absl-py wrapt six termcolor typing-extensions flatbuffers "
    "ml-dtypes opt-einsum scipy pandas scikit-learn scikit-image matplotlib "
    "pillow opencv-python pyyaml".split()
)
WITHOUT_TENSORBOARD = (2, 21)
WRITES_LOGS = re.compile(r"\bTensorBoard\(|summary\.create_file_writer|(import|from) tensorboard\b")
PACKAGE_OF = {"tf_slim": "tf-slim", "joblib": "joblib", "PIL": "pillow"}


def requires(before: Project, after: Project, options: Options) -> list[str]:
    """What the ported programs need beyond TensorFlow."""

    def imported(project: Project) -> set[str]:
        aliases = (alias for program in project.programs.values() for alias in program.nodes(ast.alias))
        return {(getattr(alias.parent, "module", None) or alias.name).partition(".")[0] for alias in aliases}

    changed = [name for name, program in after.programs.items() if program is not before.programs[name]]
    modules, needs = imported(after), []
    sets_variable = any(LEGACY_VARIABLE in program.text for program in after.programs.values())
    if options.target.keras.is_keras_3 and (sets_variable or modules & {"tf_keras", "tf_slim"}):
        needs.append(f"tf-keras=={spelled(options.target.facts.release)}.*")
    writes_logs = any(WRITES_LOGS.search(program.text) for program in after.programs.values())
    if writes_logs and options.target.facts.release >= WITHOUT_TENSORBOARD:
        needs.append("tensorboard")
    new = modules - imported(before) if changed else set()
    return needs + [
        package for module, package in PACKAGE_OF.items() if module in new or module in modules & {"tf_slim"}
    ]


def new_requirements(project: Project, needs: list[str], options: Options) -> dict[str, bytes]:
    """The files that change, and a requirements.txt at the root in any case."""
    target, files = options.target, SideFiles(project)
    wanted = {"tensorflow": f"tensorflow=={spelled(target.facts.release)}.*"}
    if target.keras.is_keras_3:
        wanted["keras"] = f"keras=={spelled(target.keras.release[:2])}.*"

    def rewritten(match: re.Match[str]) -> str:
        name = re.sub(r"^tensorflow-(gpu|cpu)$", "tensorflow", match["name"].lower().replace("_", "-"))
        if (
            DROPPED.fullmatch(name)
            or name == "keras"
            and name not in wanted
            and target.facts.release >= (2, 4)
        ):
            return ""
        if name in wanted or name in FREED:
            return match["lead"] + wanted.get(name, match["name"]) + match["rest"]
        return match[0]

    names = [name for name in project.tree.files if REWRITTEN_FILES.fullmatch(posixpath.basename(name))]
    old = {name: files.text(name) for name in names}
    new = {name: LINE.sub(rewritten, HASHES.sub("", text)) for name, text in old.items()}
    main = next((name for name in names if name.lower() == "requirements.txt"), "requirements.txt")
    text = new.get(main, "")
    present = {match["name"].lower().replace("_", "-") for match in LINE.finditer(text)}
    newline = "\r\n" if "\r\n" in text else "\n"
    added = [each + newline for each in (*wanted.values(), *needs) if each.partition("=")[0] not in present]
    new[main] = text + (newline if added and text and not text.endswith("\n") else "") + "".join(added)
    return {name: text.encode() for name, text in new.items() if text != old.get(name)}
