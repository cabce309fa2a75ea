"""The parts of a model whose code is the user's, and the names that a file of such code defines."""

import ast
from pathlib import Path
from typing import Any

from tfdebugkit.formats.keras.history import NO_COUNTERPART, keras3
from tfdebugkit.formats.keras.network import CUSTOM, Layer, Network
from tfdebugkit.formats.keras.objects import class_and_config
from tfdebugkit.report import UsageError


def custom_names(network: Network) -> dict[str, list[Layer]]:
    """The classes and functions that loading needs, each with the layers that use it."""
    found: dict[str, list[Layer]] = {}
    for layer in network.all_layers():
        for name in _needs(layer):
            found.setdefault(name, []).append(layer)
    return found


def _needs(layer: Layer) -> list[str]:
    if layer.module == CUSTOM:
        return [] if layer.kind in NO_COUNTERPART else [layer.kind]
    config = layer.config
    if layer.kind == "Lambda":
        function = config.get("function")
        is_users = is_named_function(function) and not is_stock_function(function)
        return [class_and_config(function)[0]] if is_users else []
    functions = [config.get(key) for key in ("activation", "recurrent_activation")]
    functions = [each for each in functions if each not in keras3().functions["activations"]]
    if layer.kind == "TextVectorization":
        functions += [
            config.get(key) for key in ("standardize", "split") if isinstance(config.get(key), dict)
        ]
    return [class_and_config(each)[0] for each in functions if isinstance(each, str | dict)]


def is_named_function(function: Any) -> bool:
    """As Keras 3 stores a function that is no lambda."""
    return isinstance(function, dict) and function.get("class_name") == "function"


def is_stock_function(function: Any) -> bool:
    """Keras 3 names its own functions with their public module."""
    return is_named_function(function) and str(function.get("module")).startswith(
        ("keras.ops", "keras.activations")
    )


def defined_names(path: str | None) -> set[str]:
    """The file is parsed, not run."""
    if path is None:
        return set()
    try:
        tree = ast.parse(Path(path).read_bytes(), path)
    except (SyntaxError, ValueError, OSError) as error:
        raise UsageError(f"the custom-objects file cannot be read as Python: {error}") from None
    names = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            names.add(node.name)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name)
    for statement in tree.body:
        if isinstance(statement, ast.Assign):
            names |= {target.id for target in statement.targets if isinstance(target, ast.Name)}
    return names
