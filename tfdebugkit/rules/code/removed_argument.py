"""A call gives an argument that the target no longer takes, or takes at another position.

Keywords of Keras 1 and 2 get their new names, and arguments whose position has changed become keywords. One
that changed no result, such as `workers`, is dropped. So is one that has its old default. Keras 1's
`Embedding(dropout=)` and `BatchNormalization(mode=)` get a short subclass. A TensorFlow function that has
lost a keyword is taken from `tf.compat.v1`. `changed-optimizer` covers the optimizers.
"""

import ast
import re
from collections.abc import Iterator

from tfdebugkit.edit.source.patch import Patch, operand
from tfdebugkit.programs.source import source_of
from tfdebugkit.programs.tree import Node, ancestors, argument, keyword, last_name, position
from tfdebugkit.programs.values import UNKNOWN
from tfdebugkit.rules.problem import Problem
from tfdebugkit.rules.program_case import ProgramCase
from tfdebugkit.rules.shared import keyword_errors
from tfdebugkit.rules.shared.keras_calls import KerasCall, keras_calls
from tfdebugkit.targets.names import keywords
from tfdebugkit.targets.names.record import signatures_in
from tfdebugkit.targets.names.stacks import every_stack

# `refused-value`, `changed-default`, `changed-callback` and `changed-optimizer` rewrite these.
LEFT_TO_OTHERS = re.compile(
    r"layers\.\w+ (batch_input_shape|batch_size|input_length|nb_row|nb_col|weights)"
    r"|callbacks\.\w+ period|optimizers\.\w+ (lr|decay|schedule_decay)"
)
MODEL_KEYWORDS = {"input": "inputs", "output": "outputs"}


def check(case: ProgramCase) -> Iterator[Problem]:
    for found in case.once(keras_calls):
        yield from _positions(case, found)
        for given in found.call.keywords:
            if given.arg and not _is_accepted(case, found, given.arg):
                yield from _keyword(case, found, given)


def _is_accepted(case: ProgramCase, found: KerasCall, name: str) -> bool:
    if name in found.signature.defaults or LEFT_TO_OTHERS.fullmatch(f"{found.key} {name}"):
        return True
    return _is_listed(found, name, keywords.TAKEN_FROM_KWARGS)


def _is_listed(found: KerasCall, name: str, table: dict[str, str]) -> bool:
    return any(name in names.split() and re.fullmatch(key, found.key) for key, names in table.items())


def _new_name(found: KerasCall, name: str) -> str | None:
    if found.key == "models.Model":
        return MODEL_KEYWORDS.get(name)
    return next((each for each in keywords.RENAMED.get(name, ()) if each in found.signature.defaults), None)


def _keyword(case: ProgramCase, found: KerasCall, given: Node) -> Iterator[Problem]:
    name, new, patch = given.arg, _new_name(found, given.arg), case.patch(found.call)
    earlier = signatures_in(f"{case.group.keras_root}.{found.key}", every_stack())
    old_defaults = {each.defaults[name] for each in earlier if name in each.defaults}
    value = case.group.values.constant(given.value)
    is_default = value is not UNKNOWN and repr(value) in old_defaults or (name, value) in keywords.IMPLIED
    is_needless = name in keywords.WITHOUT_EFFECT or _is_listed(found, name, keywords.IGNORED_BY)
    old = case.old_signatures(found.key) if case.date.is_old and found.key.startswith("callbacks.") else []
    # Some callbacks took any keyword, and passed over those that they did not know.
    is_needless |= not new and not old_defaults and any(each.takes_any_keyword for each in old)
    # Keras 2 took it with a warning, and dropped nothing.
    if (found.label, name) == ("Embedding", "dropout"):
        is_needless = bool(case.meant(lambda stack: stack.keras >= (2,), lambda stack: False))
    cure, repair = "", patch
    if is_needless or is_default and not new or new and keyword(found.call, new):
        patch.drop(given)
        cure = "leave it out"
    elif subclass := keywords.OF_SUBCLASSES.get((found.label, name)):
        patch.replace(found.call.func, patch.helper(subclass))
        cure = "use a subclass that does"
    elif (found.label, name) == ("to_categorical", "dtype"):
        patch.drop(given)
        patch.wrap(found.call, "", f".astype({source_of(given.value)})")
        cure = "call astype on the result"
    elif new and _with_new_value(case, found, given, patch):
        patch.rename(given, new)
        cure = f"write {new}="
    elif (found.label, name) == ("load_img", "grayscale"):
        patch.replace(given, f"color_mode={'grayscale' if value is True else 'rgb'!r}")
        cure, repair = "write color_mode=", patch if value is True else None  # type: ignore[assignment]
    elif not new and not _is_refused(case, found, bool(old_defaults)):
        return
    else:
        cure, repair = f"write {new}=, which counts batches" if new else case.pin_advice, None  # type: ignore[assignment]
    so = "it is ignored" if found.key == "callbacks.ReduceLROnPlateau" else "the call raises"
    if (found.label, name) == ("Tokenizer", "nb_words"):
        so = "it still works, with a warning at each run"
        yield case.problem("warning", "Tokenizer's nb_words was renamed", given, so, cure, repair)
        return
    headline = f"{found.label} {'no longer takes' if old_defaults or new else 'does not take'} {name}"
    yield case.problem("error", headline, given, so, cure, repair, argument=name)


def _is_refused(case: ProgramCase, found: KerasCall, was_taken: bool) -> bool:
    """For a keyword that the signature lacks. A layer of Keras 3 raises, though it takes **kwargs."""
    if not found.signature.takes_any_keyword or found.key.startswith("models.S"):
        return was_taken or case.date.is_old and not found.signature.takes_any_keyword
    return (
        case.has_keras_3 and case.date.is_old and bool(re.fullmatch(r"layers\.(?!Input)[A-Z]\w+", found.key))
    )


def _with_new_value(case: ProgramCase, found: KerasCall, given: Node, patch: Patch) -> bool:
    """Edits the value too, where the new keyword needs another. False if that cannot be done."""
    if table := keywords.RENAMED_VALUES.get(given.arg):
        value = case.group.values.constant(given.value)
        is_known = isinstance(value, str) and value in table
        patch.replace(given.value, repr(table[value]) if is_known else f"{table!r}[{source_of(given.value)}]")
    elif given.arg in keywords.COUNT_EXAMPLES:
        is_validation = given.arg == "nb_val_samples"
        generator = (
            argument(found.call, None, "validation_data")
            if is_validation
            else argument(found.call, 0, "generator")
        )
        batch = generator and batch_size_of(case, generator)
        if generator and last_name(getattr(generator, "func", None)) == "as_batches":
            # It has seen a batch. A count that stands before it is evaluated before it.
            name = "validation_batches_" if is_validation else "batches_"
            batch = position(generator) < position(given) and f"{name}.batch_size"
            patch.wrap(generator, f"({name} := ", ")")
        if not batch:
            return False
        patch.replace(given.value, f"{patch.name('math.ceil')}({operand(given.value)} / {batch})")
    return True


def batch_size_of(case: ProgramCase, generator: Node) -> str:
    """An expression for the size of a generator's batches, or ""."""
    makers = [each for each in case.group.values.sources(generator) if type(each) is ast.Call]
    if not makers:
        return ""
    if last_name(makers[0].func).startswith("flow") and type(generator) is not ast.Call:
        return f"{source_of(generator)}.batch_size"
    given = argument(makers[0], 2 if last_name(makers[0].func) == "flow" else None, "batch_size")
    for function in case.group.values.functions_called(makers[0]) if not given else ():
        parameters = [each.arg for each in function.args.args if each.arg != "self"]
        if "batch_size" in parameters:
            defaults = dict(zip(reversed(parameters), reversed(function.args.defaults), strict=False))
            given = argument(makers[0], parameters.index("batch_size")) or defaults.get("batch_size")
    if given and makers[0] is generator and makers[0] in ancestors(given):
        return operand(given)
    size = case.group.values.constant(given)
    return (
        str(size) if isinstance(size, int) else "32" if last_name(makers[0].func).startswith("flow") else ""
    )


def _positions(case: ProgramCase, found: KerasCall) -> Iterator[Problem]:
    given, today = found.call.args, found.signature.positional
    is_generator = found.label.endswith("_generator")
    if len(given) < 2 or case.may_be_current or any(type(each) is ast.Starred for each in given):
        return
    if re.fullmatch(r"layers\.\w*Conv[23]D\w*|.*add_weight|models\.Model|backend\..*", found.key):
        return
    # Keras 2 took the calls of Keras 1 by their keywords, and read positions in its own way.
    old = [each for each in case.old_signatures(found.key) if len(each.positional) >= len(given)]
    old = [each for each in old if not {"init", "nb_epoch", "val_samples"} & {*each.defaults}] or old
    orders = {tuple(_in_new_words(found, name) for name in each.positional[: len(given)]) for each in old}
    if len(orders) != 1 or not today:
        return
    names = orders.pop()
    known = {*found.signature.defaults, "decay"} if not is_generator else {*names}
    first = next(
        (n for n, name in enumerate(names) if n and name in known and [name] != today[n : n + 1]), None
    )
    if first is not None:
        patch = case.patch(found.call)
        for place in range(first, len(given)):
            patch.name_argument(given[place], old[0].positional[place])
        headline = f"argument {first + 1} of {found.label} was {names[first]}"
        so = f"it is now {today[first]}" if first < len(today) else "the call raises TypeError"
        cure = f"write {names[first]}="
        # The next pass renames these keywords, and must still find the method under its old name.
        yield case.problem(
            "error", headline, given[first], so, cure, patch, is_dated=True, is_first_step=is_generator
        )


def _in_new_words(found: KerasCall, name: str) -> str:
    if name in found.signature.defaults:
        return name
    return "learning_rate" if name == "lr" else _new_name(found, name) or name


SYMPTOMS = keyword_errors.SYMPTOMS
