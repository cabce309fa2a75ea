"""Wrong paths, damaged files and restores that do not match, in the graph API of any version."""

import os
import shutil
from pathlib import Path

import tensorflow

tf = getattr(getattr(tensorflow, "compat", None), "v1", tensorflow)
PREFIX = "run/model.ckpt-10"
DATA = PREFIX + ".data-00000-of-00001"


def run(case):
    for folder in ("run", "export", "run[1]"):
        shutil.rmtree(folder, ignore_errors=True)
    os.mkdir("run")
    with tf.Graph().as_default(), tf.Session() as session:
        weights = tf.Variable(tf.ones([300, 10]), name="dense/kernel")
        session.run(weights.initializer)
        tf.train.Saver().save(session, "run/model.ckpt", global_step=10)
        tf.train.Saver(write_version=1).save(session, "run/v1.ckpt")
        tf.train.write_graph(session.graph_def, "run", "graph.pb", as_text=False)
        if hasattr(tf, "saved_model"):
            builder = tf.saved_model.builder.SavedModelBuilder("export")
            builder.add_meta_graph_and_variables(session, ["serve"])
            builder.save()
    with tf.Graph().as_default():
        case()


def restore(path=PREFIX, name="dense/kernel", shape=(300, 10), dtype=tf.float32):
    tf.Variable(tf.zeros(shape, dtype), name=name)
    tf.train.Saver().restore(tf.Session(), path)


def warm_start(name, shape):
    tf.train.init_from_checkpoint(PREFIX, {name: tf.get_variable("dense/kernel", shape)})


def parse(path):
    tf.GraphDef().ParseFromString(Path(path).read_bytes())


def load(path="export", tags=("serve",)):
    tf.saved_model.loader.load(tf.Session(), list(tags), path)


def after(path, change, action=restore):
    """A case that rewrites one file, or removes it, and then acts."""

    def case():
        if change is None:
            os.remove(path)
        else:
            Path(path).write_bytes(change(Path(path).read_bytes()))
        action()

    return case


def halve(data):
    return data[: len(data) // 2]


def flip(data):
    return data[:20] + bytes([data[20] ^ 1]) + data[21:]


def pointer(data):
    return b"version https://git-lfs.github.com/spec/v1\noid sha256:" + b"0" * 64 + b"\nsize 12000\n"


def list_variables(path):
    tf.train.NewCheckpointReader(path).get_variable_to_shape_map()


def save_without_folder():
    session = tf.Session()
    session.run(tf.Variable(1.0).initializer)
    tf.train.Saver().save(session, "absent/model.ckpt")


def read_state():
    tf.train.get_checkpoint_state("run")


def import_meta(path=PREFIX + ".meta"):
    tf.train.import_meta_graph(path)


CASES = {
    "step_left_out": lambda: restore("run/model.ckpt"),
    "step_left_out_reader": lambda: list_variables("run/model.ckpt"),
    "no_folder": lambda: restore("absent/model.ckpt"),
    "no_folder_reader": lambda: list_variables("absent/model.ckpt"),
    "doubled_slash": lambda: restore("run//model.ckpt-10"),
    "brackets": lambda: (shutil.copytree("run", "run[1]"), restore("run[1]/model.ckpt-10")),
    "restore_none": lambda: restore(None),
    "restore_folder": lambda: restore("run"),
    "restore_data_file": lambda: restore(DATA),
    "restore_meta_file": lambda: restore(PREFIX + ".meta"),
    "restore_index_file": lambda: restore(PREFIX + ".index"),
    "restore_state_file": lambda: restore("run/checkpoint"),
    "folder_without_state": lambda: getattr(tf.train, "load_checkpoint", bool)("export"),
    "meta_absent": lambda: import_meta("run/absent.meta"),
    "save_without_folder": save_without_folder,
    "state_in_utf16": after("run/checkpoint", lambda data: data.decode().encode("utf-16"), read_state),
    "data_cut": after(DATA, halve),
    "data_flipped": after(DATA, flip),
    "data_missing": after(DATA, None),
    "index_cut": after(PREFIX + ".index", halve),
    "index_empty": after(PREFIX + ".index", lambda data: b""),
    "index_flipped": after(PREFIX + ".index", flip),
    "index_pointer": after(PREFIX + ".index", pointer),
    "v1_cut": after("run/v1.ckpt", halve, lambda: restore("run/v1.ckpt")),
    "meta_cut": after(PREFIX + ".meta", halve, import_meta),
    "meta_pointer": after(PREFIX + ".meta", pointer, import_meta),
    "graph_cut": after("run/graph.pb", halve, lambda: parse("run/graph.pb")),
    "graph_pointer": after("run/graph.pb", pointer, lambda: parse("run/graph.pb")),
    "meta_as_graph": lambda: parse(PREFIX + ".meta"),
    "key_missing": lambda: restore(name="head/kernel"),
    "key_missing_v1": lambda: restore("run/v1.ckpt", name="head/kernel"),
    "other_shape": lambda: restore(shape=(300, 5)),
    "other_dtype": lambda: restore(dtype=tf.float64),
    "other_dtype_v1": lambda: restore("run/v1.ckpt", dtype=tf.float64),
    "nothing_to_restore": lambda: tf.train.Saver(),
}
if hasattr(tf.train, "init_from_checkpoint"):
    CASES["warm_start_name"] = lambda: warm_start("head/kernel", [300, 10])
    CASES["warm_start_shape"] = lambda: warm_start("dense/kernel", [300, 5])
if hasattr(tf, "saved_model"):
    PB = "export/saved_model.pb"
    CASES.update(
        saved_model_absent=lambda: load("absent"),
        saved_model_file=lambda: load(PB),
        saved_model_tags=lambda: load(tags=["train"]),
        saved_model_cut=after(PB, halve, load),
        saved_model_as_graph=lambda: parse(PB),
        graph_as_saved_model=after(PB, lambda data: Path("run/graph.pb").read_bytes(), load),
    )
