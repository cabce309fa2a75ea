"""The lines of Python that load a model."""

from tfdebugkit.formats.model import Model
from tfdebugkit.formatting import literal
from tfdebugkit.graph import roles
from tfdebugkit.graph.expected import restore_op


def loading_code(model: Model, as_object: bool) -> str:
    """Without `as_object`, a SavedModel goes through the v1 loader."""
    return "\n".join(["import tensorflow as tf", *_lines(model, as_object)])


def _lines(model: Model, as_object: bool) -> list[str]:
    path, file, graph = literal(model.location.path), model.graph_file, model.main_graph
    if file is None or graph is None:
        return [f"weights = tf.train.load_checkpoint({path})"]
    tag_list = f"[{', '.join(map(literal, graph.tags))}]"
    if file.form == "SavedModel" and as_object:
        tags = f", tags={tag_list}" if len(file.graphs) > 1 else ""
        names = sorted(
            (each.name for each in roles.signatures(graph)), key=lambda name: name != "serving_default"
        )
        return [
            f"model = tf.saved_model.load({path}{tags})",
            *(f"predict = model.signatures[{literal(n)}]" for n in names[:1]),
        ]
    source = literal(model.location.folder / (model.location.graph or ""))
    lines = ["session = tf.compat.v1.Session(graph=tf.Graph())", "with session.graph.as_default():"]
    if file.form == "SavedModel":
        return [*lines, f"    tf.compat.v1.saved_model.load(session, {tag_list}, {path})"]
    if file.form == "MetaGraphDef":
        lines.append(f"    saver = tf.compat.v1.train.import_meta_graph({source})")
        return lines + ([f"    saver.restore(session, {path})"] if model.weights else [])
    if file.text:
        lines.insert(0, "from google.protobuf import text_format")
        lines.append(f'    graph = text_format.Parse(open({source}, "rb").read(), tf.compat.v1.GraphDef())')
    else:
        lines.append(f'    graph = tf.compat.v1.GraphDef.FromString(open({source}, "rb").read())')
    lines.append('    tf.compat.v1.import_graph_def(graph, name="")')
    if model.weights and (restore := restore_op(graph)):
        lines.append(f"    session.run({literal(restore[0])}, {{{literal(restore[1])}: {path}}})")
    return lines
