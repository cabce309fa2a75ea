"""Loaders, signatures and restores that fail or only warn, from TensorFlow 1.15 on."""

import runpy
import sys
from pathlib import Path

import tensorflow

files = runpy.run_path(str(Path(__file__).with_name("files.py")))
tf, run, PREFIX, after = (files[name] for name in ("tf", "run", "PREFIX", "after"))


def state(text):
    Path("run/checkpoint").write_text(text)
    tf.train.latest_checkpoint("run")


def sliced(path):
    tf.get_variable("dense/kernel", [400, 10], partitioner=tf.fixed_size_partitioner(2))
    tf.train.Saver().restore(tf.Session(), path)


def by_object(check, path=PREFIX, **variables):
    status = tf.train.Checkpoint(**{key: make() for key, make in variables.items()}).restore(path)
    getattr(status, check)()


def one():
    return tf.Variable(1.0, use_resource=True)


def saved_objects():
    with tf.Graph().as_default(), tf.Session().as_default():
        variable = one()
        variable.initializer.run()
        return tf.train.Checkpoint(kernel=variable).save("run/objects")


def edited_meta(change):
    meta = tf.MetaGraphDef.FromString(Path(PREFIX + ".meta").read_bytes())
    change(meta)
    tf.train.import_meta_graph(meta)


def freeze(**changes):
    from tensorflow.python.tools.freeze_graph import freeze_graph

    given = {"input_graph": "run/graph.pb", "input_checkpoint": PREFIX}
    given.update(changes)
    freeze_graph(
        given["input_graph"],
        "",
        True,
        given["input_checkpoint"],
        "dense/kernel",
        "",
        "",
        "run/out.pb",
        True,
        "",
    )


def estimator():
    return tf.estimator.Estimator(lambda features, labels, mode: None, "empty")


def run_signature(key):
    from tensorflow.python.tools import saved_model_cli

    saved_model_cli.run_saved_model_with_feed_dict("export", "serve", key, {}, None, False)


def cases():
    v2 = tensorflow.compat.v2
    return {
        "load_state_none": lambda: tf.train.get_checkpoint_state("absent").model_checkpoint_path,
        "log_state_stale": lambda: state('model_checkpoint_path: "/old/model.ckpt-3"'),
        "log_state_unparsed": lambda: state("model.ckpt-10"),
        "log_state_other_field": lambda: state('checkpoint_path: "model.ckpt-10"'),
        "load_state_empty": lambda: state(""),
        "load_sliced": lambda: sliced(PREFIX),
        "load_sliced_v1": lambda: sliced("run/v1.ckpt"),
        "log_table_file": lambda: files["list_variables"](files["DATA"]),
        "load_empty_dict": lambda: tf.train.Saver({"w": tf.constant(1.0)}),
        "load_none_consumed": lambda: by_object("assert_consumed", None, w=one),
        "load_none_run": lambda: by_object("run_restore_ops", None, w=one),
        "load_names_consumed": lambda: by_object("assert_consumed", w=one),
        "load_nothing_matched": lambda: by_object("assert_nontrivial_match", saved_objects(), other=one),
        "load_nothing_added": lambda: by_object("assert_nontrivial_match", saved_objects()),
        "load_not_objects": lambda: sys.modules[tf.train.Checkpoint.__module__].object_metadata(PREFIX),
        "load_version": lambda: edited_meta(
            lambda meta: setattr(meta.meta_info_def, "tensorflow_version", "0.12.head")
        ),
        "load_collection": lambda: edited_meta(
            lambda meta: meta.collection_def["c"].node_list.value.append("gone/")
        ),
        "load_freeze_checkpoint": lambda: freeze(input_checkpoint="run/absent"),
        "load_freeze_graph": lambda: freeze(input_graph="run/absent.pb"),
        "load_estimator": lambda: estimator().export_saved_model("out", lambda: None),
        "load_tags_needed": lambda: (two_graphs(), v2.saved_model.load("two")),
        "load_signature": lambda: run_signature("predict"),
        "load_default_signature": lambda: v2.saved_model.load("export").signatures["serving_default"],
        "load_not_callable": lambda: v2.saved_model.load("export")(1.0),
        "load_index_block": after(PREFIX + ".index", lambda data: data[:-48] + b"\xff" * 40 + data[-8:]),
        "load_index_gap": after(PREFIX + ".index", lambda data: data[:10] + data[-48:]),
        "load_text_graph": after(
            "run/graph.pb", lambda data: b"node { name: 'x' }", lambda: files["parse"]("run/graph.pb")
        ),
        "load_strings": damaged_strings,
    }


def two_graphs():
    builder = tf.saved_model.Builder("two")
    builder.add_meta_graph_and_variables(tf.Session(), ["serve"])
    builder.add_meta_graph(["train"])
    builder.save()


def damaged_strings():
    session, words = tf.Session(), tf.Variable(["some", "words"], name="words")
    session.run(words.initializer)
    saver = tf.train.Saver()
    data = Path(saver.save(session, "run/words") + ".data-00000-of-00001")
    data.write_bytes(data.read_bytes()[:3] + b"\xff" + data.read_bytes()[4:])
    saver.restore(session, "run/words")


CASES = cases() if hasattr(tf, "raw_ops") else {}
