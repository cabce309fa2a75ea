"""Give an excerpt's variables the form in which TensorFlow 2 can see, train and save them."""

from tfdebugkit.edit.export.inference.editor import Editor, Type, become
from tfdebugkit.edit.export.inference.excerpt import Excerpt
from tfdebugkit.graph.view import node_of
from tfdebugkit.targets.schemas import Proto, message

SAVER_V2 = 2


def make_resources(excerpt: Excerpt, plain: set[str]) -> None:
    """Each variable in the plain form becomes a handle, whose value is read once."""
    editor, reads = excerpt.editor, {}
    for name in sorted(plain & excerpt.variables.keys()):
        stored, dtype = excerpt.variables[name], Type(excerpt.variables[name].dtype)
        read = editor.top.by_name.get(f"{name}/read")
        if read is None or read.op != "Identity" or list(read.input) != [name]:
            read = editor.add(f"{name}/read", "")
        become(editor.top.by_name[name], "VarHandleOp", dtype=dtype, shape=stored.shape, shared_name=name)
        reads[name] = become(read, "ReadVariableOp", [name], dtype=dtype).name
    for node in editor.top.nodes:
        if reads.get(node.input[0] if node.input else "") != node.name:
            node.input[:] = [reads.get(each.removesuffix(":0"), each) for each in node.input]
    excerpt.outputs = [
        f"{reads[node_of(each)]}:0" if node_of(each) in reads else each for each in excerpt.outputs
    ]
    editor.refresh()


def add_saver(excerpt: Excerpt, meta: Proto) -> None:
    """Variables are stored under the names of their nodes."""
    editor, names = excerpt.editor, sorted(excerpt.variables)
    if not names:
        return
    types = [excerpt.variables[name].dtype for name in names]
    prefix = editor.constant("save/Const", "model", "string")
    keys = editor.constant("save/tensor_names", names, "string")
    slices = editor.constant("save/shape_and_slices", [""] * len(names), "string")
    restore = editor.add("save/RestoreV2", "RestoreV2", [prefix, keys, slices], dtypes=types)
    reads, assigns = [], []
    for index, (name, dtype) in enumerate(zip(names, types, strict=True)):
        read, assign = _read_and_assign(editor, name, Type(dtype), f"{restore.name}:{index}")
        reads.append(read)
        assigns.append(f"^{assign}")
        _record(meta, editor, name, read, assign, excerpt.variables[name].trainable)
    save = editor.add("save/SaveV2", "SaveV2", [prefix, keys, slices, *reads], dtypes=types)
    saved = editor.add("save/control_dependency", "Identity", [prefix, f"^{save.name}"], T=Type("string"))
    saver = meta.saver_def
    saver.filename_tensor_name, saver.save_tensor_name = f"{prefix}:0", f"{saved.name}:0"
    saver.restore_op_name, saver.version = editor.add("save/restore_all", "NoOp", assigns).name, SAVER_V2
    editor.refresh()


def _read_and_assign(editor: Editor, name: str, dtype: Type, value: str) -> tuple[str, str]:
    if editor.top.by_name[name].op == "VarHandleOp":
        read = editor.add(f"save/{name}/read", "ReadVariableOp", [name], dtype=dtype)
        assign = editor.add(f"save/{name}/assign", "AssignVariableOp", [name, value], dtype=dtype)
    else:
        read = editor.add(f"save/{name}/read", "Identity", [name], T=dtype)
        assign = editor.add(f"save/{name}/assign", "Assign", [name, value], T=dtype)
    return read.name, assign.name


def _record(meta: Proto, editor: Editor, name: str, read: str, assign: str, trainable: bool) -> None:
    record = message("VariableDef")(
        variable_name=f"{name}:0",
        initializer_name=assign,
        snapshot_name=f"{read}:0",
        is_resource=editor.top.by_name[name].op == "VarHandleOp",
        trainable=trainable,
    )
    for collection in ("variables", "trainable_variables") if trainable else ("variables",):
        meta.collection_def[collection].bytes_list.value.append(record.SerializeToString())
