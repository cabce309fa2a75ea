"""Turn a lowering into graph functions that run on TensorFlow 1.15 and later."""

import hashlib
import importlib
from typing import Any, Dict, Iterator, List, Union

import tensorflow as tf
from tensorflow.core.framework import function_pb2
from tensorflow.python.framework import op_def_registry

# Of TensorFlow's private attributes only this one matters: it lets a loop run inline.
KEPT_PRIVATE_ATTR = "_lower_using_switch_merge"


def trace(lowering: str, input_types: List[Union[str, List[str]]], attrs: Dict[str, Any]) -> bytes:
    """A serialized FunctionDefLibrary: the entry point first, then all that it calls.

    `lowering` is "module.function" in lowerings/. A nested list of types is one list-typed input.
    """
    module, _, name = lowering.partition(".")
    function = getattr(importlib.import_module(".lowerings." + module, __package__), name)

    def flat_function(*tensors: tf.Tensor) -> List[tf.Tensor]:
        return tf.nest.flatten(function(*tf.nest.pack_sequence_as(input_types, tensors), **attrs))

    specs = [tf.TensorSpec(None, dtype) for dtype in tf.nest.flatten(input_types)]
    concrete = tf.function(flat_function, autograph=False).get_concrete_function(*specs)
    if concrete.captured_inputs:
        raise ValueError(lowering + " uses a tensor that is not among its inputs")

    library = _with_callees(concrete)
    for definition in library.function:
        _make_portable(definition)
    # TensorFlow numbers functions by a global counter. Hashing needs names that do not vary.
    _rename(library, name)
    request = repr((lowering, input_types, sorted(attrs.items()))).encode()
    digest = hashlib.sha256(request + library.SerializeToString(deterministic=True)).hexdigest()
    _rename(library, "lowered_{}_{}".format(name, digest[:12]))
    return library.SerializeToString(deterministic=True)


def _with_callees(concrete: Any) -> Any:
    known = {each.signature.name: each for each in concrete.graph.as_graph_def().library.function}
    functions = [concrete.function_def]
    for function in functions:
        for reference in _references(function):
            if reference.name in known:
                functions.append(known.pop(reference.name))
    return function_pb2.FunctionDefLibrary(function=functions)


def _references(function: Any) -> Iterator[Any]:
    for node in function.node_def:
        for key in sorted(node.attr):
            if node.attr[key].HasField("func"):
                yield node.attr[key].func
            yield from node.attr[key].list.func


def _rename(library: Any, stem: str) -> None:
    names = {
        function.signature.name: "{}_part{}".format(stem, index) if index else stem
        for index, function in enumerate(library.function)
    }
    for function in library.function:
        function.signature.name = names[function.signature.name]
        for reference in _references(function):
            reference.name = names[reference.name]


def _make_portable(function: Any) -> None:
    """Drop stack traces, private attributes, and defaults, which an older TensorFlow may not know."""
    function.ClearField("attr")
    function.ClearField("arg_attr")
    for index, argument in enumerate(function.signature.input_arg):
        if "redundant_placeholder" in argument.name:  # Unused, and named after the global counter.
            argument.name = "unused_{}".format(index)
    for node in function.node_def:
        node.ClearField("experimental_debug_info")
        node.ClearField("experimental_type")
        declared = {attr.name: attr for attr in op_def_registry.get(node.op).attr}
        for key in list(node.attr):
            if key in declared:
                needless = declared[key].HasField("default_value") and (
                    declared[key].default_value == node.attr[key]
                )
            else:
                needless = key != KEPT_PRIVATE_ATTR
            if needless:
                del node.attr[key]
