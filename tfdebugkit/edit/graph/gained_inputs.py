"""Inputs that ops have gained, with values that keep the old meaning."""

from tfdebugkit.edit.graph.nodes import add_integers, add_node, forget_op, output_of
from tfdebugkit.edit.plans import Refusal
from tfdebugkit.graph.flatten import origin_of
from tfdebugkit.graph.tensors import stored_elements
from tfdebugkit.graph.view import Site, attribute, data_inputs, node_of
from tfdebugkit.targets.schemas import Proto

# For each op, the number of inputs that it used to have.
OLD_INPUT_COUNTS = {
    "MutableDenseHashTableV2": 1,
    "TensorListStack": 1,
    "TensorListPopBack": 1,
    "TensorListGetItem": 2,
    "TensorListGather": 2,
}
UNUSED_TEXT_KEY = b"\xff\x00deleted key\x00\xff"
UNUSED_KEYS = {"int32": -(2**31) + 0x5EED, "int64": -(2**63) + 0x5EED}


def check_extendable(site: Site) -> None:
    if OLD_INPUT_COUNTS.get(site.node.op) != len(data_inputs(site.node)):
        raise Refusal("no value is known that would keep its meaning")
    if site.node.op == "MutableDenseHashTableV2":
        _empty_key(site)


def extend(site: Site) -> None:
    scope, node = site
    if node.op == "MutableDenseHashTableV2":
        reference = _deleted_key(site)
    else:
        reference = add_integers(scope, f"{node.name}/element_shape", -1, after=node_of(node.input[0]))
    node.input.insert(OLD_INPUT_COUNTS[node.op], reference)
    forget_op(scope, node.op)


def _empty_key(site: Site) -> Proto:
    empty, dtype = origin_of(site.scope, site.node.input[0])[0], attribute(site.node, "key_dtype")
    if empty is None or empty.op != "Const" or (dtype != "string" and dtype not in UNUSED_KEYS):
        raise Refusal("its empty key is not an integer or string constant")
    tensor = empty.attr["value"].tensor
    if UNUSED_KEYS.get(dtype, UNUSED_TEXT_KEY) in stored_elements(tensor, dtype).tolist():
        raise Refusal("its empty key is the value that would mark deleted keys")
    return tensor


def _deleted_key(site: Site) -> str:
    """The old table could not delete, so any key that is never used will do."""
    empty, dtype = _empty_key(site), attribute(site.node, "key_dtype")
    node = add_node(site.scope, f"{site.node.name}/deleted_key", "Const", [], dtype=("type", empty.dtype))
    tensor = node.attr["value"].tensor
    tensor.dtype = empty.dtype
    tensor.tensor_shape.CopyFrom(empty.tensor_shape)
    if dtype == "string":
        tensor.string_val.append(UNUSED_TEXT_KEY)
    else:
        (tensor.int_val if dtype == "int32" else tensor.int64_val).append(UNUSED_KEYS[dtype])
    return output_of(site.scope, node)
