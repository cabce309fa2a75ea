"""A graph file is not in the form that its name suggests.

A GraphDef, a MetaGraphDef (`.meta`) and a SavedModel can parse as one another, into nonsense, and text does
not parse as binary. A frozen graph called `saved_model.pb` even loads, with no signature. The finding says
what the file is and which call loads it. Text must be UTF-8 without a byte-order mark.
"""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from tfdebugkit.advice import advise
from tfdebugkit.edit.files import rename_graph
from tfdebugkit.files.sniff import GraphMessage
from tfdebugkit.formats.graphdef.graph_file import GraphFile, message_by_name
from tfdebugkit.formatting import literal
from tfdebugkit.graph.view import VARIABLE_OPS
from tfdebugkit.report import Severity
from tfdebugkit.rules.model_case import ModelCase
from tfdebugkit.rules.problem import Problem, Repair
from tfdebugkit.rules.symptom import Symptom, answer, causes

NAMES = {
    GraphMessage.GRAPH: "a frozen graph (GraphDef)",
    GraphMessage.META_GRAPH: "a MetaGraphDef (.meta)",
    GraphMessage.SAVED_MODEL: "a SavedModel",
}


def check(case: ModelCase) -> Iterator[Problem]:
    file, location = case.model.graph_file, case.model.location
    if file is None or location.graph is None or case.model.is_live:
        return
    facts = {"path": str(file.path), "format": file.message_type.value}
    if file.encoding:
        headline = f"{file.path} is saved as {file.encoding}, which TensorFlow's text parser does not read"
        resave = Repair("Save it as plain text, with the same bytes in its strings", by_saving=True)
        yield Problem("error", headline, [], advise("run: {}", case.fix_command()), file.path, facts, resave)
    name, expected = location.graph, message_by_name(location.graph)
    says_binary, says_text = name.endswith(".pb"), name.endswith(".pbtxt")
    if file.message_type is not expected and (expected is not GraphMessage.GRAPH or says_binary or says_text):
        fails = expected is not GraphMessage.GRAPH or file.message_type is GraphMessage.SAVED_MODEL
        headline = f"{file.path} is {NAMES[file.message_type]}, and its name suggests {NAMES[expected]}"
    elif says_binary if file.text else says_text:
        fails = expected is GraphMessage.SAVED_MODEL
        headline = f"{file.path} is {'text' if file.text else 'binary'}, and its extension suggests otherwise"
    else:
        return
    right, repair = _right_name(file, name), None
    # Under its right name it would be parted from the weights, so it must be able to do without them.
    is_frozen = not any(graph.top.with_op(*VARIABLE_OPS) for graph in file.graphs)
    if (
        file.message_type is expected
        or not location.weight_files
        or (
            file.message_type is GraphMessage.GRAPH
            and (is_frozen or expected is not GraphMessage.SAVED_MODEL)
        )
    ):
        repair = Repair(f"Name it {right}", partial(rename_graph, case.model, right))
    severity: Severity = "error" if fails else "warning"
    yield Problem(severity, headline, [], _loader(case, file, right), file.path, facts, repair)


def _right_name(file: GraphFile, name: str) -> str:
    extension = ".pbtxt" if file.text else ".pb"
    if file.message_type is GraphMessage.SAVED_MODEL:
        return f"saved_model{extension}"
    stem = "frozen" if name.startswith("saved_model.") else Path(name).stem
    return stem + (".meta" if file.message_type is GraphMessage.META_GRAPH else extension)


def _loader(case: ModelCase, file: GraphFile, right: str) -> str:
    path = literal(file.path)
    if file.message_type is GraphMessage.SAVED_MODEL:
        return f"call it {right}, and load its folder with tf.saved_model.load"
    if file.message_type is GraphMessage.META_GRAPH:
        return f"load it with tf.compat.v1.train.import_meta_graph({path})"
    parse = f"text_format.Parse(open({path}).read(), tf.compat.v1.GraphDef())"
    parse = parse if file.text else f'tf.compat.v1.GraphDef.FromString(open({path}, "rb").read())'
    return advise(
        'load it with tf.graph_util.import_graph_def({}, name=""); to make a SavedModel of it, run: {}',
        parse,
        case.fix_command("--to", "saved-model"),
    )


_NOT_A_GRAPH = answer(
    "{path} is not the kind of graph file that this loader parses",
    *causes(
        "it is another kind: saved_model.pb, a .meta file, "
        "a frozen graph and a text .pbtxt each need their own",
        "it is a stand-in: a Git LFS pointer, a web page saved under its name, or an unopened archive",
        "it is cut short, or was opened without 'rb'",
    ),
    help="to see what the file really is, run: {check}",
)

SYMPTOMS = [
    Symptom(
        _NOT_A_GRAPH,
        [
            "Cannot parse file {path}",
            "Can't parse {path} as <binary|text> proto",
            "Error parsing message with type tensorflow.<GraphDef|MetaGraphDef|SavedModel>",
            "Message type tensorflow.<MetaGraphDef|GraphDef|SavedModel> has no field named",
            "Invalid <Meta|>GraphDef",
            "Failed to parse GraphDef file: {path}",
            "Error parsing text-format tensorflow.<Meta|>GraphDef",
        ],
    ),
    Symptom(
        _NOT_A_GRAPH,
        [
            "DecodeError: <Error parsing message|Truncated <message|string>|Field number 0>",
            "Wrong wire type in tag",
            "Tag had invalid wire type",
            "Unexpected end-group tag",
            "Protocol message <contained an invalid tag|tag had invalid wire|end-group tag did not>",
        ],
        shared=True,
    ),
    Symptom(
        _NOT_A_GRAPH,
        ["codec can't decode byte", "text_format.ParseError: 1:"],
        needs=r"read_meta_graph_file|import_meta_graph|parse_saved_model|meta_graph\.py|graph_?def\W{1,3}(Parse|From)",
    ),
    Symptom(
        answer(
            "{path} holds weights only, and load_model needs the architecture too",
            "save_weights and ModelCheckpoint(save_weights_only=True) write such files",
            help="build the model in code, and then call tfdebugkit.load_weights(model, PATH)",
        ),
        [
            "No model <config|> found in <config file|the file>",
            "Cannot create group in read-only mode",
        ],
    ),
    Symptom(
        answer(
            "this SavedModel was not loaded as a Keras model",
            "tf.saved_model.load gives functions and variables, with no predict, summary, fit or layers",
            help='call loaded.signatures["serving_default"](...)\n'
            "or on Keras 2, use load_model if Keras saved it",
        ),
        [
            "<_UserObject|AutoTrackable> object is not callable",
            "<_UserObject|AutoTrackable> object has no attribute "
            "<predict|summary|fit|layers|evaluate|input|output>",
            "Unable to create a Keras model from <this|> SavedModel",
        ],
    ),
]
