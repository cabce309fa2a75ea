"""A program calls a function of Keras that is gone, and whose replacement is written differently.

`merge(mode=...)` becomes `add`, `concatenate`, `dot`, a `Lambda` and the like, and a `Merge` of Sequentials a
short helper. An initializer of Keras 1 in a lambda becomes its class, and `K._BACKEND` becomes `K.backend()`.
`K.set_value` becomes `assign`. `K.function` becomes a short helper around a `Model`. `set_session`
and `set_learning_phase(0)` go, and so does the default graph that servers wrapped around `predict`.
`model_from_yaml` becomes `model_from_json` if the project writes that text itself. An architecture that it
holds in YAML is repaired as JSON under its old name, and the call stays if that fails.
"""

import ast
import re
from collections.abc import Iterator

from tfdebugkit.edit.source.patch import Patch, operand
from tfdebugkit.programs.source import source_of
from tfdebugkit.programs.tree import FUNCTIONS, Node, argument, has_unpacking, keyword
from tfdebugkit.rules.problem import Problem
from tfdebugkit.rules.program_case import ProgramCase
from tfdebugkit.targets.names.successors import exists

MERGES = {"sum": "add", "mul": "multiply", "ave": "average", "max": "maximum", "concat": "concatenate"}
MERGES |= {"dot": "dot", "cos": "dot"}
MERGE_SETTINGS = {
    "concatenate": {"concat_axis": "axis"},
    "dot": {"dot_axes": "axes"},
    "lambda": {"output_shape": "output_shape", "arguments": "arguments"},
}
# For each function of Keras 1's initializers, the class that stands for it at a scale.
INITIALIZERS = {
    "initializers.random_normal": "RandomNormal(stddev={0})",
    "initializers.random_uniform": "RandomUniform(-{0}, {0})",
    "initializers.identity": "Identity({0})",
}
SETTINGS = {"_BACKEND": "backend", "_EPSILON": "epsilon", "_FLOATX": "floatx"}
Found = tuple[Node, str, str, Patch]


def check(case: ProgramCase) -> Iterator[Problem]:
    for call, headline, cure, patch in case.once(_patches):
        yield case.problem("error", headline, call, "", cure, patch, is_first_step=True)


def calls_rewritten(case: ProgramCase) -> list[Node]:
    """The rewritten calls, and the calls among their arguments."""
    return [part for call, *_ in case.once(_patches) for part in ast.walk(call) if type(part) is ast.Call]


def _patches(case: ProgramCase) -> list[Found]:
    found = [*_merges(case), *_initializers(case), *_settings(case), *_yaml(case)]
    if case.has_keras_3:
        found += [*_backend_calls(case), *_default_graphs(case)]
    return found


def _merges(case: ProgramCase) -> Iterator[Found]:
    uses = [
        use for name, uses in case.group.uses.items() if name.endswith((".merge", ".Merge")) for use in uses
    ]
    for use in uses:
        call, is_class = use.call, use.name.endswith("Merge")
        if not call or not use.name.startswith("keras.") or has_unpacking(call) or len(call.args) > 2:
            continue
        if not is_class and not argument(call, 0, "inputs"):
            continue
        given = argument(call, 1, "mode")
        mode = case.group.values.constant(given) if given else "sum"
        if given and all(_is_function(case, each) for each in case.group.values.sources(given)):
            yield _merge(case, use.node, "Lambda", "a function")
        elif (
            isinstance(mode, str) and mode in MERGES and (mode != "cos" or not is_class and case.has_keras_3)
        ):
            yield _merge(case, use.node, MERGES[mode].title() if is_class else MERGES[mode], repr(mode))


def _is_function(case: ProgramCase, source: Node) -> bool:
    return type(source) in FUNCTIONS or getattr(source, "attr", None) in case.group.values.methods


def _merge(case: ProgramCase, function: Node, new: str, mode: str) -> Found:
    call, patch = function.parent, case.patch(function)
    inputs, given = argument(call, 0, "inputs", "layers"), argument(call, 1, "mode")
    settings = {"name": "name"} | MERGE_SETTINGS.get(new.lower(), {})
    parts = [f"{settings[e.arg]}={source_of(e.value)}" for e in call.keywords if e.arg in settings]
    if new == "Lambda":
        parts.insert(0, source_of(given))
    elif new.lower() == "dot":
        parts += [] if keyword(call, "dot_axes") else ["axes=-1"]
        parts += ["normalize=True"] if mode == "'cos'" else []
    if new.islower():
        parts.insert(0, source_of(inputs))
    text = f"{patch.keras(f'layers.{new}')}({', '.join(parts)})"
    if mode == "'cos'":  # It had one axis more than a dot product.
        text = f"{patch.keras('ops.expand_dims')}({text}, 1)"
    elif inputs and case.group.names.dotted(function).endswith(".Merge"):
        text = f"{patch.helper('merged_models')}({source_of(inputs)}, {text})"
    elif inputs and new == "Lambda":
        text += f"({source_of(inputs)})"
    lost = [each for each in re.findall(r"(?m)#[^'\"\r\n]*$", source_of(call)) if each not in text]
    patch.replace(call, f"(  {'  '.join(lost)}\n    {text})" if lost else text)
    return call, f"merge(mode={mode}) is gone", f"write keras.layers.{new}", patch


def _initializers(case: ProgramCase) -> Iterator[Found]:
    for key, use in case.group.keras_calls("|".join(INITIALIZERS)):
        holder, scale = use.call.parent, argument(use.call, 1, "scale")
        if type(holder) is ast.Lambda and scale and ".initializations." in use.name:
            patch, (name, _, rest) = case.patch(holder), INITIALIZERS[key].partition("(")
            patch.replace(holder, f"{patch.keras(f'initializers.{name}')}({rest.format(operand(scale))}")
            yield holder, "an initializer of Keras 1 is no longer a function", f"write {name}", patch


def _yaml(case: ProgramCase) -> Iterator[Found]:
    for _, use in case.group.keras_calls(r"models\.model_from_yaml"):
        stored = case.files.yaml_architectures
        are_json = case.repaired_files is None or stored <= case.repaired_files
        if case.target_stack.tensorflow >= (2, 6) and (
            are_json if stored else case.files.saves_an_architecture
        ):
            patch = case.patch(use.node)
            patch.replace(use.node, patch.keras("models.model_from_json"))
            yield use.call, "model_from_yaml is gone", "write model_from_json, and save with to_json", patch


def _settings(case: ProgramCase) -> Iterator[Found]:
    for old, new in SETTINGS.items():
        for use in (
            case.group.keras_uses.get(f"backend.{old}", ()) if case.target_stack.tensorflow >= (2, 4) else ()
        ):
            patch = case.patch(use.node)
            patch.replace(use.node, f"{patch.keras(f'backend.{new}')}()")
            yield use.node, f"K.{old} is gone", f"write K.{new}()", patch


def _backend_calls(case: ProgramCase) -> Iterator[Found]:
    for key, use in case.group.keras_calls(r"backend\.(set_session|set_value|function|set_learning_phase)"):
        call, patch, name = use.call, case.patch(use.call), key.partition(".")[2]
        is_statement = type(call.parent) is ast.Expr
        if name == "set_session" and is_statement:
            session = argument(call, 0, "session")
            # Making the session still applies its options for the GPU.
            patch.replace(call, source_of(session)) if type(session) is ast.Call else patch.remove(
                call.parent
            )
            yield call, "Keras has no session to set", "drop set_session", patch
        elif (
            name == "set_learning_phase"
            and is_statement
            and case.group.values.constant(argument(call, 0, "value")) == 0
        ):
            patch.remove(call.parent)
            yield call, "Keras has no global learning phase", "drop the line: predict never trains", patch
        elif (
            name == "set_value"
            and len(call.args) == 2
            and (case.date.is_old or not exists(use.name, case.target))
        ):
            patch.replace(call, f"{operand(call.args[0])}.assign({source_of(call.args[1])})")
            yield call, "K.set_value fails on a variable of Keras 3", "write variable.assign(value)", patch
        elif name == "function" and len(call.args) + len(call.keywords) == 2 and not keyword(call, "updates"):
            patch.replace(use.node, patch.helper("backend_function"))
            for part in ast.walk(argument(call, 0, "inputs")):
                if type(part) is ast.Call and case.group.keras_key(part.func) == "backend.learning_phase":
                    _drop_element(patch, part)
            yield call, "K.function is gone", "call a Model with these inputs and outputs", patch


def _drop_element(patch: Patch, element: Node) -> None:
    holder = element.parent
    if type(holder) in (ast.List, ast.Tuple):
        patch.replace(
            holder, f"[{', '.join(source_of(each) for each in holder.elts if each is not element)}]"
        )


def _default_graphs(case: ProgramCase) -> Iterator[Found]:
    if case.destination.is_graph or not case.group.keras_root or not case.date.is_old:
        return
    for call in case.group.method_calls("as_default"):
        if any(name.endswith(".get_default_graph") for name in case.group.makers(call.func.value)):
            patch = case.patch(call)
            patch.replace(call, f"{patch.name('contextlib.nullcontext')}()")
            yield call, "Keras 3 does not predict inside a default graph", "leave the graph out", patch
