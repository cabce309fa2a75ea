"""What `check` says of single lines, and what `fix` makes of them."""

import re
from pathlib import Path
from textwrap import dedent

import pytest

import tfdebugkit
from tests.programs.running import printed_by, write_project
from tests.support import first_as_sample

OLD_KERAS = {"requirements.txt": "keras==2.2.4\ntensorflow==1.15.5\n"}


def faults(files, **options):
    report = tfdebugkit.check(write_project("p", files), **options)
    return [each for each in report.findings if each.severity != "note"]


def fixed(files, name="main.py", **options):
    report = tfdebugkit.fix(write_project("p", files), "out", quick=True, **options)
    return Path(report.out or "p", name).read_bytes()


@pytest.mark.parametrize(
    "text",
    [
        "import tensorflow as tf\ndef f(tf):\n    return tf.log(2)",
        "import tensorflow as tf\ntf = Counter()\ntf.log(2)",
        "import tensorflow as tf\nx = [tf.log(2) for tf in counts]",
        "import tensorflow as tf\nlog = tf.log if hasattr(tf, 'log') else tf.math.log",
        "import tensorflow as tf\ntry:\n    tf.set_random_seed(1)\nexcept AttributeError:\n    tf.random.set_seed(1)",
        "import tensorflow as tf\nif tf.__version__ < '2':\n    tf.enable_eager_execution()",
        "import tensorflow as tf\ntf.model = tf.keras.Sequential()\ntf.model.add(1)",
        "import keras\nif keras.backend.backend() == 'theano':\n    import theano",
        "import keras\nkeras.layers.Conv2D(4, 3, 3)\nkeras.layers.LSTM(2)\nkeras.optimizers.RMSprop()",
        "import keras\nclass Net:\n    def predict_classes(self, x): ...\nNet().predict_classes(1)",
        "import keras\nfrom sklearn.svm import SVC\nSVC().predict_proba(1)\nconfig.lr = {'acc': 1}['acc']",
        "import tensorflow as tf\ntf.log(1)  # tfdebugkit: ignore\ntf.div(1, 2)  # tfdebugkit: ignore[removed-name]",
        "import tensorflow.compat.v1 as tf\ntf.disable_v2_behavior()\ntf.placeholder(tf.float32)",
        "import keras\nkeras.Input((1,))\nshape = f()\nshape.as_list()",
        "import tensorflow as tf\ndef f(self):\n    self.session: tf.Session = None",
        "try:\n    from keras.layers.core import Dense\nexcept ImportError:\n    from keras.layers import Dense\nDense(2)",
        "try:\n    from keras.layers import Dense\nexcept ImportError:\n    from keras.layers.core import Dense\nDense(2)",
        "try:\n    from keras.engine import Layer\nexcept ImportError:\n    pass",
        "try:\n    import tflite_runtime.interpreter as lite\nexcept ImportError:\n    import tensorflow.contrib.lite as lite",
        "import tensorflow as tf\nversion = tf.__version__\nif version < '2':\n    tf.log(1)",
        "import keras\nnet = keras.Sequential()\nif hasattr(net, 'fit_generator'):\n    net.fit_generator(1)",
        "try:\n    import tensorflow as tf\n    tf.contrib\nexcept AttributeError:\n    import tensorflow.compat.v1 as tf\ntf.Session()",
        "import keras\nsizes = [each for each in keras.Sequential().input_shape]",
        "import keras\nkeras.layers.Dense(1, name=path.replace('/', '_'))\nmodel.get_layer('a')",
        "import keras\nclass Net(keras.Model):\n    def call(self, x): return keras.Model(a, b)(x, True)",
        "'tf.placeholder'  # keras.layers.core",
    ],
)
def test_no_alarm(here, text):
    assert faults({"main.py": text}) == []


@pytest.mark.parametrize(
    ("text", "others"),
    [
        ("import tensorflow as t\nt.log(1)", {}),
        ("import tensorflow\nflow = tensorflow\nflow.log(1)", {}),
        ("from base import *\ntf.log(1)", {"base.py": "import tensorflow as tf"}),
        ("import lib.base\nlib.base.tf.log(1)", {"lib/base.py": "import tensorflow as tf"}),
        (
            "from lib import tf\ntf.log(1)",
            {"lib/__init__.py": "from .a import tf", "lib/a.py": "import tensorflow as tf"},
        ),
        ("import tensorflow as tf\ndef f(): return tf.log(1)\ndef g(tf): ...", {}),
        ("try: import tensorflow as tf\nexcept ImportError: tf = None\ntf.log(1)", {}),
    ],
)
def test_names_are_followed(here, text, others):
    (finding,) = faults({"main.py": text, **others})
    assert finding.headline == "tf.log is gone" and Path(finding.file).name == "main.py"


def test_the_projects_own_keras_is_no_alarm(here):
    assert faults({"main.py": "import keras\nkeras.layers.core", "keras.py": "layers = 1"}) == []


def test_decay_gets_the_old_class_where_the_new_one_refuses_it(here):
    files = {"main.py": "import keras\nkeras.optimizers.SGD(0.1, decay=0.01)\n", **OLD_KERAS}
    assert b"keras.optimizers.legacy.SGD(0.1, decay=0.01)" in fixed(files, target="2.15")


def test_forty_uses_are_one_finding(here):
    (finding,) = faults({"main.py": "import tensorflow as tf\n" + "名 = tf.log(1)\n" * 40})
    assert (finding.line, finding.column, len(finding.places), len(finding.fix.edits)) == (2, 5, 40, 40)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "SGD(lr=(0.1),\n    decay=0.0,  # none\n    momentum=0.5)",
            "SGD(learning_rate=(0.1),\n      # none\n    momentum=0.5)",
        ),
        ("SGD((0.1), 0.9, (0), True)", "SGD((0.1), 0.9, nesterov=True)"),
        ("SGD(decay=0,)", "SGD()"),
        ("Conv2DTranspose(2, 3, 4)", "Conv2DTranspose(2, (3, 4))"),
        ("Dropout(p=0.5)", "Dropout(rate=0.5)"),
        ("Conv2D(nb_filter=2, nb_row=3, nb_col=4)", "Conv2D(filters=2, kernel_size=(3, 4))"),
        ("MaxPooling2D(dim_ordering='th')", "MaxPooling2D(data_format='channels_first')"),
        ("SimpleRNN(2, input_dim=3, input_length=4)", "SimpleRNN(2, input_shape=(4, 3))"),
        ("Dense(2, batch_input_shape=(None, 3))", "Dense(2, input_shape=(3,))"),
        ("Dense(2, name='a/b')", "Dense(2, name='a_b')"),
        ("ReduceLROnPlateau(epsilon=0.1)", "ReduceLROnPlateau(min_delta=0.1)"),
        ("np.array([[1], [2, 3]])", "np.array([[1], [2, 3]], dtype=object)"),
        ("np.NaN, np.product([2])", "np.nan, np.prod([2])"),
    ],
)
def test_a_call_is_rewritten(here, before, after):
    head = "import numpy as np\nfrom keras.callbacks import *\nfrom keras.layers import *\nfrom keras.optimizers import *\n"
    assert fixed({"main.py": f"{head}x = {before}\n", **OLD_KERAS}).decode() == f"{head}x = {after}\n"
    exec(f"{head}x = {after}\n", {})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk"])
def test_all_else_stays_byte_for_byte(here, encoding):
    text = "# coding: {}\r\nimport numpy as np\r\nif 1:\r\n\t名 = '中文', {}  # 注释\r\n\x0c\r\n".format
    declared = encoding.removesuffix("-sig")
    files = {"我的 脚本.py": text(declared, "np.int").encode(encoding)}
    assert fixed(files, "我的 脚本.py") == text(declared, "int").encode(encoding)


def test_a_line_that_still_works_is_edited_only_with_a_date(here):
    text = "from keras.layers.recurrent import LSTM\nLSTM(2)\n"
    (warning,) = [each for each in faults({"main.py": text}) if each.rule == "changed-default"]
    assert warning.fix is None and "clip(0.2x" in warning.message and "sigmoid" in warning.message
    assert b"LSTM(2)\n" in fixed({})
    assert "old_hard_sigmoid" in tfdebugkit.fix("p", diff=True, written_by="keras-2.2.4").diff
    assert "old_hard_sigmoid" not in tfdebugkit.fix("p", diff=True, written_by="2.8").diff


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("requirements-dev.txt", "Keras==2.1.5  # for the lab\n".encode("utf-16")),
        ("requirements.txt", "# pins\rkeras==2.1.5\r"),
        ("environment.yml", "dependencies:\n  - keras=2.1\n"),
        ("Pipfile", '[packages]\nkeras = "==2.1.6"\n'),
        ("setup.py", "setup(install_requires=['keras>=2.1,<2.2'])"),
    ],
)
def test_a_requirements_file_dates_the_project(here, name, text):
    report = tfdebugkit.check(
        write_project("p", {"main.py": "import keras\nkeras.layers.LSTM(2)", name: text})
    )
    assert report.programs[0].written_for == "Keras 2.1" and name in report.programs[0].date_rests_on[-1]


def test_code_for_today_is_not_dated_by_old_requirements(here):
    assert faults({"main.py": "import keras\nkeras.layers.LSTM(2)\nkeras.ops.abs(1)", **OLD_KERAS}) == []


def test_python_2(here):
    text = dedent("""\
        import cPickle, json
        import numpy as np
        rows = np.arange(7)
        half = len(rows) / 2
        share = half / len(rows)
        for key, value in {'a': 1}.iteritems():
        \tprint json.dumps([rows[:half].tolist(), np.int(value), [n for n in xrange(2)]])
        """)
    assert {(each.rule, each.line) for each in faults({"main.py": text})} == {
        ("python-2", 7),
        ("floor-division", 4),
        ("floor-division", 5),
        ("removed-name", 7),
    }
    report = tfdebugkit.fix("p", "out")
    assert [(each.rule, each.severity, each.line) for each in report.findings] == [
        ("floor-division", "warning", 5)
    ]
    assert printed_by(["out"]) == [[[0, 1, 2], 1, [0, 1]]]


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("tf.estimator.DNNClassifier()", "Keras models replaced them"),
        ("tf.contrib.seq2seq.BasicDecoder()", "Addons"),
        ("import theano; theano.scan()", "keras.ops"),
    ],
)
def test_what_has_no_port_is_one_error_and_the_rest_is_ported(here, line, named):
    write_project("p", {"main.py": f"import tensorflow as tf\n{line}\n{line}\ntf.log(1)\n"})
    report = tfdebugkit.fix("p", "out")
    (error,) = report.findings
    assert named in error.message and report.project is None and "tfdebugkit pin" in error.help
    assert "tf.compat.v1.log(1)" in Path("out/main.py").read_text()


def test_another_target(here):
    files = {
        "main.py": "import tensorflow as tf\ntf.keras.Sequential().fit_generator(1)\ntf.keras.ops.abs(1)"
    }
    (finding,) = faults(files, target="2.10")
    assert finding.line == 3 and "Keras 3.0" in finding.message
    assert [each.line for each in faults(files)] == [2]


GRAPH = "import tensorflow.compat.v1 as tf\ntf.disable_v2_behavior()\n"


@pytest.mark.parametrize("path", first_as_sample("'logs/net-7.index'", "'logs'", "'logs/net'"))
def test_a_restore_path_that_names_no_checkpoint(here, path):
    start = GRAPH + "v, session = tf.Variable(VALUE, name='v'), tf.Session()\n"
    saving = (
        "session.run(v.initializer)\ntf.train.Saver(save_relative_paths=True).save(session, 'logs/net', 7)"
    )
    printed_by([write_project("p", {"main.py": start.replace("VALUE", "5.0") + saving})])
    restoring = f"tf.train.Saver().restore(session, {path})\nprint(session.run(v))"
    (finding,) = faults({"main.py": start.replace("VALUE", "0.0") + restoring})
    assert (finding.rule, finding.line) == ("restore-path", 4)
    failed, restored = printed_by(["p", tfdebugkit.fix("p", "out", quick=True).project], before=RESETTING)
    assert isinstance(failed, str) and restored == 5


RESETTING = "import tensorflow as tf, runpy; run = runpy.run_path; "
RESETTING += "runpy.run_path = lambda *a, **k: (tf.compat.v1.reset_default_graph(), run(*a, **k)); "


def test_a_graph_that_is_imported_and_built_again(here):
    text = (
        GRAPH + "saver = tf.train.import_meta_graph('m.meta')\nw = tf.Variable(1.0)\nsaver.restore(s, 'm')\n"
    )
    assert [(each.rule, each.line) for each in faults({"main.py": text})] == [("second-network", 3)]
    assert faults({"main.py": text + "s.graph.get_tensor_by_name(name)"}) == []


def test_an_integer_reciprocal(here):
    text = GRAPH + "n = tf.constant([2, 4])\nprint(tf.Session().run(tf.reciprocal(n)).tolist())"
    assert [each.rule for each in faults({"main.py": text})] == ["integer-reciprocal"]
    assert tfdebugkit.fix("p", "out").out is None
    failed, cast = printed_by(["p", tfdebugkit.fix("p", "out", unsafe=True).project], before=RESETTING)
    assert "Reciprocal" in failed and cast == [0.5, 0.25]
    assert faults({"main.py": text.replace("[2, 4]", "[2.0, 4]")}) == []


def test_a_missing_module_is_pointed_at(here):
    (finding,) = faults({"main.py": "from keras.layers.core import Dense, Dropout\nDense(1), Dropout(0)"})
    assert [(each.column, each.end_column) for each in finding.places] == [(6, 23)]


def test_an_unused_import_goes_though_another_program_needs_the_name(here):
    line = "from tensorflow.contrib import crf\n"
    files = {"main.py": f"{line}import other\n", "other.py": f"{line}crf.viterbi_decode()\n"}
    assert fixed(files) == b"import other\n"
    assert Path("out/other.py").read_text() == files["other.py"]


def test_a_generator_keeps_its_keyword_where_the_method_stays(here):
    files = {"main.py": "import keras\nkeras.Sequential().fit_generator(generator=1)\n", **OLD_KERAS}
    assert faults(files, target="2.10") == []


def test_habits_of_python_2(here):
    files = {
        "main.py": "import sys, cPickle\nreload(sys)\nsys.setdefaultencoding('utf8')\nfrom nets import small\n"
        "with open('a.pkl', 'w') as file:\n    cPickle.dump(small.SIZE, file)\nprint cPickle.load(open('a.pkl'))",
        "nets/__init__.py": "from sizes import BASE",
        "nets/small.py": "import os, wide as other\nSIZE = other.SIZE + 1",
        "nets/wide.py": "from sizes import *\nSIZE = BASE * 2",
        "nets/sizes.py": "BASE = 3",
        "nets/script.py": "import sizes",
    }
    assert fixed(files, "nets/script.py") == b"import sizes"
    assert printed_by(["out"]) == [7]


def test_a_script_in_a_package_gets_no_relative_import(here):
    files = {"main.py": "import nets.a\nprint 1", "nets/__init__.py": "", "nets/b.py": ""}
    found = faults({**files, "nets/a.py": "import b\nif __name__ == '__main__': pass"})
    assert [each.fix for each in found if each.rule == "python-2-habit"] == [None]


@pytest.mark.parametrize(
    ("line", "is_found", "is_fixed"),
    [
        ("pd.read_csv('a').ix[:, 'b']", True, True),
        ("pd.read_csv('a').ix[0]", True, False),
        ("pd.read_csv('a').dropna().append(more)", True, True),
        ("pd.read_csv('a')['b'][0].append(1)", False, False),
        ("rows.append(pd.read_csv('a'))", False, False),
        ("Rotation.from_quat(q).as_matrix()", False, False),
    ],
)
def test_a_method_of_pandas_is_edited_only_where_that_is_certain(here, line, is_found, is_fixed):
    found = faults({"main.py": f"import pandas as pd\n{line}"})
    assert (bool(found), any(each.fix for each in found)) == (is_found, is_fixed)


def test_a_name_in_capitals_is_a_program_too(here):
    assert fixed({"TRAIN.PY": "import numpy\nnumpy.int"}, "TRAIN.PY") == b"import numpy\nint"


def test_hashes_go_with_the_old_pins(here):
    pins = "keras==2.2.4 \\\n    --hash=sha256:ab \\\n    --hash=sha256:cd\ntqdm==4.0 --hash=sha256:ef\n"
    new = fixed(
        {"main.py": "import numpy\nnumpy.int", "requirements.txt": pins}, "requirements.txt", target="2.15"
    )
    assert new == b"tqdm==4.0\ntensorflow==2.15.*\n"


@pytest.mark.newest
@pytest.mark.parametrize(
    ("module", "expression", "value"),
    [
        ("keras.utils", "conv_utils.conv_output_length(7, 3, 'valid', 2)", 3),
        (
            "keras.applications.imagenet_utils",
            "_obtain_input_shape(None, 9, 1, 'channels_last', True, 'imagenet')",
            (9, 9, 3),
        ),
        ("keras.applications.mobilenet", "relu6(9.0).numpy()", 6),
        ("keras.engine.network", "Network.__name__", "Model"),
        ("keras.layers", "Deconv2D(1, (2, 2)).kernel_size", (2, 2)),
    ],
)
def test_a_private_name_of_keras_has_a_successor(here, module, expression, value):
    name, variables = re.match(r"\w+", expression)[0], {}
    exec(fixed({"main.py": f"from {module} import {name}\nx = {expression}\n"}), variables)
    assert variables["x"] == value


def test_a_keyword_beside_a_lone_generator(here):
    text = "import keras\nkeras.layers.GRU({})\n".format
    assert b"GRU((n for n in m), recurrent_act" in fixed({"main.py": text("n for n in m"), **OLD_KERAS})


def test_a_layer_of_tensorflow_hub_needs_tf_keras(here):
    text = "import keras, tensorflow_hub as hub\nkeras.Sequential([hub.KerasLayer('folder')])"
    assert any("TensorFlow Hub" in each.message for each in faults({"main.py": text}))


@pytest.mark.newest
def test_a_path_is_renamed_in_each_program_that_gives_it(here):
    saving = "import keras\ndef save(path):\n    keras.Sequential().save(path)\n"
    files = {"saving.py": saving, "a.py": "from saving import save\nsave('a')\n"}
    files["main.py"] = "from saving import save\n" + "x = 1\n" * 5 + "save('b')\n"
    assert fixed(files) == files["main.py"].replace("'b'", "'b.keras'").encode()
    assert Path("out/a.py").read_text() == files["a.py"].replace("'a'", "'a.keras'")


@pytest.mark.newest
def test_yaml_that_cannot_be_repaired_is_not_read_as_json(here):
    text = "import keras\nkeras.models.model_from_yaml(keras.Sequential().to_yaml())"
    assert "model_from_json" in tfdebugkit.fix(write_project("p", {"main.py": text}), diff=True).diff
    report = tfdebugkit.fix(write_project("p", {"notes.yaml": "class_name: Sequential"}), diff=True)
    assert "model_from_json" not in report.diff and not report.ok


def test_a_model_for_several_gpus_runs_on_one_and_says_so(here):
    text = "import keras\nfrom keras.utils import multi_gpu_model\nnet = keras.Sequential()\n"
    ported, names = fixed({"main.py": text + "parallel = multi_gpu_model(net, gpus=2)\n"}), {}
    with pytest.warns(UserWarning, match="one device"):
        exec(ported, names)
    assert names["parallel"] is names["net"]


@pytest.mark.parametrize(
    "test", ["hasattr(net.layers[0], 'layers')", "version == 2", "args.resnet_version > 1"]
)
def test_a_question_about_the_programs_own_values_guards_nothing(here, test):
    assert b"tf.compat.v1.log(2.0)" in fixed(
        {"main.py": f"import tensorflow as tf\nif {test}:\n    tf.log(2.0)"}
    )


def test_a_name_without_a_port_is_not_blamed_on_its_module(here):
    found = faults({"main.py": "from keras.engine.topology import Node\nNode()"})
    assert {each.headline for each in found} == {
        "keras.engine.topology.Node is gone, and has no faithful port"
    }


@pytest.mark.parametrize(
    "line",
    [
        "import keras.backend.tensorflow_backend as tb\ntb._SYMBOLIC_SCOPE.value = True",
        "import tensorflow as tf\ntf.python.control_flow_ops = tf",
        "import tensorflow as tf\ntf.logging.own_level = 3",
        "from tensorflow.python.ops import rnn_cell_impl\nlinear = rnn_cell_impl._linear",
        "from keras.backend.common import normalize_data_format as f\nassert f('CHANNELS_LAST').islower()",
        "from keras import initializers\nassert initializers._compute_fans((2, 3, 4)) == (6, 8)",
        "from keras.utils.generic_utils import has_arg\nf = lambda a, *, b, **c: 0\n"
        "assert [has_arg(f, n) for n in 'abc'] == [True, True, False] and has_arg(f, 'c', True)",
    ],
)
def test_a_line_that_reaches_into_an_old_module_runs(here, line):
    with pytest.raises((AttributeError, ImportError)):
        exec(line, {})
    exec(fixed({"main.py": line}), {})


@pytest.mark.newest
@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("keras.src.utils import np_utils", "keras import utils as np_utils"),
        (
            "keras.src.preprocessing.text import Tokenizer",
            "tensorflow.keras.preprocessing.text import Tokenizer",
        ),
        ("keras.src.engine.sequential import Sequential", "keras.models import Sequential"),
        ("keras.api.layers import Dense", "keras.layers import Dense"),
        ("keras.api import layers", "keras import layers"),
        ("keras.api._tf_keras.keras.layers import Dense", "keras.layers import Dense"),
        ("keras.api._v2.keras import layers", "keras import layers"),
    ],
)
def test_a_path_that_an_editor_wrote_becomes_the_public_one(here, before, after):
    use = f"\nprint({before.split()[-1]})"
    with pytest.raises(ImportError):
        exec(f"from {before}", {})
    assert fixed({"main.py": f"from {before}{use}"}).decode() == f"from {after}{use}"
    exec(f"from {after}{use}", {})


@pytest.mark.parametrize(
    ("call", "result"),
    [
        ("concat(concat_dim=1, values=[[[1]], [[2]]])", [[1, 2]]),
        ("split(split_dim=0, num_split=2, value=[1, 2])[1]", [2]),
        ("batch_matmul([[1.0, 2.0]], [[3.0, 4.0]], adj_y=True)", [[11]]),
        ("select([True, False], t=[1, 2], e=[3, 4])", [1, 4]),
        ("nn.sigmoid_cross_entropy_with_logits(logits=[-200.0], targets=[1.0])", [200]),
    ],
)
def test_a_keyword_of_tensorflow_0_gets_its_new_name(here, call, result):
    exec(fixed({"main.py": f"import tensorflow as tf\nx = tf.{call}"}), names := {})
    assert names["x"].numpy().tolist() == result


def test_a_keyword_whose_place_is_taken_is_an_error_without_a_repair(here):
    (finding,) = faults({"main.py": "import tensorflow as tf\ntf.split(0, num_split=2, value=[1, 2])"})
    assert (finding.headline, finding.fix) == ("tf.split does not take num_split", None)


def test_graph_code_with_and_without_an_import_of_tensorflow_is_one_finding(here):
    files = {"a.py": "import tensorflow as tf\ntf.placeholder('float')", **OLD_KERAS}
    files["b.py"] = "import keras\nkeras.backend.gradients(keras.layers.Input((1,)), [])"
    (finding,) = [each for each in faults(files) if each.rule == "tf1-code"]
    assert len(finding.places) == 2 and finding.facts["names"] == ["tf.placeholder"]


@pytest.mark.parametrize(
    ("base", "parameters"), [("Adam", "loss, params"), ("Optimizer", "params, constraints, loss")]
)
def test_an_optimizer_of_ones_own_without_a_faithful_port_is_refused(here, base, parameters):
    text = f"import keras\nclass Own(keras.optimizers.{base}):\n    def get_updates(self, {parameters}): ..."
    report = tfdebugkit.fix(write_project("p", {"main.py": text, **OLD_KERAS}), "out", quick=True)
    assert [each.rule for each in report.findings if each.severity == "error"] == ["own-optimizer"]


@pytest.mark.newest
@pytest.mark.parametrize(
    ("old", "advised", "expected"),
    [
        ("self.params['samples']", "self.params['steps']", 3),
        ("self.params['metrics']", "list(logs)", ["loss"]),
    ],
)
def test_the_advice_for_a_callbacks_lost_parameter(here, old, advised, expected):
    text = """
        import keras, numpy as np
        class Own(keras.callbacks.Callback):
            def on_epoch_end(self, epoch, logs):
                self.found = {}
        net, own = keras.Sequential([keras.layers.Dense(1)]), Own()
        net.compile('sgd', 'mse')
        net.fit(np.ones((6, 1)), np.ones(6), batch_size=2, callbacks=[own], verbose=0)
    """
    (finding,) = faults({"main.py": dedent(text).format(old), **OLD_KERAS})
    assert finding.headline.endswith(old[12:-1]) and finding.fix is None
    with pytest.raises(KeyError):
        exec(dedent(text).format(old), {})
    exec(dedent(text).format(advised), names := {})
    assert names["own"].found == expected


def test_the_advice_for_steps_over_arrays(here):
    text = """
        import keras, numpy as np
        net = keras.Sequential([keras.layers.Dense(1, use_bias=False, kernel_initializer='ones')])
        net.compile('sgd', 'mse')
        net.fit(np.ones((40, 1)), np.zeros(40), verbose=0, {})
    """
    (finding,) = faults({"main.py": dedent(text).format("epochs=2, steps_per_epoch=3"), **OLD_KERAS})
    assert finding.headline == "each of these steps took all the data"
    exec(dedent(text).format("epochs=6, batch_size=40"), names := {})
    assert names["net"].get_weights()[0].item() == pytest.approx(0.98**6)


@pytest.mark.newest
def test_add_update_is_refused(here):
    text = "import keras\nclass Own(keras.layers.Layer):\n    def call(self, x): self.add_update([], x)"
    (finding,) = faults({"main.py": text})
    assert (finding.headline, finding.fix) == ("Layer.add_update is gone", None)


def test_batch_dot_stays_for_the_release_that_changed_it(here):
    text = "from tensorflow import log\nimport keras.backend as K\nK.batch_dot(a, b)"
    assert b"K.batch_dot(a, b)" in fixed({"main.py": text, "requirements.txt": "keras==2.2.5"})


def test_a_handler_around_the_main_loop_guards_nothing(here):
    loop = "".join(f"        x = {n}\n" for n in range(4))
    text = (
        f"import tensorflow as tf\ntry:\n    for _ in range(2):\n{loop}        tf.log(x)\nexcept:\n    pass"
    )
    assert b"tf.compat.v1.log(x)" in fixed({"main.py": text})


def test_a_stray_script_with_a_session_leaves_the_others_eager(here):
    start = "import tensorflow as tf\nfrom shared import twice\n"
    eager = start + "tf.random.set_seed(1)\nprint(twice(tf.constant(3.0)).numpy())\n"
    graph = start + "x = tf.placeholder(tf.float32)\nprint(tf.Session().run(twice(x), {x: 3.0}))\n"
    shared = "import numpy as np\nimport tensorflow as tf\ntwice = lambda x: tf.multiply(x, np.float(2))\n"
    files = {"main.py": eager, "other.py": eager, "profile_it.py": graph, "shared.py": shared}
    assert fixed(files) == eager.encode()
    assert printed_by(["out"]) == printed_by(["out"], "profile_it.py") == [6.0]


@pytest.mark.parametrize(
    ("line", "headline"),
    [
        ("keras.optimizers.SGD(clipnorm=1.0, clipvalue=0.5)", "SGD no longer clips by both norm and value"),
        ("model.optimizer.lr = 0.1", "assigning lr had no effect on a model that had already trained"),
    ],
)
def test_a_habit_of_optimizers_without_a_port_is_still_reported_in_the_copy(here, line, headline):
    text = f"import keras\nmodel = keras.Sequential()\nmodel.fit(x, y, epochs=1)\n{line}\n"
    report = tfdebugkit.fix(write_project("p", {"main.py": text} | OLD_KERAS), "out", quick=True)
    assert [each.headline for each in report.findings] == [headline]


@pytest.mark.parametrize(("pin", "found"), [("==2.3.0", 1), ("==2.4.0", 0), ("<2.10", 1), ("", 0)])
def test_a_softmax_before_binary_entropy_counts_only_before_tensorflow_2_4(here, pin, found):
    text = "from tensorflow import keras\nmodel = keras.Sequential([keras.layers.Dense(2, 'softmax')])\n"
    text += "model.compile('sgd', 'binary_crossentropy')\n"
    findings = faults({"main.py": text, "requirements.txt": f"tensorflow{pin}"})
    assert [(each.rule, bool(each.fix)) for each in findings] == [("changed-loss", "==" in pin)] * found


def test_a_masked_loss_gets_its_old_scale_from_the_weight_that_is_advised(here):
    text = """
        import numpy as np
        from tensorflow import keras
        model = keras.Sequential([keras.layers.Embedding(3, 1, mask_zero=True)])
        model.add(keras.layers.SimpleRNN(1, return_sequences=True, kernel_initializer='zeros'))
        model.compile('sgd', 'mse')
        print(model.evaluate(np.array([[1, 2, 1, 0]]), np.ones((1, 4, 1)), verbose=0))
    """
    files = {"main.py": dedent(text), "requirements.txt": "tensorflow==2.3.0"}
    assert "a masked loss was a mean over all steps" in [each.headline for each in faults(files)]
    Path("out/main.py").write_bytes(fixed(files).replace(b"'mse'", b"'mse', loss_weights=3 / 4"))
    assert printed_by(["out"]) == [0.75]  # Three errors of 1, over four steps.


def test_a_warning_outlasts_the_move_to_tf_keras_and_points_at_its_line_in_the_copy(here):
    text = "from keras.layers import LSTM, Embedding\nfrom keras.layers.merge import add\n"
    text += "words = Embedding(5, 2, mask_zero=True)(a)\nlast = LSTM(2)(words)\nadd([last, last])\n"
    report = tfdebugkit.fix(write_project("p", {"main.py": text}), "out", quick=True)
    (warning,) = report.findings
    assert warning.headline == "the gates of LSTM may have changed" and report.requires
    assert Path("out/main.py").read_text().splitlines()[warning.line - 1] == "last = LSTM(2)(words)"


def test_a_program_that_loads_what_another_saves_on_tf_keras_runs_there_too(here):
    train = """
        import tensorflow as tf
        class Net(tf.keras.Model):
            def __init__(self):
                super().__init__()
                self.scores = tf.keras.layers.Dense(1, kernel_initializer='ones')
            def call(self, x):
                return self.scores(x)
        model = Net()
        model.predict(tf.ones((1, 3)))
        model.save('net')
        print(0)
    """
    main = (
        "import tensorflow as tf\nprint(tf.keras.models.load_model('net').predict(tf.ones((1, 3))).tolist())"
    )
    fixed({"main.py": main, "train.py": dedent(train), "requirements.txt": "tensorflow==2.3.0"})
    assert printed_by(["out"], "train.py") + printed_by(["out"]) == [0, [[3.0]]]


def test_the_arithmetic_of_shapes_is_taken_from_tensorflow_on_tf_keras_too(here):
    text = "from keras.layers import Dense\nfrom keras.utils import conv_utils\nDense(1, weights=None)\n"
    text += "print(conv_utils.conv_output_length(5, 3, 'valid', 1))\n"
    assert b"TF_USE_LEGACY_KERAS" in fixed({"main.py": text} | OLD_KERAS) and printed_by(["out"]) == [3]


def test_a_helper_for_keras_2_takes_its_names_from_tensorflow(here):
    text = "import keras\nkeras.Sequential([]).compile('sgd', 'hinge')\n"
    copy = fixed({"main.py": text + "print(0)"} | OLD_KERAS, target="2.8")
    assert b"from tensorflow.keras.utils import register" in copy and printed_by(["out"]) == [0]
